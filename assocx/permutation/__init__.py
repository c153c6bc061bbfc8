"""Null models for association, and the tests that use them.

`permuted_studies` yields Datasets. Code that needs many draws skips building them:

    model = null_model(study, scheme="auto", strata=None, spacing="auto", rng=rng)
    observed = measure(model.observed)
    null = [measure(model.sightings(seed)) for seed in spawn_seeds(rng, n)]

Both are `Sightings`, with the study's `ids`, `rows` and `columns`. With a spacing, `observed` is
the part of the study that the draws permute. The model pickles and is safe to share between
threads, and a draw depends on its seed alone. `permuted_sightings` is that loop as an iterator.
"""

from .design import NullModel
from .gregariousness import GregariousnessTest, gregariousness_test
from .preference import PreferenceTest, preference_test
from .results import PermutationTest
from .studies import null_model, permuted_sightings, permuted_studies

__all__ = [
    "GregariousnessTest",
    "NullModel",
    "PermutationTest",
    "PreferenceTest",
    "gregariousness_test",
    "null_model",
    "permuted_sightings",
    "permuted_studies",
    "preference_test",
]
