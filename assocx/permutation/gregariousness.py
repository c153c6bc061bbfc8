"""The test for differences in gregariousness."""

from concurrent.futures import Executor
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from ..errors import DataError, NotEstimableError
from ..inference.pvalues import Tail
from ..inference.seeds import Rng
from ..study import Sightings
from .design import GROUPS, GROUPS_WITHIN, IDENTITIES_WITHIN, design_of
from .results import PermutationTest
from .runs import Tester, permutation_count
from .statistics import Gregariousness

_TAILS: dict[str, Tail] = {"sd": "upper"}
# A bond ends when either animal leaves; an animal's place in a large group only when it does.
_LONGER_MEMORY = 2


@dataclass(frozen=True, eq=False, repr=False)
class GregariousnessTest(PermutationTest):
    """The result of `gregariousness_test`. See `PermutationTest` for the other fields.

    Attributes:
        companions: each animal's mean number of companions, over the whole study.
    """

    @cached_property
    def companions(self) -> pd.Series:
        whole = self._runs.design.whole
        measure = _measure(whole)
        ids = pd.Index(whole.ids, name="individual")
        return pd.Series(measure.by_animal(whole.individual), ids, name="companions")[
            measure.wanted
        ]

    def _title(self) -> str:
        return "Test for differences in gregariousness"

    def _finding(self) -> tuple[str, str]:
        return "differences", "differences in gregariousness"

    def _axis_label(self, name: str) -> str:
        return "Standard deviation among animals of the mean number of companions"


def gregariousness_test(
    study: xr.Dataset,
    n_permutations: int | None = None,
    scheme: str = "auto",
    strata: Any = None,
    spacing: int | str = "auto",
    rng: Rng = None,
    *,
    classical: bool = True,
    executor: Executor | None = None,
) -> GregariousnessTest:
    """Test whether some animals are consistently in larger groups than others.

    The statistic, `sd`, is the standard deviation among animals of their mean number of
    companions. For records of pairs that is the number of associates in a period, and the
    animals seen in a period trade all their records. With focal data only key sightings count.

    Args:
        study: the study.
        n_permutations: by default 999, and down to 199 for very large studies.
        scheme: as in `preference_test`, but not one that fixes the numbers of associates.
        strata: names of attributes of the animals, groups or periods, or a mapping from id to
            class. Animals trade places only within a stratum.
        spacing: the least lag, in periods, between two sightings of an animal that are both
            used. "auto" takes it from how long groups last; 1 is the classical test.
        rng: a seed or generator.
        classical: also run the classical test, on all the sightings.
        executor: where the permutations run, such as a Dask client; by default on threads.
    """
    design = design_of(study, scheme, strata)
    if not design.whole.has_groups:
        if design.whole.rule.kind == "group":
            raise NotEstimableError(
                "Records of pairs show gregariousness only as associates a period, and here each "
                "record is its own period. With times, choose a period with set_period."
            )
        if design.automatic or design.scheme == IDENTITIES_WITHIN:
            design = design.trading_all_records()
    if design.scheme not in (IDENTITIES_WITHIN, GROUPS, GROUPS_WITHIN):
        raise DataError(f"scheme={design.scheme!r} fixes gregariousness, so it cannot test it.")
    tester = Tester(
        lambda model: _measure(model.observed), _TAILS, permutation_count(n_permutations), executor
    )
    runs = tester.run_both(design, spacing, bool(classical), rng, _LONGER_MEMORY)
    run = runs.spaced or runs.classical
    whole = design.whole
    observed = run.statistic if run else pd.Series(_measure(whole)(whole.individual), list(_TAILS))
    return GregariousnessTest(observed, "sd", _TAILS, runs)


def _measure(sightings: Sightings) -> Gregariousness:
    """Companions of the column class, for the animals of the row class while they were key."""
    cells, is_column = sightings.presence, sightings.is_column[sightings.individual]
    others = np.bincount(sightings.group, is_column)[sightings.group] - is_column
    key = sightings.key
    weight = key.astype(float)
    if not sightings.has_groups:
        key = cells.key[cells.cell]
        weight = key / np.diff(cells.groups_start)[cells.cell]
    counted = np.bincount(sightings.individual, key, sightings.n_individuals) > 0
    return Gregariousness(others * key, weight, counted & sightings.is_row)
