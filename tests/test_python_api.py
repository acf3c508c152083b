"""Scenarios from objects, replay, explanations and Mesa's own tools."""

import math

import mesa
import pandas as pd
import pytest

import habitus
from habitus_plugins import ChoiceRate, CostBenefit, Flat, Hierarchical, QLearning, Softmax
from helpers import LEVER, Coin, assert_same, in_python, scenario


def test_objects_save_as_a_file_that_gives_the_same_run(tmp_path):
    beta = {"distribution": "gamma", "shape": 4, "scale": 1}
    made = habitus.Scenario(
        subjects=2,
        tasks={"null": habitus.build_task(LEVER).graph},
        architectures={"no": Flat(choice=Softmax(beta=beta)), "1e3": Coin(first=0.25)},
        phases={"p": {"steps": 30, "set": {"choice.beta": {"value": 1, "architectures": ["no"]}}}},
        measures={"m": {"use": ChoiceRate(action="press"), "bin": {"trials": 2}}},
        claims=[{"says": "it", "of": {"steps": [-5, None]}, "is": "higher", "than": 0}],
    )
    made.save(tmp_path / "made.yaml")
    assert_same(in_python(made), in_python(tmp_path / "made.yaml"), exact=True)
    with pytest.raises(habitus.InputError, match="exists"):
        made.changed(seed=9).save(tmp_path / "made.yaml")


def test_objects_are_checked_as_they_are_made_and_never_changed():
    with pytest.raises(habitus.InputError, match="beta: -1 is out of bounds"):
        Softmax(beta=-1)
    tree = Flat(habit=QLearning(rate=0.5))
    changed = habitus.Scenario(scenario(tree)).changed(set={"architectures.it.habit.rate": 1})
    in_python(changed)
    assert (changed.architectures["it"].habit.rate, tree.habit.rate) == (1, 0.5)
    assert (
        repr(tree)
        == "Flat(planner=None, habit=QLearning(rate=0.5), arbiter=FixedMix(), choice=Softmax())"
    )


@pytest.mark.xdist_group("lever")
class TestOneSubject:
    GIVEN = scenario(
        Hierarchical(macro_rule=CostBenefit(rate=0.02)), LEVER, steps=1500, subjects=40
    )

    def test_replay_is_exact(self, tmp_path):
        logged = habitus.run(self.GIVEN, events="all").events.query("subject == 37")
        habitus.run(self.GIVEN, events=0, out=tmp_path, report=False)
        replayed = habitus.load(tmp_path).replay(subject=37)
        pd.testing.assert_frame_equal(replayed, logged.reset_index(drop=True), check_exact=True)

    def test_an_explanation_adds_up(self):
        result = habitus.run(self.GIVEN | {"record": ["planner.prediction_error"]})
        step = int(result.replay(subject=37).query("state == 'S0'")["step"].iloc[20])
        why = result.explain(step, subject=37)
        gap = why.actions.loc["press", "values"] - why.actions.loc["enter", "values"]
        assert why.actions.loc["press", "probability"] == pytest.approx(
            1 / (1 + math.exp(-4 * gap))
        )
        assert (
            why.numbers.loc["planner.prediction_error", "after"]
            == why.event["planner.prediction_error"]
        )
        assert "macro_rule.cost[S0, press, enter, 0]" in repr(why)
        assert why.macros == []
        assert len(result.explain(-1, subject=37).macros) == 1


def test_a_replay_is_refused_once_the_plugin_behaves_differently(tmp_path):
    text = "from helpers import Coin\nclass Mine(Coin):\n def learn(self, step): self.first = {}"
    (tmp_path / "mine.py").write_text(text.format(1))
    in_python(scenario(f"{tmp_path}/mine.py:Mine"), out=tmp_path / "run", report=False)
    (tmp_path / "mine.py").write_text(text.format("2 - 1.0"))
    assert set(habitus.load(tmp_path / "run").replay()["action"][1:]) == {"left"}
    (tmp_path / "mine.py").write_text(text.format(0))
    with pytest.raises(habitus.InputError, match="has changed"):
        habitus.load(tmp_path / "run").replay()


@pytest.mark.parametrize("engine", ["compiled", "python"])
def test_mesas_collector_and_agent_sets(engine):
    model = habitus.Experiment(scenario(Coin(), steps=25), tick=10.0, engine=engine)
    collector = mesa.DataCollector(
        {"clock": "clock"},
        {"steps": "steps"},
        {model.agent_types[0]: {"lessons": lambda a: a.signal("lessons")}},
    )
    while model.running:
        model.step()
        collector.collect(model)
    assert list(collector.get_model_vars_dataframe()["clock"]) == [10, 20, 30]
    assert list(collector.get_agent_vars_dataframe()["steps"]) == [10] * 3 + [20] * 3 + [25] * 3
    assert collector.get_agenttype_vars_dataframe(model.agent_types[0])["lessons"].iloc[-1] == 25
    assert model.agents.select(lambda agent: agent.subject > 0).agg("steps", sum) == 50
