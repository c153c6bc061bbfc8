"""Are planted communities recovered, and are none claimed where there are none?"""

import numpy as np
import pandas as pd
import xarray as xr

import assocx as asx
from assocx.simulate import fission_fusion
from assocx.study import build_study, sightings_of
from validation.output import write_table

NULL_RUNS, PLANTED_RUNS = 800, 50
RANDOM = {
    "random": {"group_detection": 0.5},
    "unequal detection": {"detection": (0.1, 0.9)},
    "lasting groups": {"switch": 0.3, "group_detection": 0.7},
    "turnover": {"death": 0.04, "group_detection": 0.7},
    "no dates": {"group_detection": 0.2},
}
PLANTED = {
    "clans, little mixing": {"mixing": 0.2, "group_detection": 0.5},
    "clans, much mixing": {"mixing": 0.6, "group_detection": 0.5},
    "clans, sparse data": {"mixing": 0.2, "group_detection": 0.1},
    "clans, unequal detection": {"mixing": 0.2, "detection": (0.1, 0.9)},
    "clans, lasting groups": {"mixing": 0.2, "switch": 0.3, "group_detection": 0.7},
    "clans of units": {"mixing": 0.2, "n_units": 24, "group_detection": 0.5},
}


def study_of(name: str, rng: np.random.Generator) -> xr.Dataset:
    settings = RANDOM[name] if name in RANDOM else PLANTED[name] | {"n_clans": 3}
    study = fission_fusion(48, 12, 60, rng=rng, **settings).study
    if name == "no dates":
        sightings = sightings_of(study)
        return build_study(sightings.ids, sightings.individual, sightings.group)
    return study


def adjusted_rand(one: pd.Series, other: pd.Series) -> float:
    """1 if two divisions agree, and 0 if no more than by chance."""
    table = pd.crosstab(one, other).to_numpy()
    both, rows, columns, everyone = (
        (counts * (counts - 1) / 2).sum()
        for counts in (table, table.sum(axis=1), table.sum(axis=0), table.sum())
    )
    chance = rows * columns / everyone
    return (both - chance) / ((rows + columns) / 2 - chance)


def one_run(name: str, rng: np.random.Generator) -> dict[str, float]:
    study = study_of(name, rng)
    found = asx.find_communities(study, n_permutations=99, rng=rng)
    row = {
        "modularity": found.modularity,
        "tested": not np.isnan(found.pvalue),
        "supported": found.supported,
        # No animal is firm without support, so the splits need not run.
        "firm animals": found.firm.mean() if found.supported else 0.0,
    }
    if name in PLANTED:
        clan, community = study["clan"].to_series(), found.membership
        usual = clan.groupby(community).transform(lambda values: values.mode()[0])
        row["adjusted Rand"] = adjusted_rand(clan, community)
        row["firm but wrong"] = (found.firm & (usual != clan)).mean()
    return row


def table_of(names: dict, runs: int, rng: np.random.Generator) -> pd.DataFrame:
    table = pd.DataFrame(
        {name: pd.DataFrame([one_run(name, rng) for _ in range(runs)]).mean() for name in names}
    ).T.rename_axis("society")
    shares = table.columns.difference(["modularity", "adjusted Rand"])
    return table.assign(**table[shares].map("{:.1%}".format))


def main() -> None:
    rng = np.random.default_rng(0)
    write_table(
        "network_communities",
        f"Societies without communities, {NULL_RUNS:,} studies of each.",
        table_of(RANDOM, NULL_RUNS, rng),
        f"Three planted clans, {PLANTED_RUNS} studies of each.",
        table_of(PLANTED, PLANTED_RUNS, rng),
        digits=2,
    )


if __name__ == "__main__":
    main()
