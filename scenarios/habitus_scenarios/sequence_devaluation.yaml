name: sequence_devaluation
about: With two sequences for two outcomes, does the one whose outcome is devalued drop at once?
# Ostlund, Winterbauer & Balleine (2009), as read in Dezfouli & Balleine (2012), section 3.4.
# The paper does not simulate it, so the tasks are ours. With a state between trials the last
# claim fails: the macros {return, R1} and {return, R2} form there, and swallow the choice in S.
seed: 1
subjects: 100

outcomes: {O1: 1, O2: 1}

tasks:
  continuous:
    start: S
    transitions:
      - {from: S, action: R1, to: A}
      - {from: S, action: R2, to: B}
      - {from: A, action: R2, to: S, outcome: O1, ends_trial: true}
      - {from: A, action: R1, to: S, ends_trial: true}
      - {from: B, action: R1, to: S, outcome: O2, ends_trial: true}
      - {from: B, action: R2, to: S, ends_trial: true}
  spaced:
    start: between
    transitions:
      - {from: between, action: return, to: S}
      - {from: S, action: R1, to: A}
      - {from: S, action: R2, to: B}
      - {from: A, action: R2, to: between, outcome: O1, ends_trial: true}
      - {from: A, action: R1, to: between, ends_trial: true}
      - {from: B, action: R1, to: between, outcome: O2, ends_trial: true}
      - {from: B, action: R2, to: between, ends_trial: true}

architectures:
  habit: hierarchical

# The tests teach nothing, so any change comes from the new value alone.
phases:
  train: {task: continuous, steps: 20000}
  valued: {task: continuous, trials: 20, learning: false}
  devalued: {task: continuous, trials: 20, learning: false, revalue: {O1: 0}}
  spaced_train: {task: spaced, steps: 20000}
  spaced_valued: {task: spaced, trials: 20, learning: false}
  spaced_devalued: {task: spaced, trials: 20, learning: false, revalue: {O1: 0}}

groups:
  continuous: [train, valued, devalued]
  spaced: [spaced_train, spaced_valued, spaced_devalued]

measures:
  first_sequence: {use: choice_rate, action: R1, state: S}
  chunked: {use: habit_share, state: A}

claims:
  - says: The sequence for the devalued outcome drops at once
    measure: first_sequence
    of: {group: continuous, phase: devalued}
    is: lower
    than: {group: continuous, phase: valued}
    margin: 0.2
  - says: That sequence is a macro, not two choices
    measure: chunked
    of: {group: continuous, phase: valued}
    is: higher
    than: 0.9
  - says: It also drops with a state between trials
    measure: first_sequence
    of: {group: spaced, phase: spaced_devalued}
    is: lower
    than: {group: spaced, phase: spaced_valued}
    margin: 0.2
