"""Sum up a sweep: where claims hold, and which paths decide that."""

import numpy as np
import pandas as pd

from habitus.support.errors import InputError, unknown

ALL = "All claims at once"
LEVELS = 8  # a path with more values is cut into this many bins of equal count


def paths(points: pd.DataFrame) -> list[str]:
    """Return the swept paths."""
    return [name for name in points.columns if name not in ("point", "error")]


def path_named(name: str, known: list[str]) -> str:
    """Return the one path that is, or ends in, a name."""
    found = [path for path in known if f".{path}".endswith(f".{name}")]
    if len(found) != 1:
        raise InputError(unknown("path", name, found or known))
    return found[0]


def shares(claims: pd.DataFrame, points: int) -> pd.DataFrame:
    """Return the share of all points with each verdict. A point that failed has none."""
    order = ["fails", "unclear", "holds"]
    by_point = [claims["architecture"], claims["point"]]
    ranks = claims["verdict"].map(order.index).groupby(by_point, sort=False)
    together = ranks.min().map(order.__getitem__).reset_index().assign(claim=ALL)
    rows = pd.concat([claims, together]) if claims["claim"].nunique() > 1 else claims
    marks = pd.DataFrame({v: (rows["verdict"] == v).to_numpy() for v in order[::-1]})
    keys = [rows[name].reset_index(drop=True) for name in ("architecture", "claim")]
    return (marks.groupby(keys, sort=False).sum() / points).reset_index()


def influence(claims: pd.DataFrame, swept: list[str]) -> pd.DataFrame:
    """Rank the paths by Kruskal and Wallis's eta squared, from 0 (none) to 1 (all of the effect).

    It is the share of the variance in the effect's ranks that lies between a path's levels, so it
    suits any design, and effects that rise and then fall.
    """
    from scipy import stats

    found = []
    for (architecture, claim), rows in claims.dropna(subset="difference").groupby(
        ["architecture", "claim"], sort=False
    ):
        scores = {}
        for path in swept:
            levels = rows[path]
            if levels.nunique() > LEVELS and levels.dtype.kind in "iuf":
                levels = pd.qcut(levels, LEVELS, labels=False, duplicates="drop")
            groups = [group.to_numpy() for _, group in rows["difference"].groupby(levels)]
            scores[path] = np.nan if len(groups) in (1, len(rows)) else 0.0
            if scores[path] == 0 and rows["difference"].nunique() > 1:
                excess = stats.kruskal(*groups).statistic - len(groups) + 1
                scores[path] = max(0.0, excess / (len(rows) - len(groups)))
        ranked = pd.Series(scores).sort_values(ascending=False, kind="stable")
        found += [(architecture, claim, path, score) for path, score in ranked.items()]
    return pd.DataFrame(found, columns=["architecture", "claim", "path", "influence"])
