name: place_response
about: In a rotated T-maze, does a subject go to the same place or make the same turn?
# The probe of Packard & McGaugh (1996), put to the model of Dezfouli & Balleine (2012), which
# did not simulate it. Food is in the east arm: a right turn from the south, a left from the north.
seed: 1
subjects: 100

outcomes: {food: 1}

tasks:
  open_maze:
    start: South
    transitions:
      - {from: South, action: run, to: facing_north}
      - {from: North, action: run, to: facing_south}
      - {from: facing_north, action: right, to: East}
      - {from: facing_north, action: left, to: West}
      - {from: facing_south, action: right, to: West}
      - {from: facing_south, action: left, to: East}
      - {from: East, action: back, to: South, p: 0.5, ends_trial: true}
      - {from: East, action: back, to: North, p: 0.5, ends_trial: true}
      - {from: West, action: back, to: South, p: 0.5, ends_trial: true}
      - {from: West, action: back, to: North, p: 0.5, ends_trial: true}
  from_south:
    start: South
    transitions:
      - {from: South, action: run, to: facing_north}
      - {from: facing_north, action: right, to: East}
      - {from: facing_north, action: left, to: West}
      - {from: East, action: back, to: South, outcome: food, ends_trial: true}
      - {from: West, action: back, to: South, ends_trial: true}
  # The start looks like the usual one. The view from the junction does not.
  rotated:
    start: rotated_start
    states: {rotated_start: {seen_as: South}}
    transitions:
      - {from: rotated_start, action: run, to: facing_south}
      - {from: facing_south, action: right, to: West}
      - {from: facing_south, action: left, to: East}
      - {from: East, action: back, to: rotated_start, ends_trial: true}
      - {from: West, action: back, to: rotated_start, ends_trial: true}

architectures:
  habit: hierarchical
  planner_only: {use: hierarchical, macro_rule: never}

phases:
  explore: {task: open_maze, steps: 200}
  moderate: {task: from_south, steps: 2000}
  extended: {task: from_south, steps: 30000}
  probe: {task: rotated, trials: 1, learning: false}

groups:
  early: [explore, moderate, probe]
  late: [explore, extended, probe]

measures:
  response_strategy: {use: choice_rate, action: right, state: facing_south}

# A subject that is merely lost turns right half of the time.
claims:
  - says: Early in training, subjects go to the same place
    of: {group: early, phase: probe}
    is: lower
    than: 0.5
    margin: 0.25
  - says: Late in training, subjects make the same turn
    of: {group: late, phase: probe}
    is: higher
    than: 0.5
    margin: 0.25
