name: subway
about: From station 6 to 1, do travellers set off by 5, where the route passes a familiar goal?
# Tomov et al. (2020). By 5 it is five steps. By 7 it is five on the ring of 10, and four on that of 9.
seed: 1
subjects: 2000

tasks:
  ten:
    use: journeys
    lines: &ten [[1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 1]]
    journeys: [[1, 3], [4, 6], [10, 7], [any, any]]
    repeats: 20
  nine:
    use: journeys
    lines: &nine [[1, 2, 3, 4, 5, 6, 7, 8, 9, 1]]
    journeys: [[1, 3], [4, 6], [9, 7], [any, any]]
    repeats: 20
  probe_ten: {use: journeys, lines: *ten, journeys: [[6, 1]]}
  probe_nine: {use: journeys, lines: *nine, journeys: [[6, 1]]}

architectures: # each is told the links, since people saw the neighbours' names
  frequent_goals:
    use: flat
    planner:
      use: route_planner
      knows_transitions: true
      subgoals: {use: frequent_goals, both_ways: true}
    choice: &lapses {use: epsilon_greedy, epsilon: 0.4} # as in the authors' code
  betweenness:
    use: flat
    planner:
      use: route_planner
      knows_transitions: true
      subgoals: {use: betweenness, both_ways: true}
    choice: *lapses
  flat: {use: flat, planner: {use: route_planner, knows_transitions: true}, choice: *lapses}

phases:
  train_ten: {task: ten, trials: 80}
  train_nine: {task: nine, trials: 80}
  probe_ten: {task: probe_ten, steps: 2, learning: false} # `begin`, and one move
  probe_nine: {task: probe_nine, steps: 2, learning: false}
groups:
  ten: [train_ten, probe_ten]
  nine: [train_nine, probe_nine]

measures:
  by_5: {use: choice_rate, action: to_5, state: 6}

claims: # people: 58 of 87, and 53 of 78. Each margin is 1.96 of their standard errors
  - says: On the ring of 10, most set off by 5
    of: &on_ten {group: ten, phase: probe_ten}
    is: higher
    than: 0.5
    margin: 0.05
  - says: On the ring of 9 they do too, though it is the longer way
    of: &on_nine {group: nine, phase: probe_nine}
    is: higher
    than: 0.5
    margin: 0.05
  - says: On the ring of 10, the share is people's
    of: *on_ten
    is: same
    than: 0.667
    margin: 0.1
  - says: On the ring of 9, the share is people's
    of: *on_nine
    is: same
    than: 0.679
    margin: 0.104
