name: slips
about: Does a trained sequence run on when its last cue changes, after short and after long training?
# After Matsumoto et al. (1999), J Neurophysiol 82:978, on the task of Dezfouli & Balleine (2012),
# who cite the result without simulating it. The monkeys slipped for one or two trials.
seed: 1
subjects: 200

tasks:
  trained: {use: srtt, sequence: [0, 1, 2, 3]}
  changed: {use: srtt, sequence: [0, 1, 2, 1], buttons: 4}

architectures:
  habit: hierarchical
  planner: {use: flat, planner: tree_search}

phases:
  short: {task: trained, steps: 5000}
  long: {task: trained, steps: 25000}
  test: {task: changed, trials: 600}

groups:
  short: [short, test]
  long: [long, test]

# S1_2 is the last position, which now shows S1. B3 was right there in training.
measures:
  slips: {use: choice_rate, action: B3, state: S1_2, bin: {trials: 10}}

claims:
  - says: The old last button is pressed more after long than after short training
    of: {group: long, phase: test, trials: [0, 10]}
    is: higher
    than: {group: short, phase: test, trials: [0, 10]}
    margin: 0.5
    architectures: [habit]
  - says: A flat planner follows the cue, however long it has trained
    of: {group: long, phase: test, trials: [0, 10]}
    is: same
    than: 0
    margin: 0.05
    architectures: [planner]
  # This one fails: the cost of a macro is frozen, and three rewards in four keep it worthwhile.
  - says: As in monkeys, the slips are over after two trials
    of: {group: long, phase: test, trials: [2, 10]}
    is: same
    than: {group: short, phase: test, trials: [2, 10]}
    margin: 0.1
    architectures: [habit]
