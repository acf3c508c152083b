"""Tables as laboratories keep them, against likelihoods worked out by hand."""

import contextlib
import gzip
import math
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import special

import habitus
from habitus import InputError
from helpers import Coin, edge, scenario
from test_docs import habitus_command

SHARED = Path(__file__).parents[2] / "shared"
needs_data = pytest.mark.skipif(not SHARED.exists(), reason="the public data sets are absent")
ALPHA, BETA = 0.4, 1.5


def table(subjects=("Zoë", "Al"), blocks=3, trials=6, states="xy", choices="abc"):
    rows = pd.MultiIndex.from_product(
        [subjects, range(1, blocks + 1), range(1, trials + 1)], names=["subject", "block", "trial"]
    ).to_frame(index=False)
    random = np.random.default_rng(1)
    rows["state"] = random.choice(list(states), len(rows))
    rows["choice"] = random.choice(list(choices), len(rows))
    return rows.assign(reward=random.choice([-1.5, 0, 2], len(rows)))


def by_hand(rows, reset=None, offered=None):
    """Return each subject's log likelihood under the delta rule and a softmax."""
    totals, choices = {}, sorted(rows["choice"].dropna().unique())
    for (subject, *_), own in rows.groupby(["subject", *(reset or ())], sort=False):
        q = {}
        for row in own.dropna(subset="choice").itertuples():
            if not getattr(row, "forced", 0):
                rivals = offered[row.state] if offered else choices
                weights = {c: math.exp(BETA * q.get((row.state, c), 0)) for c in rivals}
                chance = weights[row.choice] / sum(weights.values())
                totals[subject] = totals.get(subject, 0) + math.log(chance)
            if not math.isnan(row.reward):
                old = q.get((row.state, row.choice), 0)
                q[row.state, row.choice] = old + ALPHA * (row.reward - old)
    return totals


def fit(data, **options):
    usual = {"fix": {"alpha": ALPHA, "beta": BETA}, "engine": "python", "set": {"measures": {}}}
    return habitus.fit(data, ["model_free"], **usual | options)


def totals(data, **options):
    return pytest.approx(fit(data, **options).fits.set_index("subject")["log_likelihood"].to_dict())


@pytest.mark.parametrize("engine", ["python", "compiled"])
def test_stimuli_amounts_resets_misses_and_forced_trials(engine):
    rows = table().assign(forced=lambda t: (t.index % 5 == 1) * 1)
    rows.loc[[3, 6, 20], "choice"], rows.loc[[8, 30], "reward"] = None, math.nan
    assert by_hand(rows) == totals(rows, engine=engine)
    assert by_hand(rows, ["block"]) == totals(rows, reset="block", engine=engine)
    fitted = fit(rows)
    assert list(fitted.fits["choices"]) == [18 - 2 - 3, 18 - 1 - 3]
    said = "\n".join(fitted.read)
    for words in ("Subjects: 2", "trials: 33", "from: 3", "not scored: 6", "no feedback.*2"):
        assert pd.Series([said]).str.contains(words).item()


def test_any_column_resets_and_a_new_session_is_a_new_block():
    rows = table().assign(day=lambda t: t["block"] > 1)
    assert by_hand(rows, ["day"]) == totals(rows, reset="Day")
    sessions = rows.assign(session=rows["block"], block=1)
    assert by_hand(rows, ["block"]) == totals(sessions, reset="block")
    assert by_hand(rows, ["block"]) == totals(rows.drop(columns="block"), reset="block")
    with pytest.raises(InputError, match="never changes"):
        fit(rows, reset="subject")


@pytest.mark.parametrize(
    "change",
    [
        lambda rows: rows.sample(frac=1, random_state=0),
        lambda rows: rows[::-1],
        lambda rows: rows.sort_values("trial"),
        lambda rows: rows.drop(columns="block"),
        lambda rows: rows.drop(columns="trial"),
        lambda rows: rows.assign(block=rows["block"] - 4)[::-1],
        lambda rows: (
            rows.assign(session=rows["block"] // 2)
            .drop(columns="block")
            .sort_values("session", ascending=False, kind="stable")
        ),
        lambda rows: rows.assign(
            session=rows["block"], trial=rows["trial"] - 6 * rows["block"]
        ).drop(columns="block"),
        lambda rows: rows.assign(trial=3 * rows.index).sample(frac=1, random_state=0),
        lambda rows: rows.assign(block=rows["block"].map({1: "warm", 2: "cold", 3: "warm"})),
        lambda rows: (
            rows.assign(session=rows["block"].map({1: "day 2", 2: "day 9", 3: "day 10"}))
            .drop(columns="block")
            .sort_values("session", kind="stable")
        ),
    ],
)
def test_the_order_of_time_is_found(change):
    assert by_hand(table()) == totals(change(table()))


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda rows: rows.iloc[[0, 1, 2, 2, 3]], "row 3.*repeats row 2"),
        (lambda rows: pd.concat([rows, rows]), "row 36: these trials are a copy of .*row 0"),
        (lambda rows: rows.drop(columns="block").sample(frac=1, random_state=0), "repeats row"),
        (lambda rows: rows.assign(block=4 - rows["block"]), "block 2 stands after block 3"),
        (
            lambda rows: rows.assign(block=rows["block"].map(dict(enumerate("-pqr"))))[::-1],
            "out of order, and 'r' is not a number",
        ),
        (lambda rows: rows.assign(choice=["A", *rows["choice"][1:]]), "'A' and 'a' one choice"),
        (lambda rows: rows.assign(choice=["-1", *rows["choice"][1:]], reward=0), "missed trial"),
        (lambda rows: rows.assign(block=4 - rows["block"]).drop(columns="trial"), "stands after"),
        (lambda rows: rows.drop(columns="block").iloc[[*range(6), *range(1, 6)]], "a copy of"),
        (lambda rows: rows.assign(block=rows["block"].mask(rows.index == 4)), "empty.*--where"),
        (lambda rows: rows.assign(state=["x.\0", *rows["state"][1:]]), "one state"),
        (lambda rows: rows.assign(choice="space"), "no response is a choice"),
        (lambda rows: rows.assign(latency=512), "latency=latency/1000"),
        (lambda rows: rows.assign(reward=["win", "loss"] * 18), r"loss=\?,win=\?"),
        (lambda rows: rows.drop(columns="subject"), "no column 'subject'"),
    ],
)
def test_what_could_be_misread_is_refused(change, words):
    with pytest.raises(InputError, match=words):
        fit(change(table()))


def test_pairs_of_pictures_offer_their_own_and_keys_offer_all():
    rows = table(trials=20, states=["ab", "ac", "cd"])
    rows["choice"] = [state[n % 2] for n, state in enumerate(rows["state"])]
    assert by_hand(rows, offered={state: state for state in rows["state"]}) == totals(rows)
    rows = table(trials=20, states=["ab", "cd", "ef"])
    rows["choice"] = [state[n % 2 * (state > "b")] for n, state in enumerate(rows["state"])]
    assert by_hand(rows, offered={state: state for state in rows["state"]}) == totals(rows)
    keys = table().assign(choice=lambda t: t["choice"].mask(t["state"] == "x", "a"))
    assert by_hand(keys) == totals(keys)


def _workbook(rows, path):
    with pd.ExcelWriter(path) as book:
        pd.DataFrame([["Notes on the study"]]).to_excel(book, sheet_name="notes")
        rows.to_excel(book, sheet_name="data", startrow=2, startcol=1, index=False)


def _by_subject(rows, folder):
    folder.mkdir()
    (folder / "README.txt").write_text("Two people came.")
    for name, own in rows.groupby("subject"):
        own.drop(columns="subject").to_csv(folder / f"{name}.csv", index=False)


def _by_day(rows, path):
    with zipfile.ZipFile(path, "w") as archive:
        for (name, block), own in rows.groupby(["subject", "block"]):
            text = own.drop(columns="block").to_csv(index=False)
            archive.writestr(f"data/{name}_day{5 * block}.csv", text)


def _from_eprime(rows, path):
    text = "C:\\study\\merged.emrg2\n" + rows.rename(columns=str.title).to_csv(
        sep="\t", index=False
    )
    path.write_text(text, "utf-16")


@pytest.mark.parametrize(
    ("name", "write"),
    [
        ("a.csv.gz", lambda rows, path: rows.to_csv(path, index=False)),
        ("a.tsv.xz", lambda rows, path: rows.to_csv(path, sep="\t")),
        ("a.csv", lambda rows, path: rows.to_csv(path, sep=";", decimal=",", encoding="cp1252")),
        ("a.parquet", lambda rows, path: rows.to_parquet(path)),
        ("a.txt", _from_eprime),
        ("a.xlsx", _workbook),
        ("a", _by_subject),
        ("a.zip", _by_day),
    ],
)
def test_every_kind_of_file_gives_the_same(tmp_path, name, write):
    write(table(), tmp_path / name)
    assert by_hand(table(), ["block"]) == totals(tmp_path / name, reset="block")


def test_several_files_are_sessions_if_their_order_is_known(tmp_path):
    rows = table(blocks=2)
    for block, name in enumerate(("pre.csv", "post.csv"), 1):
        rows[rows["block"] == block].drop(columns="block").to_csv(tmp_path / name, index=False)
    files = [tmp_path / "pre.csv", tmp_path / "post.csv"]
    assert by_hand(rows) == totals(files)
    assert by_hand(rows, ["block"]) == totals(files, reset="session")
    with pytest.raises(InputError, match="nothing says which came first"):
        fit(tmp_path)
    files[1].write_text(files[1].read_text().replace(",2.0", ",lots", 1))
    with pytest.raises(InputError, match=r"post\.csv, line \d+: column 'reward': 'lots'"):
        fit(files)


@pytest.mark.parametrize(
    ("names", "column", "words"),
    [
        (("s_28-01-2024", "s_04-02-2024"), None, "nothing says which came first"),
        (("s_2024-01-28", "s_2024-02-04"), None, ""),
        (("pre", "post"), {"session": ["pre", "post"]}, "nothing says which came first"),
        (("pre", "post"), {"session": [1, 2]}, ""),
        (("pre", "post"), {"block": [1, 2]}, ""),
        (("day1", "day2"), {"block": [2, 1]}, "block 1 stands after block 2"),
    ],
)
def test_a_folders_alphabet_never_passes_for_time(tmp_path, names, column, words):
    rows = table(blocks=2)
    for n, name in enumerate(names):
        labels = {key: values[n] for key, values in (column or {}).items()}
        own = rows[rows["block"] == n + 1].drop(columns="block").assign(**labels)
        own.to_csv(tmp_path / f"{name}.csv", index=False)
    with pytest.raises(InputError, match=words) if words else contextlib.nullcontext():
        assert by_hand(rows) == totals(tmp_path)


@pytest.mark.parametrize(
    ("name", "words"),
    [("day2.csv.gz", "a copy"), ("day2 (1).csv", "a copy"), ("day10.csv", "give their folder")],
)
def test_copies_and_a_shells_order_are_refused(tmp_path, name, words):
    rows = table(["ann"], 1).drop(columns=["trial", "block"])
    rows.to_csv(tmp_path / "day2.csv", index=False)
    (rows if words == "a copy" else rows[::-1]).to_csv(tmp_path / name, index=False)
    with pytest.raises(InputError, match=words):
        fit(sorted(tmp_path.iterdir()))


def test_other_screens_are_left_out():
    rows = table().assign(screen="choice")
    screens = pd.concat([rows, rows.assign(screen="feedback", choice=None)]).sort_index(
        kind="stable"
    )
    screens["trial"] = range(len(screens))
    assert fit(screens, where={"screen": "choice"}).settings["missed_trials"] == 0
    screens["block"] = np.where(screens["screen"] == "choice", screens["block"], np.nan)
    assert by_hand(rows, ["block"]) == totals(screens, reset="block")


def test_a_column_that_feeds_another_keeps_its_meaning():
    rows = table().assign(block=lambda t: t["block"] - 1)
    fitted = fit(rows, columns={"state": "block+state"}, held_out="block=1")
    assert list(fitted.fits["held_out"]) == pytest.approx(
        list(by_hand(rows.query("block == 1")).values())
    )
    missed = {"missed": "reward:-1.5=1,0=0,2=0"}
    assert by_hand(rows.query("reward >= 0")) == totals(rows, columns=missed)


@pytest.mark.parametrize("name", ["a.xlsx", "a.csv.gz", "a.zip", "a.parquet"])
def test_a_broken_file_is_named(tmp_path, name):
    (tmp_path / name).write_bytes(gzip.compress(b"subject,choice,reward\n")[:-9])
    with pytest.raises(InputError, match=f"{name}: it cannot be read"):
        fit(tmp_path / name)


def test_a_tree_can_be_named_on_the_command_line(tmp_path):
    table().to_csv(tmp_path / "a.csv", index=False)
    words = ["--architectures", "mine={use: model_free, beta: 0}", "--engine", "python"]
    words += ["--where", "block=1,2", "--fix", "alpha", "--fix", "beta", "--out", tmp_path / "fit"]
    habitus_command("fit", tmp_path / "a.csv", *words)
    fits = pd.read_csv(tmp_path / "fit" / "fits.csv").set_index("architecture")
    assert list(fits["log_likelihood"]["mine"]) == pytest.approx([12 * math.log(1 / 3)] * 2)
    assert "Complete trials: 24" in (tmp_path / "fit" / "report.html").read_text()


def test_map_gives_constants_codes_joins_and_units():
    rows = table(subjects=["rat"])
    theirs = pd.DataFrame(
        {
            "shape": rows["state"],
            "colour": "red",
            "key": rows["choice"].mask(rows.index == 4, "-1"),
            "points": 100 * rows["reward"],
        }
    )
    mapping = {
        "subject": "=rat",
        "state": "shape+colour",
        "choice": "key:-1=",
        "reward": "points/100",
    }
    assert by_hand(rows.drop(4)) == totals(theirs, columns=mapping)


def test_a_scenario_of_one_state_needs_no_states_and_a_group_is_the_subjects(tmp_path):
    ways = [edge("s", "left", "s", p=0.5, outcome="food"), edge("s", "left", "s", p=0.5)]
    given = scenario("model_free", {"transitions": [*ways, edge("s", "right", "s")]})
    (path := tmp_path / "a.tsv").write_text(
        "subjID\tGroup\ttrial\tchoice\toutcome\n1\t7\t1\tleft\tfood\n1\t7\t2\tright\t\n"
    )
    expected = math.log(0.5) + math.log(special.expit(-BETA * ALPHA))
    for options in ({}, {"scenario": given}, {"scenario": given, "format": "trials"}):
        fits = fit(path, **options).fits
        assert fits[["log_likelihood", "group"]].iloc[0].tolist() == [pytest.approx(expected), "7"]


def two_step(data, **options):
    usual = {"format": "two_step", "fix": {"first": 0.5}, "engine": "python"}
    return habitus.fit(data, {"coin": Coin()}, **usual | options)


def observed(fitted):
    return fitted.measures.query("source == 'observed'").set_index("measure")["mean"]


@pytest.mark.parametrize("numbered", [{}, {"trial": "loop.thisN"}])
def test_rows_of_instructions_are_skipped_and_none_is_a_miss(tmp_path, numbered):
    lines = ["k1,planet,k2,reward,loop.thisN,participant,", ",,,,,p,", "f,0,f,1,0,p,"]
    (tmp_path / "a.csv").write_text(
        "\n".join([*lines, "None,,None,,1,p,", "j,1,f,0,2,p,", ",,,,,p,"])
    )
    keys = {"choice1": "k1:f=0,j=1", "state2": "planet", "choice2": "k2:f=0,j=1"}
    fitted = two_step(tmp_path / "a.csv", columns=keys | numbered)
    assert (fitted.settings["missed_trials"], fitted.fits["choices"].item()) == (1, 4)
    assert "Rows skipped because they hold no trial: 2." in fitted.read


def test_a_counter_of_screens_gives_consecutive_trials():
    first = [0, 0, 1, 1, 0]
    rows = pd.DataFrame({"trial": [0, 3, 6, 9, 15], "choice1": first, "state2": first})
    stays = observed(two_step(rows.assign(subject=1, choice2=0, reward=1)))
    assert stays["rewarded common"] == pytest.approx(2 / 3)


PLANNER = {"alpha1": 0.5, "alpha2": 0.5, "lam": 0, "beta1": 3, "beta2": 1, "p": 0, "w": 1}


def test_a_second_step_with_no_choice_and_a_forced_first():
    rows = pd.DataFrame({"forced": [1, 0], "choice1": 0, "state2": 0, "reward": 1, "subject": 1})
    options = {"format": "two_step", "set": {"tasks.two_step.common": 0.8}, "engine": "python"}
    fits = habitus.fit(rows, ["hybrid"], fix=PLANNER, **options).fits
    assert fits["choices"].item() == 1
    assert fits["log_likelihood"].item() == pytest.approx(special.log_expit(3 * (0.8 - 0.2) * 0.5))
    with pytest.raises(InputError, match="is 'key2' the second choice"):
        two_step(rows.assign(key2=0))


def test_a_planner_knows_the_way_from_each_first_state():
    rows = pd.DataFrame({"state1": ["red", "blue"], "choice1": [0, 1], "state2": 0, "choice2": 0})
    rows = rows.assign(subject=1, reward=1)
    fitted = habitus.fit(rows, ["hybrid"], format="two_step", fix=PLANNER, engine="python")
    assert fitted.regressors["probability"][2] == pytest.approx(special.expit(3 * 0.4 * 0.5))
    assert observed(fitted)["rewarded common"] == 1  # another key, but the same goal


@needs_data
@pytest.mark.parametrize(
    ("folder", "options", "stays"),
    [
        (
            "miller2022_rat_two_step",
            {"set": {"tasks.two_step.common": 0.8}},
            [0.861, 0.465, 0.458, 0.863],
        ),
        (
            "feher2020_spaceship",
            {"columns": {"state1": "board_ship+board_planet", "choice1": "key1"}},
            [0.854, 0.436, 0.419, 0.799],
        ),
    ],
)
def test_real_stay_probabilities_are_the_published_datas(folder, options, stays):
    fitted = two_step(SHARED / "data" / folder, engine="compiled", **options)
    assert list(observed(fitted)[:4]) == pytest.approx(stays, abs=0.001)
