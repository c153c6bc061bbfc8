"""What the commands share: options for reading, and messages in their own terms."""

import functools
import re
import shlex
import signal
import sys
import warnings
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

import assocx as asx

from .errors import DataError, DataWarning

Command = Callable[..., Any]


def option(name: str, metavar: str, help: str, **more: Any) -> Command:
    return click.option(f"--{name}", metavar=metavar, help=help, **more)


def _switch(name: str, help: str) -> Command:
    return click.option(f"--{name}/--no-{name}", default=None, help=help)


# One for each keyword of read_sightings.
_READING = (
    option(
        "layout",
        "NAME",
        "long (the default), groups, gbi, dyads, individual_by_period or detections.",
    ),
    option("individual", "COLUMN", "The ids, if the header does not tell.", multiple=True),
    option("group", "COLUMN", "The group's label. Repeat it for several columns.", multiple=True),
    option("time", "COLUMN", "The date or time. Repeat it for several columns.", multiple=True),
    option(
        "period",
        "LENGTH",
        "The sampling period: 1D (the default), 6h, 1W, 1M, a number, or 'group'.",
    ),
    option("origin", "TIME", "Where periods start, such as 12:00 for nocturnal animals."),
    option(
        "attributes", "FILE|COLUMN", "Attributes of the animals: a file, or columns.", multiple=True
    ),
    option("group-attributes", "COLUMN", "Attributes of the groups, such as place.", multiple=True),
    option("key", "COLUMN", "For focal data: yes and no, or the focal animal's id."),
    option("max-gap", "LENGTH", "Rows of one label this close in time are one encounter (1h)."),
    option("associate", "COLUMN", "Dyads: the second animal."),
    click.option("--focal", is_flag=True, default=None, help="Dyads: the first animal is focal."),
    option("location", "COLUMN", "Detections: the place.", multiple=True),
    option("window", "LENGTH", "Detections: the longest time between associates, such as 5min."),
    option(
        "coordinates", "COLUMN", "Detections: x then y, or longitude then latitude.", multiple=True
    ),
    option(
        "distance", "NUMBER", "Detections: the greatest distance between associates.", type=float
    ),
    _switch("geographic", "Detections: the coordinates are longitude and latitude."),
    click.option(
        "--chain", is_flag=True, default=None, help="Detections: join associates' associates."
    ),
    option("id-sep", "TEXT", "Groups: what parts the ids in a cell."),
    _switch("transpose", "The matrix is the other way round."),
    option("date-order", "ORDER", "dmy, mdy or ymd, for dates that read in more than one way."),
    option("date-format", "FORMAT", "A pattern such as %d%b%Y; or excel, unix or number."),
    option("timezone", "ZONE", "The study's time zone, such as Africa/Nairobi."),
    option("missing", "TEXT", "What marks a missing id, beside an empty cell (NA).", multiple=True),
    _switch("fill-down", "An empty time or group repeats the one above it."),
    option("sheet", "NAME", "The workbook's sheet.", multiple=True),
    option("attributes-sheet", "NAME", "The sheet that holds the attributes."),
    option("header-row", "NUMBER", "The header's row, counted from 1.", type=int),
    option("sep", "TEXT", "What parts the columns."),
    option("decimal", "MARK", "The decimal mark, for numbers that read both ways."),
    option("encoding", "NAME", "The encoding of a file that is not UTF-8, such as cp1252."),
)
INDEX = option(
    "index",
    "NAME",
    "simple_ratio (SRI), half_weight (HWI), twice_weight, square_root or hwig.",
    default="simple_ratio",
)
MIN_SIGHTINGS = option("min-sightings", "N", "Keep animals seen in at least N periods.", type=int)
SEED = option(
    "seed",
    "N",
    "The seed of all random draws.",
    type=click.IntRange(0),
    default=1,
    show_default=True,
)
FILES = click.argument("files", nargs=-1, metavar="FILE...")


def reading_options(command: Command) -> Command:
    """Give a command an option for each keyword of `read_sightings`."""
    return functools.reduce(lambda result, add: add(result), reversed(_READING), command)


def friendly_errors(command: Command) -> Command:
    """Print bad input and warnings as plain messages that name the command's own options."""

    def warn(message: Any, *details: Any, **more: Any) -> None:
        click.echo(f"Warning: {with_flags(str(message))}", err=True)

    @functools.wraps(command)
    def run(*args: Any, **kwargs: Any) -> Any:
        with warnings.catch_warnings():
            warnings.simplefilter("always", DataWarning)
            warnings.showwarning = warn
            try:
                return command(*args, **kwargs)
            except DataError as error:
                click.echo(f"Error: {with_flags(str(error))}", err=True)
                sys.exit(2)

    return run


def read_study(
    files: tuple[str, ...], options: dict[str, Any], min_sightings: int | None = None
) -> Any:
    """The study in some tables of sightings, or in a file that `save_study` wrote."""
    return study_and_code(files, options, min_sightings)[0]


def require_not_input(out: str, files: tuple[str, ...], options: dict[str, Any]) -> None:
    inputs = [Path(file).expanduser() for file in (*files, *options["attributes"])]
    target = Path(out).expanduser()
    if target.exists() and any(file.exists() and file.samefile(target) for file in inputs):
        raise DataError(f"{out} is an input. Write to another file.")


def study_and_code(
    files: tuple[str, ...], options: dict[str, Any], min_sightings: int | None = None
) -> tuple[Any, str]:
    """The study, and the Python code that gives it."""
    given = given_options(options)
    if not files:
        raise DataError("Give a file of sightings.")
    if not any(file.lower().endswith(".nc") for file in files):
        path = files[0] if len(files) == 1 else list(files)
        arguments = ", ".join([repr(path), *(f"{name}={value!r}" for name, value in given.items())])
        study, code = asx.read_sightings(path, **given), f"asx.read_sightings({arguments})"
    elif given or len(files) > 1:
        raise DataError("A saved study is read alone, and without options for reading.")
    else:
        study, code = asx.load_study(files[0]), f"asx.load_study({files[0]!r})"
    return well_known(study, f"study = {code}", min_sightings)


def refuse_unused(names: Collection[str], reason: str) -> None:
    """An option that would have no effect is a mistake that the user should hear of."""
    context = click.get_current_context()
    unused = [
        param.opts[0]
        for param in context.command.params
        if param.name in names
        and context.get_parameter_source(str(param.name)) is ParameterSource.COMMANDLINE
    ]
    if unused:
        raise DataError(f"{', '.join(unused)} would have no effect {reason}.")


def well_known(study: Any, code: str, min_sightings: int | None) -> tuple[Any, str]:
    if min_sightings is None:
        return study, code
    code += f"\nstudy = asx.subset_study(study, {min_sightings=})"
    return asx.subset_study(study, min_sightings=min_sightings), code


def given_options(options: dict[str, Any]) -> dict[str, Any]:
    """The options that the user gave, as Python would take them."""
    given = {name: value for name, value in options.items() if value not in (None, ())}
    return {
        name: value
        if not isinstance(value, tuple)
        else value[0]
        if len(value) == 1
        else list(value)
        for name, value in given.items()
    }


def with_flags(message: str) -> str:
    """Rewrite `max_gap='2h'` as `--max-gap 2h`."""
    options = {param.name: param for param in click.get_current_context().command.params}
    quoted = r"'[^']*'|\"[^\"]*\""

    def flag(match: re.Match[str]) -> str:
        known, value = options.get(match[1]), match[2] or ""
        if not isinstance(known, click.Option):
            return match[0]
        if known.is_flag:
            return (
                known.secondary_opts[0]
                if value == "False" and known.secondary_opts
                else known.opts[0]
            )
        items = re.findall(rf"{quoted}|[^\s,\[\]]+", value)
        words = [shlex.quote(item[1:-1]) if item[0] in "'\"" else item for item in items]
        return " ".join(f"{known.opts[0]} {word}" for word in words) or known.opts[0]

    return re.sub(rf"(?<![\w'\"/(])(\w+)=(\[[^\]]*\]|{quoted}|\w+(?:\.\d+)?)?", flag, message)


@contextmanager
def stopping_at_once() -> Iterator[None]:
    """Let Ctrl-C end the process even inside the compiler. Nothing is written meanwhile."""
    previous = signal.signal(signal.SIGINT, signal.SIG_DFL)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, previous)


def show(text: str) -> None:
    # A terminal or pipe in another encoding must not turn an id into a traceback.
    encoding = sys.stdout.encoding or "utf-8"
    click.echo(text.encode(encoding, "backslashreplace").decode(encoding))
