"""Every hook runs for every kind, and a change to a parameter takes effect or is refused."""

import math

import networkx as nx
import pandas as pd
import pytest

import habitus
from habitus import InputError, parameter, part
from helpers import BANDIT, Coin, both_ways, edge, in_python, scenario

TWO_STAGES = {
    "states": {"b": {"stage": 2}},
    "transitions": [edge("a", "go", "b"), edge("b", "go", "a", ends_trial=True)],
}
LATE = {"first": {"steps": 1}, "second": {"steps": 1, "set": {"pause": 3}}, "third": {"steps": 1}}


class Worth(habitus.Measure):
    def setup(self, space):
        self.worth = 0.0

    def enter_phase(self, phase):
        self.worth = phase.utilities[0]

    def observe(self, event):
        return self.worth


class StepsTimesWorth(habitus.Measure):
    inner: habitus.Measure = part(Worth())

    def setup(self, space):
        self.steps = 0

    def enter_phase(self, phase):
        self.steps = 0

    def observe(self, event):
        self.steps += 1
        return self.steps * self.inner.observe(event)


REVALUED = scenario(
    Coin(),
    phases={"long": {"steps": 299}, "short": {"steps": 3, "revalue": {"juice": 10}}},
    measures={"m": StepsTimesWorth},
)


def test_a_measure_and_its_parts_enter_each_phase():
    assert list(both_ways(REVALUED).measures["mean"]) == [150, 2 * 10]


def test_they_do_so_on_recorded_data_too():
    events = in_python(REVALUED).events
    measures = habitus.fit(events, scenario=REVALUED, engine="python", fix={"first": 0.5}).measures
    assert list(measures.query("source == 'observed'")["mean"]) == [150, 20]


class Told(Worth):
    knows_transitions: bool = parameter(True)

    def enter_phase(self, phase):
        self.worth = phase.transitions.count


def test_a_measure_can_be_told_the_transitions():
    result = in_python(scenario(Coin(), TWO_STAGES, measures={"m": Told}))
    assert result.measures["mean"].item() == 2


class Loop(habitus.Task):
    def graph(self):
        return nx.MultiDiGraph([("here", "here", {"action": "stay"})])


def test_a_task_with_no_condition_runs_its_other_hooks():
    calls = []

    class Noting(Loop):
        def setup(self, space):
            self.is_set_up = True

        def reset(self):
            calls.append(self.is_set_up)

        def enter_phase(self, phase):
            calls.append(f"phase {phase.number}")

    phases = {"a": {"steps": 1}, "b": {"steps": 1}}
    in_python(scenario(Coin(), Noting(), phases=phases, subjects=1))
    habitus.to_gymnasium(Noting()).reset(seed=0)
    assert calls == [True, "phase 0", "phase 1", True, "phase 0"]


class Objects:
    def objection(self, graph):
        return "it needs two states" if len(graph) < 2 else None


class FussyTask(Objects, Loop):
    pass


class FussyMeasure(Objects, Worth):
    pass


class Broken(Coin):
    def objection(self, graph):
        return graph.graph["nothing"]


@pytest.mark.parametrize(
    ("given", "words"),
    [
        (scenario(Coin(), FussyTask()), "tasks.task: .*two states"),
        (scenario(Coin(), measures={"m": FussyMeasure}), "measures.m: .*two states"),
        (scenario(Coin(), measures={"m": StepsTimesWorth(inner=FussyMeasure())}), "m.inner: "),
        (scenario(Broken()), "(?s)KeyError.*in objection"),
    ],
)
def test_any_plugin_may_object(given, words):
    with pytest.raises(InputError, match=words):
        habitus.Scenario(given)


class Waits(habitus.Controller):
    """Its latency is `wait`, which each subclass makes from `pause` in another hook."""

    pause: float = parameter(1.0, low=0.0, high=9.0)
    luck: float = parameter(0.0)

    def setup(self, space):
        self.wait = self.extra = 0.0

    def derive(self):
        self.wait = 2 * self.pause

    def decide(self, choice):
        choice.weight[:] = 1.0
        choice.latency = self.wait + self.extra


class InReset(Waits):
    def reset(self):
        self.derive()


class InSomeResets(Waits):
    def reset(self):
        if self.random.random() < 0.1:
            self.derive()


class InSomeSetups(Waits):
    def setup(self, space):
        super().setup(space)
        if self.luck > 0.9:
            self.derive()


class InValidate(Waits):
    def validate(self):
        self.derive()

    def setup(self, space):
        self.extra = 0.0


class InFirstPhase(Waits):
    def enter_phase(self, phase):
        if phase.number == 0:
            self.derive()


class InEachPhase(Waits):
    def enter_phase(self, phase):
        self.derive()


class InBoth(InReset, InEachPhase):
    pass


class PartlyInReset(InEachPhase):
    def reset(self):
        self.extra = math.sqrt(self.pause)


class OnFirstUse(Waits):
    def decide(self, choice):
        if not hasattr(self, "is_derived"):
            self.derive()
            self.is_derived = True
        super().decide(choice)


class Limited(InEachPhase):
    def validate(self):
        if self.pause > 2:
            raise InputError("too patient")


@pytest.mark.parametrize(
    ("tree", "words"),
    [
        (InReset(), "`reset` reads 'pause'"),
        (InSomeResets(), "`reset` reads 'pause'"),
        (PartlyInReset(), "`reset` reads 'pause'"),
        (InSomeSetups(luck={"distribution": "uniform", "low": 0, "high": 1}), "`setup` reads"),
        (InValidate(), "`validate` reads 'pause'"),
        (InFirstPhase(), "`enter_phase` reads 'pause'"),
        (OnFirstUse(), "`decide` reads 'pause'"),
        (Limited(), "the phase 'second': too patient"),
    ],
)
def test_a_set_that_would_be_missed_is_refused(tree, words):
    with pytest.raises(InputError, match=words):
        in_python(scenario(tree, phases=LATE, subjects=60))


@pytest.mark.parametrize("cls", [InEachPhase, InBoth])
def test_a_set_reaches_what_each_phase_derives(cls):
    assert list(in_python(scenario(cls, phases=LATE, subjects=1)).events["latency"]) == [2, 6, 2]


def test_reset_sees_a_set_that_lasts_all_life_but_could_not_undo_one():
    whole = {"only": LATE["second"]}
    assert set(in_python(scenario(InReset, phases=whole)).events["latency"]) == {6}
    with pytest.raises(InputError, match="`reset` reads 'pause'"):
        in_python(scenario(InReset, phases=whole | {"after": {"steps": 1}}))


@pytest.mark.parametrize("cls", [InReset, InValidate, InEachPhase])
def test_nothing_may_be_derived_early_from_a_value_for_each_stage(cls):
    with pytest.raises(InputError, match=r"(reads|cannot use) 'pause'"):
        in_python(scenario(cls(pause={"stages": [1, 2]}), TWO_STAGES))


def test_what_validate_derives_follows_a_sweep():
    given = scenario(InValidate, steps=1, subjects=1, sweep={"architectures.it.pause": [1, 2, 4]})
    assert list(in_python(given).events["latency"]) == [2, 4, 8]


class Choosy(Coin):
    def objection(self, graph):
        return "not a half" if self.first == 0.5 else None


def test_an_objection_is_heard_at_every_point_of_a_sweep():
    table = pd.DataFrame({"architectures.it.first": [0.1, 0.5, 0.9]})
    with pytest.raises(InputError, match="not a half"):
        in_python(scenario(Choosy(first=0.1), sweep={"table": table}))


@pytest.mark.parametrize(
    ("task", "changes", "words"),
    [
        (BANDIT, {"latency": {"value": 1, "architectures": []}}, "in no architecture"),
        (BANDIT, {"latency@2": 1}, "no state of the task"),
        (TWO_STAGES, {"latency@2": 1, "latency": 2}, "sets the same parameter"),
    ],
)
def test_a_set_with_nothing_to_act_on_is_refused(task, changes, words):
    with pytest.raises(InputError, match=words):
        habitus.Scenario(scenario(Coin(), task, phases={"p": {"steps": 2, "set": changes}}))
