"""The `habitus` command. Commands import what they need when they run, so `--help` is quick."""

import io
import os
import sys

import typer

from habitus.cli import authoring, comparing, drawing, exploring, fitting, listing, running
from habitus.support.errors import HabitusError, InputError

app = typer.Typer(
    help="Compare flat and hierarchical theories of habit on the same experiments and data.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
app.command("run")(running.run)
app.command("compare")(comparing.compare)
app.command("draw")(drawing.draw)
app.command("explore")(exploring.explore)
app.command("fit")(fitting.fit)
app.command("recover")(fitting.recover)
app.command("list")(listing.show)
app.command("new")(authoring.new)
app.command("check")(authoring.check)


def main() -> None:
    """Exit with 0 when the work was done, 2 for bad input and 1 for any other failure."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        app()
    except (HabitusError, OSError, MemoryError) as error:
        if os.environ.get("HABITUS_DEBUG"):
            raise
        print(f"Error: {str(error) or 'out of memory'}", file=sys.stderr)
        sys.exit(2 if isinstance(error, InputError) else 1)
