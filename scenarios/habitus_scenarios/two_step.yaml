name: two_step
about: Does staying with a first choice depend on reward alone, or on reward and transition together?
# Daw, Gershman, Seymour, Dayan & Dolan (2011), Figure 2, with the medians of Table 1.
seed: 1
subjects: 2000

tasks: {two_step: two_step}

architectures:
  hybrid: hybrid
  model_free: {use: hybrid, w: 0, lam: 1}
  model_based: {use: hybrid, w: 1}

phases:
  session: {trials: 201}

measures:
  rewarded_common: {use: first_stage_stay, rewarded: true, common: true, figure: stay}
  rewarded_rare: {use: first_stage_stay, rewarded: true, common: false, figure: stay}
  unrewarded_common: {use: first_stage_stay, rewarded: false, common: true, figure: stay}
  unrewarded_rare: {use: first_stage_stay, rewarded: false, common: false, figure: stay}

# Perseveration raises all four alike, so each claim is about a difference between them.
claims:
  - says: Reward raises staying even after a rare transition
    architectures: [hybrid, model_free]
    of: {measure: rewarded_rare}
    is: higher
    than: {measure: unrewarded_rare}
    margin: 0.05
  - says: Reward lowers staying after a rare transition
    architectures: [model_based]
    of: {measure: rewarded_rare}
    is: lower
    than: {measure: unrewarded_rare}
    margin: 0.05
  - says: Reward raises staying more after a common than after a rare transition
    architectures: [hybrid, model_based]
    of: {measure: rewarded_common, minus: {measure: unrewarded_common}}
    is: higher
    than: {measure: rewarded_rare, minus: {measure: unrewarded_rare}}
    margin: 0.05
  - says: Reward has the same effect after either transition
    architectures: [model_free]
    of: {measure: rewarded_common, minus: {measure: unrewarded_common}}
    is: same
    than: {measure: rewarded_rare, minus: {measure: unrewarded_rare}}
    margin: 0.05
