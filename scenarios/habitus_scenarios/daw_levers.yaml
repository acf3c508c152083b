name: daw_levers
about: If the more certain system is in control, which actions stop responding to devaluation?
# Daw, Niv & Dayan (2005), Figures 5 and 6, with the published parameters.
seed: 1
subjects: 500

outcomes: {food: 1, sucrose: 1}

tasks: # the model adds the terminal states: one for each outcome, and one for none
  one_lever:
    episodic: true
    transitions:
      - {from: S0, action: press, to: S1}
      - {from: S0, action: enter, to: S0, ends_trial: true}
      - {from: S1, action: press, to: S0, ends_trial: true}
      - {from: S1, action: enter, to: S0, outcome: food, ends_trial: true}
  two_outcomes:
    episodic: true
    transitions:
      - {from: S0, action: press, to: S1}
      - {from: S0, action: pull, to: S2}
      - {from: S0, action: enter, to: S0, ends_trial: true}
      - {from: S1, action: press, to: S0, ends_trial: true}
      - {from: S1, action: pull, to: S0, ends_trial: true}
      - {from: S1, action: enter, to: S0, outcome: food, ends_trial: true}
      - {from: S2, action: press, to: S0, ends_trial: true}
      - {from: S2, action: pull, to: S0, ends_trial: true}
      - {from: S2, action: enter, to: S0, outcome: sucrose, ends_trial: true}

architectures:
  daw2005: daw2005
  # The preset keeps each action's controller through a devaluation, which is an inference from the
  # figures. Arbitrating afresh loses the habit: with no terminal state worth much, doubt about
  # transitions adds little variance, so the tree takes control back.
  afresh: &afresh {use: daw2005, arbiter: {keeps_control: false}}
  # Raised from 0.005, so that the habit lasts even so. It weakens the two-outcome result.
  noisier_search: {<<: *afresh, nu: 0.007}

phases: # each subject is its own control, in probes that teach nothing
  moderate: {task: one_lever, rewards: 10}
  extended: {task: one_lever, rewards: 100}
  valued: {task: one_lever, trials: 50, extinction: true, learning: false}
  devalued: {task: one_lever, trials: 50, extinction: true, learning: false, revalue: {food: 0}}
  two_extended: {task: two_outcomes, rewards: 100}
  two_valued: {task: two_outcomes, trials: 50, extinction: true, learning: false}
  two_devalued:
    {task: two_outcomes, trials: 50, extinction: true, learning: false, revalue: {food: 0}}

groups:
  moderate: [moderate, valued, devalued]
  extended: [extended, valued, devalued]
  two_outcomes: [two_extended, two_valued, two_devalued]

measures:
  pressing: {use: choice_rate, action: press, state: S0}
  entering: {use: choice_rate, action: enter, state: S1}
  tree_press:
    {use: signal, path: "arbiter.planner_variance[press]", state: S0, bin: {trials: 5}, figure: press_variance}
  cache_press:
    {use: signal, path: "arbiter.habit_variance[press]", state: S0, bin: {trials: 5}, figure: press_variance}
  tree_enter:
    {use: signal, path: "arbiter.planner_variance[enter]", state: S1, bin: {trials: 5}, figure: enter_variance}
  cache_enter:
    {use: signal, path: "arbiter.habit_variance[enter]", state: S1, bin: {trials: 5}, figure: enter_variance}

claims:
  - says: The tree is the more certain about pressing after moderate training
    of: {group: moderate, phase: valued, measure: tree_press}
    is: lower
    than: {group: moderate, phase: valued, measure: cache_press}
  - says: The cache is the more certain about pressing after extended training
    of: {group: extended, phase: valued, measure: cache_press}
    is: lower
    than: {group: extended, phase: valued, measure: tree_press}
  - says: Devaluation lowers pressing after moderate training
    measure: pressing
    of: {group: moderate, phase: devalued}
    is: lower
    than: {group: moderate, phase: valued}
    margin: 0.05
  # The paper's claim is that pressing does not fall. The next two ask whether it is unchanged, or
  # even rises, as it may because the tree lowers the value of the other action.
  - says: Devaluation does not lower pressing after extended training
    measure: pressing
    of: {group: extended, phase: devalued}
    is: higher
    than: {group: extended, phase: valued, minus: 0.05}
  - says: Pressing is unchanged by devaluation after extended training
    measure: pressing
    of: {group: extended, phase: devalued}
    is: same
    than: {group: extended, phase: valued}
    margin: 0.05
  - says: Devaluation raises pressing after extended training
    measure: pressing
    of: {group: extended, phase: devalued}
    is: higher
    than: {group: extended, phase: valued}
  - says: Devaluation makes the tree the more certain about pressing again
    architectures: [daw2005, afresh]
    of: {group: extended, phase: devalued, measure: tree_press}
    is: lower
    than: {group: extended, phase: devalued, measure: cache_press}
  - says: Devaluation still lowers entering, which is next to the food
    measure: entering
    of: {group: extended, phase: devalued}
    is: lower
    than: {group: extended, phase: valued}
    margin: 0.05
  - says: With two outcomes, devaluation lowers pressing after extended training
    measure: pressing
    of: {group: two_outcomes, phase: two_devalued}
    is: lower
    than: {group: two_outcomes, phase: two_valued}
    margin: 0.05
  - says: With two outcomes, devaluation lowers entering after extended training
    measure: entering
    of: {group: two_outcomes, phase: two_devalued}
    is: lower
    than: {group: two_outcomes, phase: two_valued}
    margin: 0.05
