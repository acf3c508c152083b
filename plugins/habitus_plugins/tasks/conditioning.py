"""Pavlovian conditioning: cues come on, and outcomes follow whatever the subject does."""

from collections import Counter, defaultdict
from itertools import pairwise
from typing import Any, Literal, NamedTuple

import networkx as nx
import numpy as np

from habitus import InputError, Move, Space, Task, parameter
from habitus_plugins.sources import HUYS_2014
from habitus_plugins.tasks.notation import Trial, cues_of, read_trials

REST = "ITI"
MOST_STEPS = 100_000


class Moment(NamedTuple):
    """One step of a trial: its state, and what the step out of it brings."""

    name: str
    seen_as: str = REST
    cues: tuple[str, ...] = ()
    learning: bool = True
    outcome: str | None = None
    amount: float = 1.0


Flow = dict[tuple[Moment, str], Any]  # the weight of each step out of a state, and where it leads


def later(name: str, steps: int) -> str:
    """Name the state that comes so many steps after another."""
    return f"{name}.{steps}" if steps else name


class Conditioning(Task):
    """Trials written as `A+, 3AX-, B>A+, X?`, with one action, `wait`.

    A cue is a capital and any small letters or digits. `+` is rewarded, `-` is not, `?` is an
    unrewarded probe, from which nothing is learned, and `+?` a rewarded one. `+` alone is a free
    reward. In `B>A`, A replaces B; in `B>AB`, it joins B. A number in front is a count. In a list,
    a trial may be a mapping of `cues`, `count`, `probe`, `p`, `outcome`, `amount`, `delay` and
    `gap`. Cues go off when the outcome is due.

    The states of an `AX` trial are `ITI`, `ITI.1`, ..., `before AX`, `AX`, `AX.1`, ..., `AX+` or
    `AX-`, `after AX`, `after AX.1`, ... So measure the error at the cue in `before AX`, the
    response in `AX`, and the error at the reward in `AX+`, or at its omission in `AX-` (in `AX`,
    if `delay` is 1). A serial trial goes on from `B` to `before B>A`, `B>A` and `B>A+`.

    A probe's states after its first cue's end in `?`, as in `AX-?`. In `listed` order, the second
    trial to begin with `A` has `A#2` for `A`. If a compound has several delays, `A+` becomes
    `A.4+` and so on. A trial without cues is called `none`.

    Subjects see only the present compound and the time since it came on, or went off. The step
    into a trial's first cue teaches nothing, so no learner comes to predict that onset.
    """

    source = HUYS_2014

    trials: Any = parameter("A+", about="The design: a text, or a list of texts and mappings.")
    order: Literal["random", "shuffled", "listed"] = parameter(
        "random",
        about="Draw each trial by the counts, deal them in shuffled blocks, or cycle as listed.",
    )
    p: float = parameter(1.0, low=0.0, high=1.0, about="The chance that a `+` trial is rewarded.")
    outcome: str = parameter("food", about="What a rewarded trial delivers.")
    amount: float = parameter(1.0, about="How much of it.")
    delay: int = parameter(3, low=1, high=1000, about="Steps from the last cue to the outcome.")
    gap: int = parameter(3, low=1, high=1000, about="Steps from one serial cue to the next.")
    interval: int = parameter(2, low=2, high=1000, about="Steps of a trial before its first cue.")
    after: int = parameter(1, low=0, high=1000, about="Steps of a trial after the outcome is due.")

    def design(self) -> list[Trial]:
        """Read the trials."""
        shared = ("p", "outcome", "amount", "delay", "gap")
        return read_trials(self.trials, {key: getattr(self, key) for key in shared})

    def validate(self) -> None:
        """Require a design that can be read, and is not too long to lay out."""
        design = self.design()
        gaps = {(trial.cues.partition(">")[0], trial.gap) for trial in design if ">" in trial.cues}
        if self.order != "listed" and len(gaps) > len(dict(gaps)):
            raise InputError("serial trials that begin alike need the same gap", ["trials"])
        steps = sum(
            (trial.count if self.order == "listed" else 1)
            * (self.interval + trial.gap * trial.cues.count(">") + trial.delay + self.after)
            for trial in design
        )
        if steps > MOST_STEPS:
            raise InputError(f"these take {steps:,} steps; the most is {MOST_STEPS:,}", ["trials"])

    def course(self, trial: Trial, is_paid: bool, repeat: str, is_timed: bool) -> list[Moment]:
        """List a trial's steps, from the one that brings its first cue."""
        compounds, learning = trial.cues.split(">"), not trial.probe
        names = [">".join(compounds[: n + 1]) or "none" for n in range(len(compounds))]
        names = [name + repeat for name in names]
        steps = [Moment(f"before {names[0]}", learning=False)]
        for position, compound in enumerate(compounds):
            name, cues = names[position], tuple(cues_of(compound))
            length = trial.delay if name == names[-1] else trial.gap
            for age in range(length):
                seen = later("".join(cues), age) if cues else REST
                steps.append(Moment(later(name, age), seen, cues, learning))
            if length > 1 and name != names[-1]:
                steps[-1] = steps[-1]._replace(name=f"before {names[position + 1]}")
        if trial.delay > 1:
            due = steps[-1].name if is_timed else names[-1]
            steps[-1] = steps[-1]._replace(name=due + ("+" if is_paid else "-"))
        if is_paid:
            steps[-1] = steps[-1]._replace(outcome=trial.outcome, amount=trial.amount)
        for age in range(self.after):
            seen = later(f"after {''.join(cues)}", age) if cues else REST
            steps.append(Moment(later(f"after {names[-1]}", age), seen, (), learning))
        if trial.probe:
            steps[2:] = [step._replace(name=f"{step.name}?") for step in steps[2:]]
        return steps

    def graph(self) -> "nx.MultiDiGraph[str]":
        """Lay every trial out, and merge those steps that have the same name."""
        design, is_listed = self.design(), self.order == "listed"
        delays = Counter(cues for cues, _ in {(trial.cues, trial.delay) for trial in design})
        if is_listed:
            design = [trial for trial in design for _ in range(trial.count)]
        rests = [f"{REST}#{n + 1}" if n and is_listed else REST for n in range(len(design))]
        ends = set(rests)
        graph: nx.MultiDiGraph[str] = nx.MultiDiGraph(start=REST, episodic=True)
        flows: dict[str, dict[str | None, Flow]] = defaultdict(lambda: defaultdict(Counter))
        begun: Counter[str] = Counter()
        cases = self.cases if self.is_dynamic() else [None] * len(design)
        for trial, case, rest, next_rest in zip(
            design, cases, rests, [*rests[1:], REST], strict=True
        ):
            first = trial.cues.partition(">")[0]
            begun[first] += is_listed
            repeat = f"#{begun[first]}" if begun[first] > 1 else ""
            for is_paid, chance in ((True, trial.p), (False, 1 - trial.p)):
                steps = [Moment(later(rest, age)) for age in range(self.interval - 1)]
                steps += self.course(trial, is_paid, repeat, delays[trial.cues] > 1)
                for step, following in pairwise([*steps, Moment(next_rest)] if chance else []):
                    flows[step.name][case][step, following.name] += chance * trial.count
        for name, by_case in flows.items():
            has_one_way = len({way for flow in by_case.values() for way in flow}) == 1
            for case, flow in list(by_case.items())[: 1 if has_one_way else None]:
                for (step, to), weight in flow.items():
                    seen_as = None if step.seen_as == name else step.seen_as
                    graph.add_node(name, cues=list(step.cues), seen_as=seen_as)
                    graph.add_edge(
                        name,
                        to,
                        action="wait",
                        when=None if has_one_way else case,
                        p=weight / sum(flow.values()),
                        outcome=step.outcome,
                        amount=step.amount,
                        learning=step.learning,
                        ends_trial=to in ends,
                    )
        return graph

    def is_dynamic(self) -> bool:
        """Only a shuffle has to remember anything."""
        return self.order == "shuffled"

    @property
    def cases(self) -> tuple[str, ...]:  # type: ignore[override]
        """The kinds of trial."""
        return tuple(f"trial {number + 1}" for number in range(len(self.design())))

    def setup(self, space: Space) -> None:
        """Keep how many trials of each kind a block has, and how many of them are left."""
        self.counts = np.array([trial.count for trial in self.design()])
        self.left = self.counts.copy()
        self.dealt = self.current = 0

    def condition(self, move: Move) -> int:
        """When a trial begins, deal its kind. Each phase begins a new block."""
        if move.step == 0 or move.trial != self.dealt:
            if move.step == 0 or self.left.sum() == 0:
                self.left[:] = self.counts
            self.dealt, self.current, card = move.trial, 0, self.random.integer(self.left.sum())
            while card >= self.left[self.current]:
                card -= self.left[self.current]
                self.current += 1
            self.left[self.current] -= 1
        return self.current
