"""What a report is made of."""

import io
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
import pandas as pd

from ..errors import NotEstimableError
from ..inference.text import format_value, text_table

Tone = Literal["yes", "partly", "no", "plain"]
WIDE, HALF = (7.2, 3.9), (3.7, 2.7)


@dataclass(frozen=True)
class Finding:
    question: str
    answer: str
    detail: str
    tone: Tone = "plain"


@dataclass
class Section:
    """One part of the page, with its share of the findings, methods, code and tables."""

    anchor: str
    title: str
    question: str = ""
    blocks: list[dict[str, Any]] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    methods: list[str] = field(default_factory=list)
    code: list[str] = field(default_factory=list)
    tables: dict[str, Any] = field(default_factory=dict)

    def answer(self, answer: str, detail: str, tone: Tone = "plain") -> None:
        self.findings.append(Finding(self.question, answer, detail, tone))

    def add(self, kind: Literal["text", "note", "heading"], *sentences: str) -> None:
        self.blocks.append({"kind": kind, "text": " ".join(filter(None, sentences))})

    def facts(self, facts: dict[str, Any]) -> None:
        self.blocks.append(
            {"kind": "facts", "items": {k: format_value(v) for k, v in facts.items()}}
        )

    def table(self, table: pd.DataFrame, caption: str, labels: int = 1) -> None:
        """The first `labels` columns are text, and the rest numbers."""
        cells = text_table(table.replace(np.inf, "∞"), digits=3)
        rows = cells.to_numpy().tolist()
        self.blocks.append(
            {
                "kind": "table",
                "head": list(cells),
                "rows": rows,
                "caption": caption,
                "labels": labels,
            }
        )

    def figure(
        self, draw: Callable[..., Any], caption: str, size: tuple[float, float] = WIDE
    ) -> None:
        svg = _svg(draw, size, f"{self.anchor}{len(self.blocks)}")
        self.blocks.append({"kind": "figure", "svg": svg, "caption": caption, "half": size == HALF})

    @contextmanager
    def attempt(self, what: str) -> Iterator[None]:
        """A part that the data may not support: say why, and go on."""
        try:
            yield
        except NotEstimableError as error:
            self.add("note", f"{what} is left out. {error}")


def number(value: float, digits: int = 3) -> str:
    return format_value(float(value), digits)


def with_limits(
    estimate: float, lower: float, upper: float, show: Callable[..., str] = number
) -> str:
    if np.isnan(lower) or np.isnan(upper):
        return f"{show(estimate)} (too few data for an interval)"
    return f"{show(estimate)} (95% interval {show(lower)} to {show(upper)})"


def _svg(draw: Callable[..., Any], size: tuple[float, float], name: str) -> str:
    import matplotlib.style
    from matplotlib.figure import Figure

    # Text stays text, so that the browser finds a font for any script and ids can be searched.
    look = {"svg.fonttype": "none", "svg.hashsalt": name, "font.size": 9, "axes.linewidth": 0.6}
    with matplotlib.style.context(["default", look]):
        figure = Figure(size, layout="constrained")
        draw(figure.subplots())
        out = io.StringIO()
        blank = dict.fromkeys(["Creator", "Date", "Format", "Type"])
        figure.savefig(out, format="svg", dpi=160, metadata=blank)
    svg = out.getvalue()
    # Every figure numbers its groups alike, and ids must be unique on a page.
    return re.sub(r'<g id="[^"]*"', "<g", svg[svg.index("<svg") :])
