name: compare_7_two_step
about: In the two-step task, does the effect of a reward on staying depend on the transition?
seed: 1
subjects: 40
tasks: {two_step: two_step}
architectures: {dezfouli2012: dezfouli2012, model_based: model_based}
ladder: training
phases:
  training: {steps: 30000}
  test: {trials: 2000}
measures:
  rewarded_common: {use: first_stage_stay, rewarded: true, common: true}
  rewarded_rare: {use: first_stage_stay, rewarded: true, common: false}
  unrewarded_common: {use: first_stage_stay, rewarded: false, common: true}
  unrewarded_rare: {use: first_stage_stay, rewarded: false, common: false}
claims:
  - says: After a common transition, reward raises staying
    acquisition: true
    of: {phase: test, measure: rewarded_common}
    is: higher
    than: {phase: test, measure: unrewarded_common}
  - says: Reward raises staying more after a common than after a rare transition
    row: "Two-step: reward interacts with the transition"
    after: moderate
    of: {phase: test, measure: rewarded_common, minus: {measure: unrewarded_common}}
    is: higher
    than: {phase: test, measure: rewarded_rare, minus: {measure: unrewarded_rare}}
    margin: 0.02
