functions {
  // By how much each chosen action beat the other, in log odds. State 1 is the first stage.
  vector margins(vector value, int first, int last, array[] int state, array[] int action,
                 array[] int afresh, array[] real reward) {
    real alpha1 = value[1], alpha2 = value[2], lambda = value[3], beta2 = value[5];
    real by_plan = value[4] * value[7] * (0.7 - 0.3);
    real by_habit = value[4] * (1 - value[7]);
    real by_repeating = value[4] * value[6];
    array[3, 2] real q = rep_array(0.0, 3, 2);
    array[3] int greedy = {1, 1, 1};
    vector[last - first + 1] margin;
    for (trial in 1 : (last - first + 1) %/% 2) {
      int t = first + 2 * trial - 2;
      int one = action[t], there = state[t + 1], two = action[t + 1];
      real planned = q[1 + one, greedy[1 + one]] - q[4 - one, greedy[4 - one]];
      real lead = by_plan * planned + by_habit * (q[1, one] - q[1, 3 - one]);
      real delta = reward[t + 1] - q[there, two];
      if (trial > 1) {
        lead = action[t - 2] == one ? lead + by_repeating : lead - by_repeating;
      }
      margin[2 * trial - 1] = lead;
      margin[2 * trial] = beta2 * (q[there, two] - q[there, 3 - two]);
      q[1, one] += alpha1 * (q[there, two] + lambda * delta - q[1, one]);
      q[there, two] += alpha2 * delta;
      greedy[there] = 1 + (q[there, 2] > q[there, 1]);
    }
    return margin;
  }
}
#include population.stan
