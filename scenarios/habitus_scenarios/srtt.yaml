name: srtt
about: Do button presses become chunks, and get faster, only when the stimuli come in a fixed order?
# Dezfouli & Balleine (2012), Figure 5, with the published parameters. The `author` groups have
# the reward and error states of the first author's simulator, which the paper omits.
seed: 1
subjects: 30

tasks:
  sequential: {use: srtt}
  random: {use: srtt, shuffled: true}
  author_sequential: {use: srtt, feedback_states: true}
  author_random: {use: srtt, feedback_states: true, shuffled: true}

architectures:
  habit: hierarchical

phases:
  sequential: {task: sequential, steps: 90000}
  random: {task: random, steps: 90000}
  author_sequential: {task: author_sequential, steps: 90000}
  author_random: {task: author_random, steps: 90000}

groups:
  sequential: [sequential]
  random: [random]
  author_sequential: [author_sequential]
  author_random: [author_random]

# `cost` is C(S0, B0, B1). In the author's version B0 is followed by `collect`, so it stays at -2.
# B1 and B3 join the buttons before them first. B2 is habitual once the two halves join.
measures:
  cost: {use: signal, path: "macro_rule.cost[S0, B0, B1, 0]", bin: 1000, figure: trade_off}
  benefit: {use: signal, path: macro_rule.benefit, bin: 1000, figure: trade_off}
  chunked_B1: {use: habit_share, action: B1, bin: 1000, figure: share_in_macros}
  chunked_B2: {use: habit_share, action: B2, bin: 1000, figure: share_in_macros}
  chunked_B3: {use: habit_share, action: B3, bin: 1000, figure: share_in_macros}
  latency: {use: latency, bin: 1000}

# Random trials control for practice. In the author's version `collect` becomes fast in any order
# of stimuli, so those claims judge a button.
claims:
  - says: Presses become faster in sequential than in random trials
    measure: latency
    of: {group: sequential, steps: [-5000, null]}
    is: lower
    than: {group: random, steps: [-5000, null]}
    margin: 0.1
  - says: Practice alone does not make presses faster
    measure: latency
    of: {group: random, steps: [-5000, null]}
    is: same
    than: {group: random, steps: [0, 5000]}
    margin: 0.01
  # C is negative, so the benefit is the larger when their ratio is below -1.
  - says: In sequential trials the benefit comes to exceed the cost
    measure: benefit
    of: {group: sequential, steps: [-5000, null], over: {measure: cost}}
    is: lower
    than: -1
  - says: In random trials it does not
    measure: benefit
    of: {group: random, steps: [-5000, null], over: {measure: cost}}
    is: higher
    than: -1
  - says: Pairs of buttons form before the whole sequence
    of: {group: sequential, measure: chunked_B3}
    is: higher
    than: {group: sequential, measure: chunked_B2}
    margin: 0.05
  - says: In the author's version, buttons join up in sequential and not in random trials
    measure: chunked_B2
    of: {group: author_sequential, steps: [-5000, null]}
    is: higher
    than: {group: author_random, steps: [-5000, null]}
    margin: 0.5
  - says: In the author's version too, pairs form before the whole sequence
    of: {group: author_sequential, measure: chunked_B3}
    is: higher
    than: {group: author_sequential, measure: chunked_B2}
    margin: 0.05
