"""The study: an xarray Dataset of who was seen with whom, and when."""

from .blocks import period_blocks
from .build import StudyTables, build_study
from .combine import concat_studies, set_period, subset_study
from .describe import StudyDescription, describe_study
from .limits import require_matrix_fits
from .notes import Note, notes_of
from .periods import PeriodRule
from .read import attributes_of, group_attributes_of, sightings_of, tables_of
from .sightings import Presence, Sightings
from .storage import load_study, save_study

__all__ = [
    "Note",
    "PeriodRule",
    "Presence",
    "Sightings",
    "StudyDescription",
    "StudyTables",
    "attributes_of",
    "build_study",
    "concat_studies",
    "describe_study",
    "group_attributes_of",
    "load_study",
    "notes_of",
    "period_blocks",
    "require_matrix_fits",
    "save_study",
    "set_period",
    "sightings_of",
    "subset_study",
    "tables_of",
]
