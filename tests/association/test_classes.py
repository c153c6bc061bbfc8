import pickle

import numpy as np
import pytest
from hypothesis import assume, given

import assocx as asx
from tests.association.reference import pair_counts, selections, study_pairs
from tests.support import study_of

SEX = dict(zip("abcdef", "FFFMMM", strict=True))


def by_line(groups, rows, columns, index):
    lines = {}
    for a, b in study_pairs(groups, rows, columns):
        x, d = pair_counts(groups, a, b, index)
        if d and a in SEX and b in SEX:
            for line in (
                "all",
                "within" if SEX[a] == SEX[b] else "between",
                f"{SEX[a]} - {SEX[b]}",
            ):
                lines.setdefault(line, []).append(x / d)
    return lines


@pytest.mark.parametrize("index", ["simple_ratio", "half_weight"])
@given(selections())
def test_means_match_the_definition(index, selection):
    study, groups, rows, columns = selection
    lines = by_line(groups, rows, columns, index)
    assume(lines)
    means = asx.association_index(study, index).class_means(SEX)
    assert dict(means.params) == pytest.approx({k: np.mean(v) for k, v in lines.items()})
    assert dict(means.n_pairs) == {line: len(values) for line, values in lines.items()}


def test_errors_are_a_jackknife_over_blocks():
    rng = np.random.default_rng(0)
    groups = [(t, list(rng.choice(list("abcdefg"), 3, False))) for t in range(30)]
    means = asx.association_index(study_of(groups)).class_means(SEX, blocks=5)
    left_out = [
        np.mean(by_line([g for g in groups if g[0] // 5 != k], SEX, SEX, "simple_ratio")["F - M"])
        for k in range(6)
    ]
    assert means.bse["F - M"] == pytest.approx(np.sqrt(5 * np.var(left_out)))
    assert means.matrix.loc["M", "F"] == means.params["between"]
    assert "1 animal" in str(pickle.loads(pickle.dumps(means)).summary())
    assert len(means.plot().get_yticklabels()) == 6


def test_classes_that_never_met_keep_an_open_interval():
    study = asx.simulate.fission_fusion(12, 4, 30, n_clans=2, rng=1).study
    index = asx.association_index(study, "hwig")
    means = index.class_means("clan")
    assert means.params["all"] == pytest.approx(float(index.params.mean()))
    assert means.params["between"] == 0 < means.conf_int().loc["between", "upper"] < 0.05
    with pytest.raises(asx.DataError, match="It has: 'clan'"):
        index.class_means("sex")
    with pytest.raises(asx.DataError, match="Check the ids"):
        index.class_means({"nobody": 1})


@pytest.mark.parametrize("both", [False, True])
def test_animals_that_are_only_columns_need_the_whole_studys_classes(both):
    study = asx.simulate.example().study
    males, females = (study["individual"].values[study["sex"] == sex] for sex in "MF")
    part = study.sel(individual=males, associate=females if both else slice(None))
    index = asx.association_index(part)
    for by in ("sex", part.sex):
        with pytest.raises(asx.DataError, match=r"lost their attributes.*study\['sex'\]"):
            index.class_means(by)
    means, whole = index.class_means(study.sex), asx.association_index(study).class_means("sex")
    lines = ["F - M"] if both else ["F - M", "M - M"]
    assert dict(means.params[lines]) == pytest.approx(dict(whole.params[lines]))
    assert means.params["all"] == pytest.approx(
        np.average(whole.params[lines], weights=whole.n_pairs[lines])
    )
