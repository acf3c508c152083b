about: Do errors at the start of a trial follow all the rewards to come, or only the next?
# Enomoto et al. (2011), in Huys et al. (2014), section 3. A search among three targets (N1 to N3)
# pays with chances of 1/3, 1/2 and 1; two repeats (R1, R2) then pay for certain. The start cue
# comes at a random time: `due` is the last step of the wait, and looks like the rest of it.
# The short-sighted learner is the control, and the last claim fails for it.
seed: 1
subjects: 20
tasks:
  search:
    episodic: true
    states:
      N1 due: {seen_as: N1 wait}
      N2 due: {seen_as: N2 wait}
      N3 due: {seen_as: N3 wait}
      R1 due: {seen_as: R1 wait}
      R2 due: {seen_as: R2 wait}
    transitions:
      - {from: N1 wait, action: wait, to: N1 wait, p: 0.75}
      - {from: N1 wait, action: wait, to: N1 due, p: 0.25}
      - {from: N1 due, action: wait, to: N1}
      - {from: N1, action: wait, to: R1 wait, p: 0.3333333333, outcome: juice}
      - {from: N1, action: wait, to: N2 wait, p: 0.6666666667}
      - {from: N2 wait, action: wait, to: N2 wait, p: 0.75}
      - {from: N2 wait, action: wait, to: N2 due, p: 0.25}
      - {from: N2 due, action: wait, to: N2}
      - {from: N2, action: wait, to: R1 wait, p: 0.5, outcome: juice}
      - {from: N2, action: wait, to: N3 wait, p: 0.5}
      - {from: N3 wait, action: wait, to: N3 wait, p: 0.75}
      - {from: N3 wait, action: wait, to: N3 due, p: 0.25}
      - {from: N3 due, action: wait, to: N3}
      - {from: N3, action: wait, to: R1 wait, outcome: juice}
      - {from: R1 wait, action: wait, to: R1 wait, p: 0.75}
      - {from: R1 wait, action: wait, to: R1 due, p: 0.25}
      - {from: R1 due, action: wait, to: R1}
      - {from: R1, action: wait, to: R2 wait, outcome: juice}
      - {from: R2 wait, action: wait, to: R2 wait, p: 0.75}
      - {from: R2 wait, action: wait, to: R2 due, p: 0.25}
      - {from: R2 due, action: wait, to: R2}
      - {from: R2, action: wait, to: N1 wait, outcome: juice, ends_trial: true}
architectures:
  far_sighted: {use: flat, habit: {use: state_td, discount: 0.95, rate: 0.05}}
  short_sighted: {use: flat, habit: {use: state_td, discount: 0.5, rate: 0.05}}
phases:
  training: {trials: 600} # each is a whole search with its repeats
  test: {trials: 100}
measures:
  N1: {use: signal, path: habit.prediction_error, state: N1 due, figure: error_at_cue}
  N2: {use: signal, path: habit.prediction_error, state: N2 due, figure: error_at_cue}
  N3: {use: signal, path: habit.prediction_error, state: N3 due, figure: error_at_cue}
  R1: {use: signal, path: habit.prediction_error, state: R1 due, figure: error_at_cue}
  R2: {use: signal, path: habit.prediction_error, state: R2 due, figure: error_at_cue}
claims:
  - says: The error rises through the search
    of: {phase: test, measure: N3}
    is: higher
    than: {phase: test, measure: N1}
    margin: 0.05
  - says: It falls through the repeats, though each is as sure to pay
    of: {phase: test, measure: R2}
    is: lower
    than: {phase: test, measure: N3}
    margin: 0.05
