name: compare_a_identity
about: Is an added cue learned when the outcome changes to another of the same worth?
# After McDannald et al. (2011), with a choice in each cue: only entering collects the outcome.
# X and Y are never seen alone before the test, so an architecture must read cues to pass, as
# {use: flat, planner: outcome_learner} does.
seed: 1
subjects: 20
outcomes: {food: 1, sucrose: 1}
tasks:
  single:
    states: {A: {cues: [A]}, B: {cues: [B]}}
    transitions:
      - {from: A, action: enter, to: B, outcome: food, ends_trial: true}
      - {from: A, action: wait, to: B, ends_trial: true}
      - {from: B, action: enter, to: A, outcome: food, ends_trial: true}
      - {from: B, action: wait, to: A, ends_trial: true}
  compound:
    states: {AX: {cues: [A, X]}, BY: {cues: [B, Y]}}
    transitions:
      - {from: AX, action: enter, to: BY, outcome: sucrose, ends_trial: true}
      - {from: AX, action: wait, to: BY, ends_trial: true}
      - {from: BY, action: enter, to: AX, outcome: food, ends_trial: true}
      - {from: BY, action: wait, to: AX, ends_trial: true}
  added:
    states: {X: {cues: [X]}, Y: {cues: [Y]}}
    transitions:
      - {from: X, action: enter, to: Y, ends_trial: true}
      - {from: X, action: wait, to: Y, ends_trial: true}
      - {from: Y, action: enter, to: X, ends_trial: true}
      - {from: Y, action: wait, to: X, ends_trial: true}
architectures:
  model_free: model_free
  outcome_learner: {use: flat, planner: outcome_learner}
phases:
  single: {task: single, steps: 1000}
  trained: {task: single, steps: 200, extinction: true, learning: false}
  compound: {task: compound, steps: 200}
  test: {task: added, steps: 400, learning: false}
measures:
  entering_in_A: {use: choice_rate, action: enter, state: A}
  entering_in_X: {use: choice_rate, action: enter, state: X}
  entering_in_Y: {use: choice_rate, action: enter, state: Y}
claims:
  - says: Entering during a trained cue is above chance
    acquisition: true
    of: {phase: trained, measure: entering_in_A}
    is: higher
    than: 0.5
    margin: 0.05
  - says: The cue added with a new outcome draws more entries than the one added with the old
    row: A change of outcome identity unblocks a cue
    of: {phase: test, measure: entering_in_X}
    is: higher
    than: {phase: test, measure: entering_in_Y}
    margin: 0.05
