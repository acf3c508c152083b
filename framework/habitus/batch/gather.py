"""Gather blocks, in order, into the tables of a result."""

import itertools
import math
from collections import Counter, defaultdict
from functools import partial

import numpy as np
import pandas as pd
import pyarrow as pa

from habitus.batch.batches import Batch
from habitus.batch.parts import BlockResult
from habitus.claims import ties
from habitus.claims.judging import Verdict, judge
from habitus.claims.spec import Side
from habitus.measuring.moments import Moments
from habitus.measuring.tally import Stretch
from habitus.planning.plan import Plan
from habitus.reading.fields import UNITS

_NAMES = ["architecture", "group", "phase", "measure"]
MEASURE_COLUMNS = [*_NAMES, "bin", "mean", "sem", "n"]
CLAIM_COLUMNS = ["architecture", "claim", *Verdict._fields]


def _edges(stretch: Stretch, columns: np.ndarray) -> np.ndarray:
    """Return where bins start. Those of a variable are rounded to what a user would type."""
    edges = columns * stretch.width
    return edges if stretch.unit in UNITS else np.asarray(stretch.start + edges).round(12)


class _Share:
    """What has been gathered for one cohort."""

    def __init__(self, batch: Batch) -> None:
        self.cohort, self.words, self.stretches = batch.cohort, batch.vocabulary, batch.stretches
        self.plan, self.numbers = batch.plan, batch.plan.point_numbers
        self.subjects = batch.plan.subjects
        self.curves = {stretch: Moments(len(self.numbers)) for stretch in self.stretches.curves}
        self.single: dict[Stretch, list[np.ndarray]] = defaultdict(list)
        self._extremes = np.zeros((len(self.stretches.all), 4, len(self.numbers)))

    def add(self, result: BlockResult) -> None:
        if result.extremes.size:
            so_far = self._extremes[..., result.rows.start // self.subjects :]
            so_far = so_far[..., : result.extremes.shape[2]]
            np.maximum(so_far, result.extremes, out=so_far)
        for stretch, means in zip(self.stretches.all, result.means, strict=True):
            if stretch in self.curves:  # a block is whole points, or a part of one
                by_point = means.reshape(-1, min(len(means), self.subjects), means.shape[1])
                self.curves[stretch].add(result.rows.start // self.subjects, by_point)
            if math.isinf(stretch.width):
                self.single[stretch].append(means[:, 0])

    def by_point(self, stretch: Stretch) -> np.ndarray:
        return np.concatenate(self.single[stretch]).reshape(-1, self.subjects)

    def extremes(self, stretch: Stretch) -> ties.Extremes:
        return ties.Extremes(*self._extremes[self.stretches.all.index(stretch)])

    def phases(self, measure: str) -> list[Stretch]:
        return [Stretch(measure, label) for label in self.cohort.group.labels]

    def measures(self) -> list[pa.Table]:
        cohort, words, tables = self.cohort, self.words, []
        for stretch, moments in self.curves.items():
            count, (mean, sem) = moments.count, moments.summary()
            # Each point has the bins up to its last value, or all those of a phase of fixed length.
            least = 1 if self.plan.points else self.stretches.bins(stretch)
            later = np.cumsum(count[:, ::-1], axis=1)[:, ::-1]
            point, column = cells = np.nonzero((later > 0) | (np.arange(count.shape[1]) < least))
            zeros = np.zeros(len(point), np.int8)
            names = cohort.architecture, cohort.group.name, stretch.phase, stretch.measure
            table = {k: words.column(k, [n], zeros) for k, n in zip(_NAMES, names, strict=True)}
            table["bin"] = column * 0 if math.isinf(stretch.width) else _edges(stretch, column)
            table |= {"mean": mean[cells], "sem": sem[cells], "n": count[cells]}
            tables.append(pa.table(table | {"point": self.numbers[point]}))
        return tables

    def values(self) -> pa.Table:
        cohort, words = self.cohort, self.words
        measures, labels = list(self.plan.measures), cohort.group.labels
        shape = (len(labels), len(measures), self.plan.rows)
        phase, measure, row = np.indices(shape, np.int32).reshape(3, -1)
        values = [v for p in labels for m in measures for v in self.single[Stretch(m, p)]]
        subjects = self.plan.split(np.arange(self.plan.rows))[1]
        table = words.who(cohort, row, phase)
        table["measure"] = words.column("measure", measures, measure)
        table["value"] = np.concatenate(values or [np.zeros(0)])
        table |= {name: draw.of(subjects)[row] for name, draw in cohort.table.drawn.items()}
        return pa.table(table)


class Gatherer:
    """Reduces each block as it comes, so that memory does not grow with subjects times steps.

    Attributes:
        failures: For each point of a sweep that failed, why. The tables leave those out.
    """

    def __init__(self, batches: list[Batch]) -> None:
        self.shares = {batch: _Share(batch) for batch in batches}
        self.steps = 0
        self.failures: dict[int, str] = {}
        self._macros: list[pa.Table] = []
        self._cautions = Counter[str]()

    def add(self, batch: Batch, result: BlockResult) -> None:
        """Take the next block of a cohort."""
        self.shares[batch].add(result)
        self.steps += result.steps
        if result.failure:
            point = batch.plan.point_numbers[result.rows.start // batch.plan.subjects]
            self.failures.setdefault(int(point), result.failure)
        if len(result.macros) or not self._macros:
            self._macros.append(result.macros)
        for message, count in result.cautions.items():
            self._cautions[f"architecture '{batch.cohort.architecture}', {message}"] += count

    def cautions(self) -> list[str]:
        """Return what plugins have to tell the user."""
        return [f"In {n:,} subjects of {message}" for message, n in self._cautions.items()]

    def _joined(self, tables: list[pa.Table]) -> pa.Table:
        table = pa.concat_tables(tables, promote_options="permissive")
        if self.failures:
            table = table.filter(~np.isin(table["point"].to_numpy(), list(self.failures)))
        return table

    def measures(self) -> pd.DataFrame:
        """Return the rows of `measures.csv`, and each one's point."""
        tables = [table for share in self.shares.values() for table in share.measures()]
        if not tables:
            return pd.DataFrame(columns=[*MEASURE_COLUMNS, "point"])
        frame: pd.DataFrame = self._joined(tables).to_pandas()
        return frame.astype(dict.fromkeys(_NAMES, str))

    def subjects(self) -> pa.Table:
        """Return the rows of `subjects.parquet`."""
        return self._joined([share.values() for share in self.shares.values()])

    def macros(self) -> pa.Table:
        """Return the rows of `macros.parquet`."""
        return self._joined(self._macros).combine_chunks()

    def claims(self) -> pd.DataFrame:
        """Return the rows of `claims.csv`, and each one's point."""
        by_plan: dict[Plan, dict[tuple[str, str], _Share]] = defaultdict(dict)
        for share in self.shares.values():
            by_plan[share.plan][share.cohort.architecture, share.cohort.group.name] = share
        frames = []
        for plan, shares in by_plan.items():
            for name, claim in itertools.product(plan.architectures, plan.claims):
                if name in (claim.architectures or ()):
                    lookup, steps = partial(_window, shares, name), partial(_step, shares, name)
                    found = judge(claim, lookup, steps)
                    columns = dict(zip(CLAIM_COLUMNS, (name, claim.says, *found), strict=True))
                    frames.append(pd.DataFrame(columns | {"point": plan.point_numbers}))
        table = pd.concat(frames or [pd.DataFrame(columns=[*CLAIM_COLUMNS, "point"])])
        table = table.astype({"n_of": "Int64", "n_than": "Int64"})
        table = table[~table["point"].isin(self.failures)]
        return table.sort_values("point", kind="stable", ignore_index=True)


def _window(
    shares: dict[tuple[str, str], _Share], architecture: str, side: Side
) -> tuple[str, np.ndarray]:
    share = shares[side.architecture or architecture, side.group or ""]
    values = share.by_point(Stretch.of(side))
    # A yoked subject and its partner share their random numbers, so they count as a pair.
    partners = (phase.yoked_to[0] for phase in share.cohort.group.phases if phase.yoked_to)
    return next(partners, side.group or ""), values


def _step(shares: dict[tuple[str, str], _Share], architecture: str, side: Side) -> np.ndarray:
    architecture, window = side.architecture or architecture, Stretch.of(side)
    share = shares[architecture, side.group or ""]
    groups = [each for (name, _), each in shares.items() if name == architecture]
    return ties.step(
        share.by_point(window),
        share.extremes(window),
        [each.extremes(phase) for each in groups for phase in each.phases(window.measure)],
        [share.by_point(phase) for phase in share.phases(window.measure)],
    )
