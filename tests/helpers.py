"""Small scenarios that many tests share, so that they share their compiled code too."""

import subprocess
import sys

import pandas as pd

import habitus


def edge(source, action, to, **more):
    return {"from": source, "action": action, "to": to, **more}


BANDIT = {
    "transitions": [
        edge("choose", "left", "choose", p=0.8, outcome="juice", ends_trial=True),
        edge("choose", "left", "choose", p=0.2, ends_trial=True),
        edge("choose", "right", "choose", p=0.2, outcome="juice", ends_trial=True),
        edge("choose", "right", "choose", p=0.8, ends_trial=True),
    ]
}
LEVER = {
    "transitions": [
        edge("S0", "press", "S1"),
        edge("S0", "enter", "S2"),
        edge("S1", "press", "S1"),
        edge("S1", "enter", "S0", outcome="food", ends_trial=True),
        edge("S2", "press", "S1"),
        edge("S2", "enter", "S2"),
    ]
}


def scenario(architecture="flat", task=BANDIT, steps=30, **keys):
    return {
        "subjects": 3,
        "tasks": {"task": task},
        "architectures": {"it": architecture},
        "phases": {"only": {"steps": steps}},
    } | keys


def in_python(given, **options):
    return habitus.run(given, **{"engine": "python", "events": "all"} | options)


def assert_same(first, second, exact=False):
    for table in ("events", "macros", "measures", "subjects", "claims"):
        tolerance = {"check_exact": True} if exact else {"rtol": 1e-9, "atol": 1e-9}
        pd.testing.assert_frame_equal(getattr(first, table), getattr(second, table), **tolerance)


def both_ways(given, **options):
    """Run compiled and in Python, require the same tables, and return the compiled result."""
    compiled = habitus.run(given, events="all", engine="compiled", **options)
    assert_same(compiled, in_python(given, **options))
    return compiled


def command(*arguments, cwd, **more):
    words = [sys.executable, "-m", "habitus", *map(str, arguments)]
    return subprocess.run(words, cwd=cwd, capture_output=True, text=True, timeout=280, **more)


class Coin(habitus.Controller):
    """Takes the first action with a fixed chance, and keeps a count."""

    first: float = habitus.parameter(0.5, low=0.0, high=1.0)
    latency: float = habitus.parameter(0.0, low=0.0)

    def setup(self, space):
        self.lessons = 0

    def decide(self, choice):
        choice.weight[:] = 1 - self.first + 1e-300
        choice.weight[0] = self.first + 1e-300
        choice.latency = self.latency

    def learn(self, step):
        self.lessons += step.learning
