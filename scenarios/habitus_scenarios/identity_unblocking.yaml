about: Is an added cue learned when the reward changes to another that is liked as much?
# McDannald et al. (2011), in Huys et al. (2014), Table 2. A scalar error cannot see the change,
# so the first claim fails for the model-free learner.
seed: 1
subjects: 20
outcomes: {food: 1, sucrose: 1}
tasks:
  single: {use: conditioning, trials: "A+"}
  shifted: {use: conditioning, trials: "AX+", outcome: sucrose}
  unchanged: {use: conditioning, trials: "AX+"}
  test: {use: conditioning, trials: "X?"}
architectures:
  model_free: {use: flat, habit: rescorla_wagner}
  model_based: {use: flat, habit: outcome_learner} # as `habit`, so that one path measures both
phases:
  single: {task: single, trials: 60}
  shifted: {task: shifted, trials: 30}
  unchanged: {task: unchanged, trials: 30}
  test: {task: test, trials: 2}
groups:
  shifted: [single, shifted, test]
  unchanged: [single, unchanged, test]
measures:
  response_to_X: {use: signal, path: habit.prediction, state: X}
claims:
  - says: A change of identity unblocks X
    of: {group: shifted, phase: test}
    is: higher
    than: {group: unchanged, phase: test}
    margin: 0.2
  - says: Without a change X is blocked
    of: {group: unchanged, phase: test}
    is: same
    than: 0
    margin: 0.05
