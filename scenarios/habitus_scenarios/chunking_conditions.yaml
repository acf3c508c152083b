name: chunking_conditions
about: When does an action join the one before it, though the state between them is unpredictable?
# Dezfouli & Balleine (2012), Figure 3A-C, where `light` is S' and `tone` is S''. The paper argues
# these cases without simulating them; the amounts and the length of training are not published.
seed: 1
subjects: 100

outcomes: {food: 1}

# A2 is always best in the light. The tasks differ only in what A2 and A3 pay in the tone.
tasks:
  same_best:
    transitions:
      - {from: S, action: A1, to: light, p: 0.5}
      - {from: S, action: A1, to: tone, p: 0.5}
      - {from: light, action: A2, to: S, outcome: food}
      - {from: light, action: A3, to: S}
      - {from: tone, action: A2, to: S, outcome: food}
      - {from: tone, action: A3, to: S}
  opposite_best:
    transitions:
      - {from: S, action: A1, to: light, p: 0.5}
      - {from: S, action: A1, to: tone, p: 0.5}
      - {from: light, action: A2, to: S, outcome: food}
      - {from: light, action: A3, to: S}
      - {from: tone, action: A2, to: S}
      - {from: tone, action: A3, to: S, outcome: food}
  nearly_best:
    transitions:
      - {from: S, action: A1, to: light, p: 0.5}
      - {from: S, action: A1, to: tone, p: 0.5}
      - {from: light, action: A2, to: S, outcome: food}
      - {from: light, action: A3, to: S}
      - {from: tone, action: A2, to: S, outcome: food, amount: 0.9}
      - {from: tone, action: A3, to: S, outcome: food}

architectures:
  habit: hierarchical

phases:
  same_best: {task: same_best, steps: 40000}
  opposite_best: {task: opposite_best, steps: 40000}
  nearly_best: {task: nearly_best, steps: 40000}

groups:
  same_best: [same_best]
  opposite_best: [opposite_best]
  nearly_best: [nearly_best]

# `chunked` sees {A1 A2}, whose second action falls in the light. It leaves out macros such as
# {A2 A1}, which may form later in the cycle.
measures:
  chunked: {use: habit_share, state: light, bin: 500}
  A2_in_tone: {use: choice_rate, action: A2, state: tone, bin: 500}

# The light pays the same in every group, so its reward alone cannot explain a difference.
claims:
  - says: A sequence forms when one action is best in both states
    measure: chunked
    of: {group: same_best, steps: [-2000, null]}
    is: higher
    than: {group: opposite_best, steps: [-2000, null]}
    margin: 0.5
  - says: None forms when the best action depends on the state
    measure: chunked
    of: {group: opposite_best}
    is: same
    than: 0
    margin: 0.01
  - says: A sequence forms when not looking loses little
    measure: chunked
    of: {group: nearly_best, steps: [-2000, null]}
    is: higher
    than: {group: opposite_best, steps: [-2000, null]}
    margin: 0.5
