"""Gather blocks, in order, into the tables of a result."""

import math
from collections import Counter, defaultdict
from functools import partial

import numpy as np
import pandas as pd
import pyarrow as pa

from habitus.batch.work import Harvest, Work
from habitus.measuring.claims import judge
from habitus.measuring.moments import Moments
from habitus.measuring.tally import Stretch
from habitus.scenario.scenario import Scenario
from habitus.scenario.schema import Side

MEASURE_COLUMNS = ["architecture", "group", "phase", "measure", "bin", "mean", "sem", "n"]
CLAIM_COLUMNS = ["architecture", "claim", "difference", "low", "high", "verdict"]


class _Share:
    """What has been gathered for one cohort."""

    def __init__(self, work: Work) -> None:
        self.work = work
        self.curves = {stretch: Moments() for stretch in work.plan.curves}
        self.single: dict[Stretch, list[np.ndarray]] = defaultdict(list)
        self.drawn: dict[str, list[np.ndarray]] = defaultdict(list)

    def add(self, harvest: Harvest) -> None:
        for stretch, means in harvest.means.items():
            if stretch in self.curves:
                self.curves[stretch].add(means)
            if math.isinf(stretch.width):
                self.single[stretch].append(means[:, 0])
        for path, values in harvest.drawn.items():
            self.drawn[path].append(values)

    def measures(self) -> list[pd.DataFrame]:
        cohort, frames = self.work.cohort, []
        for stretch, moments in self.curves.items():
            bins = max(self.work.plan.bins(stretch), len(np.trim_zeros(moments.count, "b")))
            mean, sem = moments.summary()
            start = np.arange(bins) * (0 if math.isinf(stretch.width) else stretch.width)
            names = cohort.architecture, cohort.group.name, stretch.phase, stretch.measure
            values = (*names, start, mean[:bins], sem[:bins], moments.count[:bins])
            frames.append(pd.DataFrame(dict(zip(MEASURE_COLUMNS, values, strict=True))))
        return frames

    def subjects(self) -> pa.Table:
        cohort, words = self.work.cohort, self.work.vocabulary
        measures, labels = list(cohort.scenario.measures), cohort.group.labels
        shape = (len(labels), len(measures), cohort.scenario.subjects)
        phase, measure, subject = np.indices(shape, np.int32).reshape(3, -1)
        values = [v for p in labels for m in measures for v in self.single[Stretch(m, p)]]
        return pa.table(
            {
                **words.who(cohort, subject, phase),
                "measure": words.column("measure", measures, measure),
                "value": np.concatenate(values or [np.zeros(0)]),
                **{path: np.concatenate(parts)[subject] for path, parts in self.drawn.items()},
            }
        )


class Gatherer:
    """Reduces each block as it comes, so that memory does not grow with subjects times steps."""

    def __init__(self, scenario: Scenario, works: list[Work]) -> None:
        self.scenario = scenario
        self.shares = {(w.cohort.architecture, w.cohort.group.name): _Share(w) for w in works}
        self.steps = 0
        self._macros: list[pa.Table] = []
        self._cautions = Counter[str]()

    def add(self, work: Work, harvest: Harvest) -> None:
        """Take the next block of a cohort."""
        self.shares[work.cohort.architecture, work.cohort.group.name].add(harvest)
        self.steps += harvest.steps
        if len(harvest.macros) or not self._macros:
            self._macros.append(harvest.macros)
        for message, count in harvest.cautions.items():
            self._cautions[f"architecture '{work.cohort.architecture}', {message}"] += count

    def cautions(self) -> list[str]:
        """Return what plugins have to tell the user."""
        return [f"In {n:,} subjects of {message}" for message, n in self._cautions.items()]

    def measures(self) -> pd.DataFrame:
        """Return the rows of `measures.csv`."""
        frames = [frame for share in self.shares.values() for frame in share.measures()]
        return (
            pd.concat(frames, ignore_index=True)
            if frames
            else pd.DataFrame(columns=MEASURE_COLUMNS)
        )

    def subjects(self) -> pa.Table:
        """Return the rows of `subjects.parquet`."""
        tables = [share.subjects() for share in self.shares.values()]
        return pa.concat_tables(tables, promote_options="default")

    def macros(self) -> pa.Table:
        """Return the rows of `macros.parquet`."""
        return pa.concat_tables(self._macros).combine_chunks()

    def _window(self, architecture: str, side: Side) -> tuple[str, np.ndarray]:
        share = self.shares[side.architecture or architecture, side.group or ""]
        # A yoked subject and its partner share their luck, so they count as a pair.
        partners = (to[0] for at, to in self.scenario.partners.items() if at[0] == side.group)
        return next(partners, side.group or ""), np.concatenate(share.single[Stretch.of(side)])

    def claims(self) -> pd.DataFrame:
        """Return the rows of `claims.csv`."""
        rows = [
            (architecture, claim.says, *judge(claim, partial(self._window, architecture)))
            for architecture in self.scenario.architectures
            for claim in self.scenario.claims
            if architecture in (claim.architectures or ())
        ]
        return pd.DataFrame(rows, columns=CLAIM_COLUMNS)
