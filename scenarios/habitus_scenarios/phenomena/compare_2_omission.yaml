name: compare_2_omission
about: Is pressing lower when it cancels free food than when it makes no difference?
# A press cancels the food instead of delaying it, so that models with no clock can notice too.
seed: 1
subjects: 60
outcomes: {food: 1}
tasks:
  lever:
    start: S0
    transitions: # a wrong action ends the trial too, for the models that learn by trials
      - {from: S0, action: press, to: S1}
      - {from: S0, action: enter, to: S2, ends_trial: true}
      - {from: S1, action: press, to: S1, ends_trial: true}
      - {from: S1, action: enter, to: S0, outcome: food, ends_trial: true}
      - {from: S2, action: press, to: S1}
      - {from: S2, action: enter, to: S2, ends_trial: true}
  free_food:
    transitions:
      - {from: S0, action: press, to: S1}
      - {from: S0, action: enter, to: S0, outcome: food, ends_trial: true}
      - {from: S1, action: press, to: S1, ends_trial: true}
      - {from: S1, action: enter, to: S0, outcome: food, ends_trial: true}
  cancelled_by_pressing:
    transitions:
      - {from: S0, action: press, to: S1}
      - {from: S0, action: enter, to: S0, outcome: food, ends_trial: true}
      - {from: S1, action: press, to: S1, ends_trial: true}
      - {from: S1, action: enter, to: S0, ends_trial: true}
architectures: {dezfouli2012: dezfouli2012, model_based: model_based}
ladder: training
phases:
  training: {task: lever, steps: 30000}
  probe: {task: lever, steps: 400, extinction: true, learning: false}
  omission: {task: cancelled_by_pressing, steps: 200}
  free_food: {task: free_food, steps: 200}
groups:
  omission: [training, probe, omission]
  control: [training, probe, free_food]
measures:
  pressing: {use: choice_rate, action: press, state: S0, bin: 20}
claims:
  - says: Pressing is above chance
    acquisition: true
    of: {group: omission, phase: probe}
    is: higher
    than: 0.5
    margin: 0.05
  - says: Omission lowers pressing within 200 steps
    row: Omission lowers pressing after moderate training
    after: moderate
    of: {group: omission, phase: omission}
    is: lower
    than: {group: control, phase: free_food}
    margin: 0.05
  - says: Omission leaves pressing alone for 200 steps
    row: Pressing survives omission after extended training
    after: extended
    of: {group: omission, phase: omission}
    is: same
    than: {group: control, phase: free_food}
    margin: 0.05
