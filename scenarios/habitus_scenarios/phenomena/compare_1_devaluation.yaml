name: compare_1_devaluation
about: Is lever pressing lower once the food is devalued, before anything new can be learned?
seed: 1
subjects: 40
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
architectures: {dezfouli2012: dezfouli2012, model_based: model_based}
ladder: training
phases: # each subject is its own control, in probes that teach nothing
  training: {steps: 30000}
  valued: {steps: 400, extinction: true, learning: false}
  devalued: {steps: 400, extinction: true, learning: false, revalue: {food: 0}}
measures:
  pressing: {use: choice_rate, action: press, state: S0, bin: 50}
claims:
  - says: Pressing is above chance
    acquisition: true
    of: {phase: valued}
    is: higher
    than: 0.5
    margin: 0.05
  - says: Devaluation lowers pressing
    row: Devaluation lowers pressing after moderate training
    after: moderate
    of: {phase: devalued}
    is: lower
    than: {phase: valued}
    margin: 0.05
  - says: Devaluation leaves pressing alone
    row: Pressing survives devaluation after extended training
    after: extended
    of: {phase: devalued}
    is: same
    than: {phase: valued}
    margin: 0.05
