"""What a file was understood to hold, and what looks wrong in it."""

import inspect
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import pandas as pd

from ..errors import DataError
from ..inference.results import Facts, Results
from ..study import Note, StudyDescription, describe_study
from .api import documented_like_files, read_files, read_sightings
from .reading import Options, Reading

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@dataclass(frozen=True, eq=False, repr=False)
class SightingsCheck(Results):
    """The findings on a file of sightings.

    Attributes:
        source: the files that were checked.
        rows_read: their rows, without headers and empty ones.
        understood: the layout, the columns, and how the dates were read.
        errors: findings that stop `read_sightings`.
        notes: all other findings; a study that is read from the file holds the same ones.
        warnings: those of `notes` that `read_sightings` also warns of.
        description: animals, groups and periods. Where there are errors it is provisional, or
            None if the check could not go on.
    """

    source: str
    rows_read: int
    understood: dict[str, str]
    errors: tuple[Note, ...]
    notes: tuple[Note, ...]
    warnings: tuple[Note, ...]
    description: StudyDescription | None

    @property
    def ok(self) -> bool:
        """The file can be read with these options."""
        return not self.errors

    def to_frame(self) -> pd.DataFrame:
        """A row for each finding, gravest first: `level`, `kind`, `n` and `message`."""
        others = [note for note in self.notes if note not in self.warnings]
        levels = {"error": self.errors, "warning": self.warnings, "note": others}
        rows = [(level, *note) for level, notes in levels.items() for note in notes]
        return pd.DataFrame(rows, columns=["level", *Note._fields])

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """The discovery curve, which keeps climbing where ids are mistyped.

        Args:
            ax: the axes to draw on; by default a new figure.
        """
        if self.description is None:
            raise DataError(self.errors[-1].message)
        return self.description.plot(ax)

    def _title(self) -> str:
        return "Check of sightings"

    def _facts(self) -> Facts:
        facts: Facts = {"File": self.source, "Rows": self.rows_read}
        facts |= self.understood
        for name, value in (self.description._facts() if self.description else {}).items():
            facts[f"{name} found" if name in facts else name] = value
        return facts

    def _tables(self, alpha: float) -> list[pd.DataFrame]:
        return []

    def _notes(self) -> list[str]:
        found = [f"{row.level.title()}: {row.message}" for row in self.to_frame().itertuples()]
        if self.errors and self.description:
            found.append("The counts above are provisional until the errors are mended.")
        return found or ["Nothing looks wrong."]


def check_sightings(path: Any, layout: str = "long", **options: Any) -> SightingsCheck:
    """Say how a file is understood and what looks wrong in it, with row numbers.

    It goes on past errors where it can, and repairs nothing. It raises only if the options are
    unusable or the file holds no table. The arguments are those of `read_sightings`.
    """
    inspect.signature(read_sightings).bind(path, layout, **options)
    reading = Reading(Options(layout, **options), tolerant=True)
    description = None
    try:
        description = describe_study(read_files(path, reading))
    except DataError as error:
        if not reading.source:
            raise
        if str(error) not in [note.message for note in reading.errors]:
            reading.fail("unreadable", 0, str(error))
    return SightingsCheck(
        reading.source,
        reading.rows_read,
        reading.understood,
        tuple(reading.errors),
        tuple(reading.notes),
        tuple(reading.doubts),
        description,
    )


# So that help, completion and the R package show every keyword.
check_sightings.__signature__ = inspect.signature(read_sightings).replace(  # type: ignore[attr-defined]
    return_annotation=SightingsCheck
)
documented_like_files(check_sightings)
