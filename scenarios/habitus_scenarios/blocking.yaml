about: Is an added cue learned when the reward is already predicted?
# Waelti et al. (2001), in Huys et al. (2014), Table 2. Y, the control, is rewarded as often as X.
tasks:
  single: {use: conditioning, trials: "A+, B-"}
  compound: {use: conditioning, trials: "AX+, BY+"}
  test: {use: conditioning, trials: "X?, Y?"}
architectures: {td: {use: flat, habit: cue_td}}
phases:
  single: {task: single, trials: 200}
  compound: {task: compound, trials: 100}
  test: {task: test, trials: 20}
measures:
  X: {use: signal, path: habit.prediction_error, state: before X, figure: error_at_cue}
  Y: {use: signal, path: habit.prediction_error, state: before Y, figure: error_at_cue}
claims:
  - {says: Y is learned, of: {phase: test, measure: Y}, is: higher, than: 0, margin: 0.2}
  - {says: X is blocked, of: {phase: test, measure: X}, is: same, than: 0, margin: 0.05}
