name: miller_reversal
about: When the other action starts to pay, does choice reverse before the habit does?
# Miller, Shenhav & Ludvig (2019), the reversal simulation, with its two-action parameters.
seed: 1
subjects: 300

outcomes: {food: 1}

tasks:
  a_pays:
    transitions:
      - {from: S, action: A, to: S, p: 0.5, outcome: food, ends_trial: true}
      - {from: S, action: A, to: S, p: 0.5, ends_trial: true}
      - {from: S, action: B, to: S, ends_trial: true}
  b_pays:
    transitions:
      - {from: S, action: A, to: S, ends_trial: true}
      - {from: S, action: B, to: S, p: 0.5, outcome: food, ends_trial: true}
      - {from: S, action: B, to: S, p: 0.5, ends_trial: true}

architectures:
  miller2019: miller2019
  no_habit: {use: miller2019, alpha_h: 0}

phases:
  training: {task: a_pays, trials: 1000}
  reversal: {task: b_pays, trials: 5000}

measures:
  choosing_a: {use: choice_rate, action: A, bin: 50}
  habit_a: {use: signal, path: "habit.strength[S, A]", bin: 50, figure: strength}
  habit_b: {use: signal, path: "habit.strength[S, B]", bin: 50, figure: strength}
  control: {use: habit_share, bin: 50}

claims:
  - says: Choice stays with A for longer than it does without a habit
    architectures: [miller2019]
    measure: choosing_a
    of: {phase: reversal, trials: [200, 400]}
    is: higher
    than: {architecture: no_habit, phase: reversal, trials: [200, 400]}
    margin: 0.1
  - says: B is preferred 1,000 trials after the reversal
    architectures: [miller2019]
    measure: choosing_a
    of: {phase: reversal, trials: [950, 1050]}
    is: lower
    than: 0.5
    margin: 0.05
  - says: The habit still favours A then
    architectures: [miller2019]
    of: {phase: reversal, trials: [950, 1050], measure: habit_a}
    is: higher
    than: {phase: reversal, trials: [950, 1050], measure: habit_b}
    margin: 0.05
  - says: Habit has more control at the end than while choice reverses
    architectures: [miller2019]
    measure: control
    of: {phase: reversal, trials: [4900, 5000]}
    is: higher
    than: {phase: reversal, trials: [950, 1050]}
    margin: 0.3
