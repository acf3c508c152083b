name: keramati_reversal
about: Does planning return, and slow the response, when the rewarded responses change?
# Keramati, Dezfouli & Piray (2011), Figure 7. The architectures are as in `keramati_lever`.
seed: 1
subjects: 1000

tasks:
  first:
    transitions:
      - {from: S0, action: wait, to: S1, p: 0.5}
      - {from: S0, action: wait, to: S2, p: 0.5}
      - {from: S1, action: go, to: S0, outcome: reward, ends_trial: true}
      - {from: S1, action: no_go, to: S0, ends_trial: true}
      - {from: S2, action: go, to: S0, ends_trial: true}
      - {from: S2, action: no_go, to: S0, outcome: reward, ends_trial: true}
  reversed:
    transitions:
      - {from: S0, action: wait, to: S1, p: 0.5}
      - {from: S0, action: wait, to: S2, p: 0.5}
      - {from: S1, action: go, to: S0, ends_trial: true}
      - {from: S1, action: no_go, to: S0, outcome: reward, ends_trial: true}
      - {from: S2, action: go, to: S0, outcome: reward, ends_trial: true}
      - {from: S2, action: no_go, to: S0, ends_trial: true}
  withhold:
    transitions:
      - {from: S0, action: wait, to: S1, p: 0.5}
      - {from: S0, action: wait, to: S2, p: 0.5}
      - {from: S1, action: go, to: S0, ends_trial: true}
      - {from: S1, action: no_go, to: S0, outcome: reward, ends_trial: true}
      - {from: S2, action: go, to: S0, ends_trial: true}
      - {from: S2, action: no_go, to: S0, outcome: reward, ends_trial: true}

architectures:
  calibrated: {use: keramati2011, latency: 0}
  printed:
    use: keramati2011
    tau: 0.08
    latency: 0
    habit: {observation_noise: 0.05, process_noise: 0, inflation: 0.0001}

phases:
  acquisition: {task: first, trials: 150}
  reversal: {task: reversed, trials: 200}
  withholding: {task: withhold, trials: 150}
  unchanged: {task: first, trials: 350}

groups:
  reversed: [acquisition, reversal, withholding]
  control: [acquisition, unchanged]

measures:
  planning_S1: {use: latency, state: S1, bin: {trials: 10}, figure: planning}
  planning_S2: {use: latency, state: S2, bin: {trials: 10}, figure: planning}
  going: {use: choice_rate, action: go, state: S1, bin: {trials: 10}}

claims:
  - says: Planning stops with practice
    measure: planning_S1
    of: {group: reversed, phase: acquisition, trials: [100, 150]}
    is: lower
    than: {group: reversed, phase: acquisition, trials: [0, 20]}
    margin: 0.2
  - says: Planning returns after the reversal
    measure: planning_S1
    of: {group: reversed, phase: reversal, trials: [30, 150]}
    is: higher
    than: {group: control, phase: unchanged, trials: [30, 150]}
    margin: 0.2
  - says: After the second change, planning returns more for the stimulus whose response changed
    of: {group: reversed, phase: withholding, trials: [20, 120], measure: planning_S2}
    is: higher
    than: {group: reversed, phase: withholding, trials: [20, 120], measure: planning_S1}
    margin: 0.2
