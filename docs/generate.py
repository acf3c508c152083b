"""Write the references and the JSON Schema from the declarations: python docs/generate.py."""

import inspect
import json
import re
from pathlib import Path

import habitus
from habitus.claims.spec import ClaimSpec, Side
from habitus.contract import catalogue, trees
from habitus.contract.kinds import KINDS
from habitus.contract.plugin import Plugin
from habitus.scenario import json_schema, schema, sweep
from habitus.tasks import spec

ROOT = Path(__file__).parents[1]
NOTICE = "<!-- Written by docs/generate.py. -->"
SECTIONS = {
    "The top level": schema.ScenarioSpec,
    "A task": spec.TaskSpec,
    "A transition": spec.TransitionSpec,
    "A state": spec.StateSpec,
    "A phase": schema.PhaseSpec,
    "A yoked phase's partner": schema.Partner,
    "An entry of `stimulation`": schema.Stimulation,
    "A sweep": sweep.Design,
    "A range in a sweep": sweep.Range,
    "An entry of `set`": schema.Setting,
    "A measure": schema.Binned,
    "A bin": schema.Bin,
    "A claim": ClaimSpec,
    "A side of a claim": Side,
}
ARGUMENTS = ("Space", "Choice", "Step", "Phase", "Transitions", "Pair", "Move", "Event", "Stream")
RULES = ("highest", "best_action", "softmax", "delta_rule", "worth", "has", "require")
CALLS = ("run", "sweep", "load", "compare", "fit", "recover", "draw", "solve", "Experiment")
CALLS += ("read_task", "task_from_arrays", "task_from_gymnasium", "to_gymnasium")
ARGUMENT = r"\n {4}([*\w]+): (.*(?:\n {8}.*)*)"


def table(header, rows):
    """Return a Markdown table."""
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join("| " + " | ".join(c.replace("|", "\\|") for c in row) + " |" for row in lines)


def scenario_keys():
    """Yield the parts of the page on scenario files."""
    yield "# Scenario keys"
    yield (
        "[Scenarios](../scenarios.md) explains how these go together. For completion in an editor,"
        "\npoint it at `scenario.schema.json` in the `habitus` package."
    )
    for title, section in SECTIONS.items():
        rows = []
        for name, field in section.model_fields.items():
            default = "required" if field.is_required() else json.dumps(field.default)
            default = "" if default in ("null", "{}", "[]", '""') else default
            rows.append((f"`{field.alias or name}`", default, field.description))
        yield f"## {title}"
        yield catalogue.summary(section)
        yield table(("Key", "Default", "Meaning"), rows)


def plugins():
    """Yield the parts of the page on bundled plugins."""
    yield "# Bundled plugins"
    yield "`habitus list NAME` prints any of these. In Python, import them from `habitus_plugins`."
    for kind in KINDS:
        yield f"## {kind.replace('_', ' ').capitalize()}s".replace("ys", "ies")
        for name, cls in catalogue.of_kind(kind).items():
            if cls.__module__.startswith("habitus_plugins"):
                yield f"### `{name}` ({cls.__name__})"
                yield catalogue.description(cls) + (f"\n\nSource: {cls.source}." * bool(cls.source))
                if rows := [(f"`{name}`", *rest) for name, *rest in catalogue.settings(cls)]:
                    yield table([column.capitalize() for column in catalogue.COLUMNS], rows)


def methods(cls):
    """Return a row for each public method and property that a class defines."""
    rows = []
    for name, member in vars(cls).items():
        if isinstance(member, property):
            rows.append((f"`{name}`", " ".join(inspect.getdoc(member).split())))
        elif inspect.isfunction(member) and not name.startswith("_"):
            arguments = ", ".join(list(inspect.signature(member).parameters)[1:])
            text = "Required. " * trees.is_required(member) + " ".join(member.__doc__.split())
            rows.append((f"`{name}({arguments})`", text))
    return rows


def described(cls):
    """Yield a class's description, and a table of its attributes and methods."""
    text, _, listed = catalogue.description(cls).partition("Attributes:")
    attributes = [(f"`{n}`", " ".join(about.split())) for n, about in re.findall(ARGUMENT, listed)]
    yield f"### {cls.__name__}"
    yield text.strip()
    yield table(("Name", "Meaning"), attributes + methods(cls))


def hooks():
    """Yield the parts of the page on the plugin contract."""
    yield "# Hooks"
    yield 'Import every class here from `habitus`. Hooks marked "in Python" are never compiled.'
    yield 'Methods marked "Given" are there to be called, not written.'
    yield "## Kinds of plugin"
    for cls in (Plugin, *KINDS.values(), habitus.Searcher, habitus.Planner):
        yield from described(cls)
    yield "## What hooks are given"
    yield "States, actions, outcomes and cues are numbered from 0, in order of first appearance."
    for name in ARGUMENTS:
        yield from described(getattr(habitus, name))
    yield "## Rules and structures that models share"
    for name in RULES:
        yield from documented(name, getattr(habitus, name))
    for name in ("Trace", "Links", "Neighbourhood"):
        yield from described(getattr(habitus, name))


def documented(name, thing):
    """Yield a call's signature and description, and a table of its arguments."""
    listed = [each for each in inspect.signature(thing).parameters.values() if each.name != "self"]
    bare = inspect.Signature([each.replace(annotation=each.empty) for each in listed])
    text, _, arguments = re.split(r"\n\n(?:Raises|Attributes):", inspect.getdoc(thing))[
        0
    ].partition("Args:")
    rows = [(f"`{n}`", " ".join(about.split())) for n, about in re.findall(ARGUMENT, arguments)]
    yield f"### `{name}`"
    yield f"`{name}{bare}`"
    yield text.strip()
    yield from [table(("Argument", "Meaning"), rows)] * bool(rows)


def calls():
    """Yield the parts of the page on the Python interface."""
    yield "# Python calls"
    yield "## In `habitus`"
    for name in CALLS:
        yield from documented(name, getattr(habitus, name))
    yield "## On a result"
    for name, method in vars(habitus.Result).items():
        if inspect.isfunction(method):
            yield from documented(f"result.{name}", method)


def files():
    """Return each generated file's text, by path."""
    pages = {"scenario-keys": scenario_keys, "plugins": plugins, "hooks": hooks, "calls": calls}
    texts = {
        ROOT / "docs" / "reference" / f"{name}.md": "\n\n".join([NOTICE, *page()]) + "\n"
        for name, page in pages.items()
    }
    path = ROOT / "framework" / "habitus" / "scenario.schema.json"
    return texts | {path: json.dumps(json_schema.schema(), indent=1) + "\n"}


if __name__ == "__main__":
    for path, text in files().items():
        path.write_text(text, encoding="utf-8")
