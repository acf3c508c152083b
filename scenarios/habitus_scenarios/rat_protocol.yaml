name: rat_protocol
about: Does the model behave like the paper's rats when it is trained and tested as they were?
# Dezfouli & Balleine (2012), Figure 1, which the paper did not simulate. It gives no length for
# the omission test: 30 minutes is a guess. Satiety is the paper's devaluation, a utility of -1.
# The rats were shuffled between the tests; here the second takes only those sated on chow.
seed: 1
subjects: 200

outcomes: {food: 1, chow: 1}

tasks:
  ri1: {use: random_interval, interval: 1}
  ri15: {use: random_interval, interval: 15}
  ri30: {use: random_interval, interval: 30}
  ri60: {use: random_interval, interval: 60}
  omission: {use: omission, interval: 10, delay: 10}
  # For yoked controls. As under omission, a press never pays and the magazine is never found
  # empty. Any schedule would send them to an empty magazine, and so extinguish pressing.
  idle_lever:
    transitions:
      - {from: box, action: press, to: box}
      - {from: box, action: rest, to: box}

architectures:
  published: hierarchical
  # Calibrated on the devaluation test, so not a prediction: the cost is learned 30 times as fast.
  # No rate tried, from 0.001 to 0.3, gives the omission effect: subjects seldom pause for 10 s.
  calibrated: {use: hierarchical, macro_rule: {rate: 0.03}}

phases:
  ri1: {task: ri1, rewards: 30}
  ri15: {task: ri15, rewards: 30}
  ri30: {task: ri30, rewards: 30}
  overtraining: {task: ri60, rewards: 240}
  baseline: {task: ri60, rewards: 30}
  sated_on_food: {task: ri60, seconds: 300, revalue: {food: -1}, extinction: true}
  sated_on_chow: {task: ri60, seconds: 300, revalue: {chow: -1}, extinction: true}
  retraining: {task: ri60, rewards: 30, revalue: {food: 1, chow: 1}}
  omission: {task: omission, seconds: 1800}
  yoked_moderate: {task: idle_lever, seconds: 1800, yoked_to: moderate_omission}
  yoked_extended: {task: idle_lever, seconds: 1800, yoked_to: extended_omission}

groups:
  moderate_devalued: [ri1, ri15, ri30, baseline, sated_on_food]
  moderate_omission: [ri1, ri15, ri30, baseline, sated_on_chow, retraining, omission]
  moderate_yoked: [ri1, ri15, ri30, baseline, sated_on_chow, retraining, yoked_moderate]
  extended_devalued: [ri1, ri15, ri30, overtraining, baseline, sated_on_food]
  extended_omission: [ri1, ri15, ri30, overtraining, baseline, sated_on_chow, retraining, omission]
  extended_yoked:
    [ri1, ri15, ri30, overtraining, baseline, sated_on_chow, retraining, yoked_extended]

measures:
  pressing: {use: response_rate, action: press}
  habit: {use: habit_share, state: box}

# Pressing is a share of each group's last session on the lever. Each margin is a tenth of that.
claims:
  - says: Devaluation lowers pressing after 120 rewards
    measure: pressing
    of: {group: moderate_devalued, phase: sated_on_food, over: {phase: baseline}}
    is: lower
    than: {group: moderate_omission, phase: sated_on_chow, over: {phase: baseline}}
    margin: 0.1
  - says: Pressing survives devaluation after 360 rewards
    measure: pressing
    of: {group: extended_devalued, phase: sated_on_food, over: {phase: baseline}}
    is: same
    than: {group: extended_omission, phase: sated_on_chow, over: {phase: baseline}}
    margin: 0.1
  - says: Omission lowers pressing after 120 rewards
    measure: pressing
    of: {group: moderate_omission, phase: omission, over: {phase: retraining}}
    is: lower
    than: {group: moderate_yoked, phase: yoked_moderate, over: {phase: retraining}}
    margin: 0.1
  # This shows a habit only if the claim before it holds too.
  - says: Pressing survives omission after 360 rewards
    measure: pressing
    of: {group: extended_omission, phase: omission, over: {phase: retraining}}
    is: same
    than: {group: extended_yoked, phase: yoked_extended, over: {phase: retraining}}
    margin: 0.1
  # Without this, a weaker effect after 360 rewards is no sign of a habit.
  - says: Macros make some of the choices after 360 rewards
    measure: habit
    of: {group: extended_omission, phase: baseline}
    is: higher
    than: {group: moderate_omission, phase: baseline}
    margin: 0.001
