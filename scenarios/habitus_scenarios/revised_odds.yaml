name: revised_odds
about: Does a second cue that revises the chance of reward bring a burst or a dip?
# Huys, Tobler, Hasler & Flagel (2014), after Takikawa, Kawagoe & Hikosaka (2004). C promises a
# reward on 25% of trials; then A makes that 100%, or B makes it 0%. The timing is chosen.
seed: 1
subjects: 50

tasks:
  revised: {use: conditioning, trials: "C>A+, 3C>B-", gap: 5, delay: 5}
  foretold: {use: conditioning, trials: "C>A+, 3D>B-", gap: 5, delay: 5}

architectures:
  cue_td: {use: flat, habit: cue_td}
  state_td: {use: flat, habit: state_td}

phases:
  revised: {task: revised, trials: 1500}
  foretold: {task: foretold, trials: 1500}

groups:
  revised: [revised]
  foretold: [foretold]

measures:
  at_first_cue: {use: signal, path: habit.prediction_error, state: before C, bin: {trials: 50}}
  at_a: {use: signal, path: habit.prediction_error, state: before C>A, bin: {trials: 50}}
  at_b: {use: signal, path: habit.prediction_error, state: before C>B, bin: {trials: 50}}
  at_foretold_b: {use: signal, path: habit.prediction_error, state: before D>B, bin: {trials: 50}}

# In the control group A and B are as frequent and as well rewarded, but they bring no news.
claims:
  - says: A cue that raises the odds brings a burst
    measure: at_a
    of: {group: revised, trials: [-300, null]}
    is: higher
    than: {group: foretold, trials: [-300, null]}
    margin: 0.1
  - says: A cue that lowers the odds brings a dip
    measure: at_b
    of: {group: revised, trials: [-300, null]}
    is: lower
    than: {group: foretold, measure: at_foretold_b, trials: [-300, null]}
    margin: 0.1
