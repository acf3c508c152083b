// The hierarchy that Habitus samples by default, non-centred. The including file gives `margins`.
data {
  int subjects;
  int size;
  int steps;
  vector[size] low;
  vector[size] high;
  array[subjects + 1] int start;  // of each subject's steps
  array[steps] int state;
  array[steps] int action;  // 1 or 2
  array[steps] int afresh;
  array[steps] real reward;
}
parameters {
  vector[size] location;
  vector<lower=0>[size] spread;
  array[subjects] vector[size] deviation;
}
transformed parameters {
  array[subjects] vector[size] value;
  for (n in 1 : subjects) {
    value[n] = low + (high - low) .* inv_logit(location + spread .* deviation[n]);
  }
}
model {
  location ~ normal(0, 1.5);
  spread ~ normal(0, 1);
  for (n in 1 : subjects) {
    deviation[n] ~ std_normal();
    1 ~ bernoulli_logit(margins(value[n], start[n], start[n + 1] - 1, state, action, afresh, reward));
  }
}
