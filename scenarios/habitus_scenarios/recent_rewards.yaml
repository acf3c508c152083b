about: Is the error at a reward measured against a fading average of the last few rewards?
# After Bayer et al. (2007), in Huys et al. (2014): dopamine weighs the last six or seven trials.
# The rate of 0.3 is chosen to reach that far. The weight of a reward k trials ago is then
# 0.3 x 0.7^(k - 1). A learner at a rate of 0.01 is the control.
seed: 1
subjects: 100
tasks:
  coin:
    episodic: true
    transitions:
      - {from: cue, action: wait, to: cue, p: 0.5, outcome: juice, ends_trial: true}
      - {from: cue, action: wait, to: cue, p: 0.5, ends_trial: true}
architectures:
  recent: {use: flat, habit: {use: state_td, rate: 0.3}}
  long_run: {use: flat, habit: {use: state_td, rate: 0.01}}
phases: {session: {trials: 4000}}
measures:
  paid_1: &error {use: signal_by_reward, path: habit.prediction_error, lag: 1, figure: error}
  unpaid_1: {<<: *error, rewarded: false}
  paid_4: {<<: *error, lag: 4}
  unpaid_4: {<<: *error, lag: 4, rewarded: false}
  paid_10: {<<: *error, lag: 10}
  unpaid_10: {<<: *error, lag: 10, rewarded: false}
claims:
  - says: A reward four trials ago lowers the error
    of: {measure: paid_4}
    is: lower
    than: {measure: unpaid_4}
    margin: 0.05
  - says: The last reward lowers it more
    of: {measure: paid_1, minus: {measure: unpaid_1}}
    is: lower
    than: {measure: paid_4, minus: {measure: unpaid_4}}
    margin: 0.05
  - says: A reward ten trials ago makes no difference
    of: {measure: paid_10}
    is: same
    than: {measure: unpaid_10}
    margin: 0.05
