name: baselines
about: Which changes reach a first choice, for a planner, a cache, replay and cached predictions?
# The textbook expectations of Dyna-Q (Sutton, 1990) and the successor representation (Dayan, 1993).
# No paper has this maze. Subjects meet each change in its last two steps, never from the fork.
seed: 1
subjects: 300

outcomes: {food: 1, water: 0}

tasks:
  maze:
    episodic: true
    transitions:
      - {from: fork, action: left, to: L1}
      - {from: fork, action: right, to: R1}
      - {from: L1, action: go, to: L2}
      - {from: R1, action: go, to: R2}
      - {from: L2, action: go, to: L3}
      - {from: R2, action: go, to: R3}
      - {from: L3, action: go, to: fork, outcome: food, ends_trial: true}
      - {from: R3, action: go, to: fork, outcome: water, ends_trial: true}
  ends:
    episodic: true
    transitions:
      - {from: L2, action: go, to: L3}
      - {from: R2, action: go, to: R3}
      - {from: L3, action: go, to: R2, outcome: food, ends_trial: true}
      - {from: R3, action: go, to: L2, outcome: water, ends_trial: true}
  crossed_ends:
    episodic: true
    transitions:
      - {from: L2, action: go, to: R3}
      - {from: R2, action: go, to: L3}
      - {from: L3, action: go, to: L2, outcome: food, ends_trial: true}
      - {from: R3, action: go, to: R2, outcome: water, ends_trial: true}
  cage:
    transitions:
      - {from: cage, action: go, to: cage}

architectures:
  model_based: {use: model_based, planner: {depth: 4}} # the food is four steps from the fork
  model_free: model_free
  dyna: dyna
  no_replay: {use: dyna, habit: {replays: 0}}
  successor: successor

phases:
  learn: {task: maze, trials: 20}
  explore: # at random, so that both arms are known
    task: maze
    trials: 80
    set:
      choice.beta: {value: 0, architectures: [model_based, model_free, successor]}
      choice.epsilon: {value: 1, architectures: [dyna, no_replay]}
  same: {task: ends, trials: 400}
  taste: {task: ends, trials: 400, revalue: {food: 0, water: 1}}
  cross: {task: crossed_ends, trials: 400}
  untasted:
    {task: maze, trials: 20, learning: false, extinction: true, revalue: {food: 0, water: 1}}
  rest: {task: cage, steps: 200}
  test: {task: maze, trials: 20, learning: false, extinction: true}

groups:
  unchanged: [learn, explore, same, test]
  new_reward: [learn, explore, taste, test]
  new_route: [learn, explore, cross, test]
  rested: [learn, explore, untasted, rest, test]

measures:
  left: {use: choice_rate, action: left, state: fork, bin: {trials: 2}}

claims:
  - says: Replay finds the food in fewer real steps
    architectures: [dyna]
    of: {group: unchanged, phase: learn, trials: [0, 8]}
    is: higher
    than: {group: unchanged, phase: learn, trials: [0, 8], architecture: no_replay}
    margin: 0.05
  - says: A reward that was tasted anew changes the first choice
    architectures: [model_based, dyna, successor]
    of: {group: new_reward, phase: test}
    is: lower
    than: &unchanged {group: unchanged, phase: test}
    margin: 0.5
  - says: Cached values miss the new reward
    architectures: [model_free, no_replay]
    of: {group: new_reward, phase: test}
    is: same
    than: *unchanged
    margin: 0.1
  - says: A distant change of route changes the first choice
    architectures: [model_based, dyna]
    of: {group: new_route, phase: test}
    is: lower
    than: *unchanged
    margin: 0.3
  - says: Cached values and cached predictions miss the new route
    architectures: [model_free, no_replay, successor]
    of: {group: new_route, phase: test}
    is: same
    than: *unchanged
    margin: 0.1
  - says: A planner follows new utilities without tasting them
    architectures: [model_based]
    of: {group: rested, phase: untasted}
    is: lower
    than: *unchanged
    margin: 0.5
  - says: Before any replay, new utilities change nothing
    architectures: [dyna]
    of: {group: rested, phase: untasted}
    is: same
    than: *unchanged
    margin: 0.1
  - says: After a rest, replay has brought the new utilities to the fork
    architectures: [dyna]
    of: {group: rested, phase: test}
    is: lower
    than: {group: rested, phase: test, architecture: no_replay}
    margin: 0.5
