name: sign_tracking
about: Why do some rats approach the cue and others the food's place, and which need dopamine?
# Lesaint et al. (2014). The three groups' values are second-hand, from a port of the model. The
# planner's weight is 1 - omega, and beta is 1 / temperature. The population and the dose are chosen.
seed: 1
subjects: 500

tasks:
  autoshaping: # each action is named for the feature that it attends to
    episodic: true
    transitions:
      - {from: interval, action: environment, to: cue}
      - {from: cue, action: lever, to: at_lever}
      - {from: cue, action: environment, to: elsewhere}
      - {from: cue, action: magazine, to: at_magazine}
      - {from: at_lever, action: lever, to: food_from_lever}
      - {from: elsewhere, action: environment, to: food_from_elsewhere}
      - {from: at_magazine, action: magazine, to: at_food}
      - {from: food_from_lever, action: food, to: at_food}
      - {from: food_from_elsewhere, action: food, to: at_food}
      - {from: at_food, action: food, to: interval, outcome: pellet, ends_trial: true}

architectures:
  sign_trackers:
    use: flat
    planner:
      use: gradual_planner
      rate: 0.031
      discount: 0.996
      starting_values: {cue: {lever: 0.844, environment: 0.999, magazine: 0.538}}
    habit: &features
      {use: feature_values, rate: 0.031, discount: 0.996, fading: 0.027, fades: [magazine, environment]}
    arbiter: {weight: 0.501}
    choice: {beta: 4.184}
  intermediate:
    use: flat
    planner:
      use: gradual_planner
      rate: 0.217
      discount: 0.999
      starting_values: {cue: {lever: 0.526, environment: 0.888, magazine: 0.587}}
    habit: {<<: *features, rate: 0.217, discount: 0.999, fading: 0.228}
    arbiter: {weight: 0.724}
    choice: {beta: 7.042}
  goal_trackers:
    use: flat
    planner:
      use: gradual_planner
      rate: 0.895
      discount: 0.727
      starting_values: {cue: {lever: 1.0, environment: 0.316, magazine: 0.023}}
    habit: {<<: *features, rate: 0.895, discount: 0.727, fading: 0.14}
    arbiter: {weight: 0.952}
    choice: {beta: 11.905}
  population: # subjects differ in omega alone
    use: flat
    planner: {use: gradual_planner, rate: 0.2, discount: 0.8}
    habit: {<<: *features, rate: 0.2, discount: 0.8, fading: 0.5}
    arbiter: {weight: {distribution: uniform, low: 0, high: 1}}
    choice: {beta: 10}

phases:
  saline: {trials: 400}
  flupentixol: {trials: 400, stimulation: {add: -0.5, keep_sign: true}} # the error alone, not beta
  test: {trials: 50, learning: false}

groups:
  saline: [saline, test]
  flupentixol: [flupentixol, test]

measures:
  lever: {use: choice_rate, action: lever, state: cue, bin: &block {trials: 50}}
  magazine: {use: choice_rate, action: magazine, state: cue, bin: *block}
  cue_error: {use: signal, path: habit.prediction_error, state: interval, bin: *block}
  food_error_at_lever: {use: signal, path: habit.prediction_error, state: at_lever, bin: *block}
  food_error_at_magazine: {use: signal, path: habit.prediction_error, state: at_magazine, bin: *block}

claims:
  - says: Sign-trackers prefer the lever
    architectures: [sign_trackers]
    measure: lever
    of: &last {group: saline, phase: saline, trials: [350, 400]}
    is: higher
    than: {<<: *last, measure: magazine}
    margin: 0.3
  - says: Goal-trackers prefer the magazine
    architectures: [goal_trackers]
    measure: magazine
    of: *last
    is: higher
    than: {<<: *last, measure: lever}
    margin: 0.3
  - says: In sign-trackers, the error at the cue grows
    architectures: [sign_trackers]
    measure: cue_error
    of: *last
    is: higher
    than: &first {group: saline, phase: saline, trials: [0, 50]}
    margin: 0.1
  - says: In sign-trackers, the error at the food shrinks
    architectures: [sign_trackers]
    measure: food_error_at_lever
    of: *last
    is: lower
    than: *first
    margin: 0.1
  - says: In goal-trackers, the error at the cue stays
    architectures: [goal_trackers]
    measure: cue_error
    of: *last
    is: same
    than: *first
    margin: 0.1
  - says: Goal-trackers keep an error at the food, which sign-trackers lose
    architectures: [goal_trackers]
    measure: food_error_at_magazine
    of: *last
    is: higher
    than: {<<: *last, architecture: sign_trackers, measure: food_error_at_lever}
    margin: 0.1
  - says: Learning to sign-track needs dopamine
    architectures: [sign_trackers]
    measure: lever
    of: {group: flupentixol, phase: test}
    is: lower
    than: {group: saline, phase: test}
    margin: 0.1
  - says: Learning to goal-track does not
    architectures: [goal_trackers]
    measure: magazine
    of: {group: flupentixol, phase: test}
    is: same
    than: {group: saline, phase: test}
    margin: 0.1
