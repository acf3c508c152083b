name: pavlovian_approach
about: Can the values of states alone draw a subject toward a distant cue that predicts food?
# Huys et al. (2014), section 4.2. The task and all values are chosen. No move is ever rewarded:
# the subject explores an empty corridor, and is then carried along it for conditioning.
seed: 1
subjects: 100

tasks:
  corridor:
    episodic: true
    transitions:
      - {from: middle, action: left, to: near_light}
      - {from: middle, action: right, to: near_tone}
      - {from: near_light, action: left, to: light}
      - {from: near_light, action: right, to: middle}
      - {from: near_tone, action: left, to: middle}
      - {from: near_tone, action: right, to: tone}
      - {from: light, action: wait, to: middle, ends_trial: true}
      - {from: tone, action: wait, to: middle, ends_trial: true}
  carried:
    episodic: true
    transitions:
      - {from: middle, action: wait, to: near_light, p: 0.5}
      - {from: middle, action: wait, to: near_tone, p: 0.5}
      - {from: near_light, action: wait, to: light}
      - {from: near_tone, action: wait, to: tone}
      - {from: light, action: wait, to: middle, outcome: food_at_light, ends_trial: true}
      - {from: tone, action: wait, to: middle, outcome: food_at_tone, ends_trial: true}

architectures:
  pavlovian: approach_bias
  instrumental_only: {use: approach_bias, bias: 0}

phases:
  explore: {task: corridor, trials: 30}
  light_paired: {task: carried, trials: 100, revalue: {food_at_tone: 0}}
  both_paired: {task: carried, trials: 100} # the light is as good, but no better than the tone
  test: {task: corridor, trials: 30, learning: false}

groups:
  light_paired: [explore, light_paired, test]
  both_paired: [explore, both_paired, test]

measures:
  toward_light: {use: choice_rate, action: left, state: middle, bin: {trials: 5}}

claims:
  - says: State values draw the subject toward the better cue
    architectures: [pavlovian]
    of: &paired {group: light_paired, phase: test}
    is: higher
    than: &control {group: both_paired, phase: test}
    margin: 0.2
  - says: The instrumental learner alone has no preference
    architectures: [instrumental_only]
    of: *paired
    is: same
    than: *control
    margin: 0.05
