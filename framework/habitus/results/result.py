"""What can be done with the result of a run: plot it, draw a subject, and replay it."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from habitus.compiling import reads_outside
from habitus.contract import trees
from habitus.reading.documents import typed
from habitus.results import overlays, record, regions
from habitus.results.tables import Tables
from habitus.support.errors import InputError, pick, pick_or_first

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

    from habitus.results.explanation import Explanation
    from habitus.results.replay import Replay


def _only(rows: pd.DataFrame, **names: str | None) -> pd.DataFrame:
    """Keep the rows with these names in these columns. None stands for a column's first."""
    for column, name in names.items():
        rows = rows[rows[column] == pick_or_first(column, name, rows[column].unique().tolist())]
    return rows


class Result(Tables):
    """The outcome of `habitus.run` or `habitus.load`: its `Tables`, with pictures and replays."""

    def plot_sweep(
        self,
        x: str | None = None,
        y: str | None = None,
        *,
        claim: str | int | None = None,
        measure: str | None = None,
        group: str | None = None,
        phase: str | None = None,
        architecture: str | None = None,
        ax: "Axes | None" = None,
        shown: bool = True,
    ) -> "Figure":
        """Plot a claim's effect along one swept path, or map where it holds over two.

        Args:
            x: A path, or the end of one. By default, the first.
            y: A second path, for a map.
            claim: Its words or its position. By default: the first along a path; all on a map.
            measure: Show this measure's mean in place of a claim. The default if there is no claim.
            group: The measure's group. By default, the first.
            phase: The measure's phase. By default, the first.
            architecture: By default, the first.
            ax: The axis to draw on.
            shown: Whether a new figure belongs to pyplot.
        """
        from habitus.figures import maps

        paths, claims = regions.paths(self.points), self.claims
        x, y = regions.path_named(x or paths[0], paths), y and regions.path_named(y, paths)
        if measure is not None or claims.empty:
            measure = pick("measure", measure, self.run["scenario"]["measures"])
            rows = _only(
                self.subjects, measure=measure, architecture=architecture, group=group, phase=phase
            )
            points = self.points.join(rows.groupby("point")["value"].agg(["mean"]), how="inner")
            return maps.measured(points, x, y, self.run["labels"][measure], ax, shown)
        claims = _only(claims, architecture=architecture)
        said = list(claims["claim"].unique())
        if claim is not None or y is None:
            words = dict(enumerate(said)).get(claim or 0, claim)  # type: ignore[arg-type]
            claims = claims[claims["claim"] == pick("claim", str(words), said)]
        return maps.along(claims, x, ax, shown) if y is None else maps.over(claims, x, y, ax, shown)

    def plot(
        self,
        measure: str | None = None,
        *,
        architecture: str | None = None,
        phase: str | None = None,
        point: int = 0,
        ax: "Axes | None" = None,
        shown: bool = True,
    ) -> "Figure":
        """Plot a measure with bands of one standard error.

        Args:
            measure: Its name, or that of a figure that several share. Optional if only one.
            architecture: Show this one alone.
            phase: Show this one alone.
            point: In a sweep, which point.
            ax: Draw everything on this axis, with the phases end to end.
            shown: Whether a new figure belongs to pyplot.
        """
        from habitus.figures import curves

        measures = self.run["scenario"]["measures"]
        figures = dict.fromkeys(each["figure"] for each in measures.values())
        measure = pick("measure", measure, measures | figures if measure else figures)
        names = [name for name, each in measures.items() if each["figure"] == measure] or [measure]
        rows = self.measures[self.measures["measure"].isin(names)]
        rows = rows[rows["point"] == point] if self.is_sweep else rows
        if rows.empty:
            raise InputError(f"there are no results for point {point}")
        for column, name in (("architecture", architecture), ("phase", phase)):
            if name is not None:
                rows = rows[rows[column] == pick(column, name, rows[column].unique().tolist())]
        label = self.run["labels"][names[0]] if len(names) == 1 else measure
        return curves.plot(rows, label, measures[names[0]]["bin"], ax, shown)

    def plot_trials(
        self,
        signal: str,
        *,
        align: str | None = None,
        heat_map: bool = False,
        through: str | None = None,
        architecture: str | None = None,
        group: str | None = None,
        phase: str | None = None,
        ax: "Axes | None" = None,
        shown: bool = True,
    ) -> "Figure":
        """Plot a recorded signal within trials, over the logged subjects.

        Args:
            signal: Its path, as in the scenario's `record`.
            align: A cue or an outcome: 0 is the step that brings it. By default, a trial's start.
            heat_map: Show every trial as a row of colours.
            through: Show only the trials that pass through this state, such as `AX`.
            architecture: By default, the first that has the signal.
            group: By default, the first.
            phase: Show this one alone.
            ax: The axis to draw on.
            shown: Whether a new figure belongs to pyplot.
        """
        from habitus.figures import trials

        events = self.events
        columns = list(events.columns)
        signal = pick("signal", signal, columns[columns.index("control") + 1 :])
        events = _only(events[events[signal].notna()], architecture=architecture, group=group)
        events = events if phase is None else _only(events, phase=phase)
        if through is not None:
            is_there = events["state"] == pick("state", through, events["state"].unique().tolist())
            trial = [events[key] for key in ("subject", "phase", "trial")]
            events = events[is_there.groupby(trial, observed=True).transform("any")]
        marks = None if align is None else overlays.arrivals(events, align, self.scenario)
        draw = trials.heat_map if heat_map else trials.aligned
        return draw(trials.by_trial(events, signal, marks), signal, align, ax, shown)

    def draw(
        self,
        view: str = "graph",
        *,
        architecture: str | None = None,
        group: str | None = None,
        subject: int = 0,
        point: int = 0,
        **options: Any,
    ) -> "Figure":
        """Draw one subject. Names that are left out are the first of their kind.

        Args:
            view: "graph" (with its choices and macros), "values", "option", "model", "training",
                "search", "timeline", "raster" or "plugins".
            architecture: Its architecture.
            group: Its group.
            subject: Its number.
            point: In a sweep, its point.
            **options: `phase`, and `step` within it (by default the last); `width`, "policy",
                "traffic" or None; `positions`, `around` and `radius` as for `habitus.draw`; `ax`;
                `subgoal`, the state whose option to show; and `shown`, whether a new figure belongs
                to pyplot.
        """
        from habitus.results.views import Views

        replay = self.life(architecture=architecture, group=group, subject=subject, point=point)
        return Views(replay, **options).draw(view)

    def animate(self, path: str | Path, *, phase: str | None = None, **who: Any) -> None:
        """Write a GIF of one subject's macros forming and dissolving. `who` is as for `life`."""
        from habitus.figures.style import check_format
        from habitus.results.views import Views

        check_format(Path(path), ["gif"])
        Path(path).write_bytes(Views(self.life(**who), phase).animation())

    def life(
        self,
        *,
        architecture: str | None = None,
        group: str | None = None,
        subject: int = 0,
        point: int = 0,
    ) -> "Replay":
        """Return one subject, to be simulated again. The names default to the first of each."""
        from habitus.planning.resolve import plan_of
        from habitus.results.replay import Replay

        scenario = self.at(point) if self.is_sweep else self.scenario
        plan = plan_of(scenario)
        architecture = pick_or_first("architecture", architecture, plan.architectures)
        group = pick_or_first("group", group, plan.groups)
        own_luck = typed(self.run["scenario"]["sweep"].get("own_luck", False))
        first = point * plan.subjects * own_luck
        if subject not in range(first, first + scenario.subjects):
            last = first + scenario.subjects - 1
            raise InputError(f"subjects are numbered from {first} to {last}, not {subject}")
        engine: Any = "python" if self.run["engines"][architecture] == "python" else "auto"
        is_changed = not record.fingerprints(plan.plugins).items() <= self.run["plugins"].items()
        if is_changed or reads_outside(plan.plugins, ["setup", *trees.STEP_HOOKS]):
            logged = self.events.query(
                "architecture == @architecture and group == @group and subject == 0"
            )
            logged = logged[logged["point"] == point] if self.is_sweep else logged
            first_replay = Replay(plan, architecture, group, 0, engine)
            if (is_changed or len(logged)) and not first_replay.matches(logged):
                raise InputError(
                    "a plugin has changed since this run, or a file that it reads, so a replay "
                    "would not be exact"
                )
        return Replay(plan, architecture, group, subject, engine)

    def replay(self, **who: Any) -> pd.DataFrame:
        """Return every step of any subject, as rows of `events`. The arguments are `life`'s."""
        return self.life(**who).events

    def explain(self, step: int, *, phase: str | None = None, **who: Any) -> "Explanation":
        """Show one decision: its values and weights, and what the plugins made of the result.

        Args:
            step: Its number within the phase. A negative one counts from the end.
            phase: By default, the group's first.
            **who: `architecture`, `group` and `subject`, as for `life`.
        """
        return self.life(**who).explain(step, phase)


def load(folder: str | Path) -> Result:
    """Open a result folder. Nothing in it is run, and each table is read when first used."""
    path = Path(folder).expanduser().absolute()
    return Result(record.read(path), {}, path)
