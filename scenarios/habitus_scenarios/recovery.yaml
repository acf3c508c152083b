name: recovery
about: The experiment that `habitus recover` examines unless it is given another.
# Dezfouli & Balleine (2013): their task, its length, and their two families of model.
seed: 1
subjects: 30
tasks: {task: two_step_2013}
architectures: {dezfouli2013: dezfouli2013, dezfouli2013_flat: dezfouli2013_flat}
phases:
  session: {trials: 270}
measures:
  reward: reward_rate
