name: devaluation
about: Does devaluing the food stop lever pressing, after moderate and after extended training?
# Dezfouli & Balleine (2012), Figures 6A-C and 7B-C, with the published parameters.
seed: 1
subjects: 3000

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
  habit: hierarchical
  planner_only: {use: hierarchical, macro_rule: never}

phases:
  moderate: {task: lever, steps: 3000}
  extended: {task: lever, steps: 9000}
  devalued: {task: lever, steps: 1000, revalue: {food: -1}, extinction: true}
  valued: {task: lever, steps: 1000, extinction: true}

groups:
  moderate_devalued: [moderate, devalued]
  moderate_valued: [moderate, valued]
  extended_devalued: [extended, devalued]
  extended_valued: [extended, valued]

measures:
  pressing: {use: choice_rate, action: press, state: S0, bin: 50}

# Extinction alone lowers pressing, so each claim compares with a valued group, early in the test.
claims:
  - says: Devaluation lowers pressing after moderate training
    of: {group: moderate_devalued, phase: devalued, steps: [0, 20]}
    is: lower
    than: {group: moderate_valued, phase: valued, steps: [0, 20]}
    margin: 0.1
  - says: Pressing survives devaluation after extended training
    of: {group: extended_devalued, phase: devalued, steps: [0, 20]}
    is: same
    than: {group: extended_valued, phase: valued, steps: [0, 20]}
    margin: 0.1
