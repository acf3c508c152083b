"""`habitus explore`."""

from typing import Annotated

from typer import Option

from habitus.cli import options
from habitus.cli.terminal import say


def explore(
    scenario: options.Scenario,
    group: Annotated[
        str | None, Option(metavar="NAME", help="By default, the one that runs longest.")
    ] = None,
    architectures: Annotated[
        str | None,
        Option(metavar="A,B", help="One or two. By default, a hierarchical one and a flat one."),
    ] = None,
    subjects: Annotated[int, Option(metavar="N", help="In each architecture.")] = 20,
    seed: options.Seed = None,
    set_: options.Set = None,
    engine: options.Engine = options.EngineName.compiled,
    port: Annotated[
        int, Option(metavar="N", min=0, max=65535, help="On 127.0.0.1. 0 takes any free one.")
    ] = 8765,
    browser: Annotated[bool, Option(help="Open the page.")] = True,
) -> None:
    """Watch two architectures learn side by side, in a browser."""
    from habitus.explore import server
    from habitus.explore.comparison import Comparison
    from habitus.explore.setup import Setup

    setup = Setup.of(
        scenario,
        group=group,
        architectures=options.names(architectures),
        subjects=subjects,
        seed=seed,
        set=options.changes(set_),
        engine=engine.value,
    )
    server.configure()
    with server.listen(port) as listener:
        Comparison(setup)  # any refusal, and the compiling, come before the page
        server.serve(setup, listener, browser, say)
