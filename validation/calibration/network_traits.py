"""The level and power of the tests of classes, traits and single animals."""

from dataclasses import replace

import numpy as np
import pandas as pd
import xarray as xr

import assocx as asx
from assocx.simulate import fission_fusion
from assocx.study import tables_of
from validation.output import write_table

RUNS, N = 500, 45
# The settings of a society, the chance of identifying a male, and that of his leaving his group.
WORLDS = {
    "random": ({}, 1.0, 0.0),
    "males half as detectable": ({}, 0.5, 0.0),
    "the same, in clans": ({"n_clans": 3, "mixing": 0.2}, 0.5, 0.0),
    "the same, with lasting groups": ({"switch": 0.3}, 0.5, 0.0),
    "the same, with turnover": ({"death": 0.02}, 0.5, 0.0),
    "units of one sex": ({"n_units": 24, "detection": 0.8}, 1.0, 0.0),
    "males more often alone": ({}, 1.0, 0.15),
}


def with_sexes(world: str, rng: np.random.Generator) -> xr.Dataset:
    """A third of the animals or units are male, and no animal minds the sex of its companions."""
    settings, identified, leaves = WORLDS[world]
    tables = tables_of(fission_fusion(N, 9, 30, group_detection=0.7, rng=rng, **settings).study)
    unit = pd.factorize(tables.individuals.get("unit", tables.individuals.index))[0]
    male = rng.permutation(unit.max() + 1)[unit] % 3 == 0
    draw = rng.random((2, len(tables.group)))
    kept = ~male[tables.individual] | (draw[0] < identified)
    leaving = np.flatnonzero(male[tables.individual] & (draw[1] < leaves))
    group = tables.group.copy()
    group[leaving] = len(tables.groups) + np.arange(len(leaving))
    groups = pd.concat([tables.groups, tables.groups.iloc[tables.group[leaving]]])
    return replace(
        tables,
        individuals=tables.individuals.assign(sex=np.where(male, "M", "F")),
        groups=groups[["time"]].reset_index(drop=True),
        individual=tables.individual[kept],
        group=group[kept],
        key=None,
    ).build()


def one_run(world: str, rng: np.random.Generator) -> dict[str, bool]:
    from scipy.stats import ttest_ind

    index = asx.association_index(with_sexes(world, rng))
    classes = asx.class_test(index, "sex", n_permutations=199, rng=rng)
    trait = asx.trait_test(index, "sex", n_permutations=199, n_null=25, rng=rng)
    lower, upper = trait.conf_int().iloc[0]
    by_sex = [values for _, values in trait.animals.groupby("trait")["observed"]]
    pvalues = {
        "class_test": classes.pvalue,
        "plain difference": classes.difference_pvalue,
        "trait_test": trait.pvalue,
        "plain t test": ttest_ind(*by_sex, equal_var=False).pvalue,
    }
    return {name: p <= 0.05 for name, p in pvalues.items()} | {
        "interval excludes 0": lower * upper > 0
    }


def single_animals(settings: dict, rng: np.random.Generator) -> pd.Series:
    study = fission_fusion(30, 8, 60, detection=(0.4, 1), rng=rng, **settings).study
    try:
        test = asx.network_measures(study).null_test(39, rng=rng)
    except asx.NotEstimableError:
        return pd.Series()
    return (test.by_animal["pvalue"].dropna() <= 0.05).groupby(level=0, sort=False).mean()


def main() -> None:
    rng = np.random.default_rng(0)
    rows = {
        world: pd.DataFrame([one_run(world, rng) for _ in range(RUNS)]).mean() for world in WORLDS
    }
    societies = {"random": {}, "lasting groups": {"switch": 0.5}, "turnover": {"death": 0.02}}
    animals = {
        name: pd.DataFrame([single_animals(settings, rng) for _ in range(RUNS // 10)]).mean()
        for name, settings in societies.items()
    }
    tables = [
        pd.DataFrame(table).T.map("{:.1%}".format).rename_axis(index="world", columns=None)
        for table in (rows, animals)
    ]
    write_table(
        "network_traits",
        f"Runs, of {RUNS}, with an effect of sex at the 5% level. The last three columns are for "
        "strength.",
        tables[0],
        f"Animals unusual at the 5% level by `null_test`, in {RUNS // 10} studies of 30 animals "
        "with no preferences.",
        tables[1],
    )


if __name__ == "__main__":
    main()
