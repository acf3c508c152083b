name: dopamine_transfer
about: Does the prediction error move from a reward to the cue that predicts it?
# Huys, Tobler, Hasler & Flagel (2014), after Schultz, Dayan & Montague (1997). The timing is
# chosen: a trial has 25 steps, with the cue at step 5 and the reward at step 15.
seed: 1
subjects: 20

tasks:
  paired: {use: conditioning, trials: "A+", interval: 6, delay: 10, after: 9}
  unpaired: {use: conditioning, trials: "A-, +", interval: 6, delay: 10, after: 9}

architectures:
  cue_td: {use: flat, habit: cue_td}
  with_trace: {use: flat, habit: {use: cue_td, trace_decay: 0.9}}

phases:
  paired: {task: paired, trials: 300}
  unpaired: {task: unpaired, trials: 600}

groups:
  paired: [paired]
  unpaired: [unpaired]

record: [habit.prediction_error]

measures:
  at_cue: {use: signal, path: habit.prediction_error, state: before A, bin: {trials: 10}}
  at_reward: {use: signal, path: habit.prediction_error, state: A+, bin: {trials: 10}}
  at_free_reward: {use: signal, path: habit.prediction_error, state: none+, bin: {trials: 10}}

# The unpaired group has as many cues and rewards, on average, so familiarity explains nothing.
claims:
  - says: At first the error is at the reward, not the cue
    of: {group: paired, measure: at_reward, trials: [0, 1]}
    is: higher
    than: {group: paired, measure: at_cue, trials: [0, 1]}
    measure: at_cue
    margin: 0.5
  - says: Pairing brings an error to the cue
    measure: at_cue
    of: {group: paired, trials: [-20, null]}
    is: higher
    than: {group: unpaired, trials: [-40, null]}
    margin: 0.5
  - says: Pairing takes the error away from the reward
    measure: at_reward
    of: {group: paired, trials: [-20, null]}
    is: lower
    than: {group: unpaired, measure: at_free_reward, trials: [-40, null]}
    margin: 0.9
