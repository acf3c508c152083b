name: macro_rules
about: Which ways of forming and running macros save time, and which leave a habit?
# The lever task of Dezfouli & Balleine (2012), Figure 6. `cost_benefit` is their model,
# `exact_cost` their eq 6, and the last two come from section 5.2. They simulated only the first, so
# the claims are questions to put to each architecture, and `never` is the control.
seed: 1
subjects: 100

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

architectures:
  never: {use: hierarchical, macro_rule: never}
  cost_benefit: hierarchical
  exact_cost: {use: hierarchical, macro_rule: exact_cost}
  repetition: {use: hierarchical, macro_rule: repetition}
  given_sequences:
    use: hierarchical
    macro_rule: {use: given_sequences, sequences: [[press, enter]]}
  interruptible: {use: hierarchical, executor: interruptible}
  beside: {use: hierarchical, beside: 2}

phases:
  train: {steps: 9000}
  devalued: {steps: 1000, revalue: {food: -1}, extinction: true}
  valued: {steps: 1000, extinction: true}

groups:
  devalued: [train, devalued]
  valued: [train, valued]

measures:
  reward_rate: {use: reward_rate, bin: 250}
  latency: {use: latency, bin: 250}
  habit: {use: habit_share, bin: 250}
  pressing: {use: choice_rate, action: press, state: S0, bin: 50}

claims:
  - says: Macros make trained actions faster
    measure: latency
    of: &trained {group: valued, phase: train, steps: [-500, null]}
    is: lower
    than: &control {architecture: never, group: valued, phase: train, steps: [-500, null]}
    margin: 0.02
    architectures: &with_macros
      [cost_benefit, exact_cost, repetition, given_sequences, interruptible, beside]
  - says: Macros raise the reward rate
    measure: reward_rate
    of: *trained
    is: higher
    than: *control
    margin: 0.01
    architectures: *with_macros
  - says: Macros wait for extended training
    measure: habit
    of: {group: valued, phase: train, steps: [2500, 3000]}
    is: lower
    than: *trained
    margin: 0.1
    architectures: *with_macros
  # Extinction alone lowers pressing, so this compares with a valued group, early in the test.
  - says: Pressing survives devaluation
    measure: pressing
    of: {group: devalued, phase: devalued, steps: [0, 20]}
    is: same
    than: {group: valued, phase: valued, steps: [0, 20]}
    margin: 0.1
  - says: Macros are run less once nothing pays
    measure: habit
    of: {group: devalued, phase: devalued, steps: [-100, null]}
    is: lower
    than: {group: devalued, phase: train, steps: [-500, null]}
    margin: 0.1
    architectures: *with_macros
