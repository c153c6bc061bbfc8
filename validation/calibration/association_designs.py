"""The societies and sampling designs on which indices and S are calibrated."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import xarray as xr

from assocx.simulate import fission_fusion
from assocx.study import tables_of

SOCIETIES: dict[str, dict[str, Any]] = {
    "random": {},
    "graded": {"fidelity": 2.0},
    "units": {"n_units": 15},
    "clans": {"n_clans": 3},
}


class Design(NamedTuple):
    """Arguments of `fission_fusion`, the index to use, and the share of animals followed."""

    settings: dict[str, Any]
    index: str = "simple_ratio"
    followed: float | None = None

    def run(self, society: str, seed: list[int]) -> tuple[xr.Dataset, np.ndarray]:
        """A study, and the true index as far as observers can see it."""
        rng = np.random.default_rng(seed)
        simulation = fission_fusion(**(SOCIETIES[society] | self.settings), rng=rng)
        study, truth = simulation.study, simulation.true_index.values
        detection = np.mean(self.settings.get("detection", 1.0))
        if "death" in self.settings:  # an animal and its successor are one unit, but never meet
            truth = np.where(truth == 1, np.nan, truth)
        if self.followed:
            study = _focal_follows(study, self.followed, rng)
        # Of the periods with one of a pair identified, this share has both.
        return study, truth * detection / (2 - detection)


def _focal_follows(study: xr.Dataset, share: float, rng: np.random.Generator) -> xr.Dataset:
    """Only the groups of some animals, drawn anew each period, are recorded."""
    tables = tables_of(study)
    key = rng.random(len(tables.group)) < share
    kept = (np.bincount(tables.group, key) > 0)[tables.group]
    return replace(
        tables, individual=tables.individual[kept], group=tables.group[kept], key=key[kept]
    ).build()


DESIGNS = {
    "dense": Design({"periods": 60}),
    "short": Design({"periods": 10}),
    "sparse": Design({"periods": 40, "detection": 0.3}),
    "groups missed": Design({"periods": 80, "group_detection": 0.4}, "half_weight"),
    "five bouts": Design({"periods": [100 * bout + day for bout in range(5) for day in range(8)]}),
    "focal": Design({"periods": 60}, followed=0.2),
    "large groups": Design({"n_individuals": 120, "n_groups": 6, "periods": 25, "detection": 0.6}),
}
LASTING_GROUPS = Design({"periods": 200, "switch": 0.3})
