"""The sampling variance of S and of the mean, given who was seen when.

Pairs seen in one group are not independent, nor are neighbouring periods. So each block of
periods is one observation: its residuals x - index * d, times the estimator's slopes, are summed
over pairs. That is a linear jackknife, and needs only the pairs that were ever together.

S squared is quadratic in the periods. Any jackknife counts the variance of its quadratic part
twice, and near S = 0 or in sparse data there is no other part. It is estimated from the products
of two blocks' residuals, and taken off once.
"""

from typing import NamedTuple

import numpy as np

from ..inference.jackknife import MIN_BLOCKS
from ..inference.tasks import batches, iter_tasks
from .census import Census
from .formulas import denominator, ratio
from .moments import Fit, moment_sums, moment_terms
from .pairs import PairCounter, Pairs, Tallies

_CELLS_A_TASK = 100_000


class Variances(NamedTuple):
    """Of S squared and the mean by each fit, and of the quadratic part of the moment S squared."""

    by_fit: np.ndarray  # (fit, 2)
    quadratic: float
    df: float


def independent_variances(census: Census, fits: list[Fit]) -> Variances:
    """For bare counts: binomial, with independent pairs. The first fit is by moments."""
    linear, quadratic = _binomial_terms(census, fits)
    return Variances(_counted_once(linear.sum(axis=1), quadratic.sum()), quadratic.sum(), np.inf)


def block_variances(
    census: Census, fits: list[Fit], counter: PairCounter, block: np.ndarray
) -> Variances:
    """From blocks of periods. The first fit is by moments."""
    share = effort_shares(counter, block)
    if len(share) < MIN_BLOCKS:
        return Variances(np.full((len(fits), 2), np.nan), np.nan, np.nan)
    pairs = census.pairs
    slopes = np.concatenate([fit.slopes for fit in fits])
    # The slopes of S come from the same few periods as the residuals, which shrinks both.
    slopes[::2] *= np.sqrt(np.maximum(pairs.d - 1, 1) / np.maximum(pairs.d - 2, 1))
    curvature, tally = _curvature(census), counter.tally_by(block)

    def summed(batch: range) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        part = slice(batch.start, batch.stop)
        some = pairs.where(part)
        x, d = _split_counts(counter.index, some, tally(some.a, some.b))
        elsewhere = 1 - d / some.d[:, None]
        spread_out = (some.d >= 3) & (elsewhere.min(axis=1) > 1e-9)
        residual = x - (some.x / some.d)[:, None] * d
        residual *= spread_out[:, None] / np.sqrt(np.maximum(elsewhere, 1e-9))
        excess = x - (np.maximum(some.x - 2, 0) / np.maximum(some.d - 2, 1))[:, None] * d
        products = (excess.T * (curvature[part] * spread_out)) @ excess
        return slopes[:, part] @ residual, products, spread_out

    influence, products = np.zeros((len(slopes), len(share))), np.zeros((len(share), len(share)))
    flags = []
    tasks = batches(len(pairs.x), _CELLS_A_TASK // len(share))
    for first, second, flag in iter_tasks(summed, tasks, label="Errors of S"):
        influence += first
        products += second
        flags.append(flag)
    spread_out = np.concatenate(flags)
    linear, quadratic = _binomial_terms(census, fits)
    jackknife = _with_hidden_pairs((influence**2).sum(axis=1), linear, spread_out)
    if len(share) > MIN_BLOCKS:
        between = _with_hidden_pairs(_quadratic_variance(products, share), quadratic, spread_out)
    else:
        between = jackknife[0] * np.nan_to_num(ratio(quadratic.sum(), linear[0].sum()))
    within_too = between * (1 - 1 / len(block)) / (1 - share @ share)
    return Variances(_counted_once(jackknife, between), within_too, degrees_of_freedom(share))


def effort_shares(counter: PairCounter, block: np.ndarray) -> np.ndarray:
    """Each block's share of the identifications."""
    effort = np.bincount(block[counter.sightings.presence.period])
    return effort / effort.sum()


def degrees_of_freedom(share: np.ndarray) -> float:
    """One fewer than the number of equal blocks that would tell as much."""
    return max(float(1 / (share @ share)) - 1, 1.0)


def _counted_once(jackknife: np.ndarray, quadratic: float) -> np.ndarray:
    twice_counted = min(quadratic / jackknife[0], 0.5) if jackknife[0] else 0.0
    return jackknife.reshape(-1, 2) * [1 - twice_counted, 1]


def _split_counts(index: str, pairs: Pairs, tallies: Tallies) -> tuple[np.ndarray, np.ndarray]:
    """`x` and `d` by block, so that each adds up to the pair's own."""
    x, n_a, n_b, both = tallies
    if index != "square_root":
        return x, denominator(index, x, n_a, n_b, both)
    shares = n_a / n_a.sum(axis=1, keepdims=True) + n_b / n_b.sum(axis=1, keepdims=True)
    return x, pairs.d[:, None] * shares / 2


def _curvature(census: Census) -> np.ndarray:
    """What each ordered pair of periods together adds to the moment S squared."""
    x, d = census.pairs.x, census.pairs.d
    scale = census.n_repeated / moment_sums(x, d, census.excess)[0] ** 2
    return scale * moment_terms(x, d, census.excess)[1] / (x * np.maximum(x - 1, 1))


def _binomial_terms(census: Census, fits: list[Fit]) -> tuple[np.ndarray, np.ndarray]:
    """Each pair's part in the jackknife and in the quadratic variance, were it independent."""
    x, d = census.pairs.x, census.pairs.d
    y, apart = d - x, 1 - fits[0].mean
    # With too few periods to estimate its own chance of being apart, a pair takes the mean.
    for_S = x * np.where(d >= 3, y / np.maximum(d - 2, 1), apart)
    for_mean = x * np.where(d >= 2, y / np.maximum(d - 1, 1), apart)
    linear = np.concatenate([fit.slopes**2 * [for_S, for_mean] for fit in fits])
    own = y * np.maximum(y - 1, 0) / np.maximum((d - 2) * (d - 3), 1)
    return linear, 2 * _curvature(census) ** 2 * x * (x - 1) * np.where(d >= 4, own, apart**2)


def _with_hidden_pairs(
    variance: np.ndarray, binomial: np.ndarray, spread_out: np.ndarray
) -> np.ndarray:
    """Add the pairs that leave no residual, taking them to be as dependent as the others."""
    shown, hidden = binomial @ spread_out, binomial @ ~spread_out
    return variance + hidden * np.where(shown > 0, np.maximum(ratio(variance, shown), 1), 1)


def _quadratic_variance(products: np.ndarray, share: np.ndarray) -> np.ndarray:
    """Twice the squared interactions of two blocks, after each block's own effect is fitted."""
    n, between = len(share), 1 - np.eye(len(share))
    products = products * between
    # Weighted least squares for products[b, c] = share[b] * share[c] * (effect[b] + effect[c]).
    weights = np.outer(share, share) * between
    effect = np.linalg.solve(np.diag(weights.sum(axis=1)) + weights, products.sum(axis=1))
    interaction = products - weights * np.add.outer(effect, effect)
    return 2 * (n - 1) / (n - 3) * (interaction**2).sum()
