"""`habitus list`."""

from pathlib import Path
from typing import Annotated

from typer import Argument

from habitus.cli.terminal import say, table
from habitus.support.errors import pick


def show(
    what: Annotated[
        str | None, Argument(metavar="[KIND|NAME]", help="Such as scenarios, valuer or softmax.")
    ] = None,
) -> None:
    """List the scenarios and plugins, or describe one."""
    from habitus.contract import catalogue, registry
    from habitus.contract.kinds import KINDS
    from habitus.scenario.bundled import bundled

    scenarios, kinds = bundled(), ["scenario", *KINDS]
    kind = (what or "").replace("-", "_").removesuffix("s")
    if what is None or kind in kinds:
        for each in [kind] if what else kinds:
            say(f"{each.replace('_', ' ').capitalize()}s")
            if each == "scenario":
                table([(name, _about(path)) for name, path in scenarios.items()])
            else:
                table([(name, catalogue.summary(c)) for name, c in catalogue.of_kind(each).items()])
            say()
        return
    is_plugin = ":" in what or what in registry.registered()
    if not is_plugin:
        pick("kind or name", what, [*kinds, *scenarios, *registry.registered()])
    if is_plugin:
        cls = registry.find(what)
        say(f"{what} ({cls.kind.replace('_', ' ')})")
        print(catalogue.description(cls))
        if cls.source:
            say(f"Source: {cls.source}")
        if rows := catalogue.settings(cls):
            say()
            table([catalogue.COLUMNS, *rows])
    if what in scenarios:
        print("\n" * is_plugin + f"# {scenarios[what]}\n{scenarios[what].read_text('utf-8')}")


def _about(path: Path) -> str:
    """Read the `about` line alone, which is much quicker than reading the file."""
    from habitus.reading.documents import Document

    lines = [line for line in path.read_text("utf-8").splitlines() if line.startswith("about:")]
    return str(Document(lines[0], str(path)).data["about"]) if lines else ""
