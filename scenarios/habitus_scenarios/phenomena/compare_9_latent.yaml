name: compare_9_latent
about: Does exploring a maze without food help, once food has been found in one of its goal boxes?
# Tolman (1948). A model that is told the transitions gains nothing by exploring, so it fails.
seed: 1
subjects: 20
outcomes: {food: 1}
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
ladder: [explore, handled, rewarded]
phases:
  explore: {task: maze, steps: 30000, extinction: true}
  handled: {task: boxes, steps: 30000, extinction: true}
  rewarded: {task: maze, steps: 30000}
  fed: {task: boxes, steps: 600}
  probe: {task: maze, steps: 400, extinction: true, learning: false}
groups:
  explored: [explore, fed, probe]
  unexplored: [handled, fed, probe]
  rewarded: [rewarded, probe]
measures:
  correct: {use: choice_rate, action: left, state: start}
claims:
  - says: Rewarded runs teach the maze
    acquisition: true
    of: {group: rewarded, phase: probe}
    is: higher
    than: 0.5
    margin: 0.05
  - says: Exploring without food helps
    row: Latent learning of a maze without food
    after: moderate
    of: {group: explored, phase: probe}
    is: higher
    than: {group: unexplored, phase: probe}
    margin: 0.05
