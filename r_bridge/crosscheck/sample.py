"""The part of a study that a slow R package is given."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd
import xarray as xr

import assocx as asx
from assocx.errors import NotEstimableError, counted
from assocx.study import Sightings, sightings_of, tables_of

_FEWEST_ANIMALS = 4
_SHRINK = 0.75


@dataclass(frozen=True, eq=False)
class Sample:
    """A study as the R packages understand one: every animal is key, and was seen.

    `seconds` is roughly how long a peer may take. It is set against fixed estimates of cost, so
    the part that is chosen does not depend on the machine.
    """

    study: xr.Dataset
    seconds: float
    cuts: tuple[str, ...] = ()
    shrunk: bool = False

    @classmethod
    def of(cls, study: xr.Dataset, seconds: float) -> "Sample":
        sightings = sightings_of(study)
        plain = replace(tables_of(study), key=None, rows=None, columns=None).build()
        cuts = ("every animal key",) if sightings.focal or not sightings.square else ()
        return cls(asx.subset_study(plain), seconds, cuts)

    @cached_property
    def sightings(self) -> Sightings:
        return sightings_of(self.study)

    @property
    def scope(self) -> str:
        size = counted(self.sightings.n_individuals, "animal")
        size += f", {counted(self.sightings.n_periods, 'period')}"
        return "; ".join([f"part: {size}" if self.shrunk else "whole study", *self.cuts])

    def within(
        self, cost: Callable[[float, float, float], float], periods_an_animal: float = 3
    ) -> "Sample":
        """The earliest periods and the animals seen most, until the cost is small enough.

        `cost` gives seconds from the numbers of animals, groups and periods.
        """
        part = self
        while True:
            s = part.sightings
            n, periods = s.n_individuals, s.n_periods
            if cost(n, s.n_groups, periods) <= self.seconds or max(n, periods) <= _FEWEST_ANIMALS:
                return part
            if periods > periods_an_animal * n or n <= _FEWEST_ANIMALS:
                kept = s.period < int(periods * _SHRINK)
            else:
                most = np.argsort(-s.periods_seen, kind="stable")[: int(n * _SHRINK)]
                kept = np.isin(s.individual, most)
            part = replace(part.keeping(kept), shrunk=True)

    def keeping(self, kept: np.ndarray, cut: str | None = None) -> "Sample":
        """Only these sightings."""
        if kept.all():
            return self
        tables = tables_of(self.study)
        study = replace(
            tables, individual=tables.individual[kept], group=tables.group[kept], key=None
        ).build()
        return replace(
            self, study=asx.subset_study(study), cuts=self.cuts + ((cut,) if cut else ())
        )

    def by_group(self) -> "Sample":
        """Each group as a period of its own."""
        return replace(self, study=replace(tables_of(self.study), period="group").build())

    def one_group_a_period(self) -> "Sample":
        first = np.unique(self.sightings.presence.cell, return_index=True)[1]
        kept = np.isin(np.arange(len(self.sightings.group)), first)
        return self.keeping(kept, "first group a period")

    def timed(self) -> "Sample":
        if self.sightings.rule.kind == "group":
            raise NotEstimableError("Each group is its own period.")
        if self.sightings.n_periods < 2:
            raise NotEstimableError("There is only one period.")
        return self

    @cached_property
    def gbi(self) -> xr.DataArray:
        s = self.sightings
        values = np.zeros((s.n_groups, s.n_individuals))
        values[s.group, s.individual] = 1
        return xr.DataArray(values, {"individual": pd.Index(s.ids)}, ("group", "individual"))

    @property
    def period(self) -> np.ndarray:
        """Each group's period, counted from 1 with the empty ones."""
        step = self.sightings.step
        return (step - step[0] + 1)[self.sightings.group_period]
