name: inside_a_macro
about: Does choice react when an outcome in the middle of an action sequence is devalued?
# Dezfouli & Balleine (2012), Figure 4 and section 5.2. The paper predicts this but does not
# simulate it, so the task is ours. The macro is {a, a, go}, with food at its second action.
seed: 1
subjects: 100

outcomes: {food: 1, water: 1}

tasks:
  chain:
    start: S
    transitions:
      - {from: S, action: a, to: X}
      - {from: S, action: b, to: Z, outcome: water, amount: 0.5}
      - {from: X, action: a, to: Y, outcome: food, amount: 2}
      - {from: X, action: b, to: Z, outcome: water, amount: 0.5}
      - {from: Y, action: go, to: S, ends_trial: true}
      - {from: Z, action: go, to: S, ends_trial: true}

architectures:
  habit: hierarchical
  flat_planner: {use: flat, planner: tree_search}

# Each test is one trial, and teaches nothing.
phases:
  shorter: {steps: 12000}
  train: {steps: 20000}
  valued: {trials: 1, learning: false}
  devalued: {trials: 1, learning: false, revalue: {food: -1}}
  valued_from_X: {trials: 1, learning: false, start: X}
  devalued_from_X: {trials: 1, learning: false, start: X}

groups:
  extended: [train, valued, valued_from_X, devalued, devalued_from_X]
  shorter: [shorter, valued, devalued]

measures:
  first_choice: {use: choice_rate, action: a, state: S}
  second_choice: {use: choice_rate, action: a, state: X}

claims:
  - says: Devaluing food inside a macro leaves the choice of that macro alone
    measure: first_choice
    architectures: [habit]
    of: {group: extended, phase: devalued}
    is: same
    than: {group: extended, phase: valued}
    margin: 0.1
  - says: A flat planner reacts at once
    measure: first_choice
    architectures: [flat_planner]
    of: {group: extended, phase: devalued}
    is: lower
    than: {group: extended, phase: valued}
    margin: 0.5
  - says: While food is still the macro's last outcome, choice reacts at once
    measure: first_choice
    architectures: [habit]
    of: {group: shorter, phase: devalued}
    is: lower
    than: {group: shorter, phase: valued}
    margin: 0.5
  - says: A subject placed in mid-sequence is goal-directed
    measure: second_choice
    architectures: [habit]
    of: {group: extended, phase: devalued_from_X}
    is: lower
    than: {group: extended, phase: valued_from_X}
    margin: 0.5
  - says: The same subject takes the devalued food when it comes from the start
    measure: second_choice
    architectures: [habit]
    of: {group: extended, phase: devalued}
    is: higher
    than: {group: extended, phase: devalued_from_X}
    margin: 0.5
