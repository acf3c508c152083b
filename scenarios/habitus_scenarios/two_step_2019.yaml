name: two_step_2019
about: Does the second key follow the first, whether sequences are planned or cached?
# Experiment 1 of Morris & Cushman (2019), with the medians of the authors' fits and no practice.
seed: 1
subjects: 2000

tasks: {two_step: two_step_2019}
architectures:
  full: morris2019
  planned_pairs: {use: morris2019, ws: 1}
  cached_pairs: {use: morris2019, ws: 0}
  no_pairs:
    {use: morris2019, pairs: false, alpha: 0.89, beta1: 8.43, beta2: 3.94, k: 0.49, lam: 0.69,
     w: 0.56}
phases: {session: {trials: 125}}

# A trial is rewarded if it pays 0 points or more, which is a reward of 0.5 or more.
measures:
  rewarded_common: &first
    {use: first_stage_stay, threshold: 0.45, rewarded: true, common: true, figure: first_stage}
  rewarded_rare: {<<: *first, common: false}
  unrewarded_common: {<<: *first, rewarded: false}
  unrewarded_rare: {<<: *first, rewarded: false, common: false}
  rewarded_repeated: &second
    {use: second_stage_stay, threshold: 0.45, common: true, rewarded: true, repeated: true,
     figure: second_stage}
  rewarded_switched: {<<: *second, repeated: false}
  unrewarded_repeated: {<<: *second, rewarded: false}
  unrewarded_switched: {<<: *second, rewarded: false, repeated: false}

claims:
  - says: Reward counts for more after a common transition than after a rare one
    of: {measure: rewarded_common, minus: {measure: unrewarded_common}}
    is: higher
    than: {measure: rewarded_rare, minus: {measure: unrewarded_rare}}
    margin: 0.05
  - says: With pairs, the second key follows a repeated first key more after reward
    architectures: [full, planned_pairs, cached_pairs]
    of: &rewarded {measure: rewarded_repeated, minus: {measure: rewarded_switched}}
    is: higher
    than: &unrewarded {measure: unrewarded_repeated, minus: {measure: unrewarded_switched}}
    margin: 0.02
  - says: Without pairs, it does not
    architectures: [no_pairs]
    of: *rewarded
    is: same
    than: *unrewarded
    margin: 0.04
  # People show 0.263 ± 0.054. The margin is about the lower end of that interval.
  - says: As in people, that interaction is over 0.15
    architectures: [full]
    of: *rewarded
    is: higher
    than: *unrewarded
    margin: 0.15
  # People show 0.407 ± 0.038.
  - says: As in people, a repeated first key after no reward puts second-key repeats below chance
    architectures: [full]
    of: {measure: unrewarded_repeated}
    is: lower
    than: 0.5
