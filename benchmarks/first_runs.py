"""Time first runs against another version: python benchmarks/first_runs.py OTHER_PYTHON.

Each job starts with an empty cache. The argument is the interpreter of the other's environment.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

PLUGIN = """
import numpy as np
from habitus import Controller, parameter

class Mine(Controller):
    rate: float = parameter(0.1, low=0.0, high=1.0)

    def setup(self, space):
        self.q = np.zeros((space.states, space.actions))

    def decide(self, choice):
        choice.weight[:] = np.exp(3 * self.q[choice.state])

    def learn(self, step):
        at = step.state, step.action
        self.q[at] += self.rate * (step.reward - self.q[at])
"""
SCENARIO = """
subjects: 20
tasks: {task: two_step}
architectures: {mine: "mine.py:Mine"}
phases: {only: {steps: 200}}
measures: {earned: reward_rate}
"""
# The scorecard of version 0.1.0.
COLUMNS = (
    "actor_critic,daw2005,dezfouli2012,dezfouli2013,dezfouli2013_flat,dyna,hybrid,keramati2011,"
    "miller2019,model_based,model_free,successor"
)
JOBS = {
    "20 subjects of a new plugin, for 200 steps": ("run", "mine.yaml", "--no-report"),
    "the main job": ("run", "devaluation"),
    "the scorecard": ("compare", "--architectures", COLUMNS, "--no-report"),
}


def first_run(python, arguments):
    """Return the seconds that a command takes with an empty cache."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "mine.py").write_text(PLUGIN)
        Path(folder, "mine.yaml").write_text(SCENARIO)
        env, start = os.environ | {"HABITUS_CACHE": f"{folder}/cache"}, time.perf_counter()
        words = [python, "-m", "habitus", *arguments]
        subprocess.run(words, cwd=folder, env=env, capture_output=True, check=True)
        return time.perf_counter() - start


if __name__ == "__main__":
    for title, arguments in JOBS.items():
        ours, theirs = (first_run(python, arguments) for python in (sys.executable, sys.argv[1]))
        print(
            f"{title}: {ours:.1f} s against {theirs:.1f} s; ratio {ours / theirs:.2f}", flush=True
        )
