"""The three rates that users ask for."""

import warnings
from typing import Any

import numpy as np
import xarray as xr

from ..errors import DataError, DataWarning, NotEstimableError
from ..inference.arguments import as_int, as_positive
from ..study import PeriodRule, Sightings, period_blocks, sightings_of
from ..study.blocks import bouts_of
from .animals import Animals
from .bins import group_lags
from .counts import NO_REPEATS, LagCounts, association_counts
from .curve import LaggedRate
from .identification import identification_counts
from .intermediate import intermediate_counts
from .keys import Keys, keys_of

MAX_BLOCKS = 1000
_MOST_BOUTS = 12
_STRETCHES = (5, 10)
_PERIODS_A_STRETCH = 12


def lagged_association_rate(
    study: xr.Dataset,
    standardized: bool = False,
    max_keys_per_group: int | None = None,
    max_lag: int | str | None = None,
    potential_associates: float | None = None,
    bins: Any = "auto",
    jackknife: Any = "auto",
    moving_average: float | None = None,
) -> LaggedRate:
    """The chance that two associates are together again after each lag (Whitehead 1995).

    The study's `individual` dimension holds the key individuals, and `associate` the animals
    that count as their associates.

    Args:
        study: a study with times.
        standardized: divide by the number of later associates. Use this where some associates
            go unrecorded.
        max_keys_per_group: count no more than so many keys from a group, by weights, so that
            large groups do not dominate.
        max_lag: the longest lag, in periods or as a length such as "90D".
        potential_associates: the number P of animals that a key could associate with, where it
            is known. The null rate is then M / P, or 1 / P if standardized. By default it is the
            rate expected if the animals seen in each later period had associated at random.
        bins: how lags are grouped: "auto", "each", a number of bins on a log axis, a list of
            edges, or a list of lists of lags.
        jackknife: the blocks left out in turn: "auto" (bouts of fieldwork, or else stretches of
            equal effort), a length in periods or such as "1Y", a coordinate's name, a label for
            each period, or False for no errors.
        moving_average: in place of bins, overlapping windows that each hold this much potential.
    """
    sightings, blocks, longest = _prepare(study, jackknife, max_lag)
    standardized, keys = _as_flag(standardized), _keys(sightings, max_keys_per_group)
    null = None
    if potential_associates is not None:
        population = as_positive(potential_associates, "potential_associates")
        if population < keys.mean_associates:
            raise DataError(
                f"potential_associates is {population:g}, but a key individual has "
                f"{keys.mean_associates:.3g} associates on average."
            )
        null = (1 if standardized else keys.mean_associates) / population
    counts = association_counts(sightings, blocks, longest, standardized, keys)
    lacking = "no key individual with an associate was seen again"
    _check(counts, longest, lacking + (" with one" if standardized else ""))
    grouping = group_lags(counts, bins, moving_average)
    animals = Animals.of(sightings, blocks, keys)
    return LaggedRate("association", standardized, animals, sightings.rule, counts, grouping, null)


def intermediate_association_rate(
    study: xr.Dataset,
    standardized: bool = False,
    max_keys_per_group: int | None = None,
    max_lag: int | str | None = None,
    bins: Any = "auto",
    jackknife: Any = "auto",
    moving_average: float | None = None,
) -> LaggedRate:
    """The chance that a pair is together between its first and last association.

    The lag is the time to the nearer of those two. A rate near 1 means constant companions; one
    near the lagged rate means pairs that part and meet again.

    Args:
        study: a study with times.
        standardized: divide by the number of associates at the time.
        max_keys_per_group: count no more than so many keys from a group, by weights.
        max_lag: the longest lag, in periods or as a length such as "90D".
        bins: how lags are grouped, as in `lagged_association_rate`.
        jackknife: the blocks left out in turn, as in `lagged_association_rate`.
        moving_average: in place of bins, overlapping windows that each hold this much potential.
    """
    sightings, blocks, longest = _prepare(study, jackknife, max_lag)
    standardized, keys = _as_flag(standardized), _keys(sightings, max_keys_per_group)
    counts = intermediate_counts(sightings, blocks, longest, standardized, keys)
    _check(counts, longest, "no key individual was seen between two meetings with an associate")
    grouping = group_lags(counts, bins, moving_average)
    animals = Animals.of(sightings, blocks, keys)
    return LaggedRate("intermediate", standardized, animals, sightings.rule, counts, grouping)


def lagged_identification_rate(
    study: xr.Dataset,
    max_lag: int | str | None = None,
    bins: Any = "auto",
    jackknife: Any = "auto",
    moving_average: float | None = None,
) -> LaggedRate:
    """The chance that an animal is the one picked at random from those seen a lag later.

    It is one over the population's size while nobody leaves, and falls as animals die or move
    away. So it tells a bond that ended from an animal that left.

    Args:
        study: a study with times.
        max_lag: the longest lag, in periods or as a length such as "90D".
        bins: how lags are grouped, as in `lagged_association_rate`.
        jackknife: the blocks left out in turn, as in `lagged_association_rate`.
        moving_average: in place of bins, overlapping windows that each hold this much potential.
    """
    sightings, blocks, longest = _prepare(study, jackknife, max_lag)
    counts = identification_counts(sightings, blocks, longest)
    _check(counts, longest, "the selected animals were not seen in two periods")
    grouping = group_lags(counts, bins, moving_average)
    return LaggedRate(
        "identification",
        False,
        Animals(selected=not sightings.is_row[sightings.individual].all()),
        sightings.rule,
        counts,
        grouping,
    )


def _prepare(
    study: xr.Dataset, jackknife: Any, max_lag: Any
) -> tuple[Sightings, np.ndarray | None, int | None]:
    sightings = sightings_of(study)
    if sightings.rule.kind == "group":
        raise NotEstimableError(
            "There are no lags in time, because each group is its own period. If the groups have "
            "times, give the periods a length with set_period(study, '1D'); otherwise read the "
            "data again with time=."
        )
    if sightings.n_periods < 2:
        raise NotEstimableError(
            "There are no lags: all sightings are in one period. If they span some time, choose "
            "shorter periods with set_period."
        )
    # Bonds outlast short blocks, whose errors are then too small; so prefer few and long ones.
    stretches = int(np.clip(sightings.n_periods // _PERIODS_A_STRETCH, *_STRETCHES))
    most = stretches if bouts_of(sightings) is None else _MOST_BOUTS
    blocks = None if jackknife is False else period_blocks(study, sightings, jackknife, most)
    if blocks is not None and blocks.max() >= MAX_BLOCKS:
        raise DataError(
            f"jackknife gives {blocks.max() + 1:,} blocks, and the limit is {MAX_BLOCKS:,}. "
            "Choose longer blocks; a number is their length in periods."
        )
    return sightings, blocks, _as_lag(max_lag, sightings)


def _as_lag(max_lag: Any, sightings: Sightings) -> int | None:
    if isinstance(max_lag, str) and sightings.rule.days is not None:
        try:
            days = PeriodRule.parse(max_lag, None, sightings.period_labels).days
        except DataError:
            days = None
        if days is None or days < sightings.rule.days:
            raise DataError(
                "max_lag must be a number of periods, or a length of at least one period such as "
                f"'90D', not {max_lag!r}."
            )
        return int(round(days / sightings.rule.days, 6))
    return None if max_lag is None else as_int(max_lag, "max_lag")


def _as_flag(standardized: Any) -> bool:
    if not isinstance(standardized, bool | np.bool_):
        raise DataError(f"standardized must be True or False, not {standardized!r}.")
    return bool(standardized)


def _keys(sightings: Sightings, cap: Any) -> Keys:
    return keys_of(sightings, None if cap is None else as_int(cap, "max_keys_per_group"))


def _check(counts: LagCounts, max_lag: int | None, lacking: str) -> None:
    if not len(counts.lags):
        within = f" within max_lag = {max_lag:,} periods. Try a larger max_lag" if max_lag else ""
        raise NotEstimableError(f"There are no lags with data: {lacking}{within}.")
    if not counts.repeats.any():
        warnings.warn(NO_REPEATS, DataWarning, stacklevel=3)
