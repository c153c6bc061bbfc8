import os
from pathlib import Path

import matplotlib
import pytest
from hypothesis import HealthCheck, settings

from tests.support import require

matplotlib.use("Agg")
settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=40,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared():
    """The folder of real data and sample inputs beside the checkout."""
    folder = Path(os.environ.get("ASSOCX_SHARED", Path(__file__).parents[2] / "shared"))
    require((folder / "data").is_dir(), "the shared folder beside the checkout")
    return folder


@pytest.fixture(autouse=True)
def _close_figures():
    yield
    import matplotlib.pyplot as plt

    plt.close("all")
