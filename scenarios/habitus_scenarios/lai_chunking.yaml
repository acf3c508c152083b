name: lai_chunking
about: Does a default policy that looks back make the second of two bound stimuli quick and easy?
# The training blocks of Lai, Huang & Gershman (2025), with the medians of the authors' fits.
seed: 1
subjects: 1000

tasks:
  random_4: {use: bound_pair, bound: false}
  structured_4: {use: bound_pair, showings: 20}
  # People had 5 then 4. The labels make no difference to a model, so 2 then 1 serves again.
  random_6: {use: bound_pair, stimuli: 6, bound: false}
  structured_6: {use: bound_pair, stimuli: 6, showings: 20}

architectures:
  flat:
    {use: lai2025, conditional: false, c: 0.5, beta0: 3.87, alpha_theta: 0.032, alpha_v: 0.013,
     b1: 0.184, b2: 0.259}
  conditional: lai2025
  seeded: {use: lai2025, seeded_after: S2, seeded_action: B1}

phases:
  random_4: {task: random_4, trials: 80}
  structured_4:
    task: structured_4
    trials: 80
    reset: true
    set: &seed {seeding: {value: 2, architectures: [seeded]}} # as in the authors' code
  random_6: {task: random_6, trials: 120}
  structured_6: {task: structured_6, trials: 120, reset: true, set: *seed}

groups:
  four: [random_4, structured_4]
  six: [random_6, structured_6]

measures:
  seconds: {use: latency, bin: {trials: 20}}
  accuracy: {use: reward_rate, per: step, bin: {trials: 20}}
  second_of_pair: {use: latency, state: S1, bin: {trials: 20}}

claims:
  - says: With four stimuli, the response after the pair's first is quicker when the pair is bound
    of: {group: four, phase: structured_4, measure: seconds, where: &after {after_first: [1, 2]}}
    is: lower
    than: {group: four, phase: random_4, measure: seconds, where: *after}
    margin: 0.01
  - says: With six stimuli too
    of: {group: six, phase: structured_6, measure: seconds, where: *after}
    is: lower
    than: {group: six, phase: random_6, measure: seconds, where: *after}
    margin: 0.01
  # People gain 0.104 ± 0.023. The margin is about the lower end of that interval.
  - says: As in people, with four stimuli that response is more accurate by over 0.05
    of: {group: four, phase: structured_4, measure: accuracy, where: *after}
    is: higher
    than: {group: four, phase: random_4, measure: accuracy, where: *after}
    margin: 0.05
  # People save 84 ± 13 ms on these, which is as much as on the pair.
  - says: As in people, the other trials are quicker too, by over 50 ms
    of: {group: four, phase: structured_4, measure: seconds, where: &other {after_first: [0, 1]}}
    is: lower
    than: {group: four, phase: random_4, measure: seconds, where: *other}
    margin: 0.05
