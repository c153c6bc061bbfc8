"""How far apart two periods must be before a lasting group no longer links them."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..inference.jackknife import MIN_BLOCKS
from ..kernels.lags import EXPECTED, REPEATS, RESIGHTED
from ..lagged.bins import logarithmic_bins, pooled
from ..lagged.counts import LagCounts, association_counts
from ..study import Sightings
from ..study.blocks import automatic_blocks

_BLOCKS = 12
_LONGEST_LAG = 500_000
_BINS_A_DOUBLING = 3
_LEAST_BINS = 3
_PAIRS_A_BIN = 30
# Standard errors by which a decay, a further decay and a lasting excess must stand out.
_DECAY_Z, _FURTHER_Z, _LASTING_Z = 2.5, 3.5, 3.0
# What is left of casual bonds shifts the test statistic by about its ratio to the chance rate,
# times the number of associates, in standard deviations. This much moves a 5% level to 6%.
_TOLERATED_SHIFT = 0.1
# A lasting excess that loses less than this share over the whole study is level.
_LEVEL = 0.1
_LEAST_STRETCHES = 8


class Spacing(NamedTuple):
    """`periods` is None where no spacing can tell lasting groups from preference."""

    periods: int | None
    reason: str


@dataclass(frozen=True, eq=False)
class _Excess:
    """By bin of lags: the share of resighted associates that are together again, beyond chance."""

    lags: np.ndarray
    lag_weight: np.ndarray  # each lag's share of its bin
    bin_start: np.ndarray
    value: np.ndarray
    influence: np.ndarray  # (block, bin): its squares sum to the jackknife variance
    least_variance: np.ndarray
    chance: float

    @property
    def first_lags(self) -> np.ndarray:
        return self.lags[self.bin_start]

    def standard_error(self, contrasts: np.ndarray, first: int) -> np.ndarray:
        """Of weighted sums (rows) of the bins from `first` on."""
        jackknife = np.square(contrasts @ self.influence[:, first:].T).sum(axis=1)
        return np.sqrt(np.maximum(jackknife, contrasts**2 @ self.least_variance[first:]))


@dataclass(frozen=True, eq=False)
class _Decay:
    """`lasting + height * exp(-(lag - start) / life)`, for each life that fits about as well."""

    start: int
    life: np.ndarray
    height: np.ndarray
    best: int
    z: float
    lasting: float  # the least that the data allow
    level: bool

    def lag_at(self, remainder: float) -> float:
        return self.start + float(np.max(self.life * np.log(self.height / remainder)))


def choose_spacing(
    sightings: Sightings, shuffled: Sightings | None = None, stretch: int = 1
) -> Spacing:
    """The least lag at which the fading part of the excess of repeats no longer matters.

    Args:
        sightings: the study.
        shuffled: a draw from the null, where the repeats expected by chance have no formula.
        stretch: multiplies the lag, for a statistic whose memory is longer than a pair's.
    """
    duration, span = sightings.rule.duration, int(sightings.step[-1] - sightings.step[0])
    excess = _excess(sightings, shuffled)
    if excess is None:
        return Spacing(None, "Too few pairs were seen again to show how long groups last.")
    decay = _fit(excess, 0)
    if decay is None or decay.z < _DECAY_Z or decay.level:
        return Spacing(
            1,
            "Pairs were no likelier to be together again soon than much later: groups do not last.",
        )
    sizes = np.diff(sightings.group_start)
    associates = max(1.0, float(sizes @ (sizes - 1)) / len(sightings.group))
    negligible = _TOLERATED_SHIFT * excess.chance / associates
    life, lag = decay.life[decay.best], decay.lag_at(negligible)
    if decay.lasting > 0:
        # Some bonds plainly outlast the groups, so slower fading is that of preferences.
        lag = min(lag, max(decay.lag_at(decay.lasting / 4), span / _LEAST_STRETCHES))
    else:
        while lag <= span:
            further = _fit(excess, int(np.searchsorted(excess.first_lags, decay.start + 2 * life)))
            if further is None or further.z < _FURTHER_Z or further.level:
                break
            decay = further
            life, lag = decay.life[decay.best], max(lag, decay.lag_at(negligible))
    periods = max(int(np.ceil(max(lag, min(stretch * lag, span / 2)))), 1)
    lasts = f"Casual bonds last about {duration(float(f'{life:.2g}'))}"
    if periods > min(span, excess.lags[-1]):
        return Spacing(
            None,
            f"Bonds were still fading at the longest lags at which pairs were seen again "
            f"({duration(excess.lags[-1])}).",
        )
    return Spacing(periods, f"{lasts}, and after {duration(periods)} little is left of them.")


def _excess(sightings: Sightings, shuffled: Sightings | None) -> _Excess | None:
    blocks = automatic_blocks(sightings, _BLOCKS)
    if blocks[-1] + 1 < MIN_BLOCKS:
        return None
    counts = association_counts(sightings, blocks, _LONGEST_LAG)
    lags, resighted = counts.lags[counts.resighted > 0], counts.resighted[counts.resighted > 0]
    if len(lags) < _LEAST_BINS:
        return None
    narrow = logarithmic_bins(lags, int(_BINS_A_DOUBLING * np.log2((lags[-1] + 1) / lags[0])) + 1)
    bins = pooled(narrow, resighted, min(_PAIRS_A_BIN, resighted.sum() / 10))
    if len(bins) < _LEAST_BINS:
        return None
    bin_start = np.array([members[0] for members in bins])
    value, influence, totals = _share(counts, lags[bin_start], shuffled is None)
    expected = totals[EXPECTED]
    if shuffled is not None:
        null_counts = association_counts(shuffled, blocks, _LONGEST_LAG)
        null_value, null_influence, _ = _share(null_counts, lags[bin_start], False)
        value, influence = value - null_value, influence - null_influence
    # Repeats come in clumps, and the jackknife misses the noise of a bin within one block.
    plain = (expected + 1) / totals[RESIGHTED] ** 2
    clumping = max(1.0, float(np.median(np.square(influence).sum(axis=0) / plain)) / 2)
    return _Excess(
        lags,
        resighted / np.repeat(totals[RESIGHTED], list(map(len, bins))),
        bin_start,
        value,
        influence,
        clumping * plain,
        (expected.sum() + 1) / resighted.sum(),
    )


def _share(counts: LagCounts, first_lags: np.ndarray, less_chance: bool) -> tuple[np.ndarray, ...]:
    """By bin: repeats over resighted associates, each block's influence on that, and the totals."""
    edges = np.append(np.searchsorted(counts.lags, first_lags), len(counts.lags))

    def binned(values: np.ndarray) -> np.ndarray:
        parts = zip(edges[:-1], edges[1:], strict=True)
        return np.stack([values[..., low:high].sum(axis=-1) for low, high in parts], axis=-1)

    totals = binned(counts.totals)
    touching = totals[:, None] - binned(counts.without)
    resighted = np.maximum(totals[RESIGHTED], 1)
    value = (totals[REPEATS] - less_chance * totals[EXPECTED]) / resighted
    own = touching[REPEATS] - less_chance * touching[EXPECTED] - value * touching[RESIGHTED]
    return value, own / resighted, totals


def _fit(excess: _Excess, first: int) -> _Decay | None:
    """Weighted least squares on the bins from `first` on, over a grid of mean lives."""
    if len(excess.value) - first < _LEAST_BINS:
        return None
    skipped = excess.bin_start[first]
    after = excess.lags[skipped:] - excess.lags[skipped]
    life = np.geomspace(after[1] / 4, 10 * after[-1], 120)
    decayed = np.exp(-after / life[:, None]) * excess.lag_weight[skipped:]
    curves = np.add.reduceat(decayed, excess.bin_start[first:] - skipped, axis=1)
    value = excess.value[first:]
    variance = np.maximum(np.square(excess.influence).sum(axis=0), excess.least_variance)
    weight = 1 / variance[first:]
    mean = curves @ weight / weight.sum()
    centred = curves - mean[:, None]
    spread = centred**2 @ weight
    for_height = centred * weight / spread[:, None]
    for_lasting = weight / weight.sum() - mean[:, None] * for_height
    height, lasting = for_height @ value, for_lasting @ value
    gain = np.where(height > 0, height**2 * spread, -np.inf)
    best = int(gain.argmax())
    if height[best] <= 0:
        return None
    error = excess.standard_error(for_height[[best]], first)[0]
    # The bins are correlated, so a difference in fit is worth less than its chi-square.
    loss = (gain[best] - gain) / max(1.0, error**2 * spread[best])
    close, possible = np.flatnonzero(loss <= 1), loss <= _LASTING_Z**2
    least = lasting[possible] - _LASTING_Z * excess.standard_error(for_lasting[possible], first)
    start, end = (lasting[best] + height[best] * curves[best, edge] for edge in (0, -1))
    return _Decay(
        start=int(excess.lags[skipped]),
        life=life[close],
        height=height[close],
        best=int(np.searchsorted(close, best)),
        z=float(height[best] / error),
        lasting=float(least.min()),
        level=bool(start - end < _LEVEL * end and life[best] > after[-1] / _LEAST_STRETCHES),
    )
