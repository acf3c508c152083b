name: addiction
about: What happens to value and choice when a drug adds an error that cannot be predicted away?
# The rule of Redish (2004), delta = max(delta + D, D), with its rate and D (second-hand). The task is
# recalled. Q-learning with one discount, and a softmax, stand in for its state values and choice.
seed: 1
subjects: 100

outcomes: {food: 1, dose: 1}

tasks:
  levers:
    episodic: true
    transitions:
      - {from: choose, action: food_lever, to: before_food}
      - {from: choose, action: drug_lever, to: before_dose}
      - {from: before_food, action: wait, to: choose, outcome: food, ends_trial: true}
      - {from: before_dose, action: wait, to: choose, outcome: dose, ends_trial: true}

architectures:
  cached: {use: flat, habit: {use: q_learning, rate: 0.05, discount: 0.9}}

phases:
  sampling: &sampling {trials: 300, set: {choice.beta: 0}} # both rewards are learned, with no drug
  rich_sampling: {<<: *sampling, revalue: {food: 1.5}}
  drug: {trials: 1000, stimulation: {outcome: dose, add: 0.025, least: 0.025}}
  no_drug: {trials: 1000}

groups:
  drug: [sampling, drug]
  no_drug: [sampling, no_drug] # the dose is an ordinary reward
  rich_alternative: [rich_sampling, drug]

measures:
  drug_choice: {use: choice_rate, action: drug_lever, state: choose, bin: &bin {trials: 50}}
  dose_value: {use: signal, path: "habit.q[before_dose, wait]", bin: *bin}
  dose_error: {use: signal, path: habit.prediction_error, state: before_dose, bin: *bin}

claims:
  - says: Choice of the drug rises with experience
    measure: drug_choice
    of: &late {group: drug, phase: drug, trials: [900, 1000]}
    is: higher
    than: {group: drug, phase: drug, trials: [0, 100]}
    margin: 0.2
  - says: Choice of an ordinary reward does not
    measure: drug_choice
    of: &control {group: no_drug, phase: no_drug, trials: [900, 1000]}
    is: same
    than: {group: no_drug, phase: no_drug, trials: [0, 100]}
    margin: 0.05
  - says: A richer alternative lowers choice of the drug
    measure: drug_choice
    of: {<<: *late, group: rich_alternative}
    is: lower
    than: *late
    margin: 0.2
  - says: The drug's value outgrows its reward
    measure: dose_value
    of: *late
    is: higher
    than: *control
    margin: 0.5
  - says: The error at the drug is never predicted away
    measure: dose_error
    of: *late
    is: higher
    than: *control
    margin: 0.02
