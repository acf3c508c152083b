name: ratio_interval
about: At the same rate of reward, does a ratio or an interval schedule make a habit sooner?
# Dezfouli & Balleine (2012) leave this open. The parameters are the published ones.
# The interval is the one that matches the ratio's reward rate. The habit is {collect, press}.
# The order is for random schedules: a fixed interval of 11 s makes no habit in this time.
seed: 1
subjects: 60

outcomes: {food: 1}

tasks:
  ratio: {use: random_ratio, presses: 5}
  interval: {use: random_interval, interval: 10.5}

architectures:
  habit: hierarchical

phases:
  ratio: {task: ratio, rewards: 9000}
  interval: {task: interval, rewards: 9000}

groups:
  ratio: [ratio]
  interval: [interval]

measures:
  habit: {use: habit_share, state: box, bin: {trials: 250}}
  earned: {use: reward_rate, bin: {trials: 250}}
  pressing: {use: response_rate, action: press, bin: {trials: 250}}

claims:
  - says: The reward rates match to within 3%, before any habit
    measure: earned
    of:
      group: interval
      phase: interval
      trials: [0, 3000]
      over: {group: ratio, phase: ratio, trials: [0, 3000]}
    is: same
    than: 1
    margin: 0.03
  - says: The interval schedule makes a habit sooner
    measure: habit
    of: {group: interval, phase: interval, trials: [0, 6000]}
    is: higher
    than: {group: ratio, phase: ratio, trials: [0, 6000]}
    margin: 0.005
  - says: The ratio schedule makes a habit too, in the end
    measure: habit
    of: {group: ratio, phase: ratio, trials: [8000, 9000]}
    is: higher
    than: 0.1
  - says: Both schedules make as much of a habit in the end
    measure: habit
    of: {group: interval, phase: interval, trials: [8000, 9000]}
    is: same
    than: {group: ratio, phase: ratio, trials: [8000, 9000]}
    margin: 0.01
