"""Bias and coverage of S, the mean and r.

python -m validation.calibration.association_differentiation [RUNS]
"""

import sys
from functools import partial
from itertools import product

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
    """Rows: the truth; then by each method the estimates, and whether their limits held it."""
    study, true_index = design.run(society, seed)
    result = asx.social_differentiation(study, design.index)
    index = asx.association_index(study, design.index).params.values
    known = ~np.isnan(index + true_index)
    index, true_index = index[known], true_index[known]
    S = round(true_index.std() / true_index.mean(), 12)
    truth = np.array([S, true_index.mean(), np.corrcoef(index, true_index)[0, 1] if S else 0])
    rows = [truth]
    for fit in (result, result.with_method("likelihood")):
        lower, upper = fit.conf_int().to_numpy().T
        rows += [fit.params.to_numpy(), (lower <= truth) & (truth <= upper)]
    return np.array(rows)


def averages(
    designs: dict[str, Design], societies: list[str], runs: int
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """A table of mean estimates, and one of percent covered."""
    estimates, coverage = [], []
    for number, (name, society) in enumerate(product(designs, societies)):
        seeds = [[SEED, number, run] for run in range(runs)]
        means = np.mean(run_tasks(partial(one_run, designs[name], society), seeds), axis=0)
        estimates.append({"design": name, "society": society})
        coverage.append({"design": name, "society": society})
        for position, quantity in enumerate(["S", "mean", "r"]):
            for row, source in [(0, "true"), (1, "moments"), (3, "likelihood")]:
                estimates[-1][f"{quantity}, {source}"] = f"{means[row, position]:.3f}"
        for row, method in [(2, "moments"), (4, "likelihood")]:
            for quantity, share in zip(["S", "mean", "r"], means[row], strict=True):
                coverage[-1][f"{quantity}, {method}"] = f"{100 * share:.1f}"
    return pd.DataFrame(estimates), pd.DataFrame(coverage)


def main(runs: int = 600) -> None:
    estimates, coverage = averages(DESIGNS, list(SOCIETIES), runs)
    write_table("association_estimates", estimates, f"Means of {runs:,} runs a row.")
    write_table("association_coverage", coverage, f"Percent of {runs:,} runs a row.")
    broken_assumptions(runs // 10)


def broken_assumptions(runs: int) -> None:
    estimates, coverage = averages(BROKEN, ["random", "graded"], runs)
    table = estimates.iloc[:, :4].assign(**{"covered, %": coverage["S, moments"]})
    write_table("association_assumptions", table, f"Means of {runs} runs a row.")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
