"""The scorecard's page: each cell links to its curves."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from habitus.contract import trees
from habitus.figures import scorecard, style
from habitus.fitting.model import usual
from habitus.results import files
from habitus.results.report import PAGES, Gallery
from habitus.scenario.writing import to_yaml

if TYPE_CHECKING:
    from habitus.comparing.scorecard import Scorecard


def write_page(card: "Scorecard", folder: Path) -> None:
    """Write `report.html`, `scorecard.png` and `figures/`."""
    gallery, overview = Gallery(folder), card.plot(shown=False)
    gallery.add(overview, "scorecard", "", "")
    with files.whole(folder / "scorecard.png") as draft:
        draft.write_bytes(style.render(overview, "png"))
    sections: list[dict[str, Any]] = []
    for row in card.rows:
        cells, pictures = card.cells[card.cells["phenomenon"] == row.name], []
        if (cells["verdict"] != "not applicable").any():
            side = next(w for top in (row.claims[0].of, row.claims[0].than) for w in top.windows())
            measured = row.scenario.measures[side.measure or ""]
            windows = [w for c in row.claims for top in (c.of, c.than) for w in top.windows()]
            keys = pd.DataFrame(
                {k: [getattr(w, k) for w in windows] for k in ("group", "phase", "measure")}
            )
            rows = card.measures[card.measures["phenomenon"] == row.name].merge(
                keys.drop_duplicates()
            )
            width = measured.bin.plain() if measured.bin else None
            label = measured.plugin.label() if keys["measure"].nunique() == 1 else "Mean"
            figure = scorecard.courses(rows, label, width)
            pictures.append(
                gallery.add(figure, f"{row.name}-curves", "", "At the judged length of training.")
            )
            if row.scenario.spec.ladder:
                figure = scorecard.by_rung(
                    card.ladder[card.ladder["phenomenon"] == row.name], cells
                )
                caption = (
                    "Each claim's difference and interval. The grey line marks the judged rung."
                )
                pictures.append(gallery.add(figure, f"{row.name}-ladder", "", caption))
        sections.append({"row": row, "cells": cells.to_dict("records"), "pictures": pictures})
    page = PAGES.get_template("compare.html").render(
        title="Scorecard",
        sections=sections,
        ranges={n: usual(t) for n, t in card.architectures.items() if "share" in card.cells},
        architectures=list(card.architectures),
        resolved=to_yaml({name: trees.plain(tree) for name, tree in card.architectures.items()}),
    )
    files.write_text(page, folder / "report.html")
