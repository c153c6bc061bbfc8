import numpy as np
import pytest

import assocx as asx
from assocx.simulate import fission_fusion
from tests.association.reference import FOCAL, followed, without_times


def test_hwig_is_refused_on_focal_data_and_the_way_out_is_right():
    whole = fission_fusion(20, 4, 120, start="2021-01-01", rng=1).study
    focal = followed(whole)
    for study in (focal, focal.sel(individual=FOCAL)):
        with pytest.raises(asx.NotEstimableError, match=r"16 animals were never key.*subset_study"):
            asx.association_index(study, "hwig")
    found, expected = (
        asx.association_index(asx.subset_study(study, FOCAL), "hwig") for study in (focal, whole)
    )
    np.testing.assert_allclose(found.params, expected.params)


def test_row_order_is_not_time():
    timed = fission_fusion(20, 4, 100, death=0.05, rng=1).study
    by_group = asx.set_period(timed, "group")
    assert asx.social_differentiation(by_group).never_overlapped > 0.3
    assert asx.social_differentiation(by_group, contemporaries=True).contemporaries

    study = without_times(timed)
    result = asx.social_differentiation(study)
    assert np.isnan(result.never_overlapped)
    assert np.isnan(result.with_method("likelihood").never_overlapped)
    assert "overlap" not in str(result)
    with pytest.raises(asx.NotEstimableError, match="without times"):
        asx.social_differentiation(study, contemporaries=True)
