name: compare_5_slips
about: Does a trained sequence run on when its last cue changes?
seed: 1
subjects: 20
tasks:
  trained: {use: srtt, sequence: [0, 1, 2, 3]}
  changed: {use: srtt, sequence: [0, 1, 2, 1], buttons: 4}
architectures: {dezfouli2012: dezfouli2012, model_based: model_based}
ladder: training
phases:
  training: {task: trained, steps: 30000}
  probe: {task: changed, steps: 1000, learning: false}
measures: # S1_2 is the last position, which now shows the same stimulus as S1
  old_button_last: {use: choice_rate, action: B3, state: S1_2}
  old_button_second: {use: choice_rate, action: B3, state: S1}
  correct: {use: choice_rate, action: B0, state: S0}
claims:
  - says: The right button is above chance
    acquisition: true
    measure: correct
    of: {phase: probe}
    is: higher
    than: 0.25
    margin: 0.05
  - says: The old last button is pressed more at the end than for the same cue earlier
    row: A trained sequence slips past a changed cue
    of: {phase: probe, measure: old_button_last}
    is: higher
    than: {phase: probe, measure: old_button_second}
    margin: 0.1
