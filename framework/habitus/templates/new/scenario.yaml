about: Does a planner, or a cached learner, stop pressing when the food is devalued?
seed: 1
subjects: 200 # in each group and architecture

outcomes: {food: 1} # what one unit is worth

tasks:
  lever:
    start: ready
    transitions: # each action's probabilities sum to 1
      - {from: ready, action: press, to: magazine}
      - {from: ready, action: wait, to: ready}
      - {from: magazine, action: enter, to: ready, p: 0.8, outcome: food}
      - {from: magazine, action: enter, to: ready, p: 0.2}

architectures: # `habitus list` shows the plugins; "my_file.py:MyClass" is one of your own
  planner: {use: flat, planner: tree_search}
  cached: {use: flat, habit: {use: q_learning, rate: 0.05}}

phases:
  training: {task: lever, steps: 1000}
  devalued: {task: lever, steps: 40, revalue: {food: -1}, extinction: true}
  valued: {task: lever, steps: 40, extinction: true}

groups:
  devalued: [training, devalued]
  control: [training, valued]

measures:
  pressing: {use: choice_rate, action: press, state: ready, bin: 10}

claims: # extinction alone lowers pressing, so compare with the control
  - says: Devaluation lowers pressing
    of: {group: devalued, phase: devalued, steps: [0, 20]}
    is: lower
    than: {group: control, phase: valued, steps: [0, 20]}
    margin: 0.1
