name: habit_map
about: Where does the 2012 model show a habit, over training length, dwell time and beta?
seed: 1
subjects: 20

outcomes: {food: 1}

tasks:
  lever:
    transitions:
      - {from: S0, action: press, to: S1}
      - {from: S0, action: enter, to: S2}
      - {from: S1, action: press, to: S1}
      - {from: S1, action: enter, to: S0, outcome: food}
      - {from: S2, action: press, to: S1}
      - {from: S2, action: enter, to: S2}

architectures: {habit: dezfouli2012}

phases: # each subject is its own control, in probes that teach nothing
  training: {steps: 9000}
  valued: {steps: 400, extinction: true, learning: false}
  devalued: {steps: 400, extinction: true, learning: false, revalue: {food: -1}}

measures:
  pressing: {use: choice_rate, action: press, state: S0}

claims: # a subject that has learned nothing would also be unmoved, so a habit needs both
  - says: Pressing is above chance
    of: {phase: valued}
    is: higher
    than: 0.5
    margin: 0.1
  - says: Pressing survives devaluation
    of: {phase: devalued}
    is: same
    than: {phase: valued}
    margin: 0.1

sweep:
  phases.training.steps: [2000, 4000, 6000, 8000, 11000, 15000, 20000]
  tasks.lever.dwell: [0.25, 0.5, 1, 2, 4, 8]
  architectures.habit.beta: [0.5, 1, 2, 3, 4, 6, 8, 12, 20]
