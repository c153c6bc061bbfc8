import numpy as np
import pytest

from assocx import DataError, gregariousness_test
from assocx.simulate import fission_fusion
from tests.support import study_of
from validation.calibration.null_societies import as_pair_records, unequal_gregariousness


def test_the_statistic_is_the_spread_of_mean_companions():
    study = study_of([(1, "abc"), (1, "d"), (2, "ab"), (2, "cd"), (3, "a"), (3, "bc")])
    result = gregariousness_test(study, 9, spacing=1, rng=1)
    expected = {"a": 1, "b": 4 / 3, "c": 4 / 3, "d": 1 / 2}
    assert result.companions.to_dict() == pytest.approx(expected)
    assert result.statistic["sd"] == pytest.approx(np.std(list(expected.values())))
    pairs = study_of([(1, "ab"), (1, "ab"), (1, "ac"), (2, "a"), (2, "bc")], has_groups=False)
    assert gregariousness_test(pairs, 9).companions.to_dict() == {"a": 1, "b": 1, "c": 1}


@pytest.mark.parametrize("record", [lambda study: study, as_pair_records], ids=["groups", "pairs"])
def test_it_finds_real_differences_and_not_lasting_groups(record):
    def verdict(study, run):
        return gregariousness_test(record(study), 39, classical=False, rng=run).verdict

    real = [verdict(unequal_gregariousness(np.random.default_rng(run)), run) for run in range(5)]
    assert real == ["differences"] * 5
    none = [verdict(fission_fusion(40, 8, 80, switch=0.3, rng=run).study, run) for run in range(30)]
    assert none.count("differences") <= 5


def test_a_scheme_that_fixes_gregariousness_is_refused():
    with pytest.raises(DataError, match="fixes gregariousness"):
        gregariousness_test(study_of([(1, "ab")]), scheme="associations_within_periods")
