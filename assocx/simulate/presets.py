"""Named societies."""

from dataclasses import replace
from typing import Any

import numpy as np

from ..inference.arguments import as_choice
from ..inference.seeds import Rng, as_generator
from .fission_fusion import fission_fusion
from .truth import Simulation

_DAYS = [first + day for first in (1, 11, 31, 61, 361) for day in range(5)]
_LOOSE = {
    "n_individuals": 2000,
    "n_groups": 200,
    "periods": _DAYS,
    "switch": 0.05,
    "groups_per_period": 12,
}
_UNITS = _LOOSE | {"n_units": 200, "n_groups": 100, "groups_per_period": 8, "keys_per_group": 5}
_SOCIETIES: dict[str, dict[str, Any]] = {
    "a": _LOOSE,
    "b": _LOOSE | {"switch": 0.0001},
    "c": _LOOSE | {"n_individuals": 200, "n_groups": 20},
    "d": _UNITS,
    "e": _UNITS | {"switch": 0.2, "death": 0.001, "keys_per_group": 10},
}


def whitehead_1995(society: str, rng: Rng = None, **changes: Any) -> Simulation:
    """One of the five societies of Whitehead (1995), observed on the paper's 25 days.

    Args:
        society: "a", casual acquaintances; "b", nearly stable groups; "c", casual acquaintances
            in a small population; "d", constant companions and casual acquaintances; or "e",
            the same with deaths.
        rng: a seed or generator.
        **changes: arguments of `fission_fusion` that replace the paper's.
    """
    return fission_fusion(
        **(_SOCIETIES[as_choice(society, "society", _SOCIETIES)] | changes), rng=rng
    )


def example(rng: Rng = 0) -> Simulation:
    """The built-in example: 72 animals in permanent units and three clans, over four summers.

    Units join others for a few days, mostly within their clan. The animals have a `unit`, a
    `clan`, and a `sex` that has no bearing on anything.

    Args:
        rng: a seed or generator.
    """
    generator = as_generator(rng)
    simulation = fission_fusion(
        72,
        18,
        [365 * year + day for year in range(4) for day in range(1, 61)],
        switch=0.2,
        n_units=27,
        n_clans=3,
        mixing=0.15,
        group_detection=0.5,
        start="2021-06-01",
        rng=generator,
    )
    sex = generator.choice(np.array(["F", "M"], object), simulation.study.sizes["individual"])
    return replace(simulation, study=simulation.study.assign_coords(sex=("individual", sex)))
