name: latent_learning
about: Does exploring a maze without food help, once there is food in it?
# Tolman (1948), as in Huys et al. (2014). The task and all values are chosen. Food is first found by
# being put in the goal box, so that no turn has been rewarded before the maze is run for food.
seed: 1
subjects: 200

tasks:
  maze:
    transitions:
      - {from: start, action: left, to: white_box}
      - {from: start, action: right, to: black_box}
      - &white {from: white_box, action: eat, to: start, outcome: food, ends_trial: true}
      - &black {from: black_box, action: eat, to: start, ends_trial: true}
  boxes: # the subject is put into each box by hand
    transitions:
      - {from: start, action: wait, to: white_box, p: 0.5}
      - {from: start, action: wait, to: black_box, p: 0.5}
      - *white
      - *black

architectures: {model_based: model_based, model_free: model_free}

phases:
  explore: {task: maze, trials: 50, extinction: true}
  handled: {task: boxes, trials: 50, extinction: true} # the boxes, but not the way to them
  fed: {task: boxes, trials: 100}
  probe: {task: maze, trials: 20, extinction: true, learning: false}
  rewarded: {task: maze, trials: 40}

groups:
  explored: [explore, fed, probe, rewarded]
  unexplored: [handled, fed, probe, rewarded]

measures:
  correct: {use: choice_rate, action: left, state: start, bin: {trials: 2}}

claims:
  - says: Exploring helps a model-based learner
    architectures: [model_based]
    of: &explored {group: explored, phase: probe}
    is: higher
    than: &unexplored {group: unexplored, phase: probe}
    margin: 0.2
  - says: It does not help a model-free learner
    architectures: [model_free]
    of: *explored
    is: same
    than: *unexplored
    margin: 0.05
  - says: Rewarded runs teach the maze
    of: {group: unexplored, phase: rewarded, trials: [30, 40]}
    is: higher
    than: 0.5
    margin: 0.2
