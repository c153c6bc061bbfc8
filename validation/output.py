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
    """Show tables and sentences, and put them between the markers of NAME in docs/."""
    text = "\n\n".join(part if isinstance(part, str) else markdown(part, digits) for part in parts)
    print(text, flush=True)
    opening, closing = f"<!-- table: {name} -->", "<!-- end of table -->"
    (page,) = [page for page in DOCS.rglob("*.md") if opening in page.read_text(encoding="utf-8")]
    before, _, rest = page.read_text(encoding="utf-8").partition(opening)
    after = rest.partition(closing)[2]
    page.write_text(f"{before}{opening}\n\n{text}\n\n{closing}{after}", encoding="utf-8")


def write_figure(name: str, figure: "matplotlib.figure.Figure") -> None:
    """Write docs/images/NAME.png."""
    figure.savefig(DOCS / "images" / f"{name}.png", dpi=110, metadata={"Software": None})
