"""Sample the posterior of each architecture, and gather the tables."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from scipy import special
from threadpoolctl import threadpool_limits

from habitus.batch.pool import WorkerPool
from habitus.contract import trees
from habitus.fitting import tables
from habitus.fitting.bayes import covariates, inference
from habitus.fitting.bayes.effects import OTHERS, Effects
from habitus.fitting.bayes.formulas import ORIGIN, parse
from habitus.fitting.bayes.outcome import Posterior
from habitus.fitting.bayes.part import Part, fixed_part, sampled_part, unique_names
from habitus.fitting.bayes.population import Population
from habitus.fitting.bayes.priors import EFFECT, Priors
from habitus.fitting.bayes.regression import LOCATION, SPREAD
from habitus.fitting.bayes.sampler import Sampler, Sampling
from habitus.fitting.dataset import Dataset
from habitus.fitting.ledger import Ledger
from habitus.fitting.model import Free
from habitus.fitting.search import values_at
from habitus.fitting.study import Fitting
from habitus.support.errors import InputError, first_few, unknown


class Bayes:
    """The hierarchical model that a user has asked for. It marks the data's conditions."""

    def __init__(
        self, data: Dataset, formulas: dict[str, str], priors: Priors, sampling: Sampling
    ) -> None:
        if len(data.histories) < 2:
            raise InputError("a population needs at least two subjects; for one, use --method map")
        self.effects, self.priors, self.sampling = Effects(data, formulas), priors, sampling

    @classmethod
    def checked(
        cls, effects: Sequence[str], priors: Mapping[str, Any], sampling: dict[str, Any]
    ) -> Callable[[Dataset], "Bayes"]:
        """Check the options, and return what applies them to data."""
        return partial(
            cls, formulas=parse(effects), priors=Priors(priors), sampling=Sampling(**sampling)
        )

    def key(self) -> object:
        """Return what a posterior depends on, besides the data's steps and the architectures."""
        return self.effects.given, self.effects.table.to_csv(), vars(self.priors), self.sampling

    def _check_names(self, free: Mapping[str, list[Free]]) -> None:
        known = list(dict.fromkeys(n for own in free.values() for each in own for n in each.names))
        given = {ORIGIN: self.effects.given.keys() - {OTHERS}, "--prior": self.priors.names}
        for origin, names in given.items():
            for name in sorted(set(names) - set(known)):
                raise InputError(unknown("free parameter", name, known), origin=origin)

    def _check_changes(self, fitting: Fitting, name: str) -> None:
        """Refuse an effect within subjects on a parameter that the model would not read again."""
        tree, free = fitting.scenario.architectures[name], fitting.free[name]
        cohorts = {h.group: fitting.fitter.likelihood(name, h).cohort for h in fitting.histories}
        for each, formula in zip(free, self.effects.formulas(free), strict=True):
            own = self.effects.regressions[formula].own
            if not (terms := own.terms[1:]):
                continue
            paths = {target.path for n in each.names for target in trees.targets(tree, n)}
            readers = {group: cohort.early_readers(paths) for group, cohort in cohorts.items()}
            for subject, history in enumerate(fitting.histories):
                steps = own.rows[self.effects.table.index.get_level_values(0) == subject]
                changes = np.diff(steps[history.condition], axis=0).any(axis=1)
                enters = history.resets[1:] | (np.diff(history.phase) > 0)
                rereads = {"reset": history.resets[1:], "enter_phase": enters}
                for hook in sorted(readers[history.group]):
                    if (changes & ~rereads.get(hook, np.False_)).any():
                        raise InputError(
                            f"in '{name}', `{hook}` reads '{each.name}', so it cannot follow "
                            f"{first_few(terms)} within subject {history.subject}"
                            + ", unless --reset starts afresh at each change"
                            * (hook in rereads),
                            origin=ORIGIN,
                        )

    def _told(self, name: str, free: list[Free]) -> Iterator[str]:
        """Say what an architecture's parameters depend on, and where groups are pooled."""
        sharing = defaultdict(list)
        for each, formula in zip(free, self.effects.formulas(free), strict=True):
            sharing[formula].append(each.name)
        for formula, names in sharing.items() if len(self.effects.table.columns) else ():
            pooled = ", so the groups are pooled" * self.effects.pools(formula)
            yield f"In '{name}': {' + '.join(names)} ~ {formula}{pooled}."

    def _doubts(self, fitting: Fitting) -> Iterator[str]:
        """Point out covariates that may be mistyped, and effects that only some models have."""
        for title, subjects in covariates.changing(self.effects.table).items():
            if 0 < len(subjects) < len(fitting.histories) / 4:
                names = first_few([fitting.histories[n].subject for n in subjects])
                yield (
                    f"'{title}' is taken as a condition, because it changes within a few subjects "
                    f"({names}). If it should not, give each subject one value."
                )
        for name, free in fitting.free.items():
            own = {OTHERS, *(n for each in free for n in each.names)}
            if lacking := [n for n in self.effects.given if n not in own]:
                yield (
                    f"'{name}' has no free {' or '.join(lacking)}, so it is compared without the "
                    "effects on those. `. ~ COLUMNS` gives effects to every other parameter."
                )

    def run(self, fitting: Fitting, pool: WorkerPool, ledger: Ledger) -> Posterior:
        """Sample every architecture. The draws for predictive checks go in `fitting.values`."""
        self._check_names(fitting.free)
        for name in fitting.free:
            self._check_changes(fitting, name)
        told = [line for name, free in fitting.free.items() for line in self._told(name, free)]
        if lines := covariates.describe(self.effects.table) + told:
            fitting.data.tell(*lines)
        with threadpool_limits(1):
            parts = {n: self._part(fitting, n, pool, ledger) for n in fitting.free}
        fitting.values = {name: part.values for name, part in parts.items()}

        def joined(title: str) -> pd.DataFrame:
            own = {n: part.tables[title] for n, part in parts.items() if title in part.tables}
            if not own:
                return pd.DataFrame()
            return pd.concat(own, names=["architecture"]).reset_index(0).reset_index(drop=True)

        fits = tables.in_order(joined("fits"))
        found = {name: part.found for name, part in parts.items()}
        evidence = {name: part.evidence for name, part in parts.items()}
        return Posterior(
            regressors=joined("regressors"),
            population=joined("population"),
            subjects=joined("subjects"),
            typical=joined("typical"),
            diagnostics=joined("diagnostics"),
            fits=fits,
            comparison=inference.comparison(fits, {n: len(f) for n, f in fitting.free.items()}),
            measures=pd.DataFrame(),
            latencies=pd.DataFrame(),
            posterior=inference.gather(found, evidence, unique_names(fitting.histories)),
            doubts=[*(d for part in parts.values() for d in part.doubts), *self._doubts(fitting)],
            scenario=fitting.scenario,
            free={n: [replace(f, prior=None) for f in own] for n, own in fitting.free.items()},
            model=pd.DataFrame([r for n, f in fitting.free.items() for r in self._described(n, f)]),
            settings={"method": "bayes", **vars(self.sampling)} | fitting.settings(),
        )

    def _part(self, fitting: Fitting, name: str, pool: WorkerPool, ledger: Ledger) -> Part:
        if not fitting.free[name]:
            return fixed_part(fitting, name, self.sampling)
        model = Population(fitting.free[name], self.effects, self.priors)
        return sampled_part(
            fitting, Sampler(fitting.fitter, name, model, self.sampling), pool, ledger
        )

    def _described(self, name: str, free: list[Free]) -> Iterator[dict[str, Any]]:
        """Yield each parameter's range, formula and priors."""
        for each, formula in zip(free, self.effects.formulas(free), strict=True):
            row = {"architecture": name, "parameter": each.name, "low": each.low, "high": each.high}
            priors = {kind: self.priors.of(each.names, kind) for kind in (LOCATION, EFFECT, SPREAD)}
            logits = priors[LOCATION].frozen().interval(0.95)
            low, high = values_at([each], special.expit(logits))
            row |= {"formula": formula, "prior_low": low, "prior_high": high}
            for kind, prior in priors.items():
                row[kind] = f"{prior.distribution}({', '.join(f'{n:g}' for n in prior.numbers)})"
            yield row
