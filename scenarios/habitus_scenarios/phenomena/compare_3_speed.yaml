name: compare_3_speed
about: Do responses grow faster when stimuli come in sequence, and only then?
seed: 1
subjects: 20
tasks:
  sequential: {use: srtt}
  random: {use: srtt, shuffled: true}
architectures: {dezfouli2012: dezfouli2012, model_based: model_based}
ladder: [sequential, random]
phases:
  naive_sequential: {task: sequential, steps: 50}
  naive_random: {task: random, steps: 50}
  sequential: {task: sequential, steps: 30000}
  random: {task: random, steps: 30000}
  late_sequential: {task: sequential, steps: 200}
  late_random: {task: random, steps: 200}
groups:
  sequential: [naive_sequential, sequential, late_sequential]
  random: [naive_random, random, late_random]
measures:
  latency: latency
  correct: {use: choice_rate, action: B0, state: S0}
claims:
  - says: The right button is above chance
    acquisition: true
    measure: correct
    of: {group: sequential, phase: late_sequential}
    is: higher
    than: 0.25
    margin: 0.05
  - says: Sequential trials grow faster
    row: Faster in sequential but not in random trials
    measure: latency
    of: {group: sequential, phase: late_sequential}
    is: lower
    than: {group: sequential, phase: naive_sequential}
    margin: 0.05
  - says: Random trials keep their latency
    row: Faster in sequential but not in random trials
    measure: latency
    of: {group: random, phase: late_random}
    is: same
    than: {group: random, phase: naive_random}
    margin: 0.05
