import copy
import pickle

import pytest

import assocx as asx


@pytest.mark.parametrize(
    "passed", [lambda result: result, copy.deepcopy, lambda r: pickle.loads(pickle.dumps(r))]
)
def test_matrices_cannot_be_edited(passed):
    index = asx.association_index(asx.simulate.fission_fusion(10, 3, 30, rng=1).study)
    for result, names in [
        (index, ["params", "x", "d", "bse"]),
        (index.bootstrap(10, 1), ["params", "bse"]),
        (asx.affiliation_index(index), ["params", "expected"]),
    ]:
        before, result = result.to_frame(), passed(result)
        for name in names:
            with pytest.raises(ValueError, match="read-only"):
                getattr(result, name).values[0, 1] = 5
            getattr(result, name).copy().values[0, 1] = 5
        assert result.to_frame().equals(before)


def test_editing_a_table_leaves_the_result_alone():
    index = asx.association_index(asx.simulate.fission_fusion(10, 3, 30, rng=1).study)
    table = index.to_frame(nonzero=True)
    before = table.copy()
    table.loc[0, ["d", "estimate", "se"]] = 5
    assert index.to_frame(nonzero=True).equals(before)
