name: compare_8_second_stage
about: After a reward, does a repeated first key bring the same second key, even in the other state?
seed: 1
subjects: 40
tasks: {two_step: two_step_2013}
architectures: {dezfouli2012: dezfouli2012, model_based: model_based}
ladder: training
phases:
  training: {steps: 30000}
  test: {trials: 4000}
measures:
  rewarded_repeated: {use: second_stage_stay, rewarded: true, repeated: true}
  rewarded_switched: {use: second_stage_stay, rewarded: true, repeated: false}
  unrewarded_repeated: {use: second_stage_stay, rewarded: false, repeated: true}
  unrewarded_switched: {use: second_stage_stay, rewarded: false, repeated: false}
  rewarded_common: {use: first_stage_stay, rewarded: true, common: true}
  unrewarded_common: {use: first_stage_stay, rewarded: false, common: true}
claims:
  - says: After a common transition, reward raises staying
    acquisition: true
    of: {phase: test, measure: rewarded_common}
    is: higher
    than: {phase: test, measure: unrewarded_common}
  - says: A repeated first key raises the second key's repeats more after reward than after none
    row: "Two-step: the second key follows the first"
    of: {phase: test, measure: rewarded_repeated, minus: {measure: rewarded_switched}}
    is: higher
    than: {phase: test, measure: unrewarded_repeated, minus: {measure: unrewarded_switched}}
    margin: 0.02
