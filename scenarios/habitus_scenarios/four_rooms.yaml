name: four_rooms
about: Do options that lead to the doorways help a model-free learner find a goal?
seed: 1
subjects: 50

tasks:
  rooms: # of Sutton, Precup & Singh (1999)
    use: maze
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

architectures: # the same learner, with and without options
  options:
    use: hierarchical
    planner: null
    habit: {use: q_learning, rate: 0.2, discount: 0.95}
    choice: {use: softmax, beta: 30}
    macro_rule: {use: given_subgoals, states: [r2c5, r5c1, r6c8, r9c5]}
    executor: {use: open_loop, latency: 0.4} # as slow as a choice, so that only the route counts
  flat:
    use: flat
    habit: {use: q_learning, rate: 0.2, discount: 0.95}
    choice: {use: softmax, beta: 30}

phases:
  explore: {steps: 10000, extinction: true}
  learn: {trials: 100}

measures:
  earned: {use: reward_rate, bin: {trials: 10}}

claims:
  - says: Doorway options find the goal sooner in the first ten episodes
    architectures: [options]
    of: {phase: learn, trials: [0, 10]}
    is: higher
    than: {architecture: flat, phase: learn, trials: [0, 10]}
