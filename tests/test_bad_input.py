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
    ("steps: 20", "steps: 10.000", 15, "could be 10 or 10000"),
    ("beta: 4", "beta: 0,05", 13, "decimal point"),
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
        ("a: " + "[" * 5000 + "]" * 5000, "deep|depth"),
        ("", "mapping"),
    ):
        (tmp_path / "big.yaml").write_text(text)
        with pytest.raises(InputError, match=words):
            habitus.Scenario(tmp_path / "big.yaml")
    with pytest.raises(InputError, match="GB of memory"):
        habitus.run(write(tmp_path), subjects=10**12)


TRIALS = "subject,choice1,state2,choice2,reward"


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (f'{TRIALS},notes\n1,0,0,1,1,\n1,1,1,0,0,"sleepy\n2,1,1,0,0,\n', "line 3: a quote"),
        (f'{TRIALS},notes\n1,0,0,1,1,"\n1,1,1,0,0,"\n2,1,1,0,0,\n', "line 2: a quote"),
        (f"{TRIALS}\n1,0,0,1,1\n01,1,1,0,0\n", "one subject"),
        (f"{TRIALS}\np1,0,0,1,1\nP1,1,1,0,0\n", "one subject"),
        (f"{TRIALS}\n1,0,0,1,1\nNA,1,1,0,0\n", "line 3.*does not name a subject"),
        (f"{TRIALS},trials\n1,0,0,1,1,1\n", "meant as 'trial'"),
        (f"{TRIALS},\n1,0,0,1,1,missed\n", "line 2.*no heading"),
        (f"{TRIALS},trial\n1,0,0,1,1,1 2\n", "not a number"),
        (f"{TRIALS},trial\n1,0,0,1,1,1e999\n", "not a number"),
    ],
)
def test_data_that_could_be_misread_are_refused(tmp_path, text, words):
    (tmp_path / "trials.csv").write_text(text)
    with pytest.raises(InputError, match=words):
        habitus.fit(tmp_path / "trials.csv", ["hybrid"], format="two_step", engine="python")


def test_a_note_may_have_two_lines_and_an_outcome_may_be_na(tmp_path):
    text = 'from,action,to,outcome,notes\na,go,b,NA,"one,\ntwo"\nb,go,a,Na,"the\nend"'
    (tmp_path / "task.csv").write_text(text)
    transitions = habitus.read_task(tmp_path / "task.csv").spec.transitions
    assert [edge.outcome for edge in transitions] == [{}, {"Na": 1}]


def test_a_reward_on_a_state_is_refused(tmp_path):
    (tmp_path / "g.dot").write_text("digraph {a -> b [label=go]; b -> a [label=go]; b [reward=1]}")
    with pytest.raises(InputError, match="state b: 'reward' belongs on an edge"):
        habitus.read_task(tmp_path / "g.dot")


def test_a_folder_that_cannot_be_made_is_refused_before_a_fit(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(InputError, match="is a file"):
        habitus.fit("absent.csv", ["hybrid"], format="two_step", out=tmp_path / "file" / "fit")
