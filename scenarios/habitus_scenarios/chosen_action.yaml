about: Does the error at a reward depend on which action earned it?
# After Morris et al. (2006) and Roesch et al. (2007), in Huys et al. (2014): dopamine depends on the
# action that was chosen, as an error in action values would. The chances are chosen. The actor's
# critic values only the state, so it is the control.
seed: 1
subjects: 100
tasks:
  targets:
    episodic: true
    transitions:
      - {from: choose, action: poor, to: choose, p: 0.25, outcome: juice, ends_trial: true}
      - {from: choose, action: poor, to: choose, p: 0.75, ends_trial: true}
      - {from: choose, action: rich, to: choose, p: 0.75, outcome: juice, ends_trial: true}
      - {from: choose, action: rich, to: choose, p: 0.25, ends_trial: true}
architectures: # they choose at random, so that both actions are seen
  action_values: {use: model_free, beta: 0}
  state_values: {use: actor_critic, choice: {beta: 0}}
phases: {session: {trials: 1000}}
measures:
  poor: &error
    {use: signal_by_reward, path: habit.prediction_error, lag: 0, action: poor, figure: error,
     bin: {trials: 50}}
  rich: {<<: *error, action: rich}
claims:
  - says: A reward is more surprising after the action that pays less often
    of: {measure: poor, trials: [500, null]}
    is: higher
    than: {measure: rich, trials: [500, null]}
    margin: 0.1
