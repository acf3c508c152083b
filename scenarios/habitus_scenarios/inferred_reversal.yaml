about: When two cues always swap values together, does one trial with A change the error at B?
# Bromberg-Martin et al. (2010), in Huys et al. (2014), section 3.2. Plain TD changes only the cue
# that it sees, so the second claim fails for it.
seed: 1
subjects: 20
tasks:
  A_pays: {use: conditioning, trials: "A+, B-", delay: 1, after: 0}
  B_pays: {use: conditioning, trials: "A-, B+", delay: 1, after: 0}
  reversed: {use: conditioning, trials: "A-", delay: 1, after: 0}
  unchanged: {use: conditioning, trials: "A+", delay: 1, after: 0}
  test: {use: conditioning, trials: "A?, B?", delay: 1, after: 0, order: listed}
architectures:
  model_free: {use: flat, habit: {use: state_td, discount: 1}}
  model_based: {use: flat, habit: hidden_state}
phases:
  A_pays: {task: A_pays, trials: 60}
  B_pays: {task: B_pays, trials: 60}
  reversed: {task: reversed, trials: 1}
  unchanged: {task: unchanged, trials: 1}
  test: {task: test, trials: 2}
groups:
  reversed: [A_pays, B_pays, A_pays, B_pays, A_pays, reversed, test]
  unchanged: [A_pays, B_pays, A_pays, B_pays, A_pays, unchanged, test]
measures:
  error_at_A: {use: signal, path: habit.prediction_error, state: before A, bin: {trials: 5}}
  error_at_B: {use: signal, path: habit.prediction_error, state: before B, bin: {trials: 5}}
claims:
  - says: One unrewarded trial with A lowers the error at A
    measure: error_at_A
    of: {group: reversed, phase: test}
    is: lower
    than: {group: unchanged, phase: test}
    margin: 0.05
  - says: It raises the error at B, which has not been seen since
    measure: error_at_B
    of: {group: reversed, phase: test}
    is: higher
    than: {group: unchanged, phase: test}
    margin: 0.05
