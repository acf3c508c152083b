"""Time things in turns, so that a busy machine slows them all alike."""

import contextlib
import os
import re
import statistics
import subprocess
import sys
import time

import habitus

ROUNDS = 5


@contextlib.contextmanager
def cores(count):
    """Keep this process, and those that it starts, to this many cores."""
    allowed = os.sched_getaffinity(0)
    os.sched_setaffinity(0, sorted(allowed)[:count])
    try:
        yield
    finally:
        os.sched_setaffinity(0, allowed)


def rate_of(work):
    """Turn a function that returns how much it did into one that returns its rate."""

    def timed():
        start = time.perf_counter()
        return work() / (time.perf_counter() - start)

    return timed


def printed(*words):
    """Return a function that runs a program on one core, and returns the rate that it prints."""

    def timed():
        with cores(1):
            return float(subprocess.check_output(words))

    return timed


def steps_a_second(scenario, workers=1, **options):
    """Return a function that runs a scenario, measures included, and returns its rate."""

    def timed():
        with cores(workers):
            run = habitus.run(scenario, workers=workers, engine="compiled", **options).run
        assert set(run["engines"].values()) == {"compiled"}
        return run["steps"] / run["simulation_seconds"]

    return timed


def compare(title, ours, theirs, unit="steps", rounds=ROUNDS):
    """Print the median rates, and the median of their ratio over several rounds."""
    ours(), theirs()
    rounds = [(ours(), theirs()) for _ in range(rounds)]
    ratios = sorted(a / b for a, b in rounds)
    a, b = (statistics.median(rates) for rates in zip(*rounds, strict=True))
    print(
        f"{title}: {a:,.0f} against {b:,.0f} {unit} a second; "
        f"ratio {statistics.median(ratios):.2f} ({ratios[0]:.2f} to {ratios[-1]:.2f})",
        flush=True,
    )


# A child's own usage figures start from its parent's, so it reports the kernel's high-water mark.
MEASURED = """
import atexit, pathlib
atexit.register(lambda: print(pathlib.Path("/proc/self/status").read_text()))
from habitus.cli import main
main()
"""


def command(*arguments, folder, env=None):
    """Run the `habitus` command, and return its seconds and its peak memory in MB."""
    start, words = time.perf_counter(), [sys.executable, "-c", MEASURED, *map(str, arguments)]
    done = subprocess.run(
        words, cwd=folder, env=os.environ | (env or {}), capture_output=True, text=True, check=True
    )
    return time.perf_counter() - start, int(re.search(r"VmHWM:\s*(\d+)", done.stdout)[1]) / 1024
