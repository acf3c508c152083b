name: compare_4_two_outcomes
about: With two levers for two outcomes, does devaluing one still change choice after long training?
seed: 1
subjects: 40
outcomes: {food: 1, sucrose: 1}
tasks:
  levers:
    transitions:
      - {from: S0, action: left, to: S1}
      - {from: S0, action: right, to: S2}
      - {from: S0, action: enter, to: S0, ends_trial: true}
      - {from: S1, action: left, to: S0, ends_trial: true}
      - {from: S1, action: right, to: S0, ends_trial: true}
      - {from: S1, action: enter, to: S0, outcome: food, ends_trial: true}
      - {from: S2, action: left, to: S0, ends_trial: true}
      - {from: S2, action: right, to: S0, ends_trial: true}
      - {from: S2, action: enter, to: S0, outcome: sucrose, ends_trial: true}
architectures: {dezfouli2012: dezfouli2012, model_based: model_based}
ladder: training
phases:
  training: {steps: 30000}
  valued: {steps: 400, extinction: true, learning: false}
  devalued: {steps: 400, extinction: true, learning: false, revalue: {food: 0}}
measures:
  food_lever: {use: choice_rate, action: left, state: S0, bin: 50}
  idle_entries: {use: choice_rate, action: enter, state: S0}
claims:
  - says: Entering without a press is below chance
    acquisition: true
    measure: idle_entries
    of: {phase: valued}
    is: lower
    than: 0.3333
    margin: 0.05
  - says: Devaluing food lowers the choice of its lever
    row: A choice between two outcomes stays goal-directed
    measure: food_lever
    of: {phase: devalued}
    is: lower
    than: {phase: valued}
    margin: 0.05
