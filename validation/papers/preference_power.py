"""Figure 3 of Whitehead (2008), and the test on the dolphins of Bejder et al. (1998).

Run as `python -m validation.papers.preference_power [DOLPHINS_CSV]`; the file is a table of 0 and
1 with a row for each group and a column for each dolphin.
"""

import sys
from itertools import product

import numpy as np
import pandas as pd
from matplotlib import pyplot as plt

from assocx import from_gbi, preference_test
from assocx.inference.plotting import BLUE, GREY, axes_or_new
from assocx.inference.seeds import spawn_seeds
from assocx.inference.tasks import run_tasks
from assocx.study import build_study
from validation.output import write_figure, write_table

SEED, REPEATS, RULE = 2008, 3, 5
# The paper's S, and the range of true indices. Its 0.19 is that of 0.2 to 0.4, not of the printed
# 0.2 to 0.6. Without a range, one pair in a hundred is always together and the others never.
RANGES = {0.06: (0.27, 0.33), 0.19: (0.2, 0.4), 0.58: (0.0, 1.0), 9.95: None}
SIZES, RATES = (10, 60, 200), (0.05, 0.45, 0.9)
Setting = tuple[float, int, int, float]


def settings() -> list[Setting]:
    """S, animals, periods and identification rate: the paper's 75 combinations."""
    return [
        (S, n, periods, rate)
        for S, n, periods, rate in product(RANGES, SIZES, SIZES, RATES)
        if (rate > 0.05 or n == 200) and (RANGES[S] or (n > 10 and rate > 0.05))
    ]


def one_data_set(job: tuple[Setting, np.random.SeedSequence]) -> dict[str, float]:
    """Two identified animals are together in a period with the chance of their true index."""
    (S, n, periods, rate), rng = job[0], np.random.default_rng(job[1])
    first, second = np.triu_indices(n, 1)
    limits = RANGES[S]
    true = rng.uniform(*limits, len(first)) if limits else rng.random(len(first)) < 0.01
    seen = rng.random((periods, n)) < rate
    time, pair = np.nonzero(
        seen[:, first] & seen[:, second] & (rng.random((periods, len(true))) < true)
    )
    seen_time, seen_animal = np.nonzero(seen)
    study = build_study(
        [str(animal) for animal in range(n)],
        np.concatenate([first[pair], second[pair], seen_animal]),
        np.concatenate([np.arange(len(pair)), np.arange(len(pair) + len(seen_animal))]),
        np.append(time, seen_time),
        has_groups=False,
    )
    result = preference_test(study, 39 if len(pair) > 100_000 else 199, spacing=1, rng=rng)
    return {"S": S, "H": 2 * len(pair) / n, **result.pvalues.fillna(1).add_prefix("p ")}


def figure_3() -> None:
    jobs = [setting for setting in settings() for _ in range(REPEATS)]
    seeds = spawn_seeds(SEED, len(jobs))
    sets = pd.DataFrame(run_tasks(one_data_set, list(zip(jobs, seeds, strict=True)), label="Sets"))
    means = sets.groupby(np.arange(len(sets)) // REPEATS).mean()
    success = {
        f"{len(table)} {name}": {
            f"by {statistic}": ((table[f"p {statistic}"] < 0.05) == (strength > RULE)).mean()
            for statistic in ("cv", "S")
        }
        for name, table in (("data sets", sets), ("settings, by mean p", means))
        for strength in [table["S"] ** 2 * table["H"]]
    }
    predicted = pd.DataFrame(success).T.map("{:.0%}".format).rename_axis("rule is right for")
    bands = pd.cut(sets["S"] ** 2 * sets["H"], [0, 1, 2.5, 5, 10, 20, np.inf], right=False)
    rejected = (sets["p cv"] < 0.05).groupby(bands, observed=True)
    power = pd.DataFrame(
        {"data sets": rejected.size(), "rejected, by cv": rejected.mean().map("{:.0%}".format)}
    )
    power.index = pd.Index(
        [f"{band.left:g} to {band.right:g}".replace("to inf", "or more") for band in power.index],
        name="S² × H",
    )
    write_table("preference_power", predicted.assign(published=["91%", "-"]), power)

    ax = axes_or_new(None, (6.0, 4.2))
    found = means["p cv"] < 0.05
    ax.plot("H", "S", "o", data=means[found], mfc="none", color=BLUE, label="mean p < 0.05")
    ax.plot("H", "S", ".", data=means[~found], color="black", label="mean p ≥ 0.05")
    line = np.array([0.04, 15])
    ax.plot(RULE / line**2, line, color=GREY, label="S² × H = 5")
    ax.set(xscale="log", yscale="log", ylabel="Social differentiation, S")
    ax.set_xlabel("Mean observed associations per individual, H")
    ax.legend(frameon=False, ncols=3, loc="lower left", bbox_to_anchor=(0, 1))
    write_figure("preference_power", plt.gcf())


def dolphins(path: str) -> None:
    result = preference_test(from_gbi(pd.read_csv(path)), 9999, index="half_weight", rng=SEED)
    pairs = result.dyads()
    write_table(
        "preference_dolphins",
        result.to_frame().drop(columns="classical_pvalue"),
        f"Of {len(pairs)} pairs, {(pairs['verdict'] != 'neither').sum()} are preferred or avoided "
        "at a false discovery rate of 5%.",
    )


if __name__ == "__main__":
    if sys.argv[1:]:
        dolphins(sys.argv[1])
    figure_3()
