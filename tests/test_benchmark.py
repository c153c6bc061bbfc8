from r_bridge.api import public_functions
from r_bridge.extras import __all__ as only_in_r
from validation.speed.jobs import JOBS, WITHOUT_STUDY, in_r


def test_the_benchmark_times_every_public_function():
    code = " ".join(map(in_r, (JOBS | WITHOUT_STUDY).values()))
    assert [name for name in public_functions() if f"{name}(" not in code] == sorted(only_in_r)
