"""Bias and coverage of S, the mean and r.

python -m validation.calibration.association_differentiation [RUNS]
"""

import sys
from functools import partial

import numpy as np
import pandas as pd

import assocx as asx
from assocx.inference.tasks import run_tasks
from validation.calibration.association_designs import DESIGNS, LASTING_GROUPS, SOCIETIES, Design
from validation.output import write_table

SEED = 2008
BROKEN = {
    "groups last": LASTING_GROUPS,
    "unequal detection": Design({"periods": 60, "detection": (0.2, 1.0)}),
    "births and deaths": Design({"periods": 100, "death": 0.01}),
    "seen about twice": Design(
        {"n_individuals": 300, "n_groups": 6, "periods": 10, "detection": 0.2}
    ),
}


def one_run(design: Design, society: str, seed: list[int]) -> np.ndarray:
    """Rows: the truth, the two estimates, and whether the default limits held the truth."""
    study, true_index = design.run(society, seed)
    result = asx.social_differentiation(study, design.index)
    index = asx.association_index(study, design.index).params.values
    known = ~np.isnan(index)
    index, true_index = index[known], true_index[known]
    S = round(true_index.std() / true_index.mean(), 12)
    truth = np.array([S, true_index.mean(), np.corrcoef(index, true_index)[0, 1] if S else 0])
    lower, upper = result.conf_int().to_numpy().T
    likelihood = result.with_method("likelihood").params
    return np.array([truth, result.params, likelihood, (lower <= truth) & (truth <= upper)])


def averages(designs: dict[str, Design], societies: list[str], runs: int) -> pd.DataFrame:
    rows = []
    for name, design in designs.items():
        for society in societies:
            seeds = [[SEED, len(rows), run] for run in range(runs)]
            means = np.mean(run_tasks(partial(one_run, design, society), seeds), axis=0)
            truth, moments, likelihood, covered = means
            row = {"design": name, "society": society}
            for position, quantity in [(0, "S"), (2, "r")]:
                row[f"true {quantity}"] = f"{truth[position]:.3f}"
                row[f"{quantity}, moments"] = f"{moments[position]:.3f}"
                row[f"{quantity}, likelihood"] = f"{likelihood[position]:.3f}"
            for quantity, share in zip(["S", "mean", "r"], covered, strict=True):
                row[f"{quantity} covered, %"] = f"{100 * share:.1f}"
            rows.append(row)
    return pd.DataFrame(rows)


def main(runs: int = 600) -> None:
    table = averages(DESIGNS, list(SOCIETIES), runs)
    write_table("association_differentiation", table, f"Means of {runs:,} runs a row.")
    table = averages(BROKEN, ["random", "graded"], runs // 10)
    table = table[["design", "society", "true S", "S, moments", "S covered, %"]]
    write_table("association_differentiation_broken", table, f"Means of {runs // 10} runs a row.")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
