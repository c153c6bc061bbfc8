import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from assocx import NotEstimableError, preference_test, set_period, social_differentiation
from assocx.permutation import null_model
from assocx.permutation.reshape import with_members
from assocx.permutation.statistics import TAILS, standard_measure, standard_statistics
from assocx.simulate import fission_fusion
from tests.permutation import reference
from tests.support import small_groups, study_of

INDICES = ["simple_ratio", "half_weight", "twice_weight", "square_root"]


@pytest.mark.parametrize("period", [1, "group"])
@pytest.mark.parametrize("scheme", ["auto", "groups"])
@given(st.booleans().flatmap(lambda f: small_groups(f, last_time=4)), st.sampled_from(INDICES))
def test_statistics_of_a_draw_match_brute_force(scheme, period, groups, index):
    try:
        model = null_model(study_of(groups, period=period), scheme, rng=1)
        measure = standard_measure(model.observed, index, model.keeps_presence)
        member = model.sampler.draw(np.uint64(7))
        found = dict(zip(TAILS, measure(member), strict=True))
    except NotEstimableError:
        return
    found["S"] = max(found["S"], 0)
    draw = reference.groups_of(with_members(model.observed, member))
    for name, value in reference.statistics(draw, index).items():
        assert found[name] == pytest.approx(value, abs=1e-7, nan_ok=True), name


def shapes():
    """Over 512 periods, groups of over 8, deaths, several groups a period, keys and classes."""
    study = fission_fusion(24, 2, 1300, death=0.002, detection=0.6, n_units=15, rng=1).study
    ids = study["individual"].values
    return {
        "plain": study,
        "several groups a period": set_period(study, 2),
        "a group a period": set_period(study.isel(period=slice(80)), "group"),
        "focal": fission_fusion(24, 4, 600, keys_per_group=2, death=0.004, rng=2).study,
        "classes": study.sel(individual=ids[:30], associate=ids[20:]),
        "animals not seen": study.isel(period=slice(50)),
    }


@pytest.mark.parametrize("index", INDICES)
def test_the_kernel_agrees_with_the_association_package(index):
    for name, study in shapes().items():
        if (name, index) == ("focal", "square_root"):
            continue
        result = preference_test(study, 1, spacing=1, index=index, rng=1)
        expected = social_differentiation(study, index=index).params["S"]
        assert result.observed_S == pytest.approx(expected, abs=1e-9), name
        model = null_model(study, rng=1)
        member = model.sampler.draw(np.uint64(3))
        found = standard_measure(model.observed, index, model.keeps_presence)(member)
        recounted = standard_statistics(with_members(model.observed, member), index)
        np.testing.assert_allclose(found, recounted, rtol=1e-8, err_msg=name)
