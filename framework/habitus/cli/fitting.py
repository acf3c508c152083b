"""`habitus fit` and `habitus recover`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from habitus.cli import options
from habitus.cli.terminal import frame, say, say_where
from habitus.support.errors import InputError

Method = Annotated[str, Option(metavar="ml|map|hierarchical|bayes", help="How to estimate.")]
Starts = Annotated[int, Option(metavar="N", help="Local searches for each subject.")]
Fix = Annotated[list[str] | None, Option(metavar="NAME[=VALUE]", help="Hold a parameter.")]


def _pairs(texts: list[str] | None) -> dict[str, str]:
    return {name.strip(): value for name, _, value in (text.partition("=") for text in texts or ())}


def _values(texts: list[str] | None) -> dict[str, Any]:
    return options.changes([f"{name}={value}" for name, value in _pairs(texts).items()])


def _range(name: str, text: str) -> tuple[float, float] | None:
    try:
        low, _, high = text.partition(":")
        return (float(low), float(high)) if text else None
    except ValueError:
        raise InputError(f"write {name}=LOW:HIGH, not '{text}'", origin="--free") from None


def fit(
    data: Annotated[list[Path], Argument(help="Files or folders: CSV, TSV, Excel or Parquet.")],
    architectures: options.Architectures = None,
    format_: Annotated[
        str | None,
        Option(
            "--format",
            metavar="trials|two_step|events",
            help="By default, trials; with a scenario, events.",
        ),
    ] = None,
    scenario: Annotated[
        str | None, Option(metavar="FILE", help="Where the data come from.")
    ] = None,
    map_: Annotated[
        list[str] | None,
        Option(
            "--map",
            metavar="COLUMN=HEADING[:OLD=NEW,...]",
            help="Your own headings and codes. COLUMN==VALUE gives a constant.",
        ),
    ] = None,
    where: Annotated[
        list[str] | None,
        Option(metavar="HEADING=VALUE[,...]", help="Read only these rows; != drops them."),
    ] = None,
    reset: Annotated[
        str | None, Option(metavar="COLUMN", help="Start afresh whenever it changes, as in block.")
    ] = None,
    method: Method = "ml",
    effect: Annotated[
        list[str] | None,
        Option(metavar="'w ~ group + age'", help="For bayes: what a parameter depends on."),
    ] = None,
    chains: Annotated[int | None, Option(metavar="N", help="For bayes. By default, 8.")] = None,
    ess: Annotated[
        int | None, Option(metavar="N", help="Effective draws to reach. By default, 400.")
    ] = None,
    iterations: Annotated[
        int | None, Option(metavar="N", help="The most for a chain. By default, 10,000.")
    ] = None,
    starts: Starts = 10,
    fix: Fix = None,
    free: Annotated[list[str] | None, Option(metavar="NAME[=LOW:HIGH]", help="Fit it too.")] = None,
    tie: Annotated[
        list[str] | None, Option(metavar="NAME=NAME", help="Give them one value.")
    ] = None,
    prior: Annotated[
        list[str] | None,
        Option(
            metavar="NAME={distribution: ...}",
            help="For map. For bayes, NAME.location, NAME.effect or NAME.spread.",
        ),
    ] = None,
    held_out: Annotated[
        str,
        Option(
            metavar="0.25|block=3,6|subjects=5",
            help="Also fit without these, and score them.",
            show_default=False,
        ),
    ] = "0",
    latencies: Annotated[
        bool | None, Option(help="Score latencies. By default, if every architecture can.")
    ] = None,
    particles: Annotated[
        int, Option(metavar="N", help="For models that draw for themselves.")
    ] = 32,
    seed: options.Seed = None,
    set_: options.Set = None,
    out: options.Out = None,
    workers: options.Workers = None,
    engine: options.Engine = options.EngineName.compiled,
    cluster: options.Cluster = None,
    report: options.Report = True,
) -> None:
    """Fit architectures to recorded choices, and compare them."""
    from habitus.fitting.fit import fit
    from habitus.results import folder

    outcome = fit(
        data,
        options.names(architectures),
        scenario=scenario,
        format=format_,
        columns=_pairs(map_),
        where=_pairs(where),
        reset=reset,
        particles=particles,
        effects=effect or (),
        chains=chains,
        ess=ess,
        iterations=iterations,
        method=method,  # type: ignore[arg-type]
        starts=starts,
        fix=_values(fix),
        free={name: _range(name, text) for name, text in _pairs(free).items()},
        tie=[[name.strip() for name in text.split("=")] for text in tie or ()],
        priors=_values(prior),
        held_out=held_out,
        latencies=latencies,
        seed=seed,
        set=options.changes(set_),
        workers=workers,
        engine=engine.value,
        cluster=cluster,
        out=out or folder.USUAL,
        report=report,
    )
    say(outcome.verdict)
    frame(outcome.comparison, finer=("held_out_nats",))
    if method == "bayes" and len(outcome.population):
        say()
        say("The population, on the logit scale:")
        frame(outcome.population, finer=("mean", "sd", "low", "high"))
    assert outcome.folder is not None
    say_where(outcome.folder)


def recover(
    scenario: Annotated[str, Argument(metavar="[SCENARIO]", help="The experiment.")] = "recovery",
    architectures: options.Architectures = None,
    task: Annotated[str | None, Option(metavar="NAME", help="A task plugin to use in it.")] = None,
    trials: Annotated[int | None, Option(metavar="N", help="The length of each phase.")] = None,
    subjects: options.Subjects = None,
    spread: Annotated[float, Option(metavar="SD", help="Of the parameters' logits.")] = 0.5,
    method: Method = "ml",
    starts: Starts = 10,
    fix: Fix = None,
    seed: options.Seed = None,
    set_: options.Set = None,
    out: options.Out = None,
    workers: options.Workers = None,
    engine: options.Engine = options.EngineName.compiled,
    cluster: options.Cluster = None,
    report: options.Report = True,
) -> None:
    """Find out whether an experiment can tell architectures apart."""
    from habitus.fitting.recovery import recover
    from habitus.results import folder

    folder.check_free(out, "")
    outcome = recover(
        scenario,
        options.names(architectures),
        task=task,
        trials=trials,
        subjects=subjects,
        spread=spread,
        method=method,  # type: ignore[arg-type]
        starts=starts,
        fix=_values(fix),
        seed=seed,
        set=options.changes(set_),
        workers=workers,
        engine=engine.value,
        cluster=cluster,
    )
    frame(outcome.confusion)
    say()
    frame(outcome.correlations)
    out = out or folder.new_folder(folder.USUAL, "recovery")
    outcome.write(out, report)
    say_where(out)
