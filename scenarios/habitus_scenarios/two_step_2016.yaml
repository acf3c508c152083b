name: two_step_2016
about: In which version of the two-step task does model-based control earn more?
# Kool, Cushman & Gershman (2016), with their simulations' payoffs. Their grid of learning rates and
# inverse temperatures is cut to its middle point, and their range of w to its two ends.
seed: 1
subjects: 4000

tasks:
  original: two_step
  revised: {use: two_step_2016, low: 0, high: 1, drift: 0.2, rounded: false}

architectures:
  model_based: {use: hybrid, w: 1, alpha1: 0.5, alpha2: 0.5, beta1: 5, beta2: 5, lam: 0.5, p: 0}
  model_free: {use: hybrid, w: 0, alpha1: 0.5, alpha2: 0.5, beta1: 5, beta2: 5, lam: 0.5, p: 0}

phases:
  original: {task: original, trials: 201}
  revised: {task: revised, trials: 201}

groups:
  original: [original]
  revised: [revised]

measures:
  earned: reward_rate

# A trial lasts 2.8 s in every case, so the margin is 0.014 of reward a trial, where chance earns 0.5.
claims:
  - says: Model-based control earns no more in the original task
    architectures: [model_based]
    of: {group: original}
    is: same
    than: {group: original, architecture: model_free}
    margin: 0.005
  - says: Model-based control earns more in the revised task
    architectures: [model_based]
    of: {group: revised}
    is: higher
    than: {group: revised, architecture: model_free}
    margin: 0.005
