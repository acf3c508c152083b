"""`habitus run`."""

from typing import TYPE_CHECKING

from habitus.cli import options
from habitus.cli.terminal import say, say_where, table

if TYPE_CHECKING:
    from habitus.results.result import Result

MOST_ROWS = 24


def run(
    scenario: options.Scenario,
    subjects: options.Subjects = None,
    seed: options.Seed = None,
    set_: options.Set = None,
    architectures: options.Architectures = None,
    out: options.Out = None,
    workers: options.Workers = None,
    events: options.Events = "10",
    engine: options.Engine = options.EngineName.auto,
    report: options.Report = True,
    cluster: options.Cluster = None,
) -> None:
    """Run a scenario, judge its claims and write a result folder."""
    from habitus.scenario.scenario import prepare

    changes, chosen = options.changes(set_), options.names(architectures)
    prepared = prepare(scenario, subjects=subjects, seed=seed, set=changes, architectures=chosen)
    from habitus.batch.pool import WorkerPool
    from habitus.running.run import Run  # after the checks, so that a refusal is quick

    checked = Run(prepared, WorkerPool(workers, cluster), options.logged(events), engine.value)
    summarise(checked.on_disk(out, report))


def summarise(result: "Result") -> None:
    """Print the size of a run, its verdicts or else its means, and where it is."""
    from habitus.results.files import counted_text, figure_text

    run, scenario = result.run, result.run["scenario"]
    say(
        f"{scenario['name']}: {scenario['subjects']:,} subjects in each group, "
        f"{run['steps']:,} steps in {run['simulation_seconds']:.2f} s"
    )
    if result.is_sweep and len(result.claims):
        say(f"The share of the {len(result.points):,} points where each claim holds:")
    judged = result.shares if result.is_sweep else result.claims
    for says, rows in judged.groupby("claim", sort=False):
        say()
        say(says)
        if result.is_sweep:
            table(list(zip(rows["architecture"], rows["holds"].map("{:.0%}".format), strict=True)))
            continue
        numbers = rows[["difference", "low", "high"]].map(figure_text).to_numpy()
        effects = ["{:>6}  ({} to {})".format(*row) for row in numbers]
        counts = map(counted_text, rows.to_dict("records"))
        counted = [n and f"{n} of {scenario['subjects']:,} subjects count" for n in counts]
        table(list(zip(rows["architecture"], rows["verdict"], effects, counted, strict=True)))
    if result.claims.empty and scenario["measures"]:
        keys = ["measure", "architecture", "group", "phase"]
        means = result.subjects.groupby(keys, sort=False)["value"].mean().map(figure_text)
        say()
        table([[*keys, "mean"], *means.reset_index().head(MOST_ROWS).to_numpy().tolist()])
        if len(means) > MOST_ROWS:
            say(f"and {len(means) - MOST_ROWS:,} more, which are in measures.csv", 2)
    assert result.folder is not None
    say_where(result.folder)
