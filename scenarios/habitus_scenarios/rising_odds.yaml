about: If reward grows likelier after each unrewarded trial, do errors track that?
# After Nakahara et al. (2004), in Huys et al. (2014), section 3.2. The chances are chosen: 1/4,
# 1/2, 3/4 and 1, after 0 to 3 unrewarded trials. `win 2` is a rewarded trial after two such
# trials. Subjects cannot tell it from `lose 2`, and those that do not count see only one state.
seed: 1
subjects: 20
tasks:
  counted:
    episodic: true
    states:
      win 0: {seen_as: lose 0}
      win 1: {seen_as: lose 1}
      win 2: {seen_as: lose 2}
    transitions: &trials
      - {from: lose 0, action: wait, to: win 1, p: 0.5, ends_trial: true}
      - {from: lose 0, action: wait, to: lose 1, p: 0.5, ends_trial: true}
      - {from: lose 1, action: wait, to: win 2, p: 0.75, ends_trial: true}
      - {from: lose 1, action: wait, to: lose 2, p: 0.25, ends_trial: true}
      - {from: lose 2, action: wait, to: win 3, ends_trial: true}
      - {from: win 0, action: wait, to: win 0, p: 0.25, outcome: juice, ends_trial: true}
      - {from: win 0, action: wait, to: lose 0, p: 0.75, outcome: juice, ends_trial: true}
      - {from: win 1, action: wait, to: win 0, p: 0.25, outcome: juice, ends_trial: true}
      - {from: win 1, action: wait, to: lose 0, p: 0.75, outcome: juice, ends_trial: true}
      - {from: win 2, action: wait, to: win 0, p: 0.25, outcome: juice, ends_trial: true}
      - {from: win 2, action: wait, to: lose 0, p: 0.75, outcome: juice, ends_trial: true}
      - {from: win 3, action: wait, to: win 0, p: 0.25, outcome: juice, ends_trial: true}
      - {from: win 3, action: wait, to: lose 0, p: 0.75, outcome: juice, ends_trial: true}
  uncounted:
    episodic: true
    states:
      lose 1: {seen_as: lose 0}
      lose 2: {seen_as: lose 0}
      win 0: {seen_as: lose 0}
      win 1: {seen_as: lose 0}
      win 2: {seen_as: lose 0}
      win 3: {seen_as: lose 0}
    transitions: *trials
architectures: {td: {use: flat, habit: state_td}}
phases:
  counted: {task: counted, trials: 1500}
  uncounted: {task: uncounted, trials: 1500}
groups: {counted: [counted], uncounted: [uncounted]}
measures: # the error at the reward
  after_0: {use: signal, path: habit.prediction_error, state: win 0, bin: 250, figure: error}
  after_1: {use: signal, path: habit.prediction_error, state: win 1, bin: 250, figure: error}
  after_2: {use: signal, path: habit.prediction_error, state: win 2, bin: 250, figure: error}
  after_3: {use: signal, path: habit.prediction_error, state: win 3, bin: 250, figure: error}
claims:
  - says: With the count, a reward is less surprising after more unrewarded trials
    of: {group: counted, measure: after_2, trials: [750, null]}
    is: lower
    than: {group: counted, measure: after_0, trials: [750, null]}
    margin: 0.2
  - says: Without the count, it is more surprising
    of: {group: uncounted, measure: after_2, trials: [750, null]}
    is: higher
    than: {group: uncounted, measure: after_0, trials: [750, null]}
