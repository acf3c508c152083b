name: miller_habits
about: Does repetition alone make pressing resist omission and devaluation as training lengthens?
# Miller, Shenhav & Ludvig (2019), the omission and devaluation simulations, with their two-action
# parameters. The length of the paper's devaluation test is not known: here it teaches nothing.
seed: 1
subjects: 300

outcomes: {food: 1, leisure: 0.1}

tasks:
  lever:
    transitions:
      - {from: S, action: press, to: S, p: 0.5, outcome: food, ends_trial: true}
      - {from: S, action: press, to: S, p: 0.5, ends_trial: true}
      - {from: S, action: withhold, to: S, outcome: leisure, ends_trial: true}
  omission:
    transitions:
      - {from: S, action: press, to: S, ends_trial: true}
      - {from: S, action: withhold, to: S, p: 0.5, outcome: {food: 1, leisure: 1}, ends_trial: true}
      - {from: S, action: withhold, to: S, p: 0.5, outcome: leisure, ends_trial: true}

architectures:
  miller2019: {use: miller2019, arbiter: {reinforcer: food}}
  no_habit: {use: miller2019, arbiter: {reinforcer: food}, alpha_h: 0}

phases: # the probes leave no trace, so each subject takes every test
  train_100: {task: lever, trials: 100}
  train_500: {task: lever, trials: 500}
  train_1000: {task: lever, trials: 1000}
  train_1500: {task: lever, trials: 1500}
  train_2000: {task: lever, trials: 2000}
  valued: {task: lever, trials: 100, extinction: true, learning: false}
  devalued: {task: lever, trials: 100, extinction: true, learning: false, revalue: {food: 0}}
  omission: {task: omission, trials: 500, revalue: {food: 1}}

groups:
  after_100: [train_100, valued, devalued, omission]
  after_500: [train_500, valued, devalued, omission]
  after_1000: [train_1000, valued, devalued, omission]
  after_1500: [train_1500, valued, devalued, omission]
  after_2000: [train_2000, valued, devalued, omission]

measures:
  pressing: {use: choice_rate, action: press, bin: 20}

# Without a habit, pressing should survive neither test.
claims:
  - says: Devaluation lowers pressing after 500 trials
    of: {group: after_500, phase: devalued}
    is: lower
    than: {group: after_500, phase: valued}
    margin: 0.1
  - says: Pressing survives devaluation after 2,000 trials
    of: {group: after_2000, phase: devalued}
    is: same
    than: {group: after_2000, phase: valued}
    margin: 0.1
  - says: Omission lowers pressing after 500 trials
    of: {group: after_500, phase: omission, trials: [480, 500]}
    is: lower
    than: {group: after_500, phase: valued}
    margin: 0.1
  - says: Pressing survives omission after 2,000 trials
    of: {group: after_2000, phase: omission, trials: [480, 500]}
    is: same
    than: {group: after_2000, phase: valued}
    margin: 0.1
