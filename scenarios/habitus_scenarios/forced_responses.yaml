name: forced_responses
about: Does a practised response return when there is too little time to prepare the new one?
# Hardwick, Forrence, Krakauer & Haith (2019), four days of practice against minimal practice. The
# criterion and the 4,000 trials are recalled. The test's deadlines are as in the authors' data.
seed: 1
subjects: 500

tasks:
  original: {use: symbol_keys, keys: [1, 2, 3, 4]}
  swapped: {use: symbol_keys, keys: [2, 1, 3, 4]}

architectures:
  hardwick2019: hardwick2019
  no_habit: {use: hardwick2019, alpha_h: 0}

phases:
  learn: {task: original, trials: 2000, until: {rewarded: 5, of: 5, in_each_state: true}}
  practise: {task: original, trials: 4000}
  relearn: {task: swapped, trials: 2000, until: {rewarded: 5, of: 5, in_each_state: true}}
  test:
    task: swapped
    trials: 500
    variables: {deadline: {distribution: uniform, low: 0, high: 1.2}}

groups:
  minimal: [learn, relearn, test]
  four_days: [learn, practise, relearn, test]

measures: # the two swapped symbols are alike, so the claims use the first
  habitual: {use: choice_rate, state: S1, action: K1, bin: &time {by: deadline, low: 0, high: 1.2, width: 0.1}}
  correct: {use: choice_rate, state: S1, action: K2, bin: *time}
  habitual_s2: {use: choice_rate, state: S2, action: K2, bin: *time}
  correct_s2: {use: choice_rate, state: S2, action: K1, bin: *time}

claims: # the last three give people's means, with two of their standard errors as the margin
  - says: Practice brings back the old key at 0.3 to 0.6 s
    measure: habitual
    of: {group: four_days, phase: test, where: {deadline: [0.3, 0.6]}}
    is: higher
    than: {group: minimal, phase: test, where: {deadline: [0.3, 0.6]}}
    margin: 0.05
  - says: After practice, the old key is likelier at 0.3 to 0.6 s than in a guess
    measure: habitual
    of: {group: four_days, phase: test, where: {deadline: [0.3, 0.6]}}
    is: higher
    than: {group: four_days, phase: test, where: {deadline: [0, 0.3]}}
  - says: With time to prepare, the new key prevails despite practice
    measure: correct
    of: {group: four_days, phase: test, where: {deadline: [0.9, 1.2]}}
    is: higher
    than: 0.75
  - says: After practice, the old key is as common as in people at 0.3 to 0.6 s
    measure: habitual
    of: {group: four_days, phase: test, where: {deadline: [0.3, 0.6]}}
    is: same
    than: 0.350
    margin: 0.056
  - says: After minimal practice, it is as rare as in people at 0.3 to 0.6 s
    measure: habitual
    of: {group: minimal, phase: test, where: {deadline: [0.3, 0.6]}}
    is: same
    than: 0.107
    margin: 0.030
  - says: After practice, it is as common as in people at 0.6 to 0.9 s
    measure: habitual
    of: {group: four_days, phase: test, where: {deadline: [0.6, 0.9]}}
    is: same
    than: 0.129
    margin: 0.042
