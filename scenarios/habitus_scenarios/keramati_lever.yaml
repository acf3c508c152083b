name: keramati_lever
about: Does planning stop with training, so that pressing survives devaluation?
# Keramati, Dezfouli & Piray (2011), Figure 3. `calibrated` matches the figure. `printed` has the
# paper's noises and a constant tau, as in the ReScience replication. `timed` takes tau as the mean
# time of past searches, as the text can be read: planning then stops before moderate training ends.
seed: 1
subjects: 1000

outcomes: {food: 1}

tasks:
  lever:
    transitions:
      - {from: S0, action: press, to: S1}
      - {from: S0, action: enter, to: S0}
      - {from: S1, action: press, to: S0}
      - {from: S1, action: enter, to: S0, outcome: food, ends_trial: true}

# With `latency: 0`, the latency is the time spent planning.
architectures:
  calibrated: {use: keramati2011, latency: 0}
  printed:
    use: keramati2011
    tau: 0.08
    latency: 0
    habit: {observation_noise: 0.05, process_noise: 0, inflation: 0.0001}
  timed:
    use: keramati2011
    latency: 0
    habit: {observation_noise: 0.05, process_noise: 0, inflation: 0.0001}
    arbiter: {times_searches: true}

phases:
  moderate: {trials: 40}
  extended: {trials: 240}
  devalued: {trials: 100, revalue: {food: -1}, extinction: true}
  valued: {trials: 100, extinction: true}

groups:
  moderate_devalued: [moderate, devalued]
  moderate_valued: [moderate, valued]
  extended_devalued: [extended, devalued]
  extended_valued: [extended, valued]

measures:
  pressing: {use: choice_rate, action: press, state: S0, bin: {trials: 10}}
  planning: {use: latency, state: S0, bin: {trials: 5}}

claims:
  - says: Devaluation lowers pressing after moderate training
    measure: pressing
    of: {group: moderate_devalued, phase: devalued, trials: [0, 10]}
    is: lower
    than: {group: moderate_valued, phase: valued, trials: [0, 10]}
    margin: 0.05
  - says: Pressing survives devaluation after extended training
    measure: pressing
    of: {group: extended_devalued, phase: devalued, trials: [0, 10]}
    is: same
    than: {group: extended_valued, phase: valued, trials: [0, 10]}
    margin: 0.05
  - says: Planning takes longer after moderate than after extended training
    measure: planning
    of: {group: moderate_valued, phase: moderate, trials: [30, 40]}
    is: higher
    than: {group: extended_valued, phase: extended, trials: [230, 240]}
    margin: 0.5
