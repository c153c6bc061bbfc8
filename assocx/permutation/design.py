"""Which permutations suit a study, and the null models that draw them."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import xarray as xr

from ..errors import DataError, NotEstimableError
from ..inference.arguments import as_choice, as_int
from ..study import PeriodRule, Sightings, group_attributes_of, sightings_of
from ..study.sightings import renumber_runs
from .boundaries import FinerPeriods, finer_periods
from .reshape import as_pairs, with_members, with_periods
from .samplers import Chain, Mixing, Shuffle, chain_of, shuffle_of, swaps_of
from .spacing import Spacing, choose_spacing
from .strata import Strata, strata_of
from .thinning import spaced_sightings

GROUPS = "groups"
GROUPS_WITHIN = "groups_within_periods"
ASSOCIATIONS = "associations"
ASSOCIATIONS_WITHIN = "associations_within_periods"
IDENTITIES_WITHIN = "identities_within_periods"
HELD_CONSTANT = {
    GROUPS: "the size of each group and each animal's number of groups",
    GROUPS_WITHIN: "the size of each group and each animal's number of groups in each period",
    ASSOCIATIONS: "each animal's number of records",
    ASSOCIATIONS_WITHIN: "each animal's number of associates in each period",
    IDENTITIES_WITHIN: (
        "the size and overlap of each period's groups and each animal's number of groups in it"
    ),
}
# Where the study's periods are too short to permute, windows grow until they hold so many groups.
_GROUPS_A_WINDOW = 6
# A spacing of fewer periods means that groups change too fast for those periods to show it well.
_RESOLVED = 4


@dataclass(frozen=True, eq=False)
class NullModel:
    """Draws of permuted sightings. It pickles, and threads can share it.

    Attributes:
        observed: the sightings that are permuted, to compare the draws with.
        scheme: the name of the scheme.
        keeps_presence: every draw has the same animals in each period.
    """

    observed: Sightings
    scheme: str
    keeps_presence: bool
    sampler: Shuffle | Chain
    slot_kind: np.ndarray

    @property
    def mixing(self) -> Mixing | None:
        """How well the chain mixes; None where the draws are exact."""
        return self.sampler.mixing

    def sightings(self, seed: Any) -> Sightings:
        """One draw. The same seed, such as one of `spawn_seeds`, gives the same draw."""
        return with_members(self.observed, self.sampler.draw(states(seed, 1)[0]))


def states(seed: Any, n: int) -> np.ndarray:
    """One starting state of the kernels' generator for each draw."""
    return np.random.default_rng(seed).integers(2**64, size=n, dtype=np.uint64)


@dataclass(frozen=True, eq=False)
class Design:
    """A study with the scheme, strata and windows under which it is permuted.

    `windows` is `whole` in the periods within which animals are permuted and between which lags
    are counted. They are the study's own unless those are too short.
    """

    whole: Sightings
    windows: Sightings
    scheme: str
    automatic: bool
    timed: bool
    strata: Strata
    finer: FinerPeriods | None = None
    # Whether animals trade identities only with those that have as many sightings in the period.
    keeps_counts: bool = True

    def trading_all_records(self) -> "Design":
        """For records of pairs: any two animals of a period may trade all their associates."""
        windows = as_pairs(self.windows)
        return replace(
            self, whole=windows, windows=windows, scheme=IDENTITIES_WITHIN, keeps_counts=False
        )

    @property
    def pooled(self) -> bool:
        return self.windows is not self.whole

    @property
    def mostly_single_groups(self) -> bool:
        return self.scheme not in (GROUPS, ASSOCIATIONS) and _crowd(self.windows) < 2

    def classical_model(self, rng: np.random.Generator, thorough: bool = False) -> NullModel:
        """Permutes all the sightings, as though groups never lasted."""
        return self._model(self.whole, self.windows, self.scheme, rng, thorough)

    def spaced(self, spacing: int) -> Sightings:
        """The sightings to compare, `spacing` windows apart."""
        return spaced_sightings(self.windows, spacing, self.scheme not in (GROUPS, ASSOCIATIONS))

    def spaced_model(
        self, spaced: Sightings, rng: np.random.Generator, thorough: bool = False
    ) -> NullModel:
        return self._model(spaced, spaced, self.spaced_scheme, rng, thorough)

    @property
    def spaced_scheme(self) -> str:
        # Swaps take the groups of one period to be independent, which repeated scans are not.
        repeated = self.scheme == GROUPS_WITHIN and not self.windows.one_group_a_period
        return IDENTITIES_WITHIN if self.automatic and repeated else self.scheme

    def is_classical(self, asked: int | None, spacing: int) -> bool:
        """Whether the spaced model would be the classical one."""
        same = self.spaced_scheme == self.scheme and not (self.pooled and self.automatic)
        return asked == 1 or (spacing == 1 and same)

    def spacing(self, asked: int | None, rng: np.random.Generator, stretch: int = 1) -> Spacing:
        """The user's spacing, or else the one that the data call for."""
        if not self.timed:
            if asked not in (None, 1):
                raise DataError("spacing needs times, and this study has none. Leave it out.")
            return Spacing(1, "The study has no times, so its records are taken as independent.")
        if asked is not None:
            return Spacing(asked, "The spacing was given, not chosen from the data.")
        chosen = self._spacing_in(self.windows, rng, stretch)
        if chosen.periods == 1 and self.pooled and self.windows.rule.period not in ("1D", 1):
            return Spacing(2, "Every other period is left out, since a group may straddle two.")
        if self.finer and chosen.periods and chosen.periods < _RESOLVED:
            fine = self._spacing_in(self.finer.sightings, rng, stretch)
            return self.finer.widen(chosen, fine, self.windows)
        return chosen

    def _spacing_in(self, windows: Sightings, rng: np.random.Generator, stretch: int) -> Spacing:
        shuffled = None
        if self.strata.names or not (windows.one_group_a_period or not windows.has_groups):
            shuffle = shuffle_of(windows, self.strata.of_slots(windows))
            if shuffle:
                shuffled = with_members(windows, shuffle.draw(states(rng, 1)[0]))
        return choose_spacing(windows, shuffled, stretch)

    def _model(
        self,
        sightings: Sightings,
        windows: Sightings,
        scheme: str,
        rng: np.random.Generator,
        thorough: bool,
    ) -> NullModel:
        within = scheme not in (GROUPS, ASSOCIATIONS)
        # Records that are each a period are swapped as they stand, so a window may repeat a pair.
        distinct = scheme == ASSOCIATIONS_WITHIN and sightings is windows
        if distinct:
            sightings = windows = as_pairs(windows)
        sampler: Shuffle | Chain | None
        kind = self.strata.of_slots(sightings)
        if distinct:  # an animal without an associate stays without
            kind = 2 * kind + (np.diff(sightings.group_start) == 1)[sightings.group]
        if scheme == IDENTITIES_WITHIN or (scheme == GROUPS_WITHIN and windows.one_group_a_period):
            sampler = shuffle_of(windows, kind, self.keeps_counts)
        else:
            swaps = swaps_of(sightings, windows.group_period * within, kind, distinct)
            sampler = chain_of(swaps, rng, thorough)
        if sampler is None:
            raise NotEstimableError(self._why_stuck(scheme, windows))
        keeps_presence = within and sightings is windows
        return NullModel(sightings, scheme, keeps_presence, sampler, kind)

    def _why_stuck(self, scheme: str, windows: Sightings) -> str:
        held = HELD_CONSTANT[scheme] + (", within the strata" if self.strata.names else "")
        advice = ""
        if scheme not in (GROUPS, ASSOCIATIONS) and 1 < windows.n_periods == windows.n_groups:
            free = GROUPS if self.whole.has_groups else ASSOCIATIONS
            advice = (
                " Each period holds one group, so use longer periods. In Python or R, a closed "
                f"population can also be tested with scheme={free!r}."
            )
        return (
            f"No permutation exists: no animal can change companions while keeping {held}.{advice}"
        )


def design_of(study: xr.Dataset, scheme: Any, strata: Any) -> Design:
    """Check a user's `scheme` and `strata`, and settle what "auto" means for this study."""
    whole = sightings_of(study)
    scheme = as_choice("auto" if scheme is None else scheme, "scheme", ["auto", *HELD_CONSTANT])
    if scheme in (GROUPS, GROUPS_WITHIN):
        whole.require_groups(f"scheme={scheme!r}")
    elif scheme == ASSOCIATIONS and whole.has_groups:
        raise DataError(f"scheme={scheme!r} is for records of pairs. For groups use {GROUPS!r}.")
    by_group = whole.rule.kind == "group"
    automatic, timed, windows = scheme == "auto", "group_time" in study or not by_group, whole
    if by_group and scheme == ASSOCIATIONS_WITHIN and whole.has_groups:
        raise DataError(f"scheme={scheme!r} needs periods of several groups: see set_period.")
    if by_group and timed:
        windows = _windows(whole, group_attributes_of(study, whole)["time"].to_numpy())
    elif timed and automatic and whole.focal and _crowd(whole) < 2:
        windows = _windows(whole, whole.period_labels[whole.group_period])
    if automatic and whole.has_groups:
        scheme = GROUPS_WITHIN if timed else GROUPS
    elif automatic:
        scheme = ASSOCIATIONS_WITHIN if timed else ASSOCIATIONS
    finer = None
    if windows is whole and "group_time" in study:
        finer = finer_periods(whole, study["group_time"].to_numpy()[whole.group_row])
    return Design(whole, windows, scheme, automatic, timed, strata_of(study, whole, strata), finer)


def spacing_argument(spacing: Any) -> int | None:
    """None for "auto"."""
    if spacing is None or (isinstance(spacing, str) and spacing.lower() == "auto"):
        return None
    if isinstance(spacing, str):
        raise DataError(f"spacing must be 'auto' or a number of periods, not {spacing!r}.")
    return min(as_int(spacing, "spacing"), 2**60)


def _crowd(sightings: Sightings) -> float:
    """The number of groups in the period of the median group."""
    return float(np.median(np.diff(sightings.period_start)[sightings.group_period]))


def _windows(whole: Sightings, times: np.ndarray) -> Sightings:
    """Days or units of time if they hold several groups, or else the least doubling that does."""
    dated = times.dtype.kind == "M"
    gaps = np.diff(renumber_runs(times)[0])
    length = 1 if dated or not len(gaps) or (times % 1 == 0).all() else float(gaps.min())
    enough = 2
    while True:
        rule = PeriodRule.parse(f"{length}D" if dated else length, None, times)
        if length != 1:  # counted from the start, so that doubling ends with a single window
            rule = replace(rule, anchor=_position(times))
        windows = with_periods(whole, rule, rule.steps(times))
        if windows.n_periods == 1 or _crowd(windows) >= enough:
            return windows
        length, enough = 2 * length, _GROUPS_A_WINDOW


def _position(times: np.ndarray) -> float:
    """The first time, or its midnight, in the unit of a rule's anchor."""
    if times.dtype.kind == "M":
        return int(times[0].astype("datetime64[D]").astype("datetime64[us]").view(np.int64))
    return float(times[0])
