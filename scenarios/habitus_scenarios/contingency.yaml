name: contingency
about: Does pressing stop when food no longer needs it, or is delayed by it?
# Dezfouli & Balleine (2012), Figures 6D-E and 7D-E, with the published parameters.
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
  free_food: &free_food
    start: S0
    transitions:
      - {from: S0, action: press, to: S1}
      - {from: S0, action: enter, to: S0, outcome: food}
      - {from: S1, action: press, to: S1}
      - {from: S1, action: enter, to: S0, outcome: food}
  delayed_by_pressing:
    <<: *free_food
    states: {S1: {dwell: 6}}

architectures:
  habit: hierarchical
  planner_only: {use: hierarchical, macro_rule: never}

phases:
  moderate: {task: lever, steps: 3000}
  extended: {task: lever, steps: 9000}
  non_contingent: {task: free_food, steps: 1000}
  omission: {task: delayed_by_pressing, steps: 1000}

groups:
  moderate_non_contingent: [moderate, non_contingent]
  moderate_omission: [moderate, omission]
  extended_non_contingent: [extended, non_contingent]
  extended_omission: [extended, omission]

measures:
  pressing: {use: choice_rate, action: press, state: S0, bin: 50}

# Free food alone lowers pressing, so omission is compared with the non-contingent group.
claims:
  - says: Omission lowers pressing after moderate training
    of: {group: moderate_omission, phase: omission, steps: [0, 150]}
    is: lower
    than: {group: moderate_non_contingent, phase: non_contingent, steps: [0, 150]}
    margin: 0.1
  - says: Pressing survives omission at first after extended training
    of: {group: extended_omission, phase: omission, steps: [0, 150]}
    is: same
    than: {group: extended_non_contingent, phase: non_contingent, steps: [0, 150]}
    margin: 0.1
  - says: Long omission lowers pressing even after extended training
    of: {group: extended_omission, phase: omission, steps: [-200, null]}
    is: lower
    than: {group: extended_non_contingent, phase: non_contingent, steps: [-200, null]}
    margin: 0.1
  - says: Free food lowers pressing after moderate training, but not after extended training
    of: {group: moderate_non_contingent, phase: non_contingent, steps: [-200, null]}
    is: lower
    than: {group: extended_non_contingent, phase: non_contingent, steps: [-200, null]}
    margin: 0.5
