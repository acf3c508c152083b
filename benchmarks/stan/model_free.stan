functions {
  // By how much each chosen action beat the other, in log odds, on a bandit with two arms.
  vector margins(vector value, int first, int last, array[] int state, array[] int action,
                 array[] int afresh, array[] real reward) {
    real alpha = value[1];
    array[2] real q = {0.0, 0.0};
    vector[last - first + 1] lead;
    for (t in first : last) {
      if (afresh[t]) {
        q = {0.0, 0.0};
      }
      lead[t - first + 1] = q[action[t]] - q[3 - action[t]];
      q[action[t]] += alpha * (reward[t] - q[action[t]]);
    }
    return value[2] * lead;
  }
}
#include population.stan
