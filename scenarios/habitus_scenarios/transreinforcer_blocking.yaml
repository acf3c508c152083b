about: Does a cue that signals the loss of food block learning about a shock?
# Dickinson & Dearing (1979), in Huys et al. (2014), Table 2. C predicts food, unless A is there.
# B, the control, comes as often as A and signals nothing. The shock is as bad as food is good.
# A learner that keeps outcomes apart is surprised by the shock, so the second claim fails for it.
seed: 1
subjects: 20
outcomes: {food: 1, shock: -1}
tasks:
  omission: {use: conditioning, trials: "C+, CA-, B-"}
  compound: {use: conditioning, trials: "AX+, BY+", outcome: shock}
  test: {use: conditioning, trials: "X?, Y?", order: listed}
architectures:
  model_free: {use: flat, habit: rescorla_wagner}
  model_based: {use: flat, habit: outcome_learner} # as `habit`, so that one path measures both
phases:
  omission: {task: omission, trials: 450}
  compound: {task: compound, trials: 60}
  test: {task: test, trials: 2}
measures:
  X: {use: signal, path: habit.prediction, state: X, figure: prediction}
  Y: {use: signal, path: habit.prediction, state: Y, figure: prediction}
claims:
  - says: The control cue Y becomes aversive
    of: {phase: test, measure: Y}
    is: lower
    than: 0
    margin: 0.2
  - says: X is blocked
    of: {phase: test, measure: X}
    is: same
    than: 0
    margin: 0.05
