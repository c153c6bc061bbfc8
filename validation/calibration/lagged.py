"""Coverage of the lagged rates' intervals, and how often each criterion picks the true model.

python -m validation.calibration.lagged [runs]
"""

import sys
import warnings
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache, partial

import numpy as np
import pandas as pd

import assocx as asx
from assocx.inference.seeds import spawn_seeds
from assocx.inference.tasks import run_tasks
from assocx.lagged import DecayFit, LaggedRate
from assocx.lagged.reading import poorly_fitted
from assocx.simulate import Simulation, fission_fusion, whitehead_1995
from validation.output import write_table

SEED = 1995
RUNS = 300
SEASONS = [365 * year + day for year in range(8) for day in range(1, 16)]


@dataclass(frozen=True)
class Case:
    """`models` are the true ones, and intervals are judged in the first."""

    simulate: Callable[..., Simulation]
    models: tuple[str, ...]
    truth: Callable[[Simulation], dict[str, float]]
    rate: Callable[..., LaggedRate] = field(default=asx.lagged_association_rate)
    curve: Callable[[Simulation, np.ndarray], np.ndarray] = field(default=Simulation.true_rate)


def lasting(simulation: Simulation) -> dict[str, float]:
    (_, mu), (share, _) = simulation.true_classes.to_numpy()
    return {"p_permanent": share, "mu_casual": mu}


def slow(simulation: Simulation) -> dict[str, float]:
    return {"mu_casual": simulation.true_classes["mu"].iloc[0]}


def dying(simulation: Simulation) -> dict[str, float]:
    (share, fast), (_, slower) = simulation.true_classes.to_numpy()
    return {"p_casual1": share, "mu_casual1": fast, "mu_casual2": slower}


def missed(simulation: Simulation) -> dict[str, float]:
    truth = lasting(simulation)
    return truth | {"p_rapid": 0.3, "p_permanent": 0.7 * truth["p_permanent"]}


def movements(model: str, size: int, leave: float = 0, back: float = 0, death: float = 0) -> Case:
    """Chances a period become rates: a chance q is the rate -log(1 - q)."""
    present, mortality = back / (leave + back) if leave else 1, -np.log1p(-death)
    truth = {"N": size * present}
    if leave:
        turnover = -np.log1p(-leave - back)
        truth |= {"T_in": 1 / (turnover * (1 - present)), "T_out": 1 / (turnover * present)}
    if death:
        truth |= {"mortality": mortality} if leave else {"T_in": 1 / mortality}
    moves = {"leave": leave, "come_back": back, "death": death}
    simulate = partial(fission_fusion, size, size // 4, 400, group_detection=0.25, **moves)
    return Case(
        simulate,
        (model,),
        lambda _: truth,
        asx.lagged_identification_rate,
        Simulation.true_identification_rate,
    )


@cache
def standardized_limit() -> DecayFit:
    """Appendix B is an approximation, so the standardized rate is judged against its own limit."""
    run = fission_fusion(100, 20, 20_000, switch=0.1, group_detection=0.5, detection=0.7, rng=SEED)
    return asx.lagged_association_rate(run.study, standardized=True, max_lag=199).fit(3)


_daily = partial(fission_fusion, 100, 20, 200, switch=0.1, group_detection=0.5)
_units = partial(fission_fusion, switch=0.2, group_detection=0.4)
LASTING, DYING = ("permanent + casual",), ("casual + casual",)
CASES = {
    "a": Case(partial(whitehead_1995, "a"), (*LASTING, "casual"), lasting),
    "b": Case(partial(whitehead_1995, "b"), ("casual", *LASTING), slow),
    "c": Case(partial(whitehead_1995, "c"), LASTING, lasting),
    "c, capped": Case(
        partial(whitehead_1995, "c"),
        LASTING,
        lasting,
        partial(asx.lagged_association_rate, max_keys_per_group=4),
    ),
    "d": Case(partial(whitehead_1995, "d"), LASTING, lasting),
    "e": Case(partial(whitehead_1995, "e"), DYING, dying),
    "daily": Case(_daily, LASTING, lasting),
    "60 days": Case(partial(fission_fusion, 60, 12, 60, switch=0.1), LASTING, lasting),
    "30 days": Case(partial(fission_fusion, 60, 12, 30, switch=0.1), LASTING, lasting),
    "standardized": Case(
        partial(_daily, detection=0.7),
        LASTING,
        lambda _: standardized_limit().params.to_dict(),
        partial(asx.lagged_association_rate, standardized=True),
        lambda _, lags: standardized_limit().predict(lags),
    ),
    "missed": Case(
        partial(_daily, detection=0.7),
        ("rapid + permanent + casual",),
        missed,
        curve=lambda run, lags: 0.7 * run.true_rate(lags),
    ),
    "seasons": Case(partial(_units, 200, 25, SEASONS, n_units=60, death=0.0003), DYING, dying),
    "turnover": Case(partial(_units, 60, 12, 400, n_units=20, death=0.002), DYING, dying),
    "closed": movements("closed", 100),
    "emigration": movements("emigration", 100, death=0.01),
    "return": movements("emigration + return", 150, leave=0.04, back=0.02),
    "return, mortality": movements("emigration + return + mortality", 150, 0.04, 0.02, 0.003),
}


def one_run(case: Case, seed: np.random.SeedSequence) -> tuple[dict, list[dict]]:
    simulation = case.simulate(rng=seed)
    rate = case.rate(simulation.study)
    comparison = rate.compare_models()
    fits, fit = comparison.fits, comparison.fits[case.models[0]]

    def picks(criterion: Callable[[DecayFit], float]) -> bool:
        return min(fits.values(), key=criterion).model in case.models

    counts, curve = rate.counts, rate.to_frame().dropna(subset="se")
    expected = case.curve(simulation, counts.index) * counts["potential"]
    sums = [expected.loc[a:b].sum() for a, b in curve[["first_lag", "last_lag"]].to_numpy()]
    run = {
        "default": comparison.best.model in case.models,
        "QAIC alone": picks(lambda fit: fit.qaic),
        "classical QAIC": picks(lambda fit: fit.k - fit.llf / comparison.c_classical),
        "AIC": picks(lambda fit: fit.aic),
        "band": (sums / curve["potential"]).between(curve["lower"], curve["upper"]).mean(),
        "called a poor fit": not poorly_fitted(fit).empty,
        "called above chance": ", clearly more than chance" in comparison.best.describe(),
    }
    table = fit.to_frame()
    truth = case.truth(simulation)
    return run, [{"parameter": name, "truth": truth[name], **table.loc[name]} for name in truth]


def coverage(rows: pd.DataFrame) -> pd.Series:
    """A run without a finite interval is counted, and left out of the coverage."""
    given = rows[rows["se"].notna()]
    return pd.Series(
        {
            "truth": rows["truth"].mean(),
            "median estimate": rows["estimate"].median(),
            "SD of error": (given["estimate"] - given["truth"]).std(),
            "median SE": given["se"].median(),
            "coverage, %": 100 * given["truth"].between(given["lower"], given["upper"]).mean(),
            "no interval, %": 100 - 100 * len(given) / len(rows),
        }
    )


def study(names: list[str], runs: int, seed: int) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Percentages by society, and coverage by society and parameter."""
    warnings.simplefilter("ignore", asx.FitWarning)
    seeds = dict(zip(CASES, spawn_seeds(seed, len(CASES)), strict=True))
    shares, intervals = {}, {}
    for name in names:
        results = run_tasks(
            partial(one_run, CASES[name]), spawn_seeds(seeds[name], runs), label=name
        )
        shares[name] = 100 * pd.DataFrame([run for run, _ in results]).mean()
        estimates = pd.DataFrame([row for _, rows in results for row in rows])
        intervals[name] = estimates.groupby("parameter", sort=False).apply(coverage)
    return pd.DataFrame(shares).T.rename_axis("society"), pd.concat(intervals, names=["society"])


def main(runs: int) -> None:
    shares, intervals = study(list(CASES), runs, SEED)
    caption = f"{runs} runs of each society."
    choice = shares[["default", "QAIC alone", "classical QAIC", "AIC"]]
    choice.insert(0, "true model", [" or ".join(case.models) for case in CASES.values()])
    write_table("lagged-choice", choice, caption)
    write_table("lagged-coverage", intervals, caption)
    reading = shares.iloc[:, 4:].copy()
    identification = [
        name for name, case in CASES.items() if case.rate is asx.lagged_identification_rate
    ]
    reading.loc[identification, "called above chance"] = np.nan
    write_table("lagged-reading", reading, caption)


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else RUNS)
