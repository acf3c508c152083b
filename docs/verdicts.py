"""Run the bundled scenarios and write down their verdicts: python docs/verdicts.py [NAME ...]."""

import re
import sys

import habitus
from generate import ROOT, table
from habitus.results.files import figure_text
from habitus.scenario.bundled import bundled

PAGE = ROOT / "docs" / "reference" / "verdicts.md"
HEAD = """<!-- Written by docs/verdicts.py. -->

# Verdicts

Each table is what `habitus run NAME` gives. An effect is the difference between the claim's two
sides, with its 95% confidence interval.
"""


def section(name):
    """Return one scenario's part of the page."""
    result = habitus.run(name, events=0)
    heading = f"## {name}\n\n{result.scenario.spec.about}\n\n"
    if result.claims.empty:
        return heading + "It makes no claims.\n"
    if "point" in result.claims:
        holds = (result.claims["verdict"] == "holds").groupby(
            [result.claims["claim"], result.claims["architecture"]], sort=False
        )
        shares = [(*key, f"{own.sum()} of {len(own)}") for key, own in holds]
        return heading + table(("Claim", "Architecture", "Points where it holds"), shares) + "\n"
    rows = [
        (
            row.claim,
            row.architecture,
            row.verdict if row.verdict == "holds" else f"**{row.verdict}**",
            "{} ({} to {})".format(*map(figure_text, (row.difference, row.low, row.high))),
        )
        for _, claims in result.claims.groupby("claim", sort=False)
        for row in claims.itertuples()
    ]
    header = ("Claim", "Architecture", "Verdict", "Effect")
    return heading + table(header, rows) + "\n"


if __name__ == "__main__":
    names = [name for name, path in bundled().items() if path.parent.name != "phenomena"]
    text = PAGE.read_text("utf-8") if PAGE.exists() else ""
    kept = {
        found[1]: found[0] for found in re.finditer(r"## (\w+)\n(?:(?!\n## ).)*", text, re.DOTALL)
    }
    for name in sys.argv[1:] or names:
        kept[name] = section(name)
        PAGE.write_text("\n".join([HEAD, *(kept[n] for n in names if n in kept)]), "utf-8")
