"""The `assocx` command. Analyses are imported on use, so that --help answers at once."""

import shlex
import sys
from typing import Any

import click

import assocx as asx

from .cli_plan import plan
from .cli_support import (
    FILES,
    INDEX,
    MIN_SIGHTINGS,
    SEED,
    friendly_errors,
    given_options,
    option,
    read_study,
    reading_options,
    refuse_unused,
    require_not_input,
    show,
    stopping_at_once,
    study_and_code,
    well_known,
    with_flags,
)
from .errors import DataError


@click.group(context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(asx.__version__, prog_name="assocx")
def main() -> None:
    """Who associates with whom: how strongly, how surely, by preference, and for how long.

    Start with: assocx report --example
    """


@main.command()
@FILES
@click.option("--example", is_flag=True, help="Use the built-in simulated society.")
@option("out", "FILE", "The page to write.", default="report.html", show_default=True)
@option("tables", "DIR", "Also write the numbers into this folder.")
@click.option(
    "--tables-format",
    type=click.Choice(["csv", "xlsx", "tex"]),
    default="csv",
    help="The format of those tables.",
)
@option("title", "TEXT", "The page's title.")
@INDEX
@click.option("--standardized", is_flag=True, help="For when not all associates are recorded.")
@MIN_SIGHTINGS
@option("n-permutations", "N", "For the preference test.", type=int)
@SEED
@reading_options
@friendly_errors
def report(
    files: tuple[str, ...],
    example: bool,
    out: str,
    tables: str | None,
    tables_format: str,
    title: str | None,
    index: str,
    standardized: bool,
    min_sightings: int | None,
    n_permutations: int | None,
    seed: int,
    **options: Any,
) -> None:
    """Analyse a file of sightings, and explain the results on one page."""
    if example and (files or given_options(options)):
        raise DataError("--example takes no file, and no options for reading one.")
    if tables is None:
        refuse_unused(["tables_format"], "without --tables")
    if not example and not files:
        raise DataError("Give a file of sightings, or try --example.")
    with stopping_at_once():
        from .report.document import build_report, require_targets

        require_targets(out, tables, (*files, *options["attributes"]))
        if example:
            code, title = "study = asx.simulate.example().study", title or "A simulated society"
            study, code = well_known(asx.simulate.example().study, code, min_sightings)
        else:
            study, code = study_and_code(files, options, min_sightings)
        command = shlex.join(["assocx", *sys.argv[1:]])
        result = build_report(
            study, index, standardized, n_permutations, title, seed, code, command
        )
    result.save(out, tables, tables_format)
    for finding in result.findings.itertuples():
        show(f"{finding.question:<37}{finding.answer}")
    show(f"\nWrote {out}" + (f", and the tables in {tables}" if tables else ""))


@main.command()
@FILES
@reading_options
@friendly_errors
def check(files: tuple[str, ...], **options: Any) -> None:
    """Say how a file is understood, and what looks wrong in it.

    It changes nothing. The exit status is 2 if the file cannot be read as it is.
    """
    if not files:
        raise DataError("Give a file of sightings.")
    if files[0].lower().endswith(".nc"):
        show(str(asx.describe_study(read_study(files, options))))
        return
    with stopping_at_once():
        result = asx.check_sightings(list(files), **given_options(options))
    summary = result.summary()
    summary.extra_txt = [with_flags(note) for note in summary.extra_txt]
    show(summary.as_text())
    sys.exit(0 if result.ok else 2)


@main.command()
@FILES
@click.option(
    "--out",
    metavar="FILE",
    required=True,
    help="A table (.csv, .tsv, .xlsx) or a saved study (.nc).",
)
@click.option(
    "--to", type=click.Choice(["long", "gbi"]), default="long", help="The table's layout."
)
@MIN_SIGHTINGS
@reading_options
@friendly_errors
def convert(
    files: tuple[str, ...], out: str, to: str, min_sightings: int | None, **options: Any
) -> None:
    """Write sightings as a long table, a matrix or a saved study."""
    require_not_input(out, files, options)
    study = read_study(files, options, min_sightings)
    if out.lower().endswith(".nc"):
        refuse_unused(["to"], "on a saved study")
        asx.save_study(study, out)
    else:
        asx.export_results(asx.to_gbi(study) if to == "gbi" else asx.to_sightings(study), out)
    show(f"Wrote {out}")


main.add_command(plan)
