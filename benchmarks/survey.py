"""Time every feature at several sizes, to find any that is out of line.

Rates are given as a share of the yardstick's, which is timed once for each part.
"""

import tempfile
import time
from functools import partial
from pathlib import Path

import mesa
import numpy as np

import habitus
from habitus.comparing.ladder import presets as preset_names
from habitus.support.errors import NotApplicableError
from timing import command, cores, steps_a_second

STEPS = 2_000_000


def tangle(states, **keys):
    """Return a scenario on a random graph: two actions, each with two results."""
    generator = np.random.default_rng(states)
    transitions = [
        {"from": state, "action": action, "to": int(to), "p": p}
        | {"outcome": {"food": float(pays)}, "ends_trial": bool(pays)}
        for state in range(states)
        for action in ("left", "right")
        for to, p, pays in zip(
            generator.choice(states, 2, replace=False),
            (0.7, 0.3),
            generator.random(2) < 0.2,
            strict=True,
        )
    ]
    usual = {
        "subjects": 10,
        "tasks": {"graph": {"transitions": transitions}},
        "architectures": {"habit": {"use": "hierarchical", "planner": {"knows_transitions": True}}},
        "phases": {"life": {"steps": 100_000}},
        "measures": {"earned": "reward_rate"},
    }
    return habitus.Scenario(usual | keys)


def alone(architecture, task, steps=2000, **keys):
    """Return a scenario of one architecture on one task."""
    usual = {
        "subjects": STEPS // steps,
        "tasks": {"task": task},
        "architectures": {"it": architecture},
        "phases": {"life": {"steps": steps}},
        "measures": {"earned": "reward_rate"},
    }
    return habitus.Scenario(usual | keys)


def show_rate(title, scenario, fastest, **options):
    """Print a scenario's steps a second on one core. A slow one gets fewer subjects."""
    seconds = habitus.run(scenario, subjects=2, engine="compiled", **options).run[
        "simulation_seconds"
    ]
    timed = steps_a_second(scenario, subjects=None if seconds < 0.03 else 2, **options)
    rate = max(timed(), timed())
    print(f"{title}: {rate:,.0f} steps a second; {rate / fastest:.3f} of by hand", flush=True)


def show_time(title, work):
    """Print the seconds that something takes the second time, and return what it returns."""
    work()
    start, made = time.perf_counter(), work()
    print(f"{title}: {time.perf_counter() - start:.2f} s", flush=True)
    return made


def presets(yardstick):
    """Every preset on tasks of 3, 30 and 300 states."""
    fastest = yardstick()
    tasks = {3: "two_step"} | {size: tangle(size).tasks["graph"] for size in (30, 300)}
    for name in preset_names():
        for size, task in tasks.items():
            try:
                show_rate(f"{name}, {size} states", alone(name, task), fastest)
            except NotApplicableError:
                continue


def tasks(yardstick):
    """Dynamic and Pavlovian tasks, under simple learners."""
    fastest = yardstick()
    for task in ("random_interval", "fixed_ratio", "omission", "srtt", "hick", "two_step_2016"):
        show_rate(task, alone("model_free", task), fastest)
    many = ", ".join(f"{cue}X+, {cue}-" for cue in "ABCDEFGHIJ")
    designs = {
        "2 cues": {"trials": "A+, AX-", "order": "shuffled"},
        "11 cues, delay 30": {"trials": many, "delay": 30},
    }
    for learner in ("state_td", "cue_td", "rescorla_wagner", "outcome_learner"):
        for size, design in designs.items():
            given = alone({"use": "flat", "habit": learner}, {"use": "conditioning", **design})
            show_rate(f"{learner}, {size}", given, fastest)


def logs(yardstick):
    """Measures, short runs and full event logs."""
    fastest, given = yardstick(), partial(alone, "model_free", "two_step")
    for count in (0, 1, 10):
        binned = {"use": "choice_rate", "action": "A1", "bin": 20}
        measures = {f"m{number}": binned for number in range(count)}
        show_rate(f"{count} binned measures", given(measures=measures), fastest)
    show_rate("runs of 20 steps", given(steps=20), fastest)
    show_rate("every event logged", given(), fastest, events="all")
    show_rate("and a signal", given(record=["habit.prediction_error"]), fastest, events="all")


def scheduler(yardstick):
    """Mesa's `step()`, with and without a data collector."""
    fastest = yardstick()
    for subjects, tick, collects in (
        *((20, 1, False), (20, 60, False), (20, 60, True)),
        *((2000, 1, False), (2000, 60, False), (2000, 60, True), (20_000, 60, False)),
    ):
        with cores(1):
            model = habitus.Experiment("devaluation", subjects=subjects, tick=tick)
            collector = mesa.DataCollector(agent_reporters={"state": "state"})
            start = time.perf_counter()
            while model.running and time.perf_counter() < start + 1:
                model.step()
                if collects:
                    collector.collect(model)
            seconds = time.perf_counter() - start
        rate = sum(model.agents.get("steps")) / seconds
        title = f"step(): {subjects:,} subjects, ticks of {tick} s" + ", collected" * collects
        print(f"{title}: {rate:,.0f} steps a second; {rate / fastest:.3f} of by hand", flush=True)


def files(_):
    """Reading tasks and results, drawing, and reports."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for states in (10, 1000, 10_000):
            path = folder / f"{states}.yaml"
            tangle(states, phases={"life": {"steps": 1000}}).save(path)
            show_time(f"read a scenario of {states:,} states", partial(habitus.Scenario, path))
            for words in (("draw", path, "--out", f"{states}.svg"), ("run", path), ("run", path)):
                seconds, megabytes = command(*words, folder=folder)
                print(f"habitus {words[0]}, {states:,} states: {seconds:.1f} s, {megabytes:.0f} MB")
        for subjects in (300, 3000):
            words = ("run", "two_step", "--subjects", subjects, "--events", "all")
            seconds, megabytes = command(*words, "--out", subjects, folder=folder)
            print(f"habitus run, {subjects:,} logged: {seconds:.1f} s, {megabytes:.0f} MB")
            stored = partial(habitus.load, folder / str(subjects))
            show_time("load those events", lambda stored=stored: stored().events)
            show_time("plot a measure", partial(stored().plot, "stay", shown=False))
            show_time("draw a subject", partial(stored().draw, shown=False))
            show_time("explain a step", partial(stored().explain, 100))


def fits(_):
    """Fits of several models, to few and many trials."""
    for subjects, trials in ((10, 200), (10, 2000), (100, 200)):
        changes = {"phases.session.trials": trials}
        events = habitus.run(
            "two_step", subjects=subjects, architectures=["hybrid"], events="all", set=changes
        ).events
        for name in ("hybrid", "dezfouli2013", "model_free", "model_based"):
            fit = partial(habitus.fit, events, [name], scenario="two_step", starts=5)
            show_time(f"fit {name} to {subjects} x {trials:,} trials, 5 starts", fit)


PARTS = (presets, tasks, logs, scheduler, files, fits)
