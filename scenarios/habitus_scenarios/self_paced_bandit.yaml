name: self_paced_bandit
about: Do rewards prompt a switch, and do runs of one key repeat their own length?
# Dezfouli, Griffiths, Ramos, Dayan & Balleine (2019). People had each of these blocks twice, for
# 40 s. The models have no pace of their own, so a block has people's mean of 109 presses.
seed: 1
subjects: 1000

tasks: # named for the better key and its chance of paying
  left_25:
    transitions:
      - {from: S, action: left, to: S, p: 0.25, outcome: food, ends_trial: true}
      - {from: S, action: left, to: S, p: 0.75, ends_trial: true}
      - {from: S, action: right, to: S, p: 0.05, outcome: food, ends_trial: true}
      - {from: S, action: right, to: S, p: 0.95, ends_trial: true}
  right_25:
    transitions:
      - {from: S, action: left, to: S, p: 0.05, outcome: food, ends_trial: true}
      - {from: S, action: left, to: S, p: 0.95, ends_trial: true}
      - {from: S, action: right, to: S, p: 0.25, outcome: food, ends_trial: true}
      - {from: S, action: right, to: S, p: 0.75, ends_trial: true}
  left_12_5:
    transitions:
      - {from: S, action: left, to: S, p: 0.125, outcome: food, ends_trial: true}
      - {from: S, action: left, to: S, p: 0.875, ends_trial: true}
      - {from: S, action: right, to: S, p: 0.05, outcome: food, ends_trial: true}
      - {from: S, action: right, to: S, p: 0.95, ends_trial: true}
  right_12_5:
    transitions:
      - {from: S, action: left, to: S, p: 0.05, outcome: food, ends_trial: true}
      - {from: S, action: left, to: S, p: 0.95, ends_trial: true}
      - {from: S, action: right, to: S, p: 0.125, outcome: food, ends_trial: true}
      - {from: S, action: right, to: S, p: 0.875, ends_trial: true}
  left_8:
    transitions:
      - {from: S, action: left, to: S, p: 0.08, outcome: food, ends_trial: true}
      - {from: S, action: left, to: S, p: 0.92, ends_trial: true}
      - {from: S, action: right, to: S, p: 0.05, outcome: food, ends_trial: true}
      - {from: S, action: right, to: S, p: 0.95, ends_trial: true}
  right_8:
    transitions:
      - {from: S, action: left, to: S, p: 0.05, outcome: food, ends_trial: true}
      - {from: S, action: left, to: S, p: 0.95, ends_trial: true}
      - {from: S, action: right, to: S, p: 0.08, outcome: food, ends_trial: true}
      - {from: S, action: right, to: S, p: 0.92, ends_trial: true}

architectures: {gql: gql, run_patterns: run_patterns}

phases:
  left_25: {task: left_25, trials: 109, reset: true}
  right_25: {task: right_25, trials: 109, reset: true}
  left_12_5: {task: left_12_5, trials: 109, reset: true}
  right_12_5: {task: right_12_5, trials: 109, reset: true}
  left_8: {task: left_8, trials: 109, reset: true}
  right_8: {task: right_8, trials: 109, reset: true}

measures:
  left: {use: choice_rate, action: left, bin: 10}
  after_reward: {use: run_stay, rewarded: true, figure: staying}
  after_none: {use: run_stay, rewarded: false, figure: staying}
  run_1: {use: run_stay, rewarded: false, longest: 1, figure: length}
  run_2: {use: run_stay, rewarded: false, shortest: 2, longest: 2, figure: length}
  run_3_4: {use: run_stay, rewarded: false, shortest: 3, longest: 4, figure: length}
  run_5_9: {use: run_stay, rewarded: false, shortest: 5, longest: 9, figure: length}
  run_10: {use: run_stay, rewarded: false, shortest: 10, figure: length}
  # A run of three presses, after another run of three or after any other
  matched: {use: run_stay, rewarded: false, shortest: 3, longest: 3, as_long: true, figure: pattern}
  unmatched: {use: run_stay, rewarded: false, shortest: 3, longest: 3, as_long: false, figure: pattern}

claims: # each is true of people, over all their blocks; here it is judged in one of the middle ones
  - says: The better key is chosen more often
    of: {phase: left_12_5, measure: left}
    is: higher
    than: 0.5
  - says: Staying is less likely after a reward than after none
    of: {phase: left_12_5, measure: after_reward}
    is: lower
    than: {phase: left_12_5, measure: after_none}
  - says: A long run is likelier to go on than a single press
    of: {phase: left_12_5, measure: run_5_9}
    is: higher
    than: {phase: left_12_5, measure: run_1}
  - says: A run is likelier to end when it is as long as the previous one
    of: {phase: left_12_5, measure: matched}
    is: lower
    than: {phase: left_12_5, measure: unmatched}
