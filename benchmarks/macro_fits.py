"""Fit subjects that form macros, and ones that cannot: python benchmarks/macro_fits.py [SUBJECTS].

For each setting it prints how far the worst default fit is above the true parameters' log
likelihood, and how many subjects each true model wins by BIC.
"""

import logging
import sys

import habitus

LEVER = habitus.Scenario("devaluation").tasks["lever"].spec.plain()
SETTINGS = [  # alpha, sigma, eta, beta, lapse, steps
    (0.05, 0.002, 0.01, 4, 0.02, 3000),
    (0.05, 0.002, 0.001, 4, 0.0, 9000),
    (0.02, 0.005, 0.02, 6, 0.0, 2000),
    (0.2, 0.02, 0.05, 2, 0.02, 2000),
    (0.3, 0.1, 0.2, 3, 0.05, 2000),
]


def study(setting, subjects):
    """Simulate both models at one setting, and fit both to each."""
    true = dict(zip(("alpha", "sigma", "eta", "beta", "executor.lapse"), setting, strict=False))
    chunker = {"use": "dezfouli2012", "executor": {"lapse": setting[4]}}
    given = {
        "subjects": subjects,
        "tasks": {"lever": LEVER},
        "architectures": {"chunker": chunker, "planner": "model_based"},
        "phases": {"training": {"steps": setting[5]}},
    }
    values = {f"architectures.chunker.{name}": value for name, value in true.items()}
    values |= {f"architectures.planner.{name}": true[name] for name in ("alpha", "beta")}
    run = habitus.run(given, set=values, events="all")
    fits = habitus.fit(run.events, scenario=given).fits.set_index(["architecture", "subject"])
    chunked = run.events[run.events["architecture"] == "chunker"]
    truth = habitus.fit(chunked, ["chunker"], scenario=given, fix=true).fits["log_likelihood"]
    found = fits["log_likelihood"]["chunker"].filter(like="chunker/").to_numpy()
    wins = fits["bic"]["chunker"] < fits["bic"]["planner"]
    print(
        f"{setting}: {len(run.macros) / subjects:.0f} changes of macro a subject; the worst fit is "
        f"{(found - truth).min():+.1f}; the true model wins {wins.filter(like='chunker/').sum()} "
        f"and {(~wins).filter(like='planner/').sum()} of {subjects}",
        flush=True,
    )


if __name__ == "__main__":
    logging.getLogger("habitus").setLevel(logging.WARNING)
    for each in SETTINGS:
        study(each, int(sys.argv[1]) if sys.argv[1:] else 10)
