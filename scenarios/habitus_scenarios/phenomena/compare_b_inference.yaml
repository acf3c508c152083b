name: compare_b_inference
about: When two cues always reverse together, does one trial with the first change choice in the other?
# After Bromberg-Martin et al. (2010), as a choice. Left pays in A and right in B, or the reverse.
seed: 1
subjects: 20
tasks:
  blocks: # the rule swaps unseen, every 20 trials on average
    states: {A swapped: {seen_as: A}, B swapped: {seen_as: B}}
    transitions:
      - {from: A, action: left, to: B, p: 0.95, outcome: food, ends_trial: true}
      - {from: A, action: left, to: B swapped, p: 0.05, outcome: food, ends_trial: true}
      - {from: A, action: right, to: B, p: 0.95, ends_trial: true}
      - {from: A, action: right, to: B swapped, p: 0.05, ends_trial: true}
      - {from: B, action: left, to: A, p: 0.95, ends_trial: true}
      - {from: B, action: left, to: A swapped, p: 0.05, ends_trial: true}
      - {from: B, action: right, to: A, p: 0.95, outcome: food, ends_trial: true}
      - {from: B, action: right, to: A swapped, p: 0.05, outcome: food, ends_trial: true}
      - {from: A swapped, action: left, to: B swapped, p: 0.95, ends_trial: true}
      - {from: A swapped, action: left, to: B, p: 0.05, ends_trial: true}
      - {from: A swapped, action: right, to: B swapped, p: 0.95, outcome: food, ends_trial: true}
      - {from: A swapped, action: right, to: B, p: 0.05, outcome: food, ends_trial: true}
      - {from: B swapped, action: left, to: A swapped, p: 0.95, outcome: food, ends_trial: true}
      - {from: B swapped, action: left, to: A, p: 0.05, outcome: food, ends_trial: true}
      - {from: B swapped, action: right, to: A swapped, p: 0.95, ends_trial: true}
      - {from: B swapped, action: right, to: A, p: 0.05, ends_trial: true}
  steady:
    transitions:
      - {from: A, action: left, to: B, outcome: food, ends_trial: true}
      - {from: A, action: right, to: B, ends_trial: true}
      - {from: B, action: left, to: A, ends_trial: true}
      - {from: B, action: right, to: A, outcome: food, ends_trial: true}
architectures:
  model_free: model_free
  hidden_state: {use: flat, planner: hidden_state}
phases: # each subject is its own control, in probes that teach nothing
  first_rule: {task: steady, steps: 200} # or Q-learning sticks to whichever action it tried first
  training: {task: blocks, steps: 1000}
  steady: {task: steady, steps: 200}
  before: {task: steady, steps: 200, extinction: true, learning: false}
  swapped: {task: blocks, steps: 1, start: A swapped}
  after: {task: steady, steps: 200, extinction: true, learning: false}
measures:
  old_choice: {use: choice_rate, action: right, state: B}
claims:
  - says: The paying action in B is above chance
    acquisition: true
    of: {phase: before}
    is: higher
    than: 0.5
    margin: 0.05
  - says: One reversed trial with A lowers the old choice in B
    row: A reversal is inferred for a cue not yet seen
    of: {phase: after}
    is: lower
    than: {phase: before}
    margin: 0.1
