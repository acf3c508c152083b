name: botvinick_rooms
about: Options speed learning if they lead to the doorways, and slow it if they lead to windows.
# Botvinick, Niv & Barto (2009). The grid is recalled. The start, the goal and the windows are chosen.
seed: 1
subjects: 40

tasks:
  rooms:
    use: maze
    diagonal: true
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
    diagonal: true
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
    use: botvinick2009
    most_subgoals: 4
    macro_rule: {use: given_subgoals, states: &doorways [r2c5, r5c1, r6c8, r9c5], doorways: *doorways}
  windows:
    use: botvinick2009
    macro_rule:
      use: given_subgoals
      states: [r0c2, r2c0, r0c8, r2c10, r8c0, r10c2, r10c8, r8c10]
      doorways: *doorways
  discovered: botvinick2009 # by `betweenness`, which is not in the paper
  flat:
    use: flat
    habit: {use: actor, rate: 0.1, critic_rate: 0.2, discount: 0.9}
    choice: {use: softmax, beta: 10}

phases:
  wander: # at random, until `betweenness` knows the map
    steps: 5000
    task: no_goal
    set: {macro_rule.most: {value: 0, architectures: [discovered]}}
  practise: {task: no_goal, steps: 50000}
  learn: {task: rooms, trials: 200}

measures:
  steps: {use: trial_length, bin: {trials: 10}}

claims:
  - says: Doorway options shorten the first ten episodes
    architectures: [doorways, discovered]
    of: {phase: learn, trials: [0, 10]}
    is: lower
    than: {architecture: flat, phase: learn, trials: [0, 10]}
  - says: Window options lengthen them
    architectures: [windows]
    of: {phase: learn, trials: [0, 10]}
    is: higher
    than: {architecture: flat, phase: learn, trials: [0, 10]}
