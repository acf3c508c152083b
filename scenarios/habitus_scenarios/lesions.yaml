name: lesions
about: How do lesions of the sequence system and of the planner change the effect of devaluation?
# Dezfouli & Balleine (2012), section 5.1, on the task of their Figure 6. The paper does not
# simulate lesions. Here they come after training, and last for the test.
seed: 1
subjects: 200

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

phases:
  moderate: {steps: 3000}
  extended: {steps: 9000}
  valued: {steps: 20, extinction: true}
  devalued: {steps: 20, extinction: true, revalue: {food: -1}}
  no_sequences_valued: {steps: 20, extinction: true, set: {sequences: false}}
  no_sequences_devalued: {steps: 20, extinction: true, set: {sequences: false}, revalue: {food: -1}}
  no_planner_valued: {steps: 20, extinction: true, set: {planner.depth: 0}}
  no_planner_devalued: {steps: 20, extinction: true, set: {planner.depth: 0}, revalue: {food: -1}}

groups:
  extended_valued: [extended, valued]
  extended_devalued: [extended, devalued]
  no_sequences_valued: [extended, no_sequences_valued]
  no_sequences_devalued: [extended, no_sequences_devalued]
  moderate_valued: [moderate, valued]
  moderate_devalued: [moderate, devalued]
  no_planner_valued: [moderate, no_planner_valued]
  no_planner_devalued: [moderate, no_planner_devalued]

measures:
  pressing: {use: choice_rate, action: press, state: S0}

# A lesion may change pressing by itself, so each valued control has the same lesion.
claims:
  - says: Intact subjects ignore devaluation after extended training
    of: {group: extended_devalued, phase: devalued}
    is: same
    than: {group: extended_valued, phase: valued}
    margin: 0.1
  - says: Without the sequence system, they react to it
    of: {group: no_sequences_devalued, phase: no_sequences_devalued}
    is: lower
    than: {group: no_sequences_valued, phase: no_sequences_valued}
    margin: 0.1
  - says: Intact subjects react to devaluation after moderate training
    of: {group: moderate_devalued, phase: devalued}
    is: lower
    than: {group: moderate_valued, phase: valued}
    margin: 0.1
  - says: Without the planner, they ignore it
    of: {group: no_planner_devalued, phase: no_planner_devalued}
    is: same
    than: {group: no_planner_valued, phase: no_planner_valued}
    margin: 0.1
