"""The scorecard's page: each cell links to its curves."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd
from matplotlib.figure import Figure

from habitus.comparing.rows import NOT_APPLICABLE, Phenomenon
from habitus.figures import scorecard, style
from habitus.results import files
from habitus.results.report import PAGES, Gallery
from habitus.scenario.writing import to_yaml

Tables = Mapping[str, pd.DataFrame]


def _section(row: Phenomenon, tables: Tables, gallery: Gallery) -> dict[str, Any]:
    own = {name: t[t["phenomenon"] == row.name] if len(t) else t for name, t in tables.items()}
    cells, pictures = own["scorecard"], []
    if (cells["verdict"] != NOT_APPLICABLE).any():
        windows = [window for claim in row.claims for window in claim.windows()]
        keys = pd.DataFrame([window.plain() for window in windows])[["group", "phase", "measure"]]
        measured = row.scenario.measures[windows[0].measure or ""]
        width = measured.bin.plain() if measured.bin else None
        label = measured.plugin.label() if keys["measure"].nunique() == 1 else "Mean"
        figure = scorecard.courses(own["measures"].merge(keys.drop_duplicates()), label, width)
        caption = "At the judged length of training."
        pictures.append(gallery.add(figure, f"{row.name}-curves", "", caption))
        if row.scenario.spec.ladder:
            figure = scorecard.by_rung(own["ladder"], cells)
            caption = "Each claim's difference and interval. The grey line marks the judged rung."
            pictures.append(gallery.add(figure, f"{row.name}-ladder", "", caption))
    return {"row": row, "cells": cells.to_dict("records"), "pictures": pictures}


def write_page(
    overview: Figure,
    rows: Sequence[Phenomenon],
    tables: Tables,
    described: Mapping[str, Any],
    folder: Path,
) -> None:
    """Write the page and its pictures, from the tables and the contents of `compare.json`."""
    gallery = Gallery(folder)
    gallery.add(overview, "scorecard", "", "")
    files.write_bytes(style.render(overview, "png"), folder / "scorecard.png")
    page = PAGES.get_template("compare.html").render(
        title="Scorecard",
        sections=[_section(row, tables, gallery) for row in rows],
        resolved=to_yaml(described["architectures"]),
        **described,
    )
    files.write_text(page, folder / "report.html")
