name: keramati_two_levers
about: Does a choice between two equally good levers stay goal-directed after extended training?
# Keramati, Dezfouli & Piray (2011), Figure 5. The architectures are as in `keramati_lever`,
# but here the calibrated tau is higher, to match the cost that the figure plots.
seed: 1
subjects: 2000

outcomes: {pellet: 1, sucrose: 1}

tasks:
  levers:
    transitions:
      - {from: S0, action: left, to: S1}
      - {from: S0, action: right, to: S2}
      - {from: S0, action: enter, to: S0}
      - {from: S1, action: left, to: S0}
      - {from: S1, action: right, to: S0}
      - {from: S1, action: enter, to: S0, outcome: pellet, ends_trial: true}
      - {from: S2, action: left, to: S0}
      - {from: S2, action: right, to: S0}
      - {from: S2, action: enter, to: S0, outcome: sucrose, ends_trial: true}

architectures:
  calibrated: {use: keramati2011, tau: 0.074, latency: 0}
  printed:
    use: keramati2011
    tau: 0.08
    latency: 0
    habit: {observation_noise: 0.05, process_noise: 0, inflation: 0.0001}

phases:
  extended: {trials: 240}
  devalued: {trials: 60, revalue: {pellet: -1}, extinction: true}
  valued: {trials: 60, extinction: true}

groups:
  devalued: [extended, devalued]
  valued: [extended, valued]

measures:
  left: {use: choice_rate, action: left, state: S0, bin: {trials: 10}, figure: pressing}
  right: {use: choice_rate, action: right, state: S0, bin: {trials: 10}, figure: pressing}
  information:
    {use: signal, path: "arbiter.information[left]", state: S0, bin: {trials: 10}, figure: trade}
  cost: {use: signal, path: arbiter.cost, state: S0, bin: {trials: 10}, figure: trade}

claims:
  - says: Devaluing the pellet lowers pressing on its lever
    measure: left
    of: {group: devalued, phase: devalued, trials: [0, 10]}
    is: lower
    than: {group: valued, phase: valued, trials: [0, 10]}
    margin: 0.05
  - says: It raises pressing on the other lever
    measure: right
    of: {group: devalued, phase: devalued, trials: [0, 10]}
    is: higher
    than: {group: valued, phase: valued, trials: [0, 10]}
  - says: Information about a lever is still worth more than it costs
    of: {group: valued, phase: extended, trials: [230, 240], measure: information}
    is: higher
    than: {group: valued, phase: extended, trials: [230, 240], measure: cost}
