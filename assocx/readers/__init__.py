"""Files, tables and matrices to a study, and back."""

from .api import read_sightings
from .arrays import from_array
from .check import SightingsCheck, check_sightings
from .export import export_results
from .frames import from_detections, from_dyads, from_gbi, from_sightings
from .matrix import read_matrix
from .reading import LAYOUTS as LAYOUTS
from .tables import to_gbi, to_sightings

__all__ = [
    "SightingsCheck",
    "check_sightings",
    "export_results",
    "from_array",
    "from_detections",
    "from_dyads",
    "from_gbi",
    "from_sightings",
    "read_matrix",
    "read_sightings",
    "to_gbi",
    "to_sightings",
]
