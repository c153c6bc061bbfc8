"""Files, tables and matrices to a study, and back."""

from .api import from_detections, from_dyads, from_gbi, from_sightings, read_sightings
from .arrays import from_array
from .reading import LAYOUTS

__all__ = [
    "LAYOUTS",
    "from_array",
    "from_detections",
    "from_dyads",
    "from_gbi",
    "from_sightings",
    "read_sightings",
]
