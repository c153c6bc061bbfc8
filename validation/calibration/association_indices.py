"""Coverage of the limits of single indices and of class means.

python -m validation.calibration.association_indices [RUNS]
"""

import sys
from functools import partial

import numpy as np
import pandas as pd

import assocx as asx
from assocx.inference.tasks import run_tasks
from validation.calibration.association_designs import DESIGNS, LASTING_GROUPS, Design
from validation.output import write_table

SEED = 1927
REPLICATES = 200
# Class means give one interval a run, where single indices give hundreds.
MORE_FOR_CLASSES = 20


def _covered(limits: np.ndarray, truth: np.ndarray, judged: np.ndarray) -> float:
    judged = judged & ~np.isnan(limits[..., 0])
    return np.mean((limits[judged, 0] <= truth[judged]) & (truth[judged] <= limits[judged, 1]))


def pair_coverage(design: Design, society: str, seed: list[int]) -> dict[str, float]:
    study, truth = design.run(society, seed)
    index = asx.association_index(study, design.index)
    rng = np.random.default_rng([*seed, 1])
    by_period = index.bootstrap(REPLICATES, rng)
    limits = {
        "Wilson": index.conf_int(),
        "normal": index.conf_int(method="normal"),
        "bootstrap": by_period.conf_int(),
        "percentile": by_period.conf_int(method="percentile"),
        "block bootstrap": index.bootstrap(REPLICATES, rng, blocks="auto").conf_int(),
    }
    # A pair that is never or always together is covered by any method.
    judged = (truth > 0) & (truth < 1)
    coverage = {name: _covered(found.values, truth, judged) for name, found in limits.items()}
    if not design.followed:
        strength = np.nansum(truth, axis=1)
        true_hwig = truth * strength.sum() / np.outer(strength, strength)
        found = asx.association_index(study, "hwig").conf_int().values
        coverage["HWIG"] = _covered(found, true_hwig, judged)
    return coverage


def class_mean_covered(design: Design, society: str, seed: list[int]) -> bool:
    study, truth = design.run(society, seed)
    ids = study["individual"].values
    first = np.arange(len(ids)) < len(ids) // 2
    means = asx.association_index(study, design.index).class_means(pd.Series(first, ids))
    lower, upper = means.conf_int().loc["between"]
    return lower <= truth[np.ix_(first, ~first)].mean() <= upper


def main(runs: int = 10) -> None:
    designs = {name: DESIGNS[name] for name in ("dense", "sparse", "groups missed", "focal")}
    rows = []
    for name, design in (designs | {"groups last": LASTING_GROUPS}).items():
        for society in ("graded", "units", "clans"):
            seeds = [[SEED, len(rows), run] for run in range(runs * MORE_FOR_CLASSES)]
            pairs = pd.DataFrame(run_tasks(partial(pair_coverage, design, society), seeds[:runs]))
            classes = np.mean(run_tasks(partial(class_mean_covered, design, society), seeds))
            coverage = dict(pairs.mean()) | {"class mean": classes}
            rows.append(
                {"design": name, "society": society}
                | {method: f"{100 * share:.1f}" for method, share in coverage.items()}
            )
    write_table(
        "association_indices",
        pd.DataFrame(rows),
        f"Percent covered by 95% limits: all pairs of {runs} runs a row with {REPLICATES} "
        f"replicates, and the mean between two classes in {runs * MORE_FOR_CLASSES} runs.",
    )


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
