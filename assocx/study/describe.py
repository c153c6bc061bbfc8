"""Effort, discovery and group sizes."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
import xarray as xr

from ..inference.plotting import BLUE, axes_or_new
from ..inference.results import Facts, Results
from ..inference.text import format_value
from .notes import Note, notes_of
from .periods import PeriodRule
from .read import sightings_of

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@dataclass(frozen=True, eq=False, repr=False)
class StudyDescription(Results):
    """What a study holds.

    Attributes:
        effort: by period: `groups`, `sightings`, `individuals`, `new` and `discovered` so far.
        individuals: by animal seen: its `sightings`, `periods`, and `first` and `last` period.
        group_sizes: how many groups had each size; None where the study records pairs.
        span: the times of the first and the last group; None without times.
        notes: what was left out, merged or found doubtful when the study was built.
    """

    effort: pd.DataFrame
    individuals: pd.DataFrame
    group_sizes: pd.Series | None
    span: tuple[Any, Any] | None
    notes: tuple[Note, ...]
    _rule: PeriodRule

    @property
    def n_individuals(self) -> int:
        return len(self.individuals)

    @property
    def n_periods(self) -> int:
        return len(self.effort)

    @property
    def n_groups(self) -> int:
        return int(self.effort["groups"].sum())

    @property
    def n_sightings(self) -> int:
        return int(self.effort["sightings"].sum())

    def to_frame(self) -> pd.DataFrame:
        """Effort and discovery by period."""
        return self.effort.copy()

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """The discovery curve: it levels off once most of the population is known."""
        ax = axes_or_new(ax)
        identifications = np.append(0, self.effort["individuals"].cumsum())
        ax.plot(identifications, np.append(0, self.effort["discovered"]), color=BLUE)
        ax.set(xlabel="Identifications so far", ylabel="Animals known", xlim=0, ylim=0)
        ax.locator_params(integer=True, nbins=5)
        ax.xaxis.set_major_formatter("{x:,.0f}")
        return ax

    def _title(self) -> str:
        return "Study"

    def _facts(self) -> Facts:
        periods = self.individuals["periods"]
        facts: Facts = {
            "Animals": self.n_individuals,
            "Sightings": self.n_sightings,
            "Groups" if self.group_sizes is not None else "Pairs and lone animals": self.n_groups,
            "Periods with sightings": self.n_periods,
            "Period": self._rule.describe(),
        }
        if self.span is not None:
            facts["Span"] = " to ".join(map(format_value, self.span))
        facts["Periods per animal"] = (
            f"median {format_value(periods.median())}, from {periods.min():,} to {periods.max():,}"
        )
        facts["Animals seen in one period only"] = int((periods == 1).sum())
        if self.group_sizes is not None:
            mean, largest = self.n_sightings / self.n_groups, self.group_sizes.index[-1]
            facts["Group size"] = f"mean {mean:.2f}, largest {largest:,}"
        return facts

    def _tables(self, alpha: float) -> list[pd.DataFrame]:
        return []

    def _notes(self) -> list[str]:
        return [note.message for note in self.notes]


def describe_study(study: xr.Dataset) -> StudyDescription:
    """Summarise a study's effort, its discovery of new animals, and what was left out of it.

    Args:
        study: the study.
    """
    sightings = sightings_of(study)
    presence, labels = sightings.presence, sightings.period_labels
    seen = sightings.periods_seen > 0
    first = presence.period[presence.start[:-1][seen]]
    new = np.bincount(first, minlength=sightings.n_periods)
    effort = pd.DataFrame(
        {
            "groups": np.diff(sightings.period_start),
            "sightings": np.bincount(sightings.period),
            "individuals": np.bincount(presence.period),
            "new": new,
            "discovered": np.cumsum(new),
        },
        index=pd.Index(labels, name="period"),
    )
    individuals = pd.DataFrame(
        {
            "sightings": np.bincount(sightings.individual, minlength=len(seen))[seen],
            "periods": sightings.periods_seen[seen],
            "first": labels[first],
            "last": labels[presence.period[presence.start[1:][seen] - 1]],
        },
        index=pd.Index(sightings.ids[seen], name="individual"),
    )
    sizes = pd.Series(np.diff(sightings.group_start), name="size").value_counts().sort_index()
    span = None
    if "group_time" in study.variables:
        span = tuple(pd.Index(study["group_time"].values[sightings.group_row[[0, -1]]]))
    return StudyDescription(
        effort,
        individuals,
        sizes if sightings.has_groups else None,
        span,
        notes_of(study),
        sightings.rule,
    )
