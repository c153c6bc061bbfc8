"""Randomness enters through one `rng` argument, and each task gets a stream of its own."""

from typing import TypeAlias

import numpy as np

from .arguments import as_int

Rng: TypeAlias = int | float | np.random.Generator | np.random.SeedSequence | None


def as_generator(rng: Rng) -> np.random.Generator:
    if rng is None or isinstance(rng, np.random.Generator | np.random.SeedSequence):
        return np.random.default_rng(rng)
    return np.random.default_rng(as_int(rng, "rng", minimum=0))


def spawn_seeds(rng: Rng, n: int) -> list[np.random.SeedSequence]:
    """One seed a task, so that a result does not depend on which worker runs it."""
    # Drawing the entropy leaves a SeedSequence unchanged, where its own spawn would not.
    entropy = as_generator(rng).integers(2**63, size=2).tolist()
    return np.random.SeedSequence(entropy).spawn(n)
