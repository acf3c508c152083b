"""`habitus new` and `habitus check`."""

import keyword
import re
import sys
from importlib import resources
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from habitus.cli.terminal import say
from habitus.support.errors import InputError, pick


def new(
    kind: Annotated[str, Argument(help="scenario, or a kind of plugin such as controller.")],
    name: Annotated[str, Argument(help="Such as my_model.")],
) -> None:
    """Write a short, working plugin or scenario to start from."""
    folder = resources.files("habitus") / "templates" / "new"
    templates = {Path(file.name).stem: file for file in folder.iterdir() if file.is_file()}
    kind = pick("kind", kind.replace("-", "_"), sorted(templates))
    suffix, given = Path(templates[kind].name).suffix, Path(name)
    words = re.findall(r"[^\W_]+", given.name.removesuffix(suffix))
    title = "".join(word[0].upper() + word[1:] for word in words)
    text = templates[kind].read_text("utf-8")
    if not words or (suffix == ".py" and (not title.isidentifier() or keyword.iskeyword(title))):
        raise InputError(f"'{name}' cannot be made into a name; start with a letter")
    title += "Plugin" * bool(re.search(rf"\b{title}\b", text) and title != "Example")
    path = given.with_name(given.name.removesuffix(suffix) + suffix)
    try:
        with path.open("x", encoding="utf-8") as file:
            file.write(text.replace("example.py", path.name).replace("Example", title))
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    say(f"Wrote {path}. Next: habitus {'check' if suffix == '.py' else 'run'} {path}")


def check(
    file: Annotated[
        str, Argument(help="A scenario, a task's file, a plugin file or file.py:Class.")
    ],
    scenario: Annotated[
        str | None,
        Option(metavar="FILE", help="Test plugins on this scenario's tasks, with its settings."),
    ] = None,
) -> None:
    """Validate a scenario or a task, or test plugins against their contract."""
    from habitus.contract import registry
    from habitus.scenario.bundled import bundled
    from habitus.tasks.files import is_task_file

    suffix = Path(file).suffix.lower()
    if (
        suffix == ".py"
        or (not Path(file).exists() and ":" in file)
        or (file in registry.registered() and file not in bundled())
    ):
        _check_plugins(file, scenario)
    elif scenario is not None:
        raise InputError(f"--scenario is for testing plugins, and {file} is not a plugin")
    elif not is_task_file(Path(file)):
        from habitus.scenario.scenario import Scenario

        design = Scenario(file)
        from habitus.batch.pool import WorkerPool
        from habitus.running.run import Run

        Run(design, WorkerPool(), 10, "python")
        say(f"{file} is valid: {repr(design)[1:-1].partition(': ')[2]}")
    else:
        from habitus.tasks.graph import read_task

        say(f"{file} is valid: {repr(read_task(file))[1:-1].partition(': ')[2]}")


def _check_plugins(reference: str, scenario: str | None) -> None:
    from habitus.contract import registry, trees
    from habitus.testing import ContractError, check_plugin

    if reference.endswith(".py"):
        module = registry.load_module(reference, Path())
        own = [c for c in registry.plugins_in(module).values() if c.__module__ == module.__name__]
        bases = {base for cls in own for base in cls.__mro__[1:]}
        classes = [cls for cls in own if cls not in bases or not trees.missing_hooks(cls)]
    else:
        classes = [registry.find(reference)]
    if not classes:
        raise InputError(f"{reference} defines no plugin: no subclass of Controller or the like")
    faults = []
    for cls in classes:
        print(f"Running and compiling {cls.__name__}.", file=sys.stderr)
        try:
            reason = check_plugin(cls, scenario).not_compiled
        except ContractError as error:
            faults.append(f"{cls.__name__}: {error}")
        else:
            how = f"runs in Python. Not compiled: {reason}" if reason else "runs compiled"
            say(f"{cls.__name__} keeps its contract, and {how}")
    if faults:
        raise InputError("\n".join(faults))
