name: dopamine_omission
about: After training, what error comes with a reward that is omitted, early or free?
# Huys, Tobler, Hasler & Flagel (2014), after Schultz, Dayan & Montague (1997). The timing is
# chosen. Each test is a probe, so that none affects the next.
seed: 1
subjects: 20

tasks:
  paired: {use: conditioning, trials: "A+", interval: 6, delay: 10, after: 9}
  unpaired: {use: conditioning, trials: "A-, +", interval: 6, delay: 10, after: 9}
  usual: {use: conditioning, trials: "A+?", interval: 6, delay: 10, after: 9}
  omitted: {use: conditioning, trials: "A?", interval: 6, delay: 10, after: 9}
  early: {use: conditioning, trials: "A+?", interval: 6, delay: 5, after: 14}
  free: {use: conditioning, trials: "+?", interval: 6, delay: 10, after: 9}

architectures:
  cue_td: {use: flat, habit: cue_td}

phases:
  paired: {task: paired, trials: 300}
  unpaired: {task: unpaired, trials: 600}
  usual: {task: usual, trials: 20}
  omitted: {task: omitted, trials: 20}
  early: {task: early, trials: 20}
  free: {task: free, trials: 20}

groups:
  paired: [paired, omitted, early, free, usual]
  unpaired: [unpaired, omitted]

record: [habit.prediction_error]

measures:
  at_omission: {use: signal, path: habit.prediction_error, state: "A-?"}
  at_reward: {use: signal, path: habit.prediction_error, state: "A+?"}
  at_free_reward: {use: signal, path: habit.prediction_error, state: "none+?"}

# The cue's going off could cause a dip, and any reward a burst. So the dip is compared with an
# unpaired cue's, and the bursts with that of the reward that comes on time.
claims:
  - says: An omitted reward leaves a dip at its usual time
    measure: at_omission
    of: {group: paired, phase: omitted}
    is: lower
    than: {group: unpaired, phase: omitted}
    margin: 0.9
  - says: An early reward brings a burst
    measure: at_reward
    of: {group: paired, phase: early}
    is: higher
    than: {group: paired, phase: usual}
    margin: 0.9
  - says: A free reward brings a burst
    measure: at_reward
    of: {group: paired, phase: free, measure: at_free_reward}
    is: higher
    than: {group: paired, phase: usual}
    margin: 0.9
