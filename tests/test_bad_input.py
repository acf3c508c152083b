"""Every refusal names the file, the line, the key and the cause."""

import pytest

import habitus
from habitus import InputError
from helpers import command, in_python

GOOD = """\
subjects: 2
outcomes: {food: 1}
tasks:
  lever:
    start: S0
    transitions:
      - {from: S0, action: press, to: S1, p: 0.5}
      - {from: S0, action: press, to: S0, p: 0.5}
      - {from: S1, action: enter, to: S0, outcome: food}
architectures:
  habit:
    use: hierarchical
    choice: {use: softmax, beta: 4}
phases:
  train: {task: lever, steps: 20}
groups:
  one: [train]
measures:
  pressing: {use: choice_rate, action: press}
claims:
  - says: It presses
    of: {phase: train, steps: [0, 10]}
    is: higher
    than: 0.1
"""
HEADLINE = [
    ("to: S0, p: 0.5", "to: S0, p: 0.4", 7, "sum to 0.9, not 1"),
    ("steps: 20", "stepz: 20", 15, "did you mean 'steps'"),
    ("use: softmax", "use: sofmax", 13, "did you mean 'softmax'"),
    ("beta: 4", "beta: -1", 13, "choice.beta: -1 is out of bounds"),
]
OTHERS = [
    ("beta: 4", "beta: .nan", 13, "should be a number"),
    ("beta: 4", "beta: nan", 13, "finite"),
    ("beta: 4", "bta: 4", 13, "did you mean 'beta'"),
    ("beta: 4", "beta: {distribution: normal, mean: 1}", 13, "takes mean and sd"),
    ("use: softmax, beta: 4", "use: never", 13, "a choice rule goes here"),
    ("use: hierarchical", "use: 'missing.py:A'", 12, "there is no file"),
    ("to: S1,", "to: S9,", 7, "dead end"),
    ("outcome: food", "outcome: fod", 9, "did you mean 'food'"),
    ("start: S0", "start: s0", 5, "did you mean 'S0'"),
    ("action: enter, ", "", 9, "'action' is missing"),
    ("action: press}", "action: pres}", 19, "did you mean 'press'"),
    ("steps: 20", "steps: 20, trials: 2", 15, "exactly one"),
    ("steps: 20", "trials: 20", 15, "never end"),
    ("steps: 20", "rewards: 20, extinction: true", 15, "extinction"),
    ("steps: 20", "steps: 2.5", 15, "whole number"),
    ("steps: 20", "steps: 20, set: {planner.dept: 1}", 15, "did you mean 'planner.depth'"),
    ("steps: 20", "steps: 20, set: {most_macros: 1}", 15, "sizes an array"),
    ("steps: 20", "steps: 20, revalue: {water: 1}", 15, "unknown outcome"),
    ("[train]", "[trian]", 17, "did you mean 'train'"),
    ("phase: train", "phase: test", 22, "unknown phase"),
    ("[0, 10]", "[15, 30]", 22, "not within"),
    ("[0, 10]", "[-5, 0]", 22, "[-5, null]"),
    ("is: higher", "is: same", 23, "needs a `margin`"),
    ("subjects: 2", "subjects: 2\nsubjects: 3", 2, "given twice"),
    ("subjects: 2", "subjects: 0", 1, "greater than or equal to 1"),
    ("subjects: 2", "subjects: !!python/object/apply:os.getcwd []", 1, "not supported"),
    ("{food: 1}", "{food: 1", 3, "not valid YAML"),
    ("subjects: 2", "record: [planner.rewardrate]", 1, "did you mean 'planner.reward_rate'"),
]


def write(folder, old="", new=""):
    assert old in GOOD
    (folder / "mine.yaml").write_text(GOOD.replace(old, new, 1))
    return folder / "mine.yaml"


@pytest.mark.parametrize(("old", "new", "line", "words"), HEADLINE)
def test_the_command_gives_one_line_status_2_and_no_folder(tmp_path, old, new, line, words):
    write(tmp_path, old, new)
    done = command("run", "mine.yaml", cwd=tmp_path)
    assert done.returncode == 2
    assert done.stderr.startswith(f"Error: mine.yaml, line {line}: ")
    assert words in done.stderr
    assert done.stderr.count("\n") == 1
    assert [file.name for file in tmp_path.iterdir()] == ["mine.yaml"]


@pytest.mark.parametrize(("old", "new", "line", "words"), OTHERS)
def test_refusals(tmp_path, old, new, line, words):
    with pytest.raises(InputError) as caught:
        in_python(write(tmp_path, old, new))
    assert f"mine.yaml, line {line}: " in str(caught.value)
    assert words in str(caught.value)


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"architectures.habit.planner.depth": -1}, "--set: architectures.habit.planner.depth"),
        ({"architectures.habbit.latency": 1}, "did you mean 'habit'"),
        ({"claims.3.margin": 1}, "position from 0 to 0"),
    ],
)
def test_a_bad_option_is_blamed_on_the_option(tmp_path, changes, words):
    with pytest.raises(InputError, match=words):
        habitus.run(write(tmp_path), set=changes)


def test_set_reaches_parts_that_the_file_leaves_out(tmp_path):
    changes = {"architectures.habit.planner.depth": "2", "phases.train.set.choice.beta": 0}
    resolved = habitus.Scenario(write(tmp_path)).changed(set=changes).plain()
    assert resolved["architectures"]["habit"]["planner"]["depth"] == 2
    assert resolved["phases"]["train"]["set"]["choice.beta"]["value"] == 0


def test_names_stay_as_typed(tmp_path):
    text = GOOD.replace("S0", "007").replace("S1", "no").replace("enter", "1.0")
    (tmp_path / "odd.yaml").write_bytes(b"\xef\xbb\xbf" + text.replace("\n", "\r\n").encode())
    events = in_python(tmp_path / "odd.yaml").events
    assert set(events["state"]) == {"007", "no"}
    assert set(events["action"]) == {"press", "1.0"}


def test_limits(tmp_path):
    bomb = "a0: &a0 [x, x]\n" + "".join(f"a{i + 1}: &a{i + 1} [*a{i}, *a{i}]\n" for i in range(40))
    for text, words in (
        (bomb, "64 MB"),
        ("a: " + "[" * 5000 + "]" * 5000, "deep"),
        ("", "mapping"),
    ):
        (tmp_path / "big.yaml").write_text(text)
        with pytest.raises(InputError, match=words):
            habitus.Scenario(tmp_path / "big.yaml")
    with pytest.raises(InputError, match="GB of memory"):
        habitus.run(write(tmp_path), subjects=10**12)
