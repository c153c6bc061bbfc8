"""A statsmodels Summary in which users' text stays text."""

import html
import textwrap

import pandas as pd
from statsmodels.iolib.summary2 import Summary

from .text import escape_latex, format_value, latex_table, text_table

_MOST_ROWS = 40
_LEAST_WIDTH = 72


class ResultSummary(Summary):
    """The base class writes cells into HTML and LaTeX unescaped, so rendering is replaced."""

    def __init__(
        self, title: str, facts: dict[str, object], tables: list[pd.DataFrame], notes: list[str]
    ) -> None:
        super().__init__()
        self.title = title
        if facts:
            rows = [(f"{name}:", format_value(value)) for name, value in facts.items()]
            self.add_df(pd.DataFrame(rows), index=False, header=False, align="l")
        for table in tables:
            self.add_df(table.head(_MOST_ROWS))
            if len(table) > _MOST_ROWS:
                self.add_text(f"The first {_MOST_ROWS} of {len(table):,} rows; see to_frame().")
        for note in notes:
            self.add_text(note)

    def _parts(self) -> list[tuple[pd.DataFrame, bool]]:
        """Each table as text, and whether it has a header."""
        return [
            (text_table(table, index=settings["index"]), settings["header"])
            for table, settings in zip(self.tables, self.settings, strict=True)
        ]

    def as_text(self) -> str:
        blocks = [_aligned(table, header) for table, header in self._parts()]
        width = max([_LEAST_WIDTH, *(len(line) for block in blocks for line in block)])
        body = f"\n{'-' * width}\n".join("\n".join(block) for block in blocks)
        notes = [textwrap.fill(note, min(width, 100)) for note in self.extra_txt]
        return "\n".join(
            [self.title.center(width).rstrip(), "=" * width, body, "=" * width, *notes]
        )

    def as_html(self) -> str:
        tables = [
            table.to_html(index=False, header=header, border=0, classes="simpletable")
            for table, header in self._parts()
        ]
        notes = [f"<p>{html.escape(note)}</p>" for note in self.extra_txt]
        body = "\n".join([f"<h4>{html.escape(self.title)}</h4>", *tables, *notes])
        # The classes keep a notebook from reading dollar signs in ids as mathematics.
        return f'<div class="tex2jax_ignore mathjax_ignore">\n{body}\n</div>'

    def as_latex(self, label: str = "") -> str:
        parts = [latex_table(table, header) for table, header in self._parts()]
        parts += [escape_latex(note) for note in self.extra_txt]
        head = f"\\begin{{table}}\n\\caption{{{escape_latex(self.title)}}}\n\\label{{{label}}}\n"
        return head + "\n\n\\medskip\n".join(parts) + "\n\\end{table}"


def _aligned(table: pd.DataFrame, header: bool) -> list[str]:
    rows = ([list(table.columns)] if header else []) + table.to_numpy().tolist()
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return [
        "  ".join(
            cell.rjust(width) if header and position else cell.ljust(width)
            for position, (cell, width) in enumerate(zip(row, widths, strict=True))
        ).rstrip()
        for row in rows
    ]
