"""Measure Habitus against baselines in the same run: python benchmarks/run.py [NAME ...].

It needs Linux, to pin cores and read peak memory.
"""

import argparse
import shlex
import sys
import tempfile
from pathlib import Path

import numpy as np

import by_hand
import by_mesa
import habitus
import survey
from habitus.engine.loops import Mode
from habitus.fitting.dataset import load
from habitus.fitting.likelihood import Likelihood, Scoring
from habitus.fitting.model import usual
from habitus.planning.resolve import plan_of
from timing import command, compare, cores, printed, rate_of, steps_a_second

LEVER = {"scenario": "devaluation", "architectures": ["habit"]}


def lever(yardstick):
    """The hierarchical model on the lever task."""
    compare("lever, one core / by hand", steps_a_second(**LEVER, subjects=1000), yardstick)
    two, one = (steps_a_second(**LEVER, subjects=2000, workers=n) for n in (2, 1))
    compare("lever, two cores / one", two, one)


def two_step(yardstick):
    """The hybrid model on the two-step task, with its four stay measures."""
    ours = steps_a_second("two_step", architectures=["hybrid"], subjects=30_000)
    by_jax = Path(__file__).with_name("by_jax.py")
    baselines = {
        "by hand": yardstick,
        "Mesa": rate_of(lambda: by_mesa.simulate(500)),
        "usual JAX": printed(sys.executable, by_jax, "usual"),
        "tuned JAX": printed(sys.executable, by_jax, "tuned"),
    }
    for name, theirs in baselines.items():
        compare(f"two-step, one core / {name}", ours, theirs, "decisions")


def likelihood(_):
    """The hybrid model's likelihood of 200 trials, and whole fits."""
    changes = {"phases.session.trials": by_hand.TRIALS}
    events = habitus.run(
        "two_step", subjects=24, architectures=["hybrid"], events="all", set=changes
    ).events
    data = load(events, "events", {}, "two_step", ["hybrid"], subjects=1)
    history, free = data.histories[0], usual(data.scenario.architectures["hybrid"])
    score = Likelihood(
        plan_of(data.scenario), "hybrid", free, [history], Mode("compiled"), Scoring()
    )
    values = np.random.default_rng(0).uniform(0.1, 0.9, (20_000, 7)) * [1, 1, 1, 8, 8, 0.5, 1]
    second = history.state[1::2] - 1, history.action[1::2], history.amounts[1::2, 0]
    trials = np.stack([history.action[::2], *second], 1).astype(int)
    assert np.allclose(score(history, values[:9]), by_hand.likelihoods(values[:9], trials))
    with cores(1):
        ours = rate_of(lambda: len(score(history, values)))
        compare(
            "likelihood / by hand",
            ours,
            rate_of(lambda: len(by_hand.likelihoods(values, trials))),
            "likelihoods",
        )
    fit = rate_of(lambda: len(habitus.fit(events, ["hybrid"], scenario="two_step").fits))
    print(f"fit of 24 subjects: {24 / fit():.1f} s", flush=True)


def sweeps(_):
    """Many small points against one large one, and a billion steps on disk."""
    hybrid = {"scenario": "two_step", "architectures": ["hybrid"]}

    def whole(subjects, **changes):
        return rate_of(lambda: habitus.run(**hybrid, subjects=subjects, set=changes).run["steps"])

    for path in ("architectures.hybrid.w", "tasks.two_step.drift", "tasks.two_step.common"):
        swept = whole(10, sweep={path: {"low": 0.05, "high": 0.95}, "sobol": 10_000})
        compare(f"10,000 values of {path}, 10 subjects each / 1 of 100,000", swept, whole(100_000))
    points = "sweep={sobol: 1024, architectures.habit.beta: {low: 3, high: 6}}"
    with tempfile.TemporaryDirectory() as folder:
        arguments = ("run", "habit_map", "--no-report", "--out")
        rates = []
        for name, subjects, sweep in (("plain", 10_000, "sweep={}"), ("swept", 100, points)):
            _, megabytes = command(
                *arguments, name, "--subjects", subjects, "--set", sweep, folder=folder
            )
            run = habitus.load(f"{folder}/{name}").run
            rates.append(run["steps"] / run["simulation_seconds"])
    share = rates[1] / rates[0]
    print(f"sweep of {run['steps']:,} steps: {megabytes:.0f} MB, {share:.2f} of a plain run's rate")


def graphs(_):
    """The hierarchical model on large and small graphs of the same branching."""
    scenarios = {states: survey.tangle(states) for states in (100, 10_000, 100_000)}
    small = steps_a_second(scenarios[100], events=0)
    for states in (10_000, 100_000):
        compare(f"{states:,} states / 100", steps_a_second(scenarios[states], events=0), small)
    for states, scenario in scenarios.items():
        records = habitus.Experiment(scenario, subjects=1).population.block.subjects.records
        print(
            f"{states:,} states: {records.nbytes / (4 * states):,.0f} bytes an edge for a subject"
        )


def commands(_):
    """Whole commands, from start to exit."""
    small = ("run", "devaluation", "--subjects", 100, "--no-report")
    with tempfile.TemporaryDirectory() as folder:
        env = {"HABITUS_CACHE": f"{folder}/cache"}
        for title, arguments in {
            "100 subjects, with an empty cache": small,
            "100 subjects, warm": small,
            "--help": ("--help",),
            "devaluation, 3,000 subjects": ("run", "devaluation"),
            "devaluation, 30,000 subjects": ("run", "devaluation", "--subjects", 30_000),
        }.items():
            seconds, megabytes = command(*arguments, folder=folder, env=env)
            print(f"{title}: {seconds:.2f} s, {megabytes:.0f} MB", flush=True)


BENCHMARKS = {
    function.__name__: function
    for function in (lever, two_step, likelihood, sweeps, graphs, commands, *survey.PARTS)
}


def main():
    """Run the chosen benchmarks."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help=f"any of: {', '.join(BENCHMARKS)}")
    parser.add_argument("--yardstick", help="a command that prints its own decisions a second")
    options = parser.parse_args()

    def yardstick():
        if options.yardstick:
            return printed(*shlex.split(options.yardstick))()
        with cores(1):
            return rate_of(lambda: by_hand.simulate(40_000))()

    yardstick()
    for name in options.names or BENCHMARKS:
        BENCHMARKS[name](yardstick)


if __name__ == "__main__":
    main()
