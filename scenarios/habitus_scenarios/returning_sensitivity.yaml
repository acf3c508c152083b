about: After extended training, does devaluation begin to matter again during extinction?
# Dezfouli, Lingawi & Balleine (2014), Experiment 2. Devalued and control rats pressed alike in the
# first five minutes of extinction, at about 62% and 61% of baseline, and then at 21% and 36%.
# The task and the training are those of `devaluation`, and not the rats' interval schedules.
seed: 1
subjects: 300
outcomes: {food: 1}
tasks:
  lever:
    start: S0
    transitions:
      - {from: S0, action: press, to: S1}
      - {from: S0, action: enter, to: S2}
      - {from: S1, action: press, to: S1}
      - {from: S1, action: enter, to: S0, outcome: food}
      - {from: S2, action: press, to: S1}
      - {from: S2, action: enter, to: S2}
architectures: {dezfouli2012: dezfouli2012, keramati2011: keramati2011, model_free: model_free}
phases:
  extended: {steps: 9000}
  devalued: {seconds: 600, revalue: {food: -1}, extinction: true}
  valued: {seconds: 600, extinction: true}
groups: {devalued: [extended, devalued], valued: [extended, valued]}
measures:
  pressing: {use: choice_rate, action: press, state: S0, bin: {seconds: 30}}
claims:
  - says: Devaluation leaves pressing alone for the first five minutes
    of: {group: devalued, phase: devalued, seconds: [0, 300]}
    is: same
    than: {group: valued, phase: valued, seconds: [0, 300]}
    margin: 0.1
  - says: It lowers pressing in the next five
    of: {group: devalued, phase: devalued, seconds: [300, 600]}
    is: lower
    than: {group: valued, phase: valued, seconds: [300, 600]}
    margin: 0.05
