"""Association indices and their precision."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import xarray as xr

from ..study import Sightings, sightings_of
from .formulas import index_name
from .pairs import PairCounter


@dataclass(frozen=True, eq=False)
class AssociationIndex:
    _study: xr.Dataset
    _counter: PairCounter

    @property
    def _sightings(self) -> Sightings:
        return self._counter.sightings

    @property
    def index(self) -> str:
        return self._counter.index

    @cached_property
    def params(self) -> xr.DataArray:
        return self._labelled(self._counter.matrix())

    def _labelled(self, values: np.ndarray) -> xr.DataArray:
        s = self._sightings
        return xr.DataArray(values, {"individual": s.ids[s.rows], "associate": s.ids[s.columns]})


def association_index(study: xr.Dataset, index: str = "simple_ratio") -> AssociationIndex:
    """The index of every pair."""
    return AssociationIndex(study, PairCounter(sightings_of(study), index_name(index)))
