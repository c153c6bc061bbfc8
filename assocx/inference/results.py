"""The base of every result."""

from abc import ABC, abstractmethod
from typing import TYPE_CHECKING, Any

import pandas as pd

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from statsmodels.iolib.summary2 import Summary

Facts = dict[str, Any]


class Results(ABC):
    """An immutable result that summarises, tabulates and plots itself.

    Subclasses are `@dataclass(frozen=True, eq=False, repr=False)`, with costly fields as
    `functools.cached_property`.
    """

    @abstractmethod
    def to_frame(self) -> pd.DataFrame:
        """The numbers as one table."""

    @abstractmethod
    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draw the result on `ax`, or on a new figure."""

    @abstractmethod
    def _title(self) -> str: ...

    def _facts(self) -> Facts:
        """Short labelled values that head the summary."""
        return {}

    def _tables(self, alpha: float) -> list[pd.DataFrame]:
        return [self.to_frame()]

    def _notes(self) -> list[str]:
        """Sentences that a reader of the summary must not miss."""
        return []

    def summary(self, alpha: float = 0.05) -> "Summary":
        """A statsmodels summary, which renders as text, HTML or LaTeX."""
        from .summary import ResultSummary

        return ResultSummary(self._title(), self._facts(), self._tables(alpha), self._notes())

    def __repr__(self) -> str:
        return self.summary().as_text()

    def _repr_html_(self) -> str:
        return self.summary().as_html()


class Estimates(Results):
    """A result with `params`, their standard errors `bse`, and `conf_int`."""

    if TYPE_CHECKING:  # a field in some subclasses, computed on first use in others
        params: Any
        bse: Any

    @abstractmethod
    def conf_int(self, alpha: float = 0.05) -> Any:
        """Lower and upper confidence limits."""

    def to_frame(self) -> pd.DataFrame:
        """Estimates, standard errors and 95% limits."""
        return self._estimate_table(0.05)

    def _estimate_table(self, alpha: float) -> pd.DataFrame:
        return pd.DataFrame({"estimate": self.params, "se": self.bse}).join(self.conf_int(alpha))

    def _tables(self, alpha: float) -> list[pd.DataFrame]:
        return [label_limits(self._estimate_table(alpha), alpha)]


def label_limits(table: pd.DataFrame, alpha: float) -> pd.DataFrame:
    """Head the `lower` and `upper` columns with their levels, as statsmodels does."""
    return table.rename(columns={"lower": f"[{alpha / 2:g}", "upper": f"{1 - alpha / 2:g}]"})
