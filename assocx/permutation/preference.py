"""The test for preferred and avoided companions."""

from collections.abc import Callable, Mapping
from concurrent.futures import Executor
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from ..association import index_name
from ..association.formulas import INDEX_TITLES
from ..errors import DataError, NotEstimableError
from ..inference.arguments import as_choice, as_list, as_proportion
from ..inference.pvalues import ALTERNATIVES, Tail
from ..inference.results import Facts
from ..inference.seeds import Rng
from .design import NullModel, design_of
from .dyads import dyad_table, judged
from .results import PermutationTest
from .runs import Tester, permutation_count
from .statistics import (
    TAILS,
    Measure,
    WithOwnStatistics,
    as_reported,
    standard_measure,
    standard_statistics,
)

_PRIMARY = "S"
_LABELS = {
    "cv": "Coefficient of variation of the association indices",
    "sd": "Standard deviation of the association indices",
    "S": "Social differentiation, S",
    "mean": "Mean association index",
    "nonzero": "Share of pairs ever together",
}


@dataclass(frozen=True, eq=False, repr=False)
class PreferenceTest(PermutationTest):
    """The result of `preference_test`. See `PermutationTest` for the other fields.

    Attributes:
        index: the association index that the statistics describe.
        observed_S: the social differentiation of the whole study.
        null_S: its mean over the classical permutations: what presence and effort alone give.
    """

    index: str

    @property
    def observed_S(self) -> float:
        return float(self.classical_statistic["S"])

    @property
    def null_S(self) -> float:
        return float(self.classical_null["S"].mean())

    def dyads(
        self,
        alpha: float = 0.05,
        n_permutations: int | None = None,
        executor: Executor | None = None,
    ) -> pd.DataFrame:
        """Which pairs are preferred or avoided, among the sightings that were tested.

        Within periods the p-values are computed, not sampled, so the number of permutations does
        not limit them. Otherwise `attrs["note"]` says when it does.

        Args:
            alpha: the false discovery rate to allow.
            n_permutations: for schemes that move animals between periods; by default as many as
                take a few seconds.
            executor: where those permutations run; by default on threads.

        Returns:
            A row for each pair that permutation could affect, the smallest p-value first:
            `individual`, `associate`, the periods `together` and `expected`, the two-sided
            `pvalue`, its Benjamini-Hochberg `qvalue`, and the `verdict`: "preferred", "avoided"
            or "neither". Past a million pairs, those never together with a p-value of 1 are left
            out, though they still count in `attrs["n_tests"]`.
        """
        level, n = as_proportion(alpha, "alpha"), permutation_count(n_permutations)
        if n is None and executor is None:
            return judged(self._dyads, level)
        return judged(self._dyad_table(n, executor), level)

    @cached_property
    def _dyads(self) -> pd.DataFrame:
        return self._dyad_table(None, None)

    def _dyad_table(self, n: int | None, executor: Executor | None) -> pd.DataFrame:
        if self._runs.spaced is None:
            raise NotEstimableError(self.conclusion)
        return dyad_table(self._runs.spaced.model, n, self._runs.seed, executor)

    def _title(self) -> str:
        return "Test for preferred companions"

    def _finding(self) -> tuple[str, str]:
        return "preference", "preferred or avoided companions"

    def _axis_label(self, name: str) -> str:
        return _LABELS.get(name, name)

    def _facts(self) -> Facts:
        facts = {"Index": INDEX_TITLES[self.index]} | super()._facts()
        if not np.isnan(self.null_S):
            facts["S of the whole study"] = f"{self.observed_S:.3g} (null {self.null_S:.3g})"
        return facts

    def _notes(self) -> list[str]:
        at_zero = "S is on its boundary of 0. Its p-value is that of its square, which is negative."
        return super()._notes() + [at_zero] * bool(self.n_permutations and self.statistic["S"] == 0)


def preference_test(
    study: xr.Dataset,
    n_permutations: int | None = None,
    scheme: str = "auto",
    strata: Any = None,
    spacing: int | str = "auto",
    statistic: Any = None,
    rng: Rng = None,
    *,
    index: str = "simple_ratio",
    alternative: str | None = None,
    classical: bool = True,
    executor: Executor | None = None,
) -> PreferenceTest:
    """Test whether animals have preferred or avoided companions.

    By default animals are permuted within periods, so that births, deaths and visits do not look
    like preference, and only sightings far enough apart are compared, so that groups which last
    for a while do not either. Data that allow no test give NaN p-values and a reason.

    Args:
        study: the study.
        n_permutations: by default 999, and down to 199 for very large studies.
        scheme: "groups" (Bejder et al. 1998), "groups_within_periods",
            "associations_within_periods", "identities_within_periods", "associations" (records
            of pairs without times), or "auto" for the one that is valid for the data.
        strata: names of attributes of the animals, groups or periods, or a mapping from id to
            class. Animals trade places only within a stratum.
        spacing: the least lag, in periods, between two sightings of an animal that are both
            used. "auto" takes it from how long groups last; 1 is the classical test. Where each
            group is a period, it counts days, or the longer periods that the summary names.
        statistic: the primary statistic: "S" (the default), "cv", "sd", "mean" or "nonzero". Or
            your own: a function from the labelled matrix of indices to a number, or a mapping of
            names to such functions. The standard five are always given.
        rng: a seed or generator.
        index: the association index.
        alternative: only for statistics of your own: "greater" (the default), "less" or
            "two-sided". Each standard statistic has its own fixed tail.
        classical: also run the classical test, on all the sightings.
        executor: where the permutations run, such as a Dask client; by default on threads.
    """
    index = index_name(index, with_denominator=True)
    primary, own = _statistics(statistic)
    tails: dict[str, Tail] = TAILS | dict.fromkeys(own, _own_tail(alternative, bool(own)))

    def measure_of(model: NullModel) -> Measure:
        standard = standard_measure(model.observed, index, model.keeps_presence)
        return WithOwnStatistics(standard, own, model.observed, index) if own else standard

    tester = Tester(measure_of, tails, permutation_count(n_permutations), executor)
    runs = tester.run_both(design_of(study, scheme, strata), spacing, bool(classical), rng)
    run = runs.spaced or runs.classical
    if run:
        observed = run.statistic
    else:
        values = as_reported(standard_statistics(runs.design.whole, index), list(TAILS))
        observed = pd.Series(values, list(TAILS)).reindex(list(tails))
    return PreferenceTest(observed, primary, tails, runs, index)


def _own_tail(alternative: Any, has_own: bool) -> Tail:
    if alternative is None:
        return "upper"
    # The tails' own names, as to_frame() shows them, are understood too.
    names: dict[str, str] = {tail: name for name, tail in ALTERNATIVES.items()}
    name = as_choice(names.get(str(alternative), alternative), "alternative", ALTERNATIVES)
    if not has_own:
        raise DataError(
            "alternative applies only to a statistic of your own, given as a function. The "
            "standard statistics have fixed tails, so leave it out."
        )
    return ALTERNATIVES[name]


def _statistics(given: Any) -> tuple[str, dict[str, Callable[..., Any]]]:
    """The name of the primary statistic, which is the first one given, and the user's own."""
    named = (
        list(given.items())
        if isinstance(given, Mapping)
        else [(getattr(item, "__name__", "own"), item) for item in as_list(given)]
    )
    names, own = [], {}
    for label, item in named:
        if isinstance(item, str):
            names.append(as_choice(item, "statistic", TAILS))
            continue
        if not callable(item):
            raise DataError(f"statistic must be a name or a function, not {item!r}.")
        name = str(label).replace("<lambda>", "own")
        while name in TAILS or name in own:
            name += "_"
        names.append(name)
        own[name] = item
    return (names[0] if names else _PRIMARY), own
