name: sutton_rooms
about: With moves that go astray, doorway options help Q-learning early, and cost it steps later.
# After Sutton, Precup & Singh (1999). The values are recalled. The paper supplies optimal policies
# for its options; here they are learned in `practise`, and then held fixed.
seed: 1
subjects: 50

tasks:
  rooms:
    use: maze
    slip: 0.333333
    map: |
      S....#.....
      .....#.....
      ...........
      .....#.....
      .....#.....
      #.####.....
      .....###.##
      .....#.....
      .....#..G..
      ...........
      .....#.....
  no_goal:
    use: maze
    slip: 0.333333
    map: |
      S....#.....
      .....#.....
      ...........
      .....#.....
      .....#.....
      #.####.....
      .....###.##
      .....#.....
      .....#.....
      ...........
      .....#.....

architectures:
  doorways:
    use: hierarchical
    planner: null
    habit: &learner {use: q_learning, rate: 0.125, discount: 0.9}
    choice: &choice {use: epsilon_greedy, epsilon: 0.1}
    macro_rule:
      use: given_subgoals
      states: &doorways [r2c5, r5c1, r6c8, r9c5]
      doorways: *doorways
    policy: {rate: 0.05, beta: 10000, start: 0, stop: 0} # greedy, and anywhere in its rooms
    most_subgoals: 4
  flat: {use: flat, habit: *learner, choice: *choice}

phases:
  practise: {task: no_goal, steps: 200000}
  learn: {task: rooms, trials: 200, set: {policy.rate: {value: 0, architectures: [doorways]}}}

measures:
  steps: {use: trial_length, bin: {trials: 10}}

claims:
  - says: Doorway options shorten the first ten episodes
    architectures: [doorways]
    of: {phase: learn, trials: [0, 10]}
    is: lower
    than: {architecture: flat, phase: learn, trials: [0, 10]}
  - says: They lengthen the last ten # a separate simulation's finding, and not the paper's claim
    architectures: [doorways]
    of: {phase: learn, trials: [190, 200]}
    is: higher
    than: {architecture: flat, phase: learn, trials: [190, 200]}
