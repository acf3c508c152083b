"""`habitus.compare`: run every architecture up the same ladder of training, on every phenomenon."""

import math
import re
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from habitus.batch.pool import WorkerPool
from habitus.comparing.rows import NOT_APPLICABLE, Cell, Phenomenon, rows_of
from habitus.comparing.scorecard import Scorecard
from habitus.contract import catalogue, trees
from habitus.contract.kinds import Controller
from habitus.engine.loops import Engine
from habitus.fitting.model import usual
from habitus.reading.documents import Origins
from habitus.reading.fields import STOPS
from habitus.results import folder
from habitus.results.result import Result
from habitus.running.run import Run
from habitus.scenario.bundled import bundled
from habitus.scenario.changes import changed
from habitus.scenario.draft import label_of, outside_architecture
from habitus.scenario.scenario import Scenario, ScenarioLike, prepare
from habitus.scenario.sweep import MOST_POINTS
from habitus.support.errors import InputError, NotApplicableError, at_least, notes
from habitus.support.progress import progress_bar

LADDER = (100, 300, 1000, 3000, 10_000, 30_000)
Architectures = Sequence[str] | Mapping[str, Any]


def presets() -> list[str]:
    """Return the names of the installed presets: the scorecard's usual columns."""
    controllers = catalogue.of_kind("controller")
    return [name for name, cls in controllers.items() if vars(cls).get("is_preset")]


def phenomena() -> list[str]:
    """Return the names of the installed scenarios that name rows: the scorecard's usual rows."""
    texts = {name: path.read_text("utf-8") for name, path in bundled().items()}
    return [name for name, text in texts.items() if re.search(r"^[\s-]*row:", text, re.MULTILINE)]


def columns(given: Architectures, changes: Mapping[str, Any]) -> dict[str, Controller]:
    """Build architectures from references or trees, with `architectures.NAME.PATH` changes."""
    built: dict[str, Any] = {}
    for name in given:
        if isinstance(given, Mapping):
            built[name] = given[name]
        else:
            label = label_of(name)
            built[name if label in built else label] = outside_architecture(name, ())
    data: Mapping[str, Any] = {"architectures": built}
    with Origins().plus((), "--set").at():
        for path, value in changes.items():
            if not path.startswith("architectures."):
                raise InputError("here a path must start with `architectures.NAME`", [path])
            data = changed(data, path, value)[0]
    for name, tree in data["architectures"].items():
        with Origins().at("architectures", name):
            built[name] = trees.build(tree, Controller)
    return built


class Condition(NamedTuple):
    """One architecture on one scenario at one length of training."""

    scenario: int
    architecture: str
    rung: int | None


def staged(scenario: Scenario, name: str, tree: Controller, rung: int | None) -> Scenario:
    """Return a scenario for one architecture alone, with its training set to a rung."""
    data = dict(scenario.built().data)
    for claim in data["claims"]:
        del claim["architectures"]
    for phase in data["phases"].values():
        if lacking := [path for path in phase["set"] if not trees.targets(tree, path)]:
            raise NotApplicableError(f"it has no `{lacking[0]}` for a phase to set")
        phase["set"] = {path: setting["value"] for path, setting in phase["set"].items()}
    for label in scenario.spec.ladder:
        kept = {key: value for key, value in data["phases"][label].items() if key not in STOPS}
        data["phases"][label] = kept | {"steps": rung}
    return Scenario(data | {"architectures": {name: tree}, "tasks": scenario.tasks, "sweep": {}})


def _read(given: Sequence[ScenarioLike], subjects: int | None, seed: int | None) -> list[Scenario]:
    scenarios = [prepare(each, subjects=subjects, seed=seed) for each in given]
    for scenario in scenarios:
        with scenario.at("claims"):
            if not rows_of(scenario):
                raise InputError("a phenomenon needs a claim")
            if any(side.architecture for claim in scenario.claims for side in claim.windows()):
                raise InputError("a claim that names another architecture cannot be a row")
    names = [row.name for scenario in scenarios for row in rows_of(scenario)]
    if twice := [name for name in names if names.count(name) > 1]:
        raise InputError(f"two scenarios have a row called '{twice[0]}'")
    return scenarios


def compare(
    architectures: Architectures | None = None,
    scenarios: Sequence[ScenarioLike] | None = None,
    *,
    subjects: int | None = None,
    seed: int | None = None,
    set: Mapping[str, Any] | None = None,
    ladder: Sequence[int] = LADDER,
    robustness: int = 0,
    out: str | Path | None = None,
    workers: int | None = None,
    engine: Engine = "auto",
    report: bool = True,
) -> Scorecard:
    """Judge architectures against phenomena. Each keeps one set of parameters throughout.

    Args:
        architectures: References, or trees by name. By default, every preset.
        scenarios: Any with claims. By default, the bundled phenomena.
        subjects: Replaces each scenario's number.
        seed: Replaces each scenario's.
        set: Changes to architectures: `{"architectures.hybrid.w": 1}`.
        ladder: The lengths of training, in steps.
        robustness: Also judge each cell at this many Sobol points over the parameters' ranges.
        out: A new folder to write to. Without it, nothing is written.
        workers: How many threads. By default, one for each core.
        engine: "auto", "compiled" or "python".
        report: Whether to add the page and the pictures to `out`.
    """
    workers = WorkerPool(workers).workers
    if at_least("robustness", robustness, 0) > MOST_POINTS:
        raise InputError(f"robustness may have at most {MOST_POINTS:,} points")
    rungs = sorted({at_least("a rung of the ladder", rung, 1) for rung in ladder or [0]})
    built = columns(architectures or presets(), set or {})
    read = _read(scenarios or phenomena(), subjects, seed)
    if out is not None:
        folder.check_free(Path(out), "")
    runs: dict[Condition, Run] = {}
    objections: dict[tuple[int, str], str] = {}
    for number, scenario in enumerate(read):
        for name, tree in built.items():
            try:
                for rung in rungs if scenario.spec.ladder else [None]:
                    alone = staged(scenario, name, tree, rung)
                    runs[Condition(number, name, rung)] = _part(alone, engine)
            except NotApplicableError as error:
                objections[number, name] = error.cause
    results = _run_all(runs, workers)
    rows = [(number, row) for number, scenario in enumerate(read) for row in rows_of(scenario)]
    card = _scorecard(rows, built, results, objections)
    if robustness:
        card.cells["share"] = _shares(card, robustness, workers, engine)
    if out is not None:
        card.write(Path(out), report)
    return card


def _shares(card: Scorecard, points: int, workers: int, engine: Engine) -> list[float]:
    """Return, for each cell, the share of parameter space where it holds at the cell's rung."""
    rows, conditions, runs = {row.name: row for row in card.rows}, [], {}
    for cell in card.cells.to_dict("records"):
        name, row = cell["architecture"], rows[cell["phenomenon"]]
        rung = None if pd.isna(cell["training"]) else cell["training"]
        free, prefix = usual(card.architectures[name]), f"architectures.{name}."
        conditions.append(condition := Condition(id(row.scenario), name, rung))
        if cell["verdict"] != NOT_APPLICABLE and free and condition not in runs:
            ranges = {prefix + f.name: {"low": f.low, "high": f.high} for f in free}
            alone = staged(row.scenario, name, card.architectures[name], rung)
            swept = Scenario(alone.built(), sweep=ranges | {"sobol": points})
            runs[condition] = _part(swept, engine)
    results, shares = _run_all(runs, workers), []
    for condition, phenomenon in zip(conditions, card.cells["phenomenon"], strict=True):
        shares.append(math.nan)
        if condition in results:
            for note in results[condition].run["notes"][:1]:
                notes.warning(f"Robustness of {phenomenon}: {note}")
            claims = results[condition].claims
            claims = claims[claims["claim"].isin(rows[phenomenon].needs)]
            holds = (claims["verdict"] == "holds").groupby(claims["point"]).all()
            shares[-1] = holds.sum() / points
    return shares


def _part(scenario: Scenario, engine: Engine) -> Run:
    return Run(scenario, WorkerPool(1), 0, engine, is_part=True, is_quiet=True)


def _run_all(runs: dict[Condition, Run], workers: int) -> dict[Condition, Result]:
    """Run the top rung first. Its code serves the others, and workers compile different things."""
    results: dict[Condition, Result] = {}
    order = sorted(runs, key=lambda condition: -(condition.rung or 0))
    with progress_bar("compare", len(runs)) as advance, ThreadPoolExecutor(workers) as pool:
        try:
            for condition, result in zip(
                order, pool.map(lambda c: runs[c].in_memory(), order), strict=True
            ):
                results[condition] = result
                advance(1)
        finally:
            pool.shutdown(wait=False, cancel_futures=True)
    return {condition: results[condition] for condition in runs}


def _scorecard(
    rows: list[tuple[int, Phenomenon]],
    architectures: dict[str, Controller],
    results: dict[Condition, Result],
    objections: dict[tuple[int, str], str],
) -> Scorecard:
    cells, rungs, curves = [], [], []
    for number, row in rows:
        for name in architectures:
            own = {t.rung: result for t, result in results.items() if t[:2] == (number, name)}
            if (number, name) in objections:
                cells.append((name, row.name, *Cell(NOT_APPLICABLE, objections[number, name])))
                continue
            verdicts = {rung: result.claims.set_index("claim") for rung, result in own.items()}
            cell = row.judge(verdicts)
            if said := own[cell.training].run["notes"]:
                cell = cell._replace(reason=". ".join([cell.reason, *said]))
                notes.warning(f"{row.name}: {'. '.join(said)}")
            cells.append((name, row.name, *cell))
            for rung, result in own.items():
                needed = result.claims[result.claims["claim"].isin(row.needs)]
                rungs.append(needed.assign(phenomenon=row.name, training=rung))
            measures = own[cell.training].measures
            curves.append(measures.assign(phenomenon=row.name))
    table = pd.DataFrame(cells, columns=["architecture", "phenomenon", *Cell._fields])
    return Scorecard(
        table.astype({"training": "Int64"}),
        pd.concat(rungs, ignore_index=True) if rungs else pd.DataFrame(),
        pd.concat(curves, ignore_index=True) if curves else pd.DataFrame(),
        [row for _, row in rows],
        architectures,
    )
