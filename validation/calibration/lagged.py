"""Coverage of the lagged rates' intervals, and how often each criterion picks the true model.

python -m validation.calibration.lagged [runs]
"""

import sys
import warnings
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cache, partial

import numpy as np
import pandas as pd
import xarray as xr

import assocx as asx
from assocx.inference.seeds import spawn_seeds
from assocx.inference.tasks import run_tasks
from assocx.lagged import DecayFit, LaggedRate
from assocx.lagged.reading import poorly_fitted
from assocx.simulate import Simulation, fission_fusion, whitehead_1995
from assocx.study import StudyTables
from validation.calibration.lagged_intervals import (
    CURVE_LAGS,
    FIELDS,
    band_coverage,
    coverage,
    curve_points,
    own_mean_coverage,
    quantities,
)
from validation.output import write_table

SEED = 1995
RUNS = 200
CYCLE = 14.6
SEASONS = [365 * year + day for year in range(8) for day in range(1, 16)]


@dataclass(frozen=True)
class Case:
    """`models` are the true ones; intervals are judged in the first. NaN is an unknown truth."""

    simulate: Callable[..., Simulation]
    models: tuple[str, ...]
    truth: Callable[[Simulation], dict[str, float]]
    rate: Callable[..., LaggedRate] = field(default=asx.lagged_association_rate)
    curve: Callable[[Simulation, np.ndarray], np.ndarray] = field(default=Simulation.true_rate)


def lasting(simulation: Simulation) -> dict[str, float]:
    (_, mu), (share, _) = simulation.true_classes.to_numpy()
    return {"p_permanent": share, "mu_casual": mu, "unit_size": 1 + simulation.true_M * share}


def slow(simulation: Simulation) -> dict[str, float]:
    return {"mu_casual": simulation.true_classes["mu"].iloc[0]}


def dying(simulation: Simulation) -> dict[str, float]:
    (share, fast), (_, slower) = simulation.true_classes.to_numpy()
    return {"p_casual1": share, "mu_casual1": fast, "mu_casual2": slower}


def missed(simulation: Simulation) -> dict[str, float]:
    truth = lasting(simulation)
    return truth | {
        "p_rapid": 0.3,
        "p_permanent": 0.7 * truth["p_permanent"],
        "unit_size": 1 + 0.7**2 * (truth["unit_size"] - 1),
    }


def own_lasting(lags: np.ndarray, p_permanent: float = 0.2, mu_casual: float = 0.1) -> np.ndarray:
    return p_permanent + (1 - p_permanent) * np.exp(-mu_casual * lags)


def own_dying(
    lags: np.ndarray, p_casual1: float = 0.5, mu_casual1: float = 0.3, mu_casual2: float = 0.001
) -> np.ndarray:
    return p_casual1 * np.exp(-mu_casual1 * lags) + (1 - p_casual1) * np.exp(-mu_casual2 * lags)


@dataclass(frozen=True)
class Tides:
    """25 pairs, each together with a chance that rises and falls with its own phase."""

    study: xr.Dataset

    @classmethod
    def simulate(cls, rng: np.random.SeedSequence) -> "Tides":
        generator, days, pairs = np.random.default_rng(rng), np.arange(200), 25
        angle = 2 * np.pi * (days[:, None] / CYCLE + generator.random(pairs))
        apart = generator.random(angle.shape) > (1 + np.cos(angle)) / 2
        opens_group = np.stack([np.ones_like(apart), apart], axis=2).ravel()
        groups = pd.DataFrame({"time": days.repeat(2 * pairs)[opens_group]})
        animals = pd.DataFrame(index=[f"A{number:02}" for number in range(2 * pairs)])
        individual, group = np.tile(np.arange(2 * pairs), len(days)), np.cumsum(opens_group) - 1
        return cls(StudyTables(animals, groups, individual, group).build())

    def true_rate(self, lags: np.ndarray) -> np.ndarray:
        return 0.5 + np.cos(2 * np.pi * np.asarray(lags) / CYCLE) / 4


class SameUnits(np.random.Generator):
    """Deals the animals into the same units in every run, so that the runs share one truth."""

    def integers(self, *args, **kwargs):  # type: ignore[no-untyped-def]
        return np.random.default_rng(SEED).integers(*args, **kwargs)


def movements(model: str, size: int, leave: float = 0, back: float = 0, death: float = 0) -> Case:
    """Chances a period become rates: a chance q is the rate -log(1 - q)."""
    present, mortality = back / (leave + back) if leave else 1, -np.log1p(-death)
    truth = {"N": size * present}
    if leave:
        turnover = -np.log1p(-leave - back)
        truth |= {"T_in": 1 / (turnover * (1 - present)), "T_out": 1 / (turnover * present)}
        truth |= {"population": size}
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


def unequal(case: Case) -> Case:
    """N is then too small, as the method warns, so estimates are judged against their mean."""
    return replace(
        case,
        simulate=partial(case.simulate, detection=(0.2, 1)),
        truth=lambda run: dict.fromkeys(case.truth(run), np.nan),
        curve=lambda _, lags: np.full(len(lags), np.nan),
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
CASES |= {f"{name}, unequal": unequal(CASES[name]) for name in ("closed", "emigration", "return")}
CASES["cyclical"] = Case(
    Tides.simulate,
    ("rapid + permanent + cyclical",),
    lambda _: {"p_rapid": 0.25, "p_permanent": 0.25, "p_cyclical": 0.5, "cycle": CYCLE},
    curve=Tides.true_rate,
)
OWN = {"d": own_lasting, "daily": own_lasting, "seasons": own_dying, "turnover": own_dying}
AVERAGED = ["c", "d", "e", "daily", "30 days", "seasons", "turnover", "return"]
INTERMEDIATE = ["c", "d", "e", "daily", "30 days", "standardized", "missed", "seasons", "turnover"]


def one_run(name: str, seed: np.random.SeedSequence) -> tuple[dict, list[tuple], LaggedRate]:
    case = CASES[name]
    simulation = case.simulate(rng=seed)
    rate, model = case.rate(simulation.study), case.models[0]
    comparison = rate.compare_models(
        [2, 3, "rapid + permanent", model] if name == "cyclical" else None
    )
    fits = {"likelihood": comparison.fits[model], "least squares": rate.fit(model, "least_squares")}
    if name in OWN:
        fits["own function"] = rate.fit(OWN[name])

    def picks(criterion: Callable[[DecayFit], float]) -> bool:
        return min(comparison.fits.values(), key=criterion).model in case.models

    lags, curve = rate._counts.lags, partial(case.curve, simulation)
    covered, given = band_coverage(rate, curve(lags))
    run = {
        "default": comparison.best.model in case.models,
        "QAIC alone": picks(lambda fit: fit.qaic),
        "classical QAIC": picks(lambda fit: fit.k - fit.llf / comparison.c_classical),
        "AIC": picks(lambda fit: fit.aic),
        "band": covered / given,
        "called a poor fit": not poorly_fitted(fits["likelihood"]).empty,
        "called above chance": np.nan
        if rate.kind == "identification"
        else ", clearly more than chance" in comparison.best.describe(),
    }
    truth = case.truth(simulation)
    truth |= {key.replace("mu_", "duration_"): 1 / truth[key] for key in truth if "mu_" in key}
    rows = []
    for method, fit in fits.items():
        found = quantities(fit, truth) + curve_points(fit, lags[-1], curve)
        rows += [(method, *row) for row in found]
    if name in AVERAGED:
        rows += [("averaged", *row) for row in curve_points(comparison, lags[-1], curve)]
    return run, rows, rate


def intermediate_run(name: str, seed: np.random.SeedSequence) -> LaggedRate:
    simulation = CASES[name].simulate(rng=SameUnits(np.random.PCG64(seed)))
    return asx.intermediate_association_rate(simulation.study, standardized=name == "standardized")


def study(names: list[str], runs: int, seed: int) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Percentages by society, and coverage by society, fit, kind of quantity and quantity."""
    warnings.simplefilter("ignore", asx.FitWarning)
    seeds = dict(zip(CASES, spawn_seeds(seed, len(CASES)), strict=True))
    shares, intervals, labels = {}, {}, ["fit", "kind", "quantity"]
    for name in names:
        run_seeds = spawn_seeds(seeds[name], runs)
        scores, rows, rates = zip(
            *run_tasks(partial(one_run, name), run_seeds, label=name), strict=True
        )
        shares[name] = 100 * pd.DataFrame(scores).mean()
        if name.endswith("unequal"):
            shares[name]["band"] = own_mean_coverage(list(rates))
        if name in INTERMEDIATE:
            intermediate = run_tasks(partial(intermediate_run, name), run_seeds)
            shares[name]["intermediate band"] = own_mean_coverage(intermediate)
        estimates = pd.DataFrame([row for run in rows for row in run], columns=labels + FIELDS)
        intervals[name] = estimates.groupby(labels, sort=False).apply(coverage)
    return pd.DataFrame(shares).T.rename_axis("society"), pd.concat(intervals, names=["society"])


def main(runs: int) -> None:
    shares, intervals = study(list(CASES), runs, SEED)
    caption = f"{runs} runs of each society."
    choice = shares[["default", "QAIC alone", "classical QAIC", "AIC"]]
    choice.insert(0, "true model", [" or ".join(case.models) for case in CASES.values()])
    write_table("lagged-choice", choice, caption)
    reading = shares[["band", "intermediate band", "called a poor fit", "called above chance"]]
    write_table("lagged-reading", reading, caption)

    def part(fit: str, kind: str) -> pd.DataFrame:
        return intervals.query("fit == @fit and kind == @kind").droplevel(["fit", "kind"])

    write_table("lagged-coverage", part("likelihood", "parameter"), caption)
    write_table("lagged-derived", part("likelihood", "derived"), caption)
    others = intervals.query("kind != 'curve'").droplevel("kind")
    squares, own = (others.xs(fit, level="fit") for fit in ("least squares", "own function"))
    write_table("lagged-least-squares", squares.iloc[:, 2:], caption)
    write_table("lagged-own", own, caption)
    curves = intervals.xs("curve", level="kind")
    table = curves["coverage, %"].unstack("quantity")[list(CURVE_LAGS)]
    table["no interval, %"] = curves["no interval, %"].groupby(["society", "fit"]).max()
    write_table("lagged-curves", table.loc[curves.index.droplevel("quantity").unique()], caption)


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else RUNS)
