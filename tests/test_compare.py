"""The scorecard's rules, on controllers whose behaviour is known in advance."""

import pandas as pd
import pytest

import habitus
from habitus.comparing import ladder
from habitus.reading.fields import STOPS
from habitus_plugins import Hybrid
from helpers import BANDIT, Coin, scenario
from test_docs import habitus_command


class Scripted(habitus.Controller):
    """Goes left once it has had `learned` lessons, and ignores devaluation after `stuck`."""

    learned: int = habitus.parameter(25)
    stuck: int = habitus.parameter(50)

    def setup(self, space):
        self.lessons = 0

    def decide(self, choice):
        wants = choice.utilities[0] > 0 or self.lessons >= self.stuck
        choice.weight[0 if wants and self.lessons >= self.learned else 1] = 1.0

    def learn(self, step):
        self.lessons += step.learning


class Picky(Coin):
    def objection(self, graph):
        return "it needs two states" if len(graph) < 2 else None


def claim(says, phase, relation, than, **more):
    return {
        "says": says,
        "of": {"phase": phase},
        "is": relation,
        "than": than,
        "margin": 0.1,
    } | more


PHENOMENON = scenario(
    task=BANDIT,
    subjects=20,
    phases={
        "training": {"steps": 1},
        "valued": {"steps": 4, "learning": False},
        "devalued": {"steps": 4, "learning": False, "revalue": {"juice": 0}},
    },
    ladder="training",
    measures={"left": {"use": "choice_rate", "action": "left"}},
    claims=[
        claim("learns", "valued", "higher", 0.5, acquisition=True),
        claim("drops", "devalued", "lower", {"phase": "valued"}, row="sensitive", after="moderate"),
        claim("stays", "devalued", "same", {"phase": "valued"}, row="=habit", after="extended"),
    ],
)
COLUMNS = {
    "both": Scripted(),
    "planner": Scripted(stuck=999),
    "dull": Scripted(learned=999),
    "picky": Picky(),
}


def test_rungs_acquisition_and_objections(tmp_path):
    card = habitus.compare(
        COLUMNS, [PHENOMENON], ladder=[10, 30, 100], engine="python", out=tmp_path
    )
    assert card.verdicts.to_numpy().tolist() == [
        ["holds", "holds", "fails", "not applicable"],
        ["holds", "fails", "fails", "not applicable"],
    ]
    cells = card.cells.set_index(["architecture", "phenomenon"])
    assert cells.loc["both", "training"].tolist() == [30, 100]
    assert cells.loc[("both", "sensitive"), "difference"] == -1
    assert cells.loc[("dull", "=habit"), "reason"].startswith("not acquired")
    assert "needs two states" in cells.loc[("picky", "=habit"), "reason"]
    written = pd.read_csv(tmp_path / "scorecard.csv")
    assert list(written.columns[:4]) == ["architecture", "phenomenon", "verdict", "reason"]
    assert (tmp_path / "report.html").read_text().count('href="#row-') == 8


def test_the_command_adds_a_column_and_a_row(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "greedy.yaml").write_text("{use: flat, choice: {beta: 20}}")
    claims = [claim("earns", "only", "higher", 0)]
    habitus.Scenario(scenario(measures={"earned": "reward_rate"}, claims=claims)).save("mine.yaml")
    columns = "greedy.yaml,{use: flat, latency: 9}"
    habitus_command(
        "compare",
        "mine.yaml",
        "--only",
        "--architectures",
        columns,
        "--engine",
        "python",
        "--no-report",
    )
    written = pd.read_csv("results/compare-1/scorecard.csv")
    assert list(written["architecture"]) == ["greedy", "{use: flat, latency: 9}"]
    assert list(written["verdict"])[1] == "fails"


def test_every_preset_can_be_staged_on_every_phenomenon_or_objects():
    presets = ladder.columns(ladder.presets(), {})
    scenarios = [habitus.Scenario(name) for name in ladder.phenomena()]
    assert len(presets) >= 12
    assert sum(len(ladder.rows_of(each)) for each in scenarios) >= 10
    objections = set()
    for each in scenarios:
        for name, tree in presets.items():
            try:
                ladder.staged(each, name, tree, 100)
            except ladder.NotApplicableError:
                objections.add(name)
    assert objections == {"daw2005", "dezfouli2013", "morris2019", "perez2020"}


def test_a_papers_names_reach_the_tree():
    tree = Hybrid(alpha2=0.9, beta1=2)
    assert (tree.planner.rate, tree.habit.rate.stages) == (0.9, [0.54, 0.9])
    assert (tree.beta1, tree.beta2) == (2, 3.69)
    with pytest.raises(habitus.InputError, match="w: 2 is out of bounds"):
        Hybrid(w=2)


@pytest.mark.parametrize(
    "name",
    [
        "subway",
        "lai_chunking",
        "two_step_2019",
        "self_paced_bandit",
        "forced_responses",
        "garr_rats",
    ],
)
def test_any_preset_can_stand_in_for_another_or_says_what_it_needs(name):
    data, ran = habitus.Scenario(name).plain(), 0
    for phase in data["phases"].values():
        phase |= dict.fromkeys(STOPS) | {"steps": 6, "set": {}}
    parts = {key: data[key] for key in ("tasks", "outcomes", "phases")}
    parts["groups"] = dict([next(iter(data["groups"].items()))])
    for preset in ladder.presets():
        try:
            habitus.run(parts | {"architectures": {"it": preset}}, subjects=1, engine="python")
        except habitus.NotApplicableError as error:
            assert "needs" in str(error)  # noqa: PT017
        else:
            ran += 1
    assert ran >= 14
