"""`habitus draw`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from habitus.cli import options
from habitus.cli.terminal import say
from habitus.support.errors import InputError, pick_or_first

Name = Annotated[str | None, Option(metavar="NAME", help="By default, the first.")]


def draw(
    source: Annotated[str, Argument(metavar="SCENARIO_OR_GRAPH", help="Or a result folder.")],
    out: Annotated[Path, Option(metavar="FILE", help=".svg, .png or .pdf; .gif for an animation.")],
    task: Name = None,
    view: Annotated[
        str | None,
        Option(
            metavar="NAME",
            help="graph, values, option, model, training, search, timeline, raster or plugins.",
        ),
    ] = None,
    architecture: Name = None,
    group: Name = None,
    subject: Annotated[
        int | None, Option(metavar="N", help="Simulate this subject, and draw it.")
    ] = None,
    phase: Name = None,
    step: Annotated[
        int | None, Option(metavar="N", help="In the phase. By default, the last.")
    ] = None,
    width: Annotated[str, Option(metavar="policy|traffic", help="What widths show.")] = "policy",
    around: Annotated[str | None, Option(metavar="STATE", help="Only its neighbourhood.")] = None,
    radius: Annotated[int, Option(metavar="N", min=0, help="The neighbourhood's, in steps.")] = 2,
    subgoal: Annotated[
        str | None, Option(metavar="STATE", help="Draw the option that leads to it.")
    ] = None,
    seed: options.Seed = None,
    set_: options.Set = None,
    force: Annotated[bool, Option("--force", help="Replace FILE if it exists.")] = False,
) -> None:
    """Draw a task's state graph or maze, or what one subject makes of it."""
    from habitus.figures import style
    from habitus.figures.drawing import picture_of
    from habitus.figures.overlay import Overlay
    from habitus.results import files

    kind = style.check_format(out, (*style.FORMATS, "gif"))
    if out.exists() and not force:
        raise InputError(f"{out} exists; add --force to replace it")
    if not out.parent.is_dir():
        raise InputError(f"there is no folder {out.parent}")
    of_subject = kind == "gif" or any(
        v is not None for v in (view, architecture, group, subject, phase, step, subgoal)
    )
    scenario, graph = _read(source, seed, options.changes(set_), architecture)
    if of_subject and scenario is None:
        raise InputError("a subject needs a scenario, and this is only a task")
    if of_subject and task is not None:
        raise InputError("a subject is drawn on the task of its --phase, so leave --task out")
    if of_subject:
        from habitus.planning.resolve import plan_of
        from habitus.results.replay import Replay
        from habitus.results.views import Views

        group = pick_or_first("group", group, scenario.groups)
        if (subject or 0) < 0:
            raise InputError("subjects are numbered from 0")
        architecture = next(iter(scenario.architectures))
        replay = Replay(plan_of(scenario), architecture, group, subject or 0, "auto")
        views = Views(replay, phase, step, width, None, around, radius, None, False, subgoal)  # type: ignore[arg-type]
        figure = None if kind == "gif" else views.draw(view or ("option" if subgoal else "graph"))
    else:
        graph = graph or scenario.tasks[pick_or_first("task", task, scenario.tasks)]
        figure = picture_of(graph, None, around, radius).draw(Overlay(), None, False)
    content = views.animation() if figure is None else style.render(figure, kind)
    files.write_bytes(content, out)
    say(f"Wrote {out}")


def _read(
    source: str, seed: int | None, changes: dict[str, Any], architecture: str | None
) -> tuple[Any, Any]:
    """Return a scenario, or else a task."""
    from habitus.results.result import load
    from habitus.scenario.scenario import prepare
    from habitus.tasks.files import is_task_file
    from habitus.tasks.graph import read_task

    if is_task_file(Path(source)):
        return None, read_task(source)
    given = load(source).run["scenario"] if (Path(source) / "run.json").exists() else source
    chosen = architecture and [architecture]
    return prepare(given, seed=seed, set=changes, architectures=chosen), None
