name: compare_6_mid_sequence
about: Is a habitual response goal-directed again when the subject is placed in mid-sequence?
seed: 1
subjects: 40
outcomes: {food: 1, water: 1}
tasks:
  chain:
    transitions:
      - {from: S, action: a, to: X}
      - {from: S, action: b, to: Z, outcome: water, amount: 0.25}
      - {from: X, action: a, to: Y, outcome: food}
      - {from: X, action: b, to: Z, outcome: water, amount: 0.25}
      - {from: Y, action: go, to: S, ends_trial: true}
      - {from: Z, action: go, to: S, ends_trial: true}
  from_the_middle: # every trial starts in X, and no sequence can run on into the next
    start: X
    episodic: true
    transitions:
      - {from: X, action: a, to: X, ends_trial: true}
      - {from: X, action: b, to: X, ends_trial: true}
architectures: {dezfouli2012: dezfouli2012, model_based: model_based}
ladder: training
phases:
  training: {task: chain, steps: 30000}
  valued: {task: chain, steps: 600, extinction: true, learning: false}
  valued_from_X: {task: from_the_middle, steps: 200, learning: false}
  devalued: {task: chain, steps: 600, extinction: true, learning: false, revalue: {food: 0}}
  devalued_from_X: {task: from_the_middle, steps: 200, learning: false}
measures:
  toward_food: {use: choice_rate, action: a, state: X}
claims:
  - says: The way to the food is above chance
    acquisition: true
    of: {phase: valued}
    is: higher
    than: 0.5
    margin: 0.05
  - says: From the start, devaluation leaves the second action alone
    row: A habit is goal-directed when started in mid-sequence
    of: {phase: devalued}
    is: same
    than: {phase: valued}
    margin: 0.05
  - says: From the middle, devaluation lowers it
    row: A habit is goal-directed when started in mid-sequence
    of: {phase: devalued_from_X}
    is: lower
    than: {phase: valued_from_X}
    margin: 0.05
