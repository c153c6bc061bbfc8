"""Where validation studies put their tables and figures."""

from pathlib import Path

import matplotlib
import pandas as pd

from assocx.inference.text import text_table

matplotlib.use("Agg")
DOCS = Path(__file__).parents[1] / "docs"


def markdown(table: pd.DataFrame, digits: int = 3) -> str:
    cells = text_table(table, digits=digits)
    rows = [list(cells.columns), ["---"] * cells.shape[1], *cells.to_numpy().tolist()]
    return "\n".join("| " + " | ".join(c.replace("|", r"\|") for c in row) + " |" for row in rows)


def write_table(name: str, *parts: pd.DataFrame | str, digits: int = 3) -> None:
    """Write tables and sentences to docs/generated/NAME.md, and show them."""
    text = "\n\n".join(part if isinstance(part, str) else markdown(part, digits) for part in parts)
    (DOCS / "generated").mkdir(exist_ok=True)
    (DOCS / "generated" / f"{name}.md").write_text(text + "\n", encoding="utf-8")
    print(text, flush=True)


def write_figure(name: str, figure: "matplotlib.figure.Figure") -> None:
    """Write docs/images/NAME.png."""
    figure.savefig(DOCS / "images" / f"{name}.png", dpi=110, metadata={"Software": None})
