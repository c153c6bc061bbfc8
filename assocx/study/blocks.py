"""Blocks of periods, for the jackknife and the block bootstrap."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from ..errors import DataError
from ..inference.arguments import as_int, is_number
from ..inference.jackknife import MIN_BLOCKS
from .periods import PeriodRule
from .sightings import Sightings

DEFAULT_BLOCKS = 20
# A pause this many times the usual interval between periods ends a bout of fieldwork.
_PAUSE = 3
# Bouts serve as blocks unless one of them holds most of the data.
_LARGEST_SHARE = 0.5


def period_blocks(
    study: xr.Dataset, sightings: Sightings, blocks: Any = "auto", most: int = DEFAULT_BLOCKS
) -> np.ndarray:
    """The int32 block, numbered from 0, of each of the sightings' periods.

    `blocks` is "auto" (bouts of fieldwork, or else up to `most` stretches of equal effort), a
    length (a number of periods, or text such as "30D" or "1Y"), the name of a coordinate on
    `period`, or labels: one for each period of the study, or a mapping from period to label.
    """
    if blocks is None or blocks is True or (isinstance(blocks, str) and blocks == "auto"):
        labels = automatic_blocks(sightings, most)
    elif is_number(blocks):
        labels = (sightings.step - sightings.step[0]) // as_int(blocks, "The block length")
    elif isinstance(blocks, str) and blocks not in study.variables:
        if sightings.rule.days is None:
            raise DataError(
                f"Blocks of {blocks!r} need dates, or a coordinate of that name on `period`. "
                "Otherwise give their length as a number of periods."
            )
        times = sightings.period_labels
        labels = PeriodRule.parse(blocks, None, times).steps(times)
    else:
        labels = _given_labels(
            study, sightings, study[blocks] if isinstance(blocks, str) else blocks
        )
    codes = pd.factorize(labels)[0]
    if codes.min() < 0:
        raise DataError(f"Period {sightings.period_labels[codes.argmin()]} has no block label.")
    return codes.astype(np.int32)


def automatic_blocks(sightings: Sightings, most: int = DEFAULT_BLOCKS) -> np.ndarray:
    """Bouts where the study has them, joined down to `most`; else stretches of equal effort."""
    effort = np.bincount(sightings.period)
    bouts = bouts_of(sightings)
    pieces = np.arange(sightings.n_periods) if bouts is None else bouts
    weight = np.bincount(pieces, effort)
    if len(weight) > most:
        middle = (np.cumsum(weight) - weight / 2) / weight.sum()
        pieces = (middle * most).astype(np.int64)[pieces]
    return pd.factorize(pieces)[0].astype(np.int32)


def bouts_of(sightings: Sightings) -> np.ndarray | None:
    """Each period's bout of fieldwork, if the study has bouts that can serve as blocks."""
    gaps = np.diff(sightings.step)
    if not len(gaps):
        return None
    bouts = np.concatenate(([0], np.cumsum(gaps > _PAUSE * np.median(gaps))))
    largest = np.bincount(bouts[sightings.period]).max() / len(sightings.period)
    return bouts if bouts[-1] + 1 >= MIN_BLOCKS and largest <= _LARGEST_SHARE else None


def _given_labels(study: xr.Dataset, sightings: Sightings, given: Any) -> np.ndarray:
    if isinstance(given, xr.DataArray) and given.dims == ("period",) and "period" in given.coords:
        given = given.to_series()
    if isinstance(given, Mapping):
        given = pd.Series(given)
    if isinstance(given, pd.Series) and not isinstance(given.index, pd.RangeIndex):
        if sightings.rule.days is not None:
            given = given.set_axis(pd.to_datetime(given.index))
        return given.reindex(sightings.period_labels).to_numpy()
    labels = np.asarray(given)
    if labels.shape != (study["period"].size,):
        raise DataError(
            f"Give one block label for each of the study's {study['period'].size:,} periods, "
            f"not {labels.size:,}."
        )
    return labels[sightings.period_row]
