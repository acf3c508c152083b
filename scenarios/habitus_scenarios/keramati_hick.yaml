name: keramati_hick
about: Does reaction time grow with the number of choices, and does practice remove the difference?
# Keramati, Dezfouli & Piray (2011), Figure 9, with the depth and beta of the authors' simulator.
# The model's curve is a straight line, whereas Hick's law is logarithmic.
seed: 1
subjects: 100

tasks:
  one: {use: hick, choices: 1}
  two: {use: hick, choices: 2}
  four: {use: hick, choices: 4}
  eight: {use: hick, choices: 8}

architectures:
  calibrated: {use: keramati2011, beta: 4, latency: 0, planner: {depth: 1}}

# The paper gives the planner the rewards in advance. Here it is told them by trying the buttons at
# random, while the habit and the reward rate are held still.
phases:
  told_one: &told
    task: one
    trials: 600
    set:
      choice.beta: 0
      planner.rate: 1
      arbiter.average_rate: 0
      habit.process_noise: 0
      habit.observation_noise: 1.0e+12
  told_two: {<<: *told, task: two}
  told_four: {<<: *told, task: four}
  told_eight: {<<: *told, task: eight}
  one: {task: one, trials: 400}
  two: {task: two, trials: 400}
  four: {task: four, trials: 400}
  eight: {task: eight, trials: 400}

groups:
  one: [told_one, one]
  two: [told_two, two]
  four: [told_four, four]
  eight: [told_eight, eight]

measures:
  planning: {use: latency, state: S1, bin: {trials: 10}}

claims:
  - says: At first, eight choices take longer than two
    of: {group: eight, phase: eight, trials: [0, 10]}
    is: higher
    than: {group: two, phase: two, trials: [0, 10]}
    margin: 0.3
  - says: After practice, eight choices take no longer than two
    of: {group: eight, phase: eight, trials: [350, 400]}
    is: same
    than: {group: two, phase: two, trials: [350, 400]}
    margin: 0.03
  - says: Two choices need less practice than eight
    of: {group: two, phase: two, trials: [60, 100]}
    is: lower
    than: {group: eight, phase: eight, trials: [60, 100]}
    margin: 0.16
