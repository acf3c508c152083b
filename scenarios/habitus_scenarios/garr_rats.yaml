name: garr_rats
about: Does long training make a habit, on a random ratio or a random interval? In rats it did not.
# Garr's rats (data: github.com/lucylai96/operant-habits), tested after sessions 2, 10 and 20.
# A ratio session has 50 rewards, and an interval session 38 minutes. The rats' limit of 60 minutes
# on the ratio is left out, and so is the magazine. Pretraining and the top rate are chosen.
# The claims are the rats' results. A margin around their mean is two standard errors. They give
# devalued over valued pressing, s / (1 - s) for a share s: 0.30 for 0.228 ± 0.042, within 0.14.
seed: 1
subjects: 40

outcomes: {food: 1}

tasks:
  every_press: {use: fixed_ratio, presses: 1, step: 0.25, magazine: false}
  ratio: {use: random_ratio, presses: 20, step: 0.25, magazine: false}
  interval: {use: random_interval, interval: 45, step: 0.25, magazine: false}

architectures:
  perez2020: {use: perez2020, top_rate: 2}

phases:
  pretraining: {task: every_press, rewards: 50}
  ratio_to_2: {task: ratio, rewards: 100}
  ratio_to_10: {task: ratio, rewards: 400}
  ratio_to_20: {task: ratio, rewards: 500}
  interval_to_2: {task: interval, seconds: 4560}
  interval_to_10: {task: interval, seconds: 18240}
  interval_to_20: {task: interval, seconds: 22800}
  valued: {task: ratio, seconds: 300, extinction: true, on_copy: true}
  devalued: {task: ratio, seconds: 300, extinction: true, on_copy: true, revalue: {food: 0}}

groups:
  ratio:
    [pretraining, ratio_to_2, valued, devalued, ratio_to_10, valued, devalued,
     ratio_to_20, valued, devalued]
  interval:
    [pretraining, interval_to_2, valued, devalued, interval_to_10, valued, devalued,
     interval_to_20, valued, devalued]

measures:
  pressing: {use: response_rate, action: press}

claims:
  - says: On the ratio, pressing is faster in session 20 than in session 2
    of: {group: ratio, phase: ratio_to_20, trials: [450, 500]}
    is: higher
    than: {group: ratio, phase: ratio_to_2, trials: [50, 100]}
  - says: In session 20, the ratio group presses 80 times a minute
    of: {group: ratio, phase: ratio_to_20, trials: [450, 500]}
    is: same
    than: 80.2
    margin: 14.2
  - says: In session 20, the interval group presses 32 times a minute
    of: {group: interval, phase: interval_to_20, seconds: [20520, 22800]}
    is: same
    than: 31.6
    margin: 3.2
  - says: On the ratio, training makes pressing more sensitive to devaluation
    of: {group: ratio, phase: "devalued#3", over: {phase: "valued#3"}}
    is: lower
    than: {group: ratio, phase: devalued, over: {phase: valued}}
  - says: After 20 ratio sessions, devaluation leaves 0.3 of pressing
    of: {group: ratio, phase: "devalued#3", over: {phase: "valued#3"}}
    is: same
    than: 0.3
    margin: 0.14
  - says: After 20 interval sessions, devaluation leaves 0.58 of pressing
    of: {group: interval, phase: "devalued#3", over: {phase: "valued#3"}}
    is: same
    than: 0.58
    margin: 0.22
