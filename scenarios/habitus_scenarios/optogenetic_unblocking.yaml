about: Does an added error at a predicted reward unblock a cue, and slow extinction?
# Steinberg et al. (2013), in Huys et al. (2014), section 3.1. The size of the error is chosen.
seed: 1
subjects: 20
tasks:
  single: {use: conditioning, trials: "A+"}
  compound: {use: conditioning, trials: "AX+"}
  test: {use: conditioning, trials: "X?"}
architectures: {td: {use: flat, habit: cue_td}}
phases:
  single: {task: single, trials: 100}
  paired: {task: compound, trials: 50, stimulation: [{add: 0.5, outcome: food}]}
  unpaired: {task: compound, trials: 50, stimulation: [{add: 0.5, from: ITI}]}
  compound: {task: compound, trials: 50}
  test: {task: test, trials: 5}
  paired_extinction:
    {task: single, trials: 60, extinction: true, stimulation: [{add: 0.5, outcome: food}]}
  unpaired_extinction:
    {task: single, trials: 60, extinction: true, stimulation: [{add: 0.5, from: ITI}]}
groups:
  paired: [single, paired, test]
  unpaired: [single, unpaired, test]
  unstimulated: [single, compound, test]
  paired_extinction: [single, paired_extinction]
  unpaired_extinction: [single, unpaired_extinction]
measures:
  response_to_X: {use: signal, path: habit.prediction, state: X}
  response_to_A: {use: signal, path: habit.prediction, state: A, bin: {trials: 5}}
claims:
  - says: Stimulation at the reward teaches X more than stimulation between trials
    measure: response_to_X
    of: {group: paired, phase: test}
    is: higher
    than: {group: unpaired, phase: test}
    margin: 0.1
  - says: Stimulation between trials does no more than none
    measure: response_to_X
    of: {group: unpaired, phase: test}
    is: same
    than: {group: unstimulated, phase: test}
    margin: 0.05
  - says: Without stimulation X is blocked
    measure: response_to_X
    of: {group: unstimulated, phase: test}
    is: same
    than: 0
    margin: 0.05
  - says: Stimulation at the time of the missing reward slows extinction
    measure: response_to_A
    of: {group: paired_extinction, phase: paired_extinction}
    is: higher
    than: {group: unpaired_extinction, phase: unpaired_extinction}
    margin: 0.1
