"""Do the permutation tests hold their level, and do they find what is there?

Run as `python -m validation.calibration.permutation [PART ...]`, with parts among schemes,
default, long_periods, dyads and gregariousness.
"""

import sys
from collections.abc import Callable
from functools import partial
from typing import Any
from zlib import crc32

import numpy as np
import pandas as pd
import xarray as xr

from assocx import NotEstimableError, gregariousness_test, preference_test, set_period
from assocx.inference.seeds import spawn_seeds
from assocx.inference.tasks import run_tasks
from assocx.simulate import fission_fusion, whitehead_1995
from validation.output import write_table

from . import null_societies as nulls

RUNS, POWER_RUNS, PERMUTATIONS, LEVEL = 1000, 100, 99, 0.05
Society = Callable[..., xr.Dataset]


def society(record: Callable[..., xr.Dataset] | None = None, **settings: Any) -> Society:
    """40 animals in 8 groups, of which half are found on each of 100 days, unless changed."""
    usual = {"n_individuals": 40, "n_groups": 8, "periods": 100, "group_detection": 0.5}

    def make(rng: np.random.Generator, units: bool = False) -> xr.Dataset:
        given = usual | settings
        given |= {"n_units": given["n_individuals"] // 2} if units else {}
        study = fission_fusion(**given, rng=rng).study
        return record(study, rng) if record else study

    return make


def _paper(rng: np.random.Generator, units: bool = False) -> xr.Dataset:
    return whitehead_1995("d" if units else "a", rng).study


def _in_periods(period: Any) -> Callable[..., xr.Dataset]:
    return lambda study, _: set_period(study, period)


OPEN = {"death": 0.02, "detection": (0.2, 0.9)}
SCHEMES: dict[str, tuple[Society, dict[str, Any]]] = {
    "groups": (nulls.free_groups, {"scheme": "groups"}),
    "groups within periods, exact": (society(periods=30, **OPEN), {}),
    "groups within periods, chain": (partial(nulls.free_groups, periods=20), {}),
    "groups within periods and clans": (society(periods=30, n_clans=2), {"strata": "clan"}),
    "identities within periods": (
        society(_in_periods(3), periods=60),
        {"scheme": "identities_within_periods"},
    ),
    "associations within periods": (nulls.free_associations, {}),
    "associations": (nulls.free_records, {}),
}
DEFAULT: dict[str, Society] = {
    "births and deaths": society(death=0.02),
    "unequal identifiability": society(periods=60, detection=(0.2, 0.9)),
    "visits": society(periods=60, leave=0.05, come_back=0.05),
    "switch 0.75, 20 days": society(switch=0.75, periods=20),
    "switch 0.5": society(switch=0.5),
    "switch 0.2": society(switch=0.2),
    "switch 0.05": society(switch=0.05),
    "switch 0.05, 30 days": society(switch=0.05, periods=30),
    "switch 0.05, 250 days": society(switch=0.05, periods=250),
    "switch 0.2, all animals seen": society(switch=0.2, periods=60, group_detection=1),
    "switch 0.2, deaths, unequal identifiability": society(switch=0.2, **OPEN),
    "switch 0.2, a tenth of 100 animals seen": society(
        switch=0.2, n_individuals=100, n_groups=25, group_detection=0.1
    ),
    "switch 0.2, about 30 groups in all": society(switch=0.2, periods=30, group_detection=0.12),
    "Whitehead's (1995) society a, or d": _paper,
    "three scans a period": society(
        _in_periods(3), switch=0.2, periods=90, detection=(0.4, 0.9), group_detection=0.7
    ),
    "each group a period": society(_in_periods("group"), switch=0.2, periods=60, death=0.01),
    "pairs from groups": society(
        lambda study, _: nulls.as_pair_records(study), switch=0.2, periods=60, death=0.01
    ),
    "focal animals' neighbours": society(nulls.as_pair_records, switch=0.2, periods=60),
    "one focal animal a group": society(switch=0.2, keys_per_group=1, death=0.01),
    "one focal follow a day": society(
        switch=0.2, periods=200, groups_per_period=1, keys_per_group=1, death=0.005
    ),
}


def _in_long_periods(period: str, days: int, **settings: Any) -> Society:
    usual = {"n_individuals": 24, "n_groups": 6, "switch": 0.1, "group_detection": 0.15}
    return society(_in_periods(period), periods=days, start="2021-01-01", **usual | settings)


LONG_PERIODS: dict[str, Society] = {
    "5 months": _in_long_periods("1M", 150),
    "5 months, 40% found": _in_long_periods("1M", 150, group_detection=0.4),
    "5 months, 60 animals in 12 groups": _in_long_periods("1M", 150, n_individuals=60, n_groups=12),
    "4 months": _in_long_periods("1M", 120),
    "6 months": _in_long_periods("1M", 180),
    "12 months, 40% found": _in_long_periods("1M", 365, group_detection=0.4),
    "6 weeks, switch 0.3, 40% found": _in_long_periods("1W", 38, switch=0.3, group_detection=0.4),
    "22 weeks, switch 0.3": _in_long_periods("1W", 150, switch=0.3),
}
DYADS = [
    "births and deaths",
    "unequal identifiability",
    "switch 0.5",
    "switch 0.2",
    "switch 0.05, 250 days",
    "three scans a period",
]
GREGARIOUSNESS = [
    "unequal identifiability",
    "switch 0.5",
    "switch 0.2, deaths, unequal identifiability",
    "switch 0.05, 250 days",
    "three scans a period",
    "pairs from groups",
]


def repeated(name: str, runs: int, one: Callable[[np.random.Generator], Any]) -> pd.DataFrame:
    """A row for each run, from seeds that follow from the name."""
    seeds = spawn_seeds(crc32(name.encode()), runs)
    return pd.DataFrame(run_tasks(lambda seed: one(np.random.default_rng(seed)), seeds, label=name))


def percent(shares: pd.Series) -> pd.Series:
    return shares.map("{:.1%}".format)


def _scheme_run(make: Society, options: dict[str, Any], rng: np.random.Generator) -> pd.Series:
    return preference_test(make(rng), PERMUTATIONS, spacing=1, rng=rng, **options).pvalues <= LEVEL


def _default_run(
    test: Callable[..., Any], make: Society, classical: bool, rng: Any
) -> dict[str, Any]:
    result = test(make(rng), PERMUTATIONS, classical=classical, rng=rng)
    return {
        "rejects": result.pvalue <= LEVEL,
        "by cv": result.pvalues.get("cv", 1) <= LEVEL,
        "too short": result.verdict == "too_short",
        "classical": result.classical_pvalues[result.primary] <= LEVEL,
        "spacing": result.spacing or np.nan,
    }


def _level_row(name: str, test: Callable[..., Any], make: Society) -> dict[str, Any]:
    null = repeated(name, RUNS, partial(_default_run, test, make, False))
    few = repeated(f"{name}, classical", POWER_RUNS, partial(_default_run, test, make, True))
    return {
        **percent(null[["rejects", "by cv", "too short"]].mean()),
        "median spacing": null["spacing"].dropna().median(),
        "classical test rejects": f"{few['classical'].mean():.0%}",
    }


def schemes() -> pd.DataFrame:
    rows = {
        name: percent(repeated(name, 2 * RUNS, partial(_scheme_run, *design)).mean())
        for name, design in SCHEMES.items()
    }
    return pd.DataFrame(rows).T.rename_axis("scheme")


def default(societies: dict[str, Society] = DEFAULT) -> pd.DataFrame:
    rows = {}
    for name, make in societies.items():
        with_units = partial(_default_run, preference_test, partial(make, units=True), False)
        found = repeated(f"{name}, units", POWER_RUNS, with_units)["rejects"].mean()
        rows[name] = _level_row(name, preference_test, make) | {"finds units": f"{found:.0%}"}
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis("society")


def long_periods() -> pd.DataFrame:
    return default(LONG_PERIODS)


def _dyad_run(make: Society, rng: np.random.Generator) -> dict[str, float]:
    study = make(rng)
    try:
        table = preference_test(study, 1, classical=False, rng=rng).dyads(LEVEL)
    except NotEstimableError:
        return {"false": 0.0, "found": 0.0}
    called, mates = table["verdict"] != "neither", np.zeros(len(table), bool)
    if "unit" in study:
        unit = study["unit"].to_series()
        mates = unit[table["individual"]].to_numpy() == unit[table["associate"]].to_numpy()
    return {"false": (called & ~mates).sum() / max(called.sum(), 1), "found": called[mates].mean()}


def dyads() -> pd.DataFrame:
    rows = {}
    for name in DYADS:
        null = repeated(f"{name}, dyads", RUNS // 2, partial(_dyad_run, DEFAULT[name]))
        with_units = partial(_dyad_run, partial(DEFAULT[name], units=True))
        units = repeated(f"{name}, dyads of units", RUNS // 4, with_units)
        rows[name] = {
            "false discovery rate, no preferences": null["false"].mean(),
            "false discovery rate, with units": units["false"].mean(),
            "unit mates found": units["found"].mean(),
        }
    return pd.DataFrame(rows).apply(percent).T.rename_axis("society")


def gregariousness() -> pd.DataFrame:
    societies = {name: DEFAULT[name] for name in GREGARIOUSNESS}
    societies["real differences"] = nulls.unequal_gregariousness
    rows = {
        name: _level_row(f"{name}, gregariousness", gregariousness_test, make)
        for name, make in societies.items()
    }
    return pd.DataFrame.from_dict(rows, orient="index").drop(columns="by cv").rename_axis("society")


if __name__ == "__main__":
    every: list[Callable[[], pd.DataFrame]] = [
        schemes,
        default,
        long_periods,
        dyads,
        gregariousness,
    ]
    parts = {part.__name__: part for part in every}
    for chosen in sys.argv[1:] or parts:
        write_table(f"permutation_{chosen}", parts[chosen]())
