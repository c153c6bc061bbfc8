import pytest

import assocx as asx
from assocx.simulate import fission_fusion
from validation.papers.whitehead1995 import roosting_birds


@pytest.fixture(scope="session")
def birds():
    return roosting_birds()


@pytest.fixture(scope="session")
def units():
    """Permanent units that join each other for a few days."""
    return fission_fusion(
        90, 15, 240, switch=0.2, n_units=30, group_detection=0.6, start="2020-01-01", rng=1
    )


@pytest.fixture(scope="session")
def rate(units):
    return asx.lagged_association_rate(units.study)
