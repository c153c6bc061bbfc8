"""Numbers and tables as text."""

import datetime
import math
from numbers import Integral, Real

import numpy as np
import pandas as pd

_LATEX = {character: "\\" + character for character in "&%$#_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "[": "{[}",
    "]": "{]}",
    "*": "{*}",
}


def format_value(value: object, digits: int = 4) -> str:
    """A value as a reader wants it: a few significant digits, and a dash where missing."""
    if isinstance(value, bool | np.bool_):
        return "yes" if value else "no"
    if value is None or value is pd.NA or value is pd.NaT:
        return "-"
    if isinstance(value, Integral):
        return f"{value:,}"
    if isinstance(value, Real):
        number = float(value)
        if math.isnan(number):
            return "-"
        if 1e12 > abs(number) >= 10 ** (digits - 1):
            return f"{number:,.0f}"
        return f"{number:.{digits}g}"
    if isinstance(value, datetime.datetime | np.datetime64):
        return str(pd.Timestamp(value)).removesuffix(" 00:00:00")
    return str(value)


def text_table(table: pd.DataFrame, index: bool = True, digits: int = 4) -> pd.DataFrame:
    """Every cell as text, with a meaningful index as the first columns."""
    if index and not (isinstance(table.index, pd.RangeIndex) and table.index.name is None):
        names = [name or "" for name in table.index.names]
        table = table.reset_index(names=names, allow_duplicates=True)
    cells = [[format_value(cell, digits) for cell in row] for row in table.itertuples(index=False)]
    return pd.DataFrame(cells, columns=[str(name) for name in table.columns], dtype=object)


def escape_latex(text: str) -> str:
    return text.translate(str.maketrans(_LATEX))


def latex_table(table: pd.DataFrame, header: bool = True) -> str:
    """A table of text as a `tabular` that needs no package."""

    def line(cells: list[str]) -> str:
        return " & ".join(map(escape_latex, cells)) + r" \\"

    alignment = "l" + ("r" if header else "l") * (table.shape[1] - 1)
    head = [line(list(table.columns)), r"\hline"] if header else []
    body = [line(row) for row in table.to_numpy().tolist()]
    return "\n".join(
        [f"\\begin{{tabular}}{{{alignment}}}", r"\hline", *head, *body, r"\hline", r"\end{tabular}"]
    )
