"""The pictures of one subject."""

import io
from collections import defaultdict
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal

import numpy as np
from matplotlib.figure import Figure

from habitus.engine.subject import PhaseTables
from habitus.figures import learned, style, timelines, trees
from habitus.figures.drawing import picture_of
from habitus.figures.overlay import Overlay, TaskPicture, macro_name
from habitus.figures.state_graph import Positions, StateGraph
from habitus.results import beliefs, overlays
from habitus.results.replay import Replay
from habitus.support.errors import InputError, pick, unknown

VIEWS = (
    "graph",
    "values",
    "option",
    "model",
    "training",
    "search",
    "timeline",
    "raster",
    "plugins",
)
PANELS, FRAMES, RASTER_STEPS = 6, 24, 300
MOST_OPTIONS = 12
_ARROWS = {"policy": "recent choices", "traffic": "recent traffic"}


@dataclass
class Views:
    """One subject at one moment. The arguments are those of `Result.draw`."""

    replay: Replay
    phase: str | None = None
    step: int | None = None
    width: Literal["policy", "traffic"] | None = "policy"
    positions: Positions | None = None
    around: str | None = None
    radius: int = 2
    ax: Any = None
    shown: bool = True
    subgoal: str | None = None

    def draw(self, view: str) -> Figure:
        """Draw one of `VIEWS`."""
        if view not in VIEWS:
            raise InputError(unknown("view", view, VIEWS))
        if self.width not in ("policy", "traffic", None):
            raise InputError(unknown("width", self.width, ("policy", "traffic")))
        if self.subgoal is not None and view != "option":
            raise InputError("`subgoal` goes with the view `option`")
        figure: Figure = getattr(self, f"_{view}")()
        return figure

    @cached_property
    def _age(self) -> int:
        """The steps before the one that is shown."""
        return self.replay.age(-1 if self.step is None else self.step, self.phase)

    @cached_property
    def _graphs(self) -> dict[str, TaskPicture]:
        """Each phase's graph. Phases with the same task share a layout."""
        group = self.replay.cohort.group
        wanted = group.tasks[group.labels.index(self.replay.phase(self.phase))]
        made = {
            task: picture_of(
                task, *((self.positions, self.around, self.radius) if task is wanted else ())
            )
            for task in dict.fromkeys(group.tasks)
        }
        return {label: made[task] for label, task in zip(group.labels, group.tasks, strict=True)}

    def _paint(
        self, age: int, ax: Any, has_values: bool = False, recent: int | None = None
    ) -> Figure:
        """Draw the graph after a step, with the choices of the last tenth of the phase so far."""
        replay, event = self.replay, self.replay.events.iloc[age]
        graph, so_far = self._graphs[event["phase"]], int(event["step"]) + 1
        events = replay.events.iloc[
            age + 1 - min(so_far, recent or max(100, so_far // 10)) : age + 1
        ]
        overlay = Overlay(
            getattr(overlays, self.width)(events) if self.width else None,
            replay.macros_after(age + 1),
            here=event["next_state"] if graph.is_map else None,
            arrows=_ARROWS.get(self.width or "", ""),
        )
        if has_values and graph.is_readable:
            subject = replay.after(age + 1)
            values, policy = beliefs.values_and_policy(subject, *self._where(graph))
            overlay = replace(overlay, values=values, values_are=beliefs.values_are(subject))
            if graph.is_map and self.width == "policy":  # recent visits leave most cells empty
                overlay = replace(overlay, flow=graph.flow_of(policy), arrows="policy")
        return graph.draw(overlay, ax, self.shown)

    def _where(self, graph: TaskPicture) -> tuple[PhaseTables, dict[str, int], list[str]]:
        """Return the phase, the numbers of the states that are drawn, and the actions' names."""
        names = self.replay.cohort.group.true.names
        states = {name: names["state"][name] for name in graph.states}
        return self.replay.tables(self.replay.phase(self.phase)), states, list(names["action"])

    def _graph(self) -> Figure:
        return self._paint(self._age, self.ax)

    def _values(self) -> Figure:
        return self._paint(self._age, self.ax, has_values=True)

    def _option(self) -> Figure:
        replay, graph = self.replay, self._graphs[self.replay.phase(self.phase)]
        numbers = replay.cohort.group.seen.names["state"]
        standing = [state for state, actions in replay.macros_after(self._age + 1) if not actions]
        subgoals = sorted(standing, key=numbers.__getitem__)
        if not subgoals:
            raise InputError("this subject has no option with a subgoal at this step")
        if self.subgoal is not None:
            subgoals = [pick("subgoal", str(self.subgoal), subgoals)]
        shown = subgoals[:MOST_OPTIONS]
        axes = graph.panels(len(shown), 3, self.shown) if self.ax is None else np.ravel(self.ax)
        if len(axes) != len(shown):
            raise InputError(f"give an axis for each of {len(shown)} options, or name a `subgoal`")
        subject, where = replay.after(self._age + 1), self._where(graph)
        for ax, name in zip(axes, shown, strict=True):
            policy = beliefs.option_policy(subject, *where, numbers[name])
            flow, macros = graph.flow_of(policy), [(name, ())]
            graph.draw(Overlay(flow, macros, region=list(policy), arrows="its policy"), ax)
            ax.set_title(f"The option to {name}", size=10, **style.AS_TYPED)
        figure = style.figure_of(axes[0])
        if len(subgoals) > len(shown):
            figure.suptitle(f"The first {len(shown)} of {len(subgoals)} options", size=10)
        return figure

    def _macro_names(self, steps: int) -> beliefs.MacroNames:
        macros = self.replay.macros_after(steps)
        return {(state, actions[0]): actions for state, actions in macros if actions}

    def _model(self) -> Figure:
        planner, space = (
            beliefs.planner_of(self.replay.after(self._age + 1)),
            self.replay.cohort.group.seen,
        )
        model = beliefs.model(planner, space, self._macro_names(self._age + 1))
        if self.ax is not None and np.shape(self.ax) != (2,):
            raise InputError("this view needs two axes: `ax=(left, right)`")
        graph = self._graphs[self.replay.phase(self.phase)]
        if graph.is_map and self.around is not None:  # only labels can give the chances
            graph = StateGraph(graph.task, None, self.around, self.radius)
        return learned.draw(graph, model, self.ax, self.shown)

    def _search(self) -> Figure:
        subject = self.replay.deciding(self._age)
        planner, state = beliefs.planner_of(subject), int(subject.choice.state)
        planner.prepare(subject.choice)
        root = beliefs.search_tree(
            planner, self.replay.cohort.group.seen, state, self._macro_names(self._age)
        )
        return trees.draw(root, self.ax, self.shown)

    def _plugins(self) -> Figure:
        return trees.draw(trees.of_plugins(self.replay.cohort.blueprint), self.ax, self.shown)

    def _title(self, ax: Any, age: int) -> None:
        event = self.replay.events.iloc[age]
        ax.set_title(f"{event['phase']}, step {event['step'] + 1:,}", size=10, **style.AS_TYPED)

    def _ages(self) -> np.ndarray:
        """The steps of the chosen phase, or of the whole run if none is chosen."""
        events = self.replay.events
        return np.asarray(
            events.index
            if self.phase is None
            else events.index[events["phase"] == self.replay.phase(self.phase)]
        )

    @cached_property
    def _panel(self) -> tuple[float, float, float]:
        """The width and height that hold any of the run's pictures, and how much is for the key."""
        phases = set(self.replay.events["phase"].iloc[self._ages()])
        graphs = [self._graphs[name] for name in phases]
        width, height = np.max([graph.panel_inches for graph in graphs], axis=0)
        return width, height, max(graph.key_inches[1] for graph in graphs)

    def _training(self) -> Figure:
        ages, (width, height, _) = self._ages(), self._panel
        axes = self.ax
        if axes is None:
            axes = style.new_figure(3 * width, 2 * height, self.shown).subplots(2, PANELS // 2)
        axes = np.ravel(axes)
        shares = np.linspace(0.005, 1, len(axes)) if len(axes) > 1 else [1.0]
        for ax, share in zip(axes, shares, strict=True):
            age = int(ages[int(share * (len(ages) - 1))])
            self._paint(age, ax)
            self._title(ax, age)
        return style.figure_of(axes[0])

    def animation(self) -> bytes:
        """Return a GIF of the graph through a run, with extra frames where macros change."""
        from PIL import Image

        ages, frames = self._ages(), []
        regular = ages[np.linspace(0, len(ages) - 1, FRAMES + 1).astype(int)[1:]]
        for age in np.union1d(
            regular, np.intersect1d(self.replay.macro_ages, ages)[:FRAMES]
        ).tolist():
            width, height, key = self._panel
            figure = Figure((width, height), dpi=110)
            ax = figure.add_axes((0.06, key / height, 0.88, 1 - (key + 0.5) / height))
            self._paint(age, ax, recent=max(50, len(ages) // FRAMES))
            self._title(ax, age)
            figure.savefig(picture := io.BytesIO(), format="png")
            frames.append(Image.open(picture).convert("RGB"))
        frames[0].save(
            film := io.BytesIO(),
            "GIF",
            save_all=True,
            append_images=frames[1:],
            duration=450,
            loop=0,
        )
        return film.getvalue()

    def _timeline(self) -> Figure:
        replay, end = self.replay, len(self.replay.events)
        spans: dict[str, list[tuple[int, int]]] = defaultdict(list)
        for age, row in zip(
            replay.macro_ages.tolist(), replay.macros.to_dict("records"), strict=True
        ):
            own = spans[macro_name((row["state"], row["actions"]))]
            if row["change"] == "formed":
                own.append((age, end))
            elif own:
                own[-1] = own[-1][0], age
        starts = {label: replay.age(0, label) for label in replay.cohort.group.labels}
        return timelines.macros(spans, starts, end, self.ax, self.shown)

    def _raster(self) -> Figure:
        ages = self._ages()
        if self.step is not None:
            ages = np.arange(
                max(0, self._age - RASTER_STEPS // 2),
                min(len(self.replay.events), self._age + RASTER_STEPS // 2),
            )
        return timelines.raster(self.replay.events.iloc[ages], self.ax, self.shown)
