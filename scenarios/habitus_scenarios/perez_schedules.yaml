name: perez_schedules
about: With the same presses for each reward, is a ratio faster and less habitual than an interval?
# After Perez & Dickinson (2020). Each ratio subject needs as many presses for each reward as its
# partner on the interval made. A session has 30 rewards. The claims give directions only, since no
# published numbers were seen; that the ratio is more sensitive to devaluation is recalled.
seed: 1
subjects: 200

outcomes: {food: 1}

tasks: # a yoke takes the place of the schedule, so both groups use this one
  lever: {use: random_interval, interval: 15, step: 1, magazine: false}

architectures:
  perez2020: perez2020

phases:
  early: {rewards: 90} # sessions 1 to 3
  late: {rewards: 210} # 4 to 10
  early_yoked: {rewards: 90, yoked_to: {group: interval, arms: press, by: responses}}
  late_yoked: {rewards: 210, yoked_to: {group: interval, arms: press, by: responses}}
  valued: {seconds: 300, extinction: true, on_copy: true}
  devalued: {seconds: 300, extinction: true, on_copy: true, revalue: {food: 0}}

groups:
  interval: [early, valued, devalued, late, valued, devalued]
  ratio: [early_yoked, valued, devalued, late_yoked, valued, devalued]

measures:
  pressing: {use: response_rate, action: press, bin: {seconds: 60}}

claims:
  - says: The ratio group presses faster in session 3
    of: {group: ratio, phase: early_yoked, trials: [60, 90]}
    is: higher
    than: {group: interval, phase: early, trials: [60, 90]}
  - says: The ratio group presses faster in session 10
    of: {group: ratio, phase: late_yoked, trials: [180, 210]}
    is: higher
    than: {group: interval, phase: late, trials: [180, 210]}
  - says: After 3 sessions, devaluation leaves less of the ratio group's pressing
    of: {group: ratio, phase: devalued, over: {phase: valued}}
    is: lower
    than: {group: interval, phase: devalued, over: {phase: valued}}
  - says: Training makes the ratio group's pressing survive devaluation better
    of: {group: ratio, phase: "devalued#2", over: {phase: "valued#2"}}
    is: higher
    than: {group: ratio, phase: devalued, over: {phase: valued}}
  - says: Training does the same for the interval group
    of: {group: interval, phase: "devalued#2", over: {phase: "valued#2"}}
    is: higher
    than: {group: interval, phase: devalued, over: {phase: valued}}
