name: two_step_2013
about: Do sequences, and not cached values, make the second key follow the first?
# Dezfouli & Balleine (2013), Figure 5, with the median parameters, not each person's own.
seed: 1
subjects: 2000

tasks: {two_step: two_step_2013}
architectures: {hierarchical: dezfouli2013, flat: dezfouli2013_flat}
phases: {session: {trials: 270}}

measures:
  rewarded_common: {use: first_stage_stay, rewarded: true, common: true, figure: first_stage}
  rewarded_rare: {use: first_stage_stay, rewarded: true, common: false, figure: first_stage}
  unrewarded_common: {use: first_stage_stay, rewarded: false, common: true, figure: first_stage}
  unrewarded_rare: {use: first_stage_stay, rewarded: false, common: false, figure: first_stage}
  rewarded_repeated: {use: second_stage_stay, rewarded: true, repeated: true, figure: second_stage}
  rewarded_switched: {use: second_stage_stay, rewarded: true, repeated: false, figure: second_stage}
  unrewarded_repeated:
    {use: second_stage_stay, rewarded: false, repeated: true, figure: second_stage}
  unrewarded_switched:
    {use: second_stage_stay, rewarded: false, repeated: false, figure: second_stage}

claims:
  - says: Reward raises first-stage staying, over both kinds of transition
    of: {measure: rewarded_common, minus: {measure: unrewarded_common}}
    is: higher
    than: {measure: unrewarded_rare, minus: {measure: rewarded_rare}}
    margin: 0.05
  - says: Reward counts for more after a common transition than after a rare one
    of: {measure: rewarded_common, minus: {measure: unrewarded_common}}
    is: higher
    than: {measure: rewarded_rare, minus: {measure: unrewarded_rare}}
    margin: 0.05
  - says: With sequences, the second key follows a repeated first key more after reward
    architectures: [hierarchical]
    of: &rewarded {measure: rewarded_repeated, minus: {measure: rewarded_switched}}
    is: higher
    than: &unrewarded {measure: unrewarded_repeated, minus: {measure: unrewarded_switched}}
    margin: 0.02
  - says: With cached values, it does not
    architectures: [flat]
    of: *rewarded
    is: same
    than: *unrewarded
    margin: 0.02
  # People show about 0.39. The paper's own simulation misses this too, with about 0.54.
  - says: As in people, a switch of first key after reward puts second-key repeats below chance
    architectures: [hierarchical]
    of: {measure: rewarded_switched}
    is: lower
    than: 0.5
