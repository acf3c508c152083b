"""`report.html`: one page that needs nothing else, and its pictures as files."""

import base64
import itertools
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import jinja2
import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from habitus.figures import style
from habitus.figures.drawing import picture_of
from habitus.figures.overlay import Overlay, macro_name
from habitus.results import files, regions
from habitus.results.folder import slug
from habitus.results.result import Result
from habitus.results.views import Views
from habitus.scenario.writing import to_yaml
from habitus.support.errors import HabitusError

MOST_MACRO_ROWS, MOST_GRAPHS, MOST_TRANSITIONS = 30, 12, 2000
MOST_CELLS, MOST_STEPS = 500, 10**6  # a subject is replayed, and then asked about each cell


PAGES = jinja2.Environment(
    loader=jinja2.PackageLoader("habitus"), autoescape=True, undefined=jinja2.StrictUndefined
)
PAGES.filters["figure"] = files.figure_text
PAGES.filters["counted"] = files.counted_text


class Picture(NamedTuple):
    """A picture on a page. `data` is its SVG file in base 64."""

    name: str
    title: str
    caption: str
    data: str


class Gallery:
    """Saves pictures to `figures/`, each under a name of its own."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder / "figures"
        self.folder.mkdir(exist_ok=True)
        self.taken: set[str] = set()

    def add(self, figure: Figure, name: str, title: str, caption: str) -> Picture:
        """Save a picture, and return it for the page."""
        name = slug(name)
        while name.casefold() in self.taken:
            name += "_"
        self.taken.add(name.casefold())
        content = style.render(figure, "svg")
        files.write_bytes(content, self.folder / f"{name}.svg")
        return Picture(name, title, caption, base64.b64encode(content).decode())


def _claims(result: Result) -> Iterator[dict[str, Any]]:
    for claim in result.run["scenario"]["claims"]:
        margin = claim["margin"]
        needs = {"lower": f"below {0 - margin:g}", "higher": f"above {margin:g}"}
        rows = result.claims[result.claims["claim"] == claim["says"]].to_dict("records")
        yield claim | {"rows": rows, "needs": needs.get(claim["is"], f"within ±{margin:g}")}


def _commonest_macros(macros: pd.DataFrame) -> list[Any]:
    keys = ["architecture", "group", "phase", "state", "macro", "change"]
    names = [macro_name(each) for each in zip(macros["state"], macros["actions"], strict=True)]
    named = macros.assign(macro=names).drop_duplicates([*keys, "subject"])
    table = named.groupby(keys, sort=False).agg(subjects=("step", "size"), step=("step", "median"))
    common = table.reset_index().nlargest(MOST_MACRO_ROWS, "subjects").sort_index()
    return common.to_dict("records")


def _graphs(result: Result, gallery: Gallery) -> Iterator[Picture]:
    for name, task in list(result.scenario.tasks.items())[:MOST_GRAPHS]:
        graph = picture_of(task)
        figure = graph.draw(Overlay(), None, shown=False)
        yield gallery.add(figure, f"task-{name}", f"Task: {name}", graph.caption)
    if result.is_sweep:
        return
    macros = result.macros
    shown = macros[macros["change"] == "formed"]
    for row in shown.drop_duplicates("architecture").head(3).to_dict("records"):
        who = {key: row[key] for key in ("architecture", "group", "subject", "phase")}
        title = "Subject {subject} of {architecture}, group {group}, after {phase}".format_map(who)
        caption = "An arrow's size is its share of the state's visits in the phase's last tenth."
        figure = result.draw(**who, shown=False)
        yield gallery.add(figure, f"subject-{row['architecture']}", title, caption)
        figure = result.draw("timeline", **who, shown=False)
        yield gallery.add(figure, f"macros-{row['architecture']}", "", "The same subject's macros.")
    yield from _mazes(result, gallery)


def _mazes(result: Result, gallery: Gallery) -> Iterator[Picture]:
    """Show what a subject of each architecture has learned by the end of its last maze."""
    scenario = result.scenario
    group, phases = next(iter(scenario.groups.items()))
    tasks = {label: scenario.task_of(phase) for label, phase in phases.items()}
    mazes = [label for label, task in tasks.items() if task.spec.grid]
    lives = scenario.subjects * len(scenario.groups) * len(scenario.architectures)
    is_long = result.run["steps"] > MOST_STEPS * lives
    if not mazes or is_long or len(tasks[mazes[-1]].states) > MOST_CELLS:
        return
    captions = {
        "values": "Each cell's best value, and the chance of each action there.",
        "option": "Where each of its options can start, and what that does there.",
    }
    for name in list(scenario.architectures)[:3]:
        views = Views(result.life(architecture=name, group=group), mazes[-1], shown=False)
        title = f"Subject 0 of {name}, group {group}, after {mazes[-1]}"
        for view, caption in captions.items():
            try:
                figure = views.draw(view)
            except HabitusError:  # it has no values, or no options
                continue
            yield gallery.add(figure, f"{view}-{name}", title, caption)


def _sweep(result: Result, gallery: Gallery) -> dict[str, Any]:
    paths, pictures = regions.paths(result.points), []
    pairs = result.claims[["architecture", "claim"]].drop_duplicates().head(MOST_GRAPHS // 2)
    for name in pairs["architecture"].unique():
        own = result.influence[result.influence["architecture"] == name]
        scores = own.groupby("path")["influence"].max()
        ranked = sorted(paths, key=lambda path: -np.nan_to_num(scores.get(path, 0)))[:3]
        for x, y in itertools.combinations(ranked, 2):
            figure = result.plot_sweep(x, y, architecture=name, shown=False)
            caption = "Each cell pools the points in it, whatever their other values."
            pictures.append(gallery.add(figure, f"map-{name}", "", caption))
        for says in pairs["claim"][pairs["architecture"] == name]:
            figure = result.plot_sweep(ranked[0], claim=says, architecture=name, shown=False)
            caption = "Each point, and their means."
            pictures.append(gallery.add(figure, f"sweep-{name}", "", caption))
    tables = {name: getattr(result, name).to_dict("records") for name in ("shares", "influence")}
    return {"points": len(result.points), "pictures": pictures, **tables}


def _trials(result: Result, gallery: Gallery) -> Iterator[Picture]:
    """Show the first recorded signal within trials, in the first few groups."""
    signals = result.run["scenario"]["record"]
    if not signals or result.is_sweep:
        return
    events = result.events.dropna(subset=signals[0])
    cohorts = events.query("trial > 0")[["architecture", "group"]].drop_duplicates()
    for name, group in cohorts.head(4).itertuples(index=False):
        figure = style.new_figure(10, 3.4, shown=False)
        plot = partial(result.plot_trials, signals[0], architecture=name, group=group)
        for heat_map, ax in zip((False, True), figure.subplots(1, 2), strict=True):
            plot(heat_map=heat_map, ax=ax)
        title = f"Within trials: {name}, group {group}"
        yield gallery.add(figure, "trials", title, "Means over the logged subjects.")


def _resolved(scenario: dict[str, Any]) -> str:
    size = sum(len(task.get("transitions", ())) for task in scenario["tasks"].values())
    if size > MOST_TRANSITIONS:
        scenario = scenario | {"tasks": "too large for this page: see run.json"}
    if len(scenario["sweep"].get("table", ())) > MOST_TRANSITIONS:
        scenario = scenario | {"sweep": {"table": "too large for this page: see run.json"}}
    return to_yaml(scenario)


def write_report(result: Result, folder: Path) -> None:
    """Write `report.html` and `figures/` into a result's folder."""
    gallery, scenario = Gallery(folder), result.run["scenario"]
    caption = "Means over subjects, with bands or bars of one standard error."
    point = int(result.points["error"].isna().argmax()) if result.is_sweep else 0
    caption += f" This is point {point} of the sweep." * result.is_sweep
    levels = sorted({f"{100 * claim['confidence']:g}%" for claim in scenario["claims"]})
    names = dict.fromkeys(measure["figure"] for measure in scenario["measures"].values())
    plot = partial(result.plot, point=point, shown=False)
    page = PAGES.get_template("report.html").render(
        title=scenario["name"],
        run=result.run,
        scenario=scenario,
        sweep=_sweep(result, gallery) if result.is_sweep else None,
        claims=[] if result.is_sweep else list(_claims(result)),
        confidence=" or ".join(levels),
        curves=[gallery.add(plot(name), name, name, caption) for name in names],
        trials=list(_trials(result, gallery)),
        macros=[] if result.is_sweep else _commonest_macros(result.macros),
        graphs=list(_graphs(result, gallery)),
        has_graph=not all(task.spec.grid for task in result.scenario.tasks.values()),
        resolved=_resolved(scenario),
    )
    files.write_text(page, folder / "report.html")
