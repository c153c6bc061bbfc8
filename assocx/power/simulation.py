"""Power and precision of a stated design, by simulating it."""

import inspect
from collections.abc import Sequence
from concurrent.futures import Executor
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from ..association import association_index, index_name
from ..association.formulas import wilson_limits
from ..errors import DataError, NotEstimableError
from ..inference.arguments import as_choice, as_int, as_list, as_proportion
from ..inference.jackknife import critical_value
from ..inference.plotting import BLUE, GREY, ORANGE, axes_or_new
from ..inference.results import Facts, Results
from ..inference.seeds import Rng, spawn_seeds
from ..inference.tasks import run_tasks
from ..permutation import preference_test
from ..simulate import Simulation, fission_fusion

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_RUNS = 10**7


@dataclass(frozen=True, eq=False, repr=False)
class PowerCurve(Results):
    """How often a design finds preferred companions, and how well it maps the network.

    Attributes:
        runs: a row a simulated study: its `periods`, the test's `pvalue` (missing where no test
            was possible), the society's `S`, and `r`, the correlation of true with estimated
            indices.
        alpha: the level of the test.
        society: the arguments given to `simulate.fission_fusion`.
    """

    runs: pd.DataFrame
    alpha: float
    society: dict[str, Any]

    def to_frame(self) -> pd.DataFrame:
        """By study length: `power` with 95% limits, the mean `r`, and the share `untestable`."""
        by_length = self.runs.assign(
            rejected=self.runs["pvalue"] <= self.alpha, untestable=self.runs["pvalue"].isna()
        ).groupby("periods")
        rejected, runs = by_length["rejected"].sum(), by_length.size()
        table = (rejected / runs).to_frame("power")
        table[["lower", "upper"]] = wilson_limits(
            rejected.to_numpy(), runs.to_numpy(), critical_value(0.05)
        )
        return table.join(by_length[["r", "untestable"]].mean())

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draw power and r against the length of the study.

        Args:
            ax: the axes to draw on; by default a new figure.
        """
        ax, table = axes_or_new(ax), self.to_frame()
        ax.axhline(0.8, color=GREY, linestyle=":", linewidth=1)
        ax.fill_between(table.index, table["lower"], table["upper"], color=BLUE, alpha=0.18, lw=0)
        ax.plot(table["power"], "o-", color=BLUE, label="Power of the preference test")
        if table["r"].notna().any():
            ax.plot(table["r"], "s--", color=ORANGE, label="Correlation with the true indices, r")
        ax.set(xlabel="Sampling periods", ylabel="Power, or r", xlim=0, ylim=(0, 1.03))
        ax.legend(frameon=False)
        return ax

    def _title(self) -> str:
        return "Power by simulation"

    def _facts(self) -> Facts:
        return self.society | {
            "True S": self.runs["S"].mean(),
            "Runs of each length": len(self.runs) // self.runs["periods"].nunique(),
            "Level": self.alpha,
        }

    def _notes(self) -> list[str]:
        return [
            "A study too short or sparse to be tested counts as one that does not reject."
        ] * bool(self.runs["pvalue"].isna().any())


def simulate(
    periods: int | Sequence[int] = (10, 20, 40, 80),
    n_runs: int = 100,
    *,
    n_permutations: int = 199,
    alpha: float = 0.05,
    spacing: int | str = "auto",
    index: str = "simple_ratio",
    rng: Rng = None,
    executor: Executor | None = None,
    **society: Any,
) -> PowerCurve:
    """Simulate studies of a society, and test each for preferred companions.

    Args:
        periods: the lengths of study to try.
        n_runs: the number of studies of each length.
        n_permutations: for each test.
        alpha: the level of the test.
        spacing: as in `preference_test`.
        index: the association index.
        rng: a seed or generator. The result does not depend on the executor.
        executor: where the runs go, such as a Dask client; by default to threads.
        **society: the society and its observers, as for `simulate.fission_fusion`: for instance
            `n_individuals=40, n_groups=8, fidelity=1, group_detection=0.5`.
    """
    lengths = sorted({as_int(length, "periods") for length in as_list(periods)})
    n_runs, alpha = as_int(n_runs, "n_runs"), as_proportion(alpha, "alpha")
    if not 0 < len(lengths) * n_runs <= _MOST_RUNS:
        raise DataError(f"n_runs times the number of periods tried must be 1 to {_MOST_RUNS:,}.")
    n_permutations = as_int(n_permutations, "n_permutations")
    if alpha < 1 / (n_permutations + 1):
        raise DataError(f"With n_permutations={n_permutations}, no p-value can reach {alpha:g}.")
    settings = [
        n for n in inspect.signature(fission_fusion).parameters if n not in ("periods", "rng")
    ]
    society = {as_choice(name, "A setting", settings): value for name, value in society.items()}
    run = _Run(society, n_permutations, spacing, index_name(index, with_denominator=True))
    each = np.repeat(lengths, n_runs).tolist()
    tasks = list(zip(each, spawn_seeds(rng, len(each)), strict=True))
    runs = pd.DataFrame(run_tasks(run, tasks, executor, "Simulating"), None, ["pvalue", "S", "r"])
    runs.insert(0, "periods", each)
    return PowerCurve(runs, alpha, society)


@dataclass(frozen=True)
class _Run:
    society: dict[str, Any]
    n_permutations: int
    spacing: int | str
    index: str

    def __call__(self, task: tuple[int, np.random.SeedSequence]) -> tuple[float, float, float]:
        rng = np.random.default_rng(task[1])
        try:
            simulation = fission_fusion(periods=task[0], rng=rng, **self.society)
            options: Any = {"spacing": self.spacing, "index": self.index, "classical": False}
            test = preference_test(simulation.study, self.n_permutations, rng=rng, **options)
            return test.pvalue, simulation.true_S, self._correlation(simulation)
        except NotEstimableError:
            return np.nan, np.nan, np.nan

    def _correlation(self, simulation: Simulation) -> float:
        estimated = association_index(simulation.study, self.index).params.values
        known = ~np.isnan(estimated + simulation.true_index.values)
        true, estimated = simulation.true_index.values[known], estimated[known]
        if not known.any() or np.ptp(true) < 1e-12:
            return np.nan
        return float(np.corrcoef(true, estimated)[0, 1]) if np.ptp(estimated) else 0.0
