name: tree_size
about: How does the cost of planning grow with the width and the depth of the tree?
# Huys et al. (2014), Figure 1: two actions with three results each have w^d = 36 branches at depth 2.
# A search visits w + ... + w^d edges. Each takes a second here, so the latency is their count.
# That is the cost of following every path; `tree_search` itself values a state once at each level.
seed: 1
subjects: 20

tasks:
  six_wide:
    transitions:
      - {from: A, action: left, to: A, p: 0.5}
      - {from: A, action: left, to: B, p: 0.25}
      - {from: A, action: left, to: C, p: 0.25}
      - {from: A, action: right, to: A, p: 0.5}
      - {from: A, action: right, to: B, p: 0.25}
      - {from: A, action: right, to: C, p: 0.25}
      - {from: B, action: left, to: A, p: 0.5}
      - {from: B, action: left, to: B, p: 0.25}
      - {from: B, action: left, to: C, p: 0.25}
      - {from: B, action: right, to: A, p: 0.5}
      - {from: B, action: right, to: B, p: 0.25}
      - {from: B, action: right, to: C, p: 0.25}
      - {from: C, action: left, to: A, p: 0.5}
      - {from: C, action: left, to: B, p: 0.25}
      - {from: C, action: left, to: C, p: 0.25}
      - {from: C, action: right, to: A, p: 0.5}
      - {from: C, action: right, to: B, p: 0.25}
      - {from: C, action: right, to: C, p: 0.25}
  two_wide:
    transitions:
      - {from: A, action: left, to: A}
      - {from: A, action: right, to: A}

architectures:
  planner: # with no rewards, time costs nothing, so every action is planned
    use: flat
    latency: 0
    planner: {use: tree_search, knows_transitions: true}
    habit: kalman_q
    arbiter: {use: speed_accuracy, edge_time: 1}

phases:
  six_depth_1: {task: six_wide, steps: 5, set: {planner.depth: 1}}
  six_depth_2: {task: six_wide, steps: 5, set: {planner.depth: 2}}
  six_depth_3: {task: six_wide, steps: 5, set: {planner.depth: 3}}
  two_depth_1: {task: two_wide, steps: 5, set: {planner.depth: 1}}
  two_depth_2: {task: two_wide, steps: 5, set: {planner.depth: 2}}
  two_depth_3: {task: two_wide, steps: 5, set: {planner.depth: 3}}

groups:
  six_wide: [six_depth_1, six_depth_2, six_depth_3]
  two_wide: [two_depth_1, two_depth_2, two_depth_3]

measures:
  edges: latency

claims:
  - says: Six wide and two deep, the tree has 36 branches
    of: {group: six_wide, phase: six_depth_2, minus: {phase: six_depth_1}}
    is: same
    than: 36
    margin: 0.5
  - says: Three deep, it has 216
    of: {group: six_wide, phase: six_depth_3, minus: {phase: six_depth_2}}
    is: same
    than: 216
    margin: 0.5
  - says: Two wide and three deep, it has only 8
    of: {group: two_wide, phase: two_depth_3, minus: {phase: two_depth_2}}
    is: same
    than: 8
    margin: 0.5
