"""What permutations must keep apart: kinds of animal, and kinds of group."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from ..errors import DataError, listing
from ..inference.arguments import as_list
from ..study import Sightings, attributes_of, group_attributes_of
from ..study.build import GROUP_PREFIX


@dataclass(frozen=True, eq=False)
class Strata:
    names: tuple[str, ...]
    of_animal: np.ndarray  # by position in `ids`
    of_group: np.ndarray  # by `group_row`, so that it also serves a part of the sightings

    def of_slots(self, sightings: Sightings) -> np.ndarray:
        """A number for each slot: only slots with the same one may trade animals."""
        of_group = self.of_group[sightings.group_row][sightings.group]
        kind = of_group * (self.of_animal.max() + 1) + self.of_animal[sightings.individual]
        return pd.factorize(2 * kind + sightings.key)[0]


def strata_of(study: xr.Dataset, sightings: Sightings, strata: Any) -> Strata:
    """Read a user's `strata`. Rows and columns are always strata, and so is a missing value."""
    of_animal = sightings.is_row + 2 * sightings.is_column
    of_group = np.zeros(sightings.n_groups, np.int64)
    names = []
    single = isinstance(strata, Mapping | pd.Series | xr.DataArray)
    for item in [strata] if single else as_list(strata):
        if isinstance(item, str):
            labels, by_animal = _named(study, sightings, item)
        else:
            labels, by_animal = _by_id(sightings, item), True
        names.append(str(labels.name or "the given classes"))
        codes = pd.factorize(labels, use_na_sentinel=False)[0]
        if by_animal:
            of_animal = pd.factorize(of_animal * len(codes) + codes)[0]
        else:
            of_group = pd.factorize(of_group * len(codes) + codes)[0]
    by_row = np.zeros(sightings.group_row.max() + 1, np.int64)
    by_row[sightings.group_row] = of_group
    return Strata(tuple(names), of_animal.astype(np.int64), by_row)


def _named(study: xr.Dataset, sightings: Sightings, name: str) -> tuple[pd.Series, bool]:
    animals = attributes_of(study, sightings)
    if name in animals:
        if not sightings.is_row.all():
            raise DataError(
                f"Selecting rows dropped the other animals' {name!r}. Take it from the whole "
                f"study: strata=whole[{name!r}]."
            )
        return animals[name], True
    groups = group_attributes_of(study, sightings)
    for column in (name, name.removeprefix(GROUP_PREFIX)):
        if column in groups:
            return groups[column], False
    raise DataError(
        f"strata must name an attribute of the animals, groups or periods, not {name!r}. "
        f"This study has {listing([*animals, *groups], 20) or 'none'}."
    )


def _by_id(sightings: Sightings, given: Any) -> pd.Series:
    if isinstance(given, xr.DataArray) and given.dims == ("individual",):
        given = given.to_series()
    if not isinstance(given, Mapping | pd.Series):
        raise DataError("strata must be names of attributes, or a mapping from id to class.")
    labels = pd.Series(given).rename(index=str)
    absent = pd.Index(sightings.ids).difference(labels.index)
    if len(absent) or not labels.index.is_unique:
        problem = f"lacks {listing(absent)}" if len(absent) else "repeats an id"
        raise DataError(f"strata must give one class for each animal, and {problem}.")
    return labels.reindex(sightings.ids)
