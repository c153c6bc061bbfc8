"""Permuted data, for analyses of one's own."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import xarray as xr

from ..errors import NotEstimableError
from ..inference.arguments import as_int
from ..inference.seeds import Rng, as_generator
from ..study import Sightings, sightings_of, tables_of
from .design import NullModel, design_of, spacing_argument
from .reshape import kept_sightings


def null_model(
    study: xr.Dataset,
    scheme: str = "auto",
    strata: Any = None,
    spacing: int | str = 1,
    rng: Rng = None,
    most_sightings: int | None = None,
) -> NullModel:
    """The null model of `preference_test`, to draw from directly.

    Args:
        study: the study.
        scheme: as in `preference_test`.
        strata: as in `preference_test`.
        spacing: as in `preference_test`, but by default every sighting is used.
        rng: a seed or generator.
        most_sightings: use only evenly spread periods that hold about so many sightings.

    Raises:
        NotEstimableError: if no permutation exists, or no spacing is long enough.
    """
    design, asked = design_of(study, scheme, strata), spacing_argument(spacing)
    generator = as_generator(rng)
    chosen = design.spacing(asked, generator)
    if chosen.periods is None:
        raise NotEstimableError(
            f"The study is too short to allow for lasting groups. {chosen.reason}"
        )
    most = np.inf if most_sightings is None else as_int(most_sightings, "most_sightings")
    if design.is_classical(asked, chosen.periods):
        kept = _spread(design.windows, most)
        whole = kept_sightings(design.whole, kept)
        windows = kept_sightings(design.windows, kept) if design.pooled else whole
        return replace(design, whole=whole, windows=windows).classical_model(generator, True)
    spaced = design.spaced(chosen.periods)
    return design.spaced_model(kept_sightings(spaced, _spread(spaced, most)), generator, True)


def _spread(sightings: Sightings, most: float) -> np.ndarray:
    every = int(np.ceil(max(1, len(sightings.group) / most)))
    return sightings.period % every == 0


def permuted_sightings(
    study: xr.Dataset,
    n_permutations: int = 100,
    scheme: str = "auto",
    strata: Any = None,
    rng: Rng = None,
) -> Iterator[Sightings]:
    """The draws of `permuted_studies` as plain arrays, which are much cheaper to make.

    Args:
        study: the study.
        n_permutations: how many to yield.
        scheme: as in `preference_test`.
        strata: as in `preference_test`.
        rng: a seed or generator.
    """
    n, generator = as_int(n_permutations, "n_permutations"), as_generator(rng)
    model = null_model(study, scheme, strata, rng=generator)
    own = np.random.default_rng(generator.integers(2**63))
    return (model.sightings(own) for _ in range(n))


def permuted_studies(
    study: xr.Dataset,
    n_permutations: int = 100,
    scheme: str = "auto",
    strata: Any = None,
    rng: Rng = None,
) -> Iterator[xr.Dataset]:
    """Yield studies in which the animals have no preferences, one at a time.

    They keep the attributes, periods and selection of `study`. All sightings are permuted, as in
    the classical test, so they also lack groups that last. They are no null for a regression on
    the network: see `trait_test` and `mrqap`.

    Args:
        study: the study.
        n_permutations: how many to yield.
        scheme: as in `preference_test`. Permuting associations yields studies of pairs.
        strata: as in `preference_test`.
        rng: a seed or generator.

    Raises:
        NotEstimableError: if no permutation exists.
    """
    draws = permuted_sightings(study, n_permutations, scheme, strata, rng)
    tables, group_row = tables_of(study), sightings_of(study).group_row
    return (
        replace(
            tables,
            groups=tables.groups.iloc[np.searchsorted(group_row, draw.group_row)],
            individual=draw.individual,
            group=draw.group,
            key=draw.key,
            has_groups=draw.has_groups,
        ).build()
        for draw in draws
    )
