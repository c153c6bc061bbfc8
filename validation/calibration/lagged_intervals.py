"""The intervals that one run gives, each beside its truth, and their coverage over the runs."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from assocx.lagged import DecayFit, LaggedRate, ModelComparison

FIELDS = ["truth", "estimate", "se", "lower", "upper"]
CURVE_LAGS = ("first", "short", "middle", "last")


def quantities(fit: DecayFit, truth: dict[str, float]) -> list[tuple]:
    """Parameters and derived quantities: their kind, their name, and FIELDS."""
    table = fit._all_estimates(0.05)
    return [
        ("parameter" if name in fit._model.names else "derived", name, truth[name], *values)
        for name, values in zip(table.index, table.to_numpy(), strict=True)
        if name in truth
    ]


def curve_points(
    fit: DecayFit | ModelComparison, longest: int, truth: Callable[[np.ndarray], np.ndarray]
) -> list[tuple]:
    lags = np.array([1, int(longest**0.5), longest // 2, longest])
    points = zip(CURVE_LAGS, truth(lags), fit.predict_interval(lags).to_numpy(), strict=True)
    return [("curve", name, value, *values[1:]) for name, value, values in points]


def band_coverage(rate: LaggedRate, truth: np.ndarray) -> tuple[int, int]:
    """The bins whose limits hold the truth, given at each lag, and the bins that have limits."""
    expected = rate._summing @ (truth * rate._counts.potential) / rate._potential
    lower, upper = rate.conf_int().to_numpy().T
    covered = (lower - 1e-12 <= expected) & (expected <= upper + 1e-12)
    return int(covered.sum()), int(np.isfinite(lower).sum())


def own_mean_coverage(rates: list[LaggedRate]) -> float:
    """The bands' coverage, in per cent, of the rate pooled over all the runs."""
    pooled = pd.concat([rate.counts for rate in rates]).groupby("lag").sum()
    mean = pooled["repeats"] / pooled["potential"]
    counts = [band_coverage(rate, mean[rate._counts.lags].to_numpy()) for rate in rates]
    covered, given = np.sum(counts, axis=0)
    return 100 * covered / given


def coverage(rows: pd.DataFrame) -> pd.Series:
    """A run without a finite interval is counted, and left out of the coverage.

    Where there is no exact truth, the mean of the estimates stands for it.
    """
    truth = rows["truth"].fillna(rows["estimate"].mean())
    given = rows.assign(truth=truth)[rows["se"].notna()]
    return pd.Series(
        {
            "truth": truth.mean(),
            "median estimate": rows["estimate"].median(),
            "SD of error": (given["estimate"] - given["truth"]).std(),
            "median SE": given["se"].median(),
            "coverage, %": 100 * given["truth"].between(given["lower"], given["upper"]).mean(),
            "no interval, %": 100 - 100 * len(given) / len(rows),
        }
    )
