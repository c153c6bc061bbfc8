"""The command `assocx plan`."""

from pathlib import Path
from typing import Any

import click

import assocx as asx

from .cli_support import (
    INDEX,
    MIN_SIGHTINGS,
    SEED,
    friendly_errors,
    option,
    read_study,
    reading_options,
    refuse_unused,
    require_not_input,
    show,
    stopping_at_once,
)
from .errors import DataError

_KNOWNS = ("S", "strength", "se", "observations", "per_dyad", "per_individual")


@click.command()
@click.argument("files", nargs=-1, metavar="[FILE...]")
@click.option(
    "--differentiation",
    "-S",
    "S",
    type=float,
    multiple=True,
    help="The social differentiation expected.",
)
@click.option(
    "--r",
    "-r",
    type=float,
    default=0.8,
    show_default=True,
    help="The correlation wanted between true and estimated indices.",
)
@option("strength", "NUMBER", "An association index, for --se or --observations.", type=float)
@option("se", "NUMBER", "The standard error wanted for that index.", type=float)
@option("observations", "N", "The periods in which either of the pair is seen.", type=float)
@option("per-dyad", "G", "The associations observed per pair: gives r, with -S.", type=float)
@option("per-individual", "H", "Those per animal: gives the least S that a test finds.", type=float)
@option(
    "simulate",
    "NAME=VALUE",
    "A setting of a society to simulate, such as fidelity=1. Repeat it for more.",
    multiple=True,
)
@option(
    "periods",
    "N,N,...",
    "The lengths of study to simulate.",
    default="10,20,40,80",
    show_default=True,
)
@option(
    "n-runs",
    "N",
    "The studies to simulate of each length.",
    type=int,
    default=100,
    show_default=True,
)
@option("out", "FILE", "Also write the table (.csv, .xlsx, .tex) or the curve (.png, .pdf, .svg).")
@INDEX
@MIN_SIGHTINGS
@SEED
@reading_options
@friendly_errors
def plan(
    files: tuple[str, ...],
    r: float,
    simulate: tuple[str, ...],
    periods: str,
    n_runs: int,
    out: str | None,
    index: str,
    min_sightings: int | None,
    seed: int,
    **options: Any,
) -> None:
    """Say how much fieldwork a question takes.

    \b
    From a pilot study:   assocx plan pilot.csv
    From the equations:   assocx plan -S 0.5
                          assocx plan --strength 0.5 --se 0.05
    By simulation:        assocx plan --simulate n_individuals=40 --simulate fidelity=1
    """
    knowns = {name: options.pop(name) for name in _KNOWNS}
    from_equations = any(value not in (None, ()) for value in knowns.values())
    if bool(files) + bool(simulate) + from_equations != 1:
        raise DataError(
            "Give one of: a pilot study's file, values for the equations such as -S 0.5, or "
            "--simulate. See assocx plan --help."
        )
    if not files:
        refuse_unused([*options, "min_sightings"], "without a pilot study")
    if simulate:
        refuse_unused(["r"], "with --simulate")
    else:
        refuse_unused(["periods", "n_runs", "seed"], "without --simulate")
    if from_equations:
        refuse_unused(["out", "index"], "on the equations")
        show("\n".join(_solved(r, **knowns)))
        return
    if out:
        require_not_input(out, files, options)
    result: Any
    with stopping_at_once():
        if files:
            result = asx.power.plan(read_study(files, options, min_sightings), r, index)
        else:
            society = _society(simulate)
            result = asx.power.simulate(_numbers(periods), n_runs, index=index, rng=seed, **society)
        show(str(result))
    if out:
        _write(result, out)


def _society(settings: tuple[str, ...]) -> dict[str, Any]:
    society = {name: _numbers(text) for name, _, text in (s.partition("=") for s in settings)}
    for name, flag in {
        "periods": "periods",
        "n_runs": "n-runs",
        "index": "index",
        "rng": "seed",
    }.items():
        if name in society:
            raise DataError(f"Give {name} with --{flag}, not with --simulate.")
    return society


def _numbers(text: str) -> Any:
    try:
        values = [float(part) for part in text.split(",")]
    except ValueError:
        raise DataError(
            f"Expected numbers, as in --simulate fidelity=1 or --periods 10,20, not {text!r}."
        ) from None
    return values[0] if len(values) == 1 else values


def _solved(
    r: float,
    S: tuple[float, ...],
    strength: float | None,
    se: float | None,
    observations: float | None,
    per_dyad: float | None,
    per_individual: float | None,
) -> list[str]:
    from .inference.text import format_value

    def number(value: float) -> str:
        return format_value(value, 3)

    power, lines = asx.power, []
    if (strength is None) != (se is None and observations is None):
        raise DataError("--strength goes with --se or --observations.")
    if per_dyad is not None and not S:
        raise DataError("--per-dyad goes with -S.")
    for value in S:
        lines += [
            f"With S = {value:g}:",
            f"  r = {r:g} takes G = {number(power.associations_per_dyad(value, r))} observed "
            "associations per pair.",
            "  A likely rejection of random association takes H = "
            f"{number(power.associations_per_individual(value))} per animal.",
        ]
        if per_dyad is not None:
            reached = power.expected_correlation(value, per_dyad)
            lines.append(f"  G = {per_dyad:g} gives r = {number(reached)}.")
    if per_individual is not None:
        least = power.detectable_differentiation(per_individual)
        lines.append(
            f"With H = {per_individual:g}, a test usually finds an S above {number(least)}."
        )
    if strength is not None and se is not None:
        needed = power.observations_for_error(strength, se)
        lines.append(
            f"An index of {strength:g} has a standard error of {se:g} after {number(needed)} "
            f"observations, {number(needed * strength)} of them together."
        )
    if strength is not None and observations is not None:
        lines.append(
            f"An index of {strength:g} from {observations:g} observations has a standard error of "
            f"{number(power.index_error(strength, observations))}."
        )
    return lines


def _write(result: Any, out: str) -> None:
    if Path(out).suffix.lower() not in (".png", ".pdf", ".svg"):
        asx.export_results(result, out)
        return
    from matplotlib.figure import Figure

    from .inference.files import replacing

    figure = Figure((6.4, 4), layout="constrained")
    result.plot(figure.subplots())
    with replacing(out) as scratch:
        figure.savefig(scratch, dpi=200)
