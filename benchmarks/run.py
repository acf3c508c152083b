"""Measure Habitus against baselines in the same run: python benchmarks/run.py [NAME ...].

It needs Linux, to pin cores and read peak memory.
"""

import argparse
import subprocess
import tempfile

import numpy as np

import by_hand
import habitus
from timing import command, compare, cores, rate_of, steps_a_second

LEVER = {"scenario": "devaluation", "architectures": ["habit"]}


def lever(yardstick):
    """The hierarchical model on the lever task."""
    compare("lever, one core / by hand", steps_a_second(**LEVER, subjects=1000), yardstick)
    two, one = (steps_a_second(**LEVER, subjects=2000, workers=n) for n in (2, 1))
    compare("lever, two cores / one", two, one)


def tangle(states):
    """Return a scenario on a random graph: two actions, each with two results."""
    generator = np.random.default_rng(states)
    transitions = [
        {"from": state, "action": action, "to": int(to), "p": p, "outcome": {"food": float(pays)}}
        for state in range(states)
        for action in ("left", "right")
        for to, p, pays in zip(
            generator.choice(states, 2, replace=False),
            (0.7, 0.3),
            generator.random(2) < 0.2,
            strict=True,
        )
    ]
    return habitus.Scenario(
        subjects=10,
        tasks={"graph": {"transitions": transitions}},
        architectures={"habit": {"use": "hierarchical", "planner": {"knows_transitions": True}}},
        phases={"life": {"steps": 100_000}},
        measures={"earned": "reward_rate"},
    )


def graphs(_):
    """The hierarchical model on large and small graphs of the same branching."""
    scenarios = {states: tangle(states) for states in (100, 10_000, 100_000)}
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
            "first compile of one architecture": (*small, "--architectures", "habit"),
            "first compile of a second one": small,
            "100 subjects, warm": small,
            "--help": ("--help",),
            "devaluation, 3,000 subjects": ("run", "devaluation"),
            "devaluation, 30,000 subjects": ("run", "devaluation", "--subjects", 30_000),
        }.items():
            seconds, megabytes = command(*arguments, folder=folder, env=env)
            print(f"{title}: {seconds:.2f} s, {megabytes:.0f} MB", flush=True)


BENCHMARKS = {function.__name__: function for function in (lever, graphs, commands)}


def main():
    """Run the chosen benchmarks."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help=f"any of: {', '.join(BENCHMARKS)}")
    parser.add_argument("--yardstick", help="a command that prints its own decisions a second")
    options = parser.parse_args()

    def yardstick():
        with cores(1):
            if options.yardstick:
                return float(subprocess.check_output(options.yardstick, shell=True))
            return rate_of(lambda: by_hand.simulate(40_000))()

    for name in options.names or BENCHMARKS:
        BENCHMARKS[name](yardstick)


if __name__ == "__main__":
    main()
