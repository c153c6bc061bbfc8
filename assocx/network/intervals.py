"""Tables and plots of estimates with their limits."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ..inference.jackknife import critical_value
from ..inference.plotting import BLUE, GREY, axes_or_new, literal

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MOST_LABELS = 60


def t_limits(params: pd.Series, bse: pd.Series, df: ArrayLike, alpha: float) -> pd.DataFrame:
    margin = critical_value(alpha, df) * bse
    return pd.DataFrame({"lower": params - margin, "upper": params + margin})


def plot_intervals(
    ax: "Axes | None", table: pd.DataFrame, label: str, zero: bool = False
) -> "Axes":
    """Rows with `estimate`, `lower` and `upper`, from the top down."""
    named = len(table) <= MOST_LABELS
    ax = axes_or_new(ax, (6.4, 1.6 + 0.15 * len(table) if named else 4.5))
    rows = np.arange(len(table)) + 1
    ax.hlines(rows, table["lower"], table["upper"], color=BLUE, alpha=0.8 if named else 0.2)
    ax.plot(table["estimate"], rows, "o", color=BLUE, markersize=4 if named else 1.5)
    if zero:
        ax.axvline(0, color=GREY, linewidth=0.8)
    if named:
        size = 7 if len(table) > 15 else None
        ax.set_yticks(rows, [literal(name) for name in table.index], fontsize=size)
    else:
        ax.set_ylabel("Rank")
    ax.set(xlabel=label, ylim=(len(table) + 0.7, 0.3))
    return ax
