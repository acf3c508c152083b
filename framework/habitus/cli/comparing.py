"""`habitus compare`."""

import os
from typing import Annotated

from typer import Argument, Option

from habitus.cli import options
from habitus.cli.terminal import say, table


def compare(
    scenarios: Annotated[
        list[str] | None, Argument(metavar="[SCENARIO]...", help="More rows: any with claims.")
    ] = None,
    architectures: Annotated[
        str | None,
        Option(metavar="A,B", help="Columns. Presets replace the usual ones; others join them."),
    ] = None,
    only: Annotated[
        bool,
        Option("--only", help="Leave out the usual rows, or columns, where you name your own."),
    ] = False,
    robustness: Annotated[
        int, Option(metavar="N", help="Also judge at N points of parameter space.")
    ] = 0,
    subjects: options.Subjects = None,
    seed: options.Seed = None,
    set_: options.Set = None,
    out: options.Out = None,
    workers: options.Workers = None,
    engine: options.Engine = options.EngineName.auto,
    report: options.Report = True,
) -> None:
    """Judge architectures against phenomena, and write the scorecard."""
    from habitus.comparing import ladder
    from habitus.results import folder

    columns, usual = options.names(architectures) or [], ladder.presets()
    if not only and not set(columns) & set(usual):
        columns = usual + columns
    rows = scenarios or []
    if not only:
        rows = list(dict.fromkeys([*ladder.phenomena(), *rows]))
    folder.check_free(out, "")
    card = ladder.compare(
        columns,
        rows,
        subjects=subjects,
        seed=seed,
        robustness=robustness,
        set=options.changes(set_),
        workers=workers,
        engine=engine.value,
    )
    out = out or folder.new_folder(folder.USUAL, "compare")
    card.write(out, report)
    verdicts = card.verdicts.replace({"not applicable": "n/a"})
    table([(number, name) for number, name in enumerate(verdicts.index, 1)], indent=0)
    say()
    header = ["", *range(1, len(verdicts) + 1), ""]
    table([header, *([name, *verdicts[name], ""] for name in verdicts)], indent=0)
    say()
    say(f"Scorecard: {os.path.relpath(out / ('report.html' if report else 'scorecard.csv'))}")
