name: earlier_cue
about: Does the error move back from a trained cue to an earlier one that predicts it?
# Huys, Tobler, Hasler & Flagel (2014). The timing is chosen.
seed: 1
subjects: 20

tasks:
  single: {use: conditioning, trials: "A+", interval: 7, delay: 5}
  serial: {use: conditioning, trials: "B>A+", gap: 5, delay: 5}
  apart: {use: conditioning, trials: "A+, B-", interval: 7, delay: 5}

architectures:
  cue_td: {use: flat, habit: cue_td}
  state_td: {use: flat, habit: state_td}

phases:
  single: {task: single, trials: 200}
  serial: {task: serial, trials: 300}
  apart: {task: apart, trials: 600}

groups:
  serial: [single, serial]
  apart: [single, apart]

record: [habit.prediction_error]

measures:
  at_b: {use: signal, path: habit.prediction_error, state: before B, bin: {trials: 10}}
  at_a_after_b: {use: signal, path: habit.prediction_error, state: before B>A, bin: {trials: 10}}
  at_a_alone: {use: signal, path: habit.prediction_error, state: before A, bin: {trials: 10}}

# The control group meets A, B and the reward as often, on average, but B does not lead to A.
claims:
  - says: The earlier cue gains an error
    measure: at_b
    of: {group: serial, phase: serial, trials: [-20, null]}
    is: higher
    than: {group: apart, phase: apart, trials: [-40, null]}
    margin: 0.5
  - says: The later cue loses its error
    measure: at_a_after_b
    of: {group: serial, phase: serial, trials: [-20, null]}
    is: lower
    than: {group: apart, phase: apart, measure: at_a_alone, trials: [-40, null]}
    margin: 0.5
