"""What the permutation tests have in common."""

from abc import abstractmethod
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from ..errors import NotEstimableError
from ..inference.arguments import as_choice
from ..inference.plotting import GREY, RED, axes_or_new, literal
from ..inference.pvalues import TIE_TOLERANCE, Tail
from ..inference.results import Facts, Results
from .design import ASSOCIATIONS, GROUPS, HELD_CONSTANT
from .runs import Run, Runs

if TYPE_CHECKING:
    from matplotlib.axes import Axes

LEVEL = 0.05
_LOW_SHARE = 0.5


@dataclass(frozen=True, eq=False, repr=False)
class PermutationTest(Results):
    """A test against permuted sightings.

    Attributes:
        statistic: the observed statistics, of the sightings that were tested.
        pvalues: their p-values; NaN where the test could not be made.
        null: the statistics of the permutations, one a row.
        primary: the name of the statistic on which the verdict rests.
        pvalue: its p-value.
        verdict: at the 5% level, "preference" (or "differences", for gregariousness) or
            "no_evidence"; "nonrandom" if the test rejects but lasting groups were not allowed
            for; "too_short" if they cannot be; or "no_permutation".
        conclusion: the verdict in plain words.
        scheme: how the sightings were permuted.
        spacing: the least lag between the sightings compared; None if no lag is long enough. Where
            the test takes longer periods than the study's, it counts those.
        spacing_reason: why that spacing was used.
        n_permutations: the number of permutations made.
        n_sightings: the number of sightings tested; a record of a pair counts as two.
        mc_error: the standard error of each p-value that comes from sampling permutations.
        mixing: for a chain of swaps, its `trials` for each permutation, their `acceptance`, and
            its `memory` of where it began (0 is none); None for exact shuffles.
        classical_statistic: the statistics of all the sightings.
        classical_pvalues: their p-values, which take periods as independent.
        classical_null: the permutations' statistics for all the sightings.
    """

    statistic: pd.Series
    primary: str
    _tails: dict[str, Tail]
    _runs: Runs

    @property
    def pvalues(self) -> pd.Series:
        return self._pvalues_of(self._runs.spaced)

    @property
    def pvalue(self) -> float:
        return float(self.pvalues[self.primary])

    @property
    def null(self) -> pd.DataFrame:
        return self._null_of(self._runs.spaced)

    @property
    def classical_statistic(self) -> pd.Series:
        run = self._runs.classical
        return run.statistic if run else self.statistic * (np.nan if self._runs.spaced else 1)

    @property
    def classical_pvalues(self) -> pd.Series:
        return self._pvalues_of(self._runs.classical)

    @property
    def classical_null(self) -> pd.DataFrame:
        return self._null_of(self._runs.classical)

    @property
    def n_permutations(self) -> int:
        return len(self.null)

    @property
    def n_sightings(self) -> int:
        run = self._runs.spaced
        return len(run.model.observed.individual) if run else 0

    @property
    def scheme(self) -> str:
        run = self._runs.spaced
        return run.model.scheme if run else self._runs.design.scheme

    @property
    def spacing(self) -> int | None:
        return self._runs.spacing.periods

    @property
    def spacing_reason(self) -> str:
        return self._runs.spacing.reason

    @property
    def mc_error(self) -> pd.Series:
        p = self.pvalues
        return (p * (1 - p) / max(self.n_permutations, 1)) ** 0.5

    @property
    def mixing(self) -> pd.Series | None:
        mixing = self._runs.spaced.model.mixing if self._runs.spaced else None
        return None if mixing is None else pd.Series(mixing._asdict())

    @property
    def verdict(self) -> str:
        runs = self._runs
        if runs.spaced is None:
            return "too_short" if runs.permutable else "no_permutation"
        if self.pvalue <= LEVEL:
            return self._finding()[0] if runs.design.timed and runs.asked != 1 else "nonrandom"
        return "no_evidence"

    @property
    def conclusion(self) -> str:
        runs, verdict, (_, finding) = self._runs, self.verdict, self._finding()
        p, classical = self.pvalue, self.classical_pvalues[self.primary]
        if verdict == "no_permutation":
            return runs.obstacle
        if verdict == "nonrandom":
            return (
                f"Association is non-random (p = {p:.2g}). That shows {finding} only if groups "
                "do not last from one record to the next, and if all animals had the same chances "
                "to meet." + ("" if runs.design.timed else " Without times this cannot be checked.")
            )
        if p <= LEVEL:
            return f"There is evidence of {finding} (p = {p:.2g}), {self._allowed_for()}."
        if verdict == "no_evidence" and not np.isnan(p) and self._least_pvalue > LEVEL:
            return (
                f"So few permutations cannot show anything: with {self.n_permutations}, the "
                f"p-value cannot be below {self._least_pvalue:.3g}, whatever the data. "
                "Use more, such as 999."
            )
        if verdict == "too_short":
            words = [
                f"The study is too short, or too sparse, to tell {finding} from groups that "
                f"merely last. {runs.obstacle}"
            ]
        elif np.isnan(p):
            words = [f"There is no evidence of {finding}: too few associations were seen to test."]
        else:
            words = [f"There is no evidence of {finding} (p = {p:.2g})."]
        if classical <= LEVEL:
            words.append(
                f"Association is non-random (classical p = {classical:.2g}), but groups that last "
                "for a while are enough to cause that."
            )
        elif verdict == "too_short" and classical > LEVEL >= self._least_pvalue:
            words.append(f"The classical test finds nothing non-random (p = {classical:.2g}).")
        if runs.spaced and self._share_tested < _LOW_SHARE:
            words.append(
                f"Only {self._share_tested:.0%} of the data are far enough apart to use, so a weak "
                "effect could be missed."
            )
        return " ".join(words)

    @property
    def _least_pvalue(self) -> float:
        run = self._runs.spaced or self._runs.classical
        sides = 2 if self._tails[self.primary] == "two-sided" else 1
        return sides / (len(run.null) + 1) if run else np.nan

    def _allowed_for(self) -> str:
        runs, words = self._runs, "beyond groups that merely last"
        if runs.asked:
            words = f"if groups last well under {runs.design.windows.rule.duration(runs.asked)}"
        if self.scheme in (GROUPS, ASSOCIATIONS):
            words += ", and provided that all animals were present throughout"
        return words

    @property
    def _share_tested(self) -> float:
        """Of the animals' periods, which records of pairs and of groups have in common."""
        run, whole = self._runs.spaced, self._runs.design.windows
        if run is None or run is self._runs.classical:
            return float(run is not None)
        return len(run.model.observed.presence.period) / len(whole.presence.period)

    def to_frame(self) -> pd.DataFrame:
        """Each statistic beside its null distribution, with both p-values."""
        centre, spread = self.null.mean(), self.null.std()
        return pd.DataFrame(
            {
                "observed": self.statistic,
                "null_mean": centre,
                "null_sd": spread.mask(spread < TIE_TOLERANCE * centre.abs(), 0),
                "tail": pd.Series(self._tails),
                "pvalue": self.pvalues,
                "mc_error": self.mc_error,
                "classical_pvalue": self.classical_pvalues,
            }
        ).rename_axis("statistic")

    def plot(self, ax: "Axes | None" = None, statistic: str | None = None) -> "Axes":
        """The observed statistic against its null distribution.

        Where only the classical test could be made, that one is drawn, and labelled so.

        Args:
            ax: the axes to draw on; by default a new figure's.
            statistic: which one; by default the primary.
        """
        name = as_choice(statistic or self.primary, "statistic", self._tails)
        run = self._runs.spaced or self._runs.classical
        if run is None:
            raise NotEstimableError(self.conclusion)
        ax = axes_or_new(ax, (6.4, 3.4))
        draws, observed = run.null[name].to_numpy(), run.statistic[name]
        draws = draws[np.isfinite(draws)]
        values = np.append(draws, observed if np.isfinite(observed) else [])
        flat = not len(values) or np.ptp(values) <= 1e-9 * np.abs(values).max()
        edges = np.histogram_bin_edges(values.round(6) if flat else values, 60)
        ax.hist(draws, edges.tolist(), color=GREY, label=f"{len(run.null):,} permutations")
        kind = "" if self._runs.spaced else "classical "
        label = f"observed ({kind}p = {run.pvalues[name]:.2g})"
        ax.axvline(observed, color=RED, linewidth=2, label=label)
        ax.set(xlabel=literal(self._axis_label(name)), ylabel="Permutations")
        ax.legend(frameon=False, ncols=2, loc="lower left", bbox_to_anchor=(0, 1))
        return ax

    @abstractmethod
    def _finding(self) -> tuple[str, str]:
        """The verdict of a rejection, and what it is evidence of."""

    @abstractmethod
    def _axis_label(self, name: str) -> str: ...

    def _pvalues_of(self, run: Run | None) -> pd.Series:
        return run.pvalues if run else self.statistic * np.nan

    def _null_of(self, run: Run | None) -> pd.DataFrame:
        return run.null if run else pd.DataFrame(columns=self.statistic.index, dtype=float)

    def _facts(self) -> Facts:
        design, run = self._runs.design, self._runs.spaced
        facts: Facts = {"Scheme": self.scheme.replace("_", " ")}
        if design.strata.names:
            facts["Strata"] = ", ".join(design.strata.names)
        if design.timed:
            spacing = self.spacing
            facts["Spacing"] = design.windows.rule.duration(spacing) if spacing else "none suffices"
        if run:
            periods = f", in {run.model.observed.n_periods:,} periods" * (self._share_tested < 1)
            facts["Tested"] = f"{self._share_tested:.0%} of the data{periods}"
            facts["Permutations"] = self.n_permutations
            if mixing := run.model.mixing:
                facts["Chain"] = (
                    f"{mixing.trials:,} trial swaps each, {mixing.acceptance:.0%} accepted, "
                    f"memory {mixing.memory:.2f}"
                )
        return facts | {"Primary statistic": self.primary}

    def _notes(self) -> list[str]:
        runs, design = self._runs, self._runs.design
        notes = [self.conclusion]
        if runs.spaced:
            notes += [self.spacing_reason, f"Permutations keep {HELD_CONSTANT[self.scheme]}."]
            if runs.spaced.model.mixing and not runs.spaced.model.mixing.adequate:
                notes.append("The chain mixes slowly. The p-values are valid, but power is lost.")
        if design.pooled:
            notes.append(
                "The study's periods hold too few groups to permute, so the test takes periods of "
                f"{design.windows.rule.describe()}."
            )
        elif design.mostly_single_groups and runs.permutable:
            notes.append(
                "Most groups are alone in their period, where they cannot be permuted. Longer "
                "periods would give the test more power. In Python or R, see set_period."
            )
        if runs.classical and runs.classical is not runs.spaced:
            notes.append(
                "The classical p-values use every sighting. They are evidence of non-random "
                "association only."
            )
        return notes
