"""Sample the posterior of each architecture, and gather the tables."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from habitus.batch.pool import WorkerPool
from habitus.contract import trees
from habitus.fitting import tables
from habitus.fitting.bayes import covariates, inference
from habitus.fitting.bayes.effects import LOCATION, ORIGIN, OTHERS, SPREAD, Effects, parse
from habitus.fitting.bayes.outcome import Posterior
from habitus.fitting.bayes.part import Part, fixed_part, sampled_part, unique_names
from habitus.fitting.bayes.population import Population
from habitus.fitting.bayes.priors import EFFECT, Priors
from habitus.fitting.bayes.sampler import Sampler, Sampling
from habitus.fitting.dataset import Dataset
from habitus.fitting.ledger import Ledger
from habitus.fitting.model import Free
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
        if lines := covariates.describe(self.effects.table):
            data.tell(*lines)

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
        return self.effects.formulas, self.effects.table.to_csv(), vars(self.priors), self.sampling

    def _check_names(self, free: Mapping[str, list[Free]]) -> None:
        known = list(dict.fromkeys(n for own in free.values() for each in own for n in each.names))
        given = {ORIGIN: self.effects.formulas.keys() - {OTHERS}, "--prior": self.priors.names}
        for origin, names in given.items():
            for name in sorted(set(names) - set(known)):
                raise InputError(unknown("free parameter", name, known), origin=origin)

    def _check_changes(self, fitting: Fitting, name: str) -> None:
        """Refuse an effect within subjects on a parameter that the model would not read again."""
        for each in fitting.free[name]:
            if not (terms := self.effects.regression(each.names).own_terms[1:]):
                continue
            tree, own = (
                fitting.scenario.architectures[name],
                self.effects.regression(each.names).own,
            )
            paths = {target.path for n in each.names for target in trees.targets(tree, n)}
            for subject, history in enumerate(fitting.histories):
                steps = own[self.effects.table.index.get_level_values(0) == subject]
                changes = np.diff(steps[history.condition], axis=0).any(axis=1)
                enters = history.resets[1:] | (np.diff(history.phase) > 0)
                cohort = fitting.fitter.likelihood(name, history).cohort
                rereads = {"reset": history.resets[1:], "enter_phase": enters}
                for hook in sorted(cohort.early_readers(paths)):
                    if (changes & ~rereads.get(hook, np.False_)).any():
                        raise InputError(
                            f"in '{name}', `{hook}` reads '{each.name}', so it cannot follow "
                            f"{first_few(terms)} within subject {history.subject}"
                            + ", unless --reset starts afresh at each change"
                            * (hook in rereads),
                            origin=ORIGIN,
                        )

    def _pooling(self, free: Mapping[str, list[Free]]) -> list[str]:
        """Say which parameters differ between groups, and which are the same for all."""
        pools = {each.name: self.effects.pools(each.names) for own in free.values() for each in own}
        words = {False: "Each group has its own location for", True: "The groups are pooled for"}
        named = {text: [n for n in pools if pools[n] == pooled] for pooled, text in words.items()}
        return [f"{text}: {', '.join(names)}." for text, names in named.items() if names]

    def run(self, fitting: Fitting, pool: WorkerPool, ledger: Ledger) -> Posterior:
        """Sample every architecture. The draws for predictive checks go in `fitting.values`."""
        self._check_names(fitting.free)
        for name in fitting.free:
            self._check_changes(fitting, name)
        if self.effects.has_groups:
            fitting.data.tell(*self._pooling(fitting.free))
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
            doubts=[doubt for part in parts.values() for doubt in part.doubts],
            scenario=fitting.scenario,
            free={n: [replace(f, prior=None) for f in own] for n, own in fitting.free.items()},
            model=[row for n, own in fitting.free.items() for row in self._described(n, own)],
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
        for each in free:
            row = {"architecture": name, "parameter": each.name, "low": each.low, "high": each.high}
            priors = {k: self.priors.of(each.names, k).plain() for k in (LOCATION, EFFECT, SPREAD)}
            yield row | {"formula": self.effects.formula(each.names)} | priors
