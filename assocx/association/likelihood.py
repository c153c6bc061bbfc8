"""The beta-binomial likelihood of Whitehead (2008, Appendix), in closed form.

It is a sum of one term in x, one in d - x and one in d, so three histograms hold all the data.
Parameters are the logit of the mean and the log of the precision a + b.
"""

import numpy as np
from scipy import special

from .census import Census
from .moments import Fit, squared_cv

# Past these, S is within 0.1% of its largest value, or below 0.001.
_LEAST_PRECISION, _LARGEST_SHAPE = 1e-7, 1e6
_LOGIT_RANGE = 40.0
_STEP = 1e-3


class _Score:
    def __init__(self, census: Census) -> None:
        x, d = census.pairs.x, census.pairs.d
        self._histograms = [np.unique(x, return_counts=True)]
        for values in (d - x, d):
            distinct, count = np.unique(values, return_counts=True)
            self._histograms.append(
                (np.append(distinct, census.apart_d), np.append(count, census.apart_n))
            )

    def __call__(self, logit: float, log_precision: float) -> np.ndarray:
        a, b = _shapes(logit, log_precision)
        together, apart, either = self._sums(a, b, a + b)
        return np.array(
            [a * b / (a + b) * (together - apart), a * together + b * apart - (a + b) * either]
        )

    def best_logit(self, log_precision: float) -> float:
        from scipy.optimize import brentq

        def balance(logit: float) -> float:
            together, apart = self._sums(*_shapes(logit, log_precision))
            return np.log(together / apart)

        return brentq(balance, -_LOGIT_RANGE, _LOGIT_RANGE, xtol=1e-11)

    def profile(self, log_precision: float) -> float:
        return self(self.best_logit(log_precision), log_precision)[1]

    def _sums(self, *shapes: float) -> list[float]:
        return [
            count @ _digamma_step(values, shape)
            for (values, count), shape in zip(self._histograms, shapes, strict=False)
        ]


def fit_likelihood(census: Census, moments: Fit) -> Fit:
    """The maximum. On a boundary, which has no curvature, it borrows the slopes of `moments`."""
    from scipy.optimize import brentq

    if moments.mean == 1:
        return moments
    score, cv2 = _Score(census), squared_cv(census, census.pairs.x / census.pairs.d)
    low, high = np.log([_LEAST_PRECISION, _LARGEST_SHAPE / moments.mean])
    if score.profile(low) <= 0:  # every pair is always or never together
        mean = special.expit(score.best_logit(low))
        return Fit((1 - mean) / mean, mean, cv2, moments.slopes)
    if score.profile(high) >= 0:
        return Fit(0.0, special.expit(score.best_logit(high)), cv2, moments.slopes)
    log_precision = brentq(score.profile, low, high, xtol=1e-9)
    best = np.array([score.best_logit(log_precision), log_precision])
    a, b = _shapes(*best)
    mean, S2 = a / (a + b), b / a / (a + b + 1)
    information = [
        (score(*best - step) - score(*best + step)) / (2 * _STEP) for step in _STEP * np.eye(2)
    ]
    gradients = np.array([[-S2, -S2 * (a + b) / (a + b + 1)], [mean * (1 - mean), 0]])
    return Fit(S2, mean, cv2, gradients @ np.linalg.pinv(information) @ _score_slopes(census, a, b))


def _shapes(logit: float, log_precision: float) -> tuple[float, float]:
    precision = np.exp(log_precision)
    return precision * special.expit(logit), precision * special.expit(-logit)


def _digamma_step(n: np.ndarray, shape: float) -> np.ndarray:
    """digamma(shape + n) - digamma(shape), without cancellation where the shape is large."""
    if shape < 1e3:
        return special.digamma(shape + n) - special.digamma(shape)
    end = shape + n
    return np.log1p(n / shape) + n / (2 * shape * end) + (shape**-2 - end**-2) / 12


def _score_slopes(census: Census, a: float, b: float) -> np.ndarray:
    """What one association adds to the score: the rarer outcome is the one that could change."""
    x, d = census.pairs.x, census.pairs.d
    index, y = x / d, d - x
    together = (1 - index) / (a + x - 1) + index / (a + x)
    apart = (1 - index) / (b + y) + index / (b + np.where(y >= 1, y - 1, y))
    return np.array([a * b / (a + b) * (together + apart), a * together - b * apart])
