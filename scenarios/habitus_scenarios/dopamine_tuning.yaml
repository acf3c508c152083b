name: dopamine_tuning
about: How does the error at a cue depend on the size, the chance and the delay of its reward?
# Huys, Tobler, Hasler & Flagel (2014). There is one cue for each level; the levels are chosen.
seed: 1
subjects: 50

tasks:
  size:
    use: conditioning
    trials: [{cues: Small, amount: 0.5}, {cues: Medium, amount: 1}, {cues: Large, amount: 2}]
    delay: 10
  chance:
    use: conditioning
    trials: [{cues: P25, p: 0.25}, {cues: P50, p: 0.5}, {cues: P75, p: 0.75}]
    delay: 10
  delay:
    use: conditioning
    trials: [{cues: Soon, delay: 4}, {cues: Later, delay: 8}, {cues: Latest, delay: 16}]

architectures:
  cue_td: {use: flat, habit: cue_td}

phases:
  size: {task: size, trials: 1500}
  chance: {task: chance, trials: 1500}
  delay: {task: delay, trials: 1500}

groups:
  size: [size]
  chance: [chance]
  delay: [delay]

measures:
  small:
    {use: signal, path: habit.prediction_error, state: before Small,
     figure: size, bin: {trials: 50}}
  medium:
    {use: signal, path: habit.prediction_error, state: before Medium,
     figure: size, bin: {trials: 50}}
  large:
    {use: signal, path: habit.prediction_error, state: before Large,
     figure: size, bin: {trials: 50}}
  p25:
    {use: signal, path: habit.prediction_error, state: before P25,
     figure: chance, bin: {trials: 50}}
  p50:
    {use: signal, path: habit.prediction_error, state: before P50,
     figure: chance, bin: {trials: 50}}
  p75:
    {use: signal, path: habit.prediction_error, state: before P75,
     figure: chance, bin: {trials: 50}}
  soon:
    {use: signal, path: habit.prediction_error, state: before Soon,
     figure: delay, bin: {trials: 50}}
  later:
    {use: signal, path: habit.prediction_error, state: before Later,
     figure: delay, bin: {trials: 50}}
  latest:
    {use: signal, path: habit.prediction_error, state: before Latest,
     figure: delay, bin: {trials: 50}}
  paid_p25:
    {use: signal, path: habit.prediction_error, state: P25+,
     figure: at_reward, bin: {trials: 50}}
  paid_p50:
    {use: signal, path: habit.prediction_error, state: P50+,
     figure: at_reward, bin: {trials: 50}}
  paid_p75:
    {use: signal, path: habit.prediction_error, state: P75+,
     figure: at_reward, bin: {trials: 50}}

# The cues of a group come equally often. The delayed cue's error has its closed form, 0.98^16, so
# it is not lower merely because it is learned more slowly.
claims:
  - says: A medium reward's cue brings a greater error than a small one's
    measure: medium
    of: {group: size, trials: [-300, null]}
    is: higher
    than: {group: size, measure: small, trials: [-300, null]}
    margin: 0.05
  - says: A large reward's cue brings a greater error than a medium one's
    measure: large
    of: {group: size, trials: [-300, null]}
    is: higher
    than: {group: size, measure: medium, trials: [-300, null]}
    margin: 0.05
  - says: A 50% cue brings a greater error than a 25% cue
    measure: p50
    of: {group: chance, trials: [-300, null]}
    is: higher
    than: {group: chance, measure: p25, trials: [-300, null]}
    margin: 0.05
  - says: A 75% cue brings a greater error than a 50% cue
    measure: p75
    of: {group: chance, trials: [-300, null]}
    is: higher
    than: {group: chance, measure: p50, trials: [-300, null]}
    margin: 0.05
  - says: The cue's error falls from a delay of 4 steps to one of 8
    measure: later
    of: {group: delay, trials: [-300, null]}
    is: lower
    than: {group: delay, measure: soon, trials: [-300, null]}
    margin: 0.05
  - says: The cue's error falls from a delay of 8 steps to one of 16
    measure: latest
    of: {group: delay, trials: [-300, null]}
    is: lower
    than: {group: delay, measure: later, trials: [-300, null]}
    margin: 0.05
  - says: The most delayed reward has been learned in full
    measure: latest
    of: {group: delay, trials: [-300, null]}
    is: same
    than: 0.724
    margin: 0.01
  - says: The error at a 25% reward is 1 - p
    measure: paid_p25
    of: {group: chance, trials: [-300, null]}
    is: same
    than: 0.75
    margin: 0.05
  - says: The error at a 50% reward is 1 - p
    measure: paid_p50
    of: {group: chance, trials: [-300, null]}
    is: same
    than: 0.5
    margin: 0.05
  - says: The error at a 75% reward is 1 - p
    measure: paid_p75
    of: {group: chance, trials: [-300, null]}
    is: same
    than: 0.25
    margin: 0.05
