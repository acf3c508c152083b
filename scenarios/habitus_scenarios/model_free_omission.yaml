about: Does a model-free learner adapt to omission after extended training, where rats do not?
# Dezfouli & Balleine (2012) argue that it must, since the change brings large errors, and so that
# cached values are no model of habit. They do not simulate it. Here a press cancels free food.
seed: 1
subjects: 200
outcomes: {food: 1}
tasks:
  lever:
    start: S0
    transitions:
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
architectures:
  by_trial: {use: model_free, habit: {by_trial: true}}
  # Its values sum all the food to come, so they grow until it no longer tries the other action.
  continuing: model_free
phases:
  extended: {task: lever, steps: 9000}
  omission: {task: cancelled_by_pressing, steps: 200}
  free_food: {task: free_food, steps: 200}
groups: {omission: [extended, omission], control: [extended, free_food]}
measures:
  pressing: {use: choice_rate, action: press, state: S0, bin: 20}
claims:
  - says: Omission lowers pressing within 200 steps, even after extended training
    of: {group: omission, phase: omission}
    is: lower
    than: {group: control, phase: free_food}
    margin: 0.05
