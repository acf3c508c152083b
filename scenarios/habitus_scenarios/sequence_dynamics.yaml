name: sequence_dynamics
about: How do sequences form, collapse after a reversal, and hide a better alternative?
# Dezfouli & Balleine (2012), sections 3.4 and 5.1. The paper predicts these but does not
# simulate them, so the T-maze is ours. One claim fails: the sequence that forms after the reversal
# begins with the turn, which therefore remains a choice.
seed: 1
subjects: 50

outcomes: {food: 1}

tasks:
  right_pays:
    transitions:
      - &run {from: start, action: run, to: junction}
      - &right {from: junction, action: right, to: East}
      - &left {from: junction, action: left, to: West}
      - {from: East, action: back, to: start, outcome: food}
      - {from: West, action: back, to: start}
  left_pays:
    transitions:
      - *run
      - *right
      - *left
      - {from: East, action: back, to: start}
      - {from: West, action: back, to: start, outcome: food}
  left_pays_more:
    transitions:
      - *run
      - *right
      - *left
      - {from: East, action: back, to: start, outcome: food}
      - {from: West, action: back, to: start, outcome: food, amount: 3}

architectures:
  habit: hierarchical
  planner_only: {use: hierarchical, macro_rule: never}

phases:
  train: {task: right_pays, steps: 30000}
  reversal: {task: left_pays, steps: 30000}
  better: {task: left_pays_more, steps: 30000}

groups:
  reversed: [train, reversal]
  tempted: [train, better]

measures:
  in_sequence: {use: habit_share, bin: 500}
  habitual_turn: {use: habit_share, state: junction, bin: 500}
  variability: {use: variability, state: junction, bin: 500}
  latency: {use: latency, state: junction, bin: 500}
  turning_left: {use: choice_rate, action: left, state: junction, bin: 500}

# Learning alone lowers variability, so the early window starts after the maze has been learned,
# and `planner_only` shows what practice does without macros.
claims:
  - says: The turn becomes habitual with practice
    measure: habitual_turn
    of: &late {group: reversed, phase: train, steps: [-3000, null]}
    is: higher
    than: &early {group: reversed, phase: train, steps: [2000, 5000]}
    margin: 0.5
  - says: Its variability falls
    measure: variability
    of: *late
    is: lower
    than: *early
    margin: 0.02
  - says: Its latency falls
    measure: latency
    of: *late
    is: lower
    than: *early
    margin: 0.1
  - says: A reversal dissolves the sequence
    measure: habitual_turn
    of: &collapsed {group: reversed, phase: reversal, steps: [1000, 2000]}
    is: lower
    than: {group: tempted, phase: better, steps: [1000, 2000]}
    margin: 0.5
  - says: Variability returns when it does
    measure: variability
    of: *collapsed
    is: higher
    than: *late
    margin: 0.02
  - says: A sequence forms again
    measure: in_sequence
    of: &relearned {group: reversed, phase: reversal, steps: [-3000, null]}
    is: higher
    than: *collapsed
    margin: 0.5
  - says: The new turn becomes habitual too
    measure: habitual_turn
    of: *relearned
    is: higher
    than: *collapsed
    margin: 0.5
  - says: A better turn goes unused, unless the old one stops paying
    measure: turning_left
    of: {group: tempted, phase: better, steps: [-3000, null]}
    is: lower
    than: *relearned
    margin: 0.5
