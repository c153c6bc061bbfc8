"""The `assocx-validate` command."""

import sys
import textwrap
from typing import TYPE_CHECKING, Any

import click

import assocx as asx
import r_bridge
from assocx.cli_support import (
    FILES,
    MIN_SIGHTINGS,
    SEED,
    friendly_errors,
    option,
    read_study,
    reading_options,
    require_not_input,
    show,
)
from assocx.errors import DataError

if TYPE_CHECKING:
    import pandas as pd


@click.command(context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(asx.__version__, prog_name="assocx-validate")
@FILES
@option("out", "FILE", "Also write the whole table (.csv, .tsv, .xlsx or .tex).")
@option("packages", "NAME", "Compare with this R package only; may be repeated.", multiple=True)
@option(
    "seconds",
    "N",
    "About how long one call to R may take; slower ones get part of the study. inf for no limit.",
    type=float,
    default=3,
    show_default=True,
)
@MIN_SIGHTINGS
@SEED
@reading_options
@friendly_errors
def main(
    files: tuple[str, ...],
    out: str | None,
    packages: tuple[str, ...],
    seconds: float,
    min_sightings: int | None,
    seed: int,
    **options: Any,
) -> None:
    """Check assocx against the R packages, on your own file of sightings.

    The exit status is 1 if any value disagrees, and 2 if the file or R cannot be used.
    """
    from .crosscheck.verdicts import DISAGREES
    from .embedded import RUnavailableError

    if out:
        require_not_input(out, files, options)
    study = read_study(files, options, min_sightings)
    try:
        table = r_bridge.cross_validate(study, packages, seconds, seed)
    except RUnavailableError as error:
        raise DataError(str(error)) from None
    show(_as_text(table))
    if out:
        asx.export_results(table, out)
    sys.exit(int((table["verdict"] == DISAGREES).any()))


def _as_text(table: "pd.DataFrame") -> str:
    """The rows, with their scopes and reasons as numbered notes beneath."""
    remarks = table[["scope", "reason"]].replace("whole study", "").to_numpy()
    notes = [note for note in dict.fromkeys(remarks.ravel()) if note]
    shown = table[["quantity", "package", "assocx", "r", "difference", "tolerance", "verdict"]]
    shown = shown.rename(columns={"r": "R"}).assign(
        notes=[",".join(str(notes.index(note) + 1) for note in row if note) for row in remarks]
    )
    formats = dict.fromkeys(["assocx", "R"], "{:.7g}".format)
    formats |= dict.fromkeys(["difference", "tolerance"], "{:.2g}".format)
    formats["quantity"] = f"{{:<{shown['quantity'].str.len().max()}}}".format
    tally = ", ".join(f"{verdict}: {n}" for verdict, n in table["verdict"].value_counts().items())
    lines = [shown.to_string(index=False, formatters=formats, na_rep="-"), ""]
    lines += [
        textwrap.fill(f"{number}. {note}", 100, subsequent_indent="   ")
        for number, note in enumerate(notes, 1)
    ]
    return "\n".join([*lines, "", tally.capitalize()])
