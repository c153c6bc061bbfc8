import numpy as np
import pytest
from scipy import stats

from assocx import NotEstimableError, preference_test, set_period
from assocx.permutation import dyads, null_model
from assocx.simulate import fission_fusion
from assocx.study import build_study, sightings_of
from tests.permutation.reference import groups_of, pair_counts
from tests.support import study_of


def test_equal_periods_give_binomial_tails():
    study = study_of([(t, g) for t in range(900) for g in (["ab", "cd"], ["ac", "bd"])[t % 5 < 2]])
    table = (
        preference_test(study, 9, spacing=1, rng=1).dyads().set_index(["individual", "associate"])
    )
    chance = stats.binom(900, 1 / 3)
    assert table["expected"].to_numpy() == pytest.approx(300)
    expected = {"b": chance.sf(539), "c": chance.sf(359), "d": chance.pmf(0)}
    for other, tail in expected.items():
        assert table.loc[("a", other), "pvalue"] == pytest.approx(2 * tail, rel=1e-9, abs=0)
    assert table.loc["a", "verdict"].to_dict() == {
        "b": "preferred",
        "c": "preferred",
        "d": "avoided",
    }
    np.testing.assert_allclose(table["qvalue"], stats.false_discovery_control(table["pvalue"]))


@pytest.mark.parametrize(
    ("scheme", "period", "keys"),
    [
        ("groups_within_periods", 1, None),
        ("groups_within_periods", 1, 1),
        ("groups_within_periods", 2, None),
        ("identities_within_periods", 2, None),
        ("associations_within_periods", 1, None),
        ("groups", 1, None),
        ("groups", "group", None),
    ],
)
def test_pvalues_agree_with_counting_permutations(scheme, period, keys):
    society = fission_fusion(8, 3, 12, n_units=7, detection=0.8, keys_per_group=keys, rng=3)
    study, n = set_period(society.study, period), 500
    table = preference_test(study, 1, scheme, spacing=1, rng=1).dyads(n_permutations=n)
    model = null_model(study, scheme, rng=2)
    draws = [groups_of(model.sightings(seed)) for seed in range(n)]
    position = {name: number for number, name in enumerate(model.observed.ids)}
    assert len(table) > 20
    for row in table.itertuples():
        pair = position[row.individual], position[row.associate]
        x = np.array([pair_counts(draw, *pair)[0] for draw in draws])
        assert row.together == pair_counts(groups_of(sightings_of(study)), *pair)[0]
        assert row.expected == pytest.approx(x.mean(), abs=0.3)
        tail = min((x >= row.together).mean(), (x <= row.together).mean(), 0.5)
        assert row.pvalue / 2 == pytest.approx(tail, abs=0.01 + 6 * (tail * (1 - tail) / n) ** 0.5)


def test_few_permutations_do_not_limit_what_is_found():
    study = fission_fusion(60, 12, 60, n_units=200, rng=1).study
    table, unit = preference_test(study, 19, rng=1).dyads(), study["unit"].to_series()
    mates = unit[table["individual"]].to_numpy() == unit[table["associate"]].to_numpy()
    assert mates.any()
    assert (table["verdict"][mates] == "preferred").all()
    assert (table["verdict"][~mates] != "neither").sum() <= 2
    assert table.attrs["note"] == ""


def test_sampled_pvalues_say_when_they_are_limited():
    sightings = sightings_of(fission_fusion(20, 5, 30, n_units=60, rng=1).study)
    result = preference_test(
        build_study(sightings.ids, sightings.individual, sightings.group), rng=1
    )
    assert "n_permutations=7600" in result.dyads(n_permutations=99).attrs["note"]
    assert result.dyads().attrs["note"] == ""
    assert "preferred" in result.dyads()["verdict"].tolist()


def test_pairs_left_out_of_a_long_table_still_count(monkeypatch):
    study = fission_fusion(60, 20, 30, n_units=30, group_detection=0.4, rng=1).study
    full = preference_test(study, 1, spacing=1, rng=1).dyads()
    monkeypatch.setattr(dyads, "_MOST_LISTED", 10)
    short = preference_test(study, 1, spacing=1, rng=1).dyads()
    assert len(short) < len(full) == short.attrs["n_tests"]
    assert short.query("pvalue < 1").equals(full.query("pvalue < 1"))


def test_rows_are_individuals_and_columns_associates():
    study = fission_fusion(12, 3, 20, rng=1).study
    ids = study["individual"].values
    table = preference_test(study.sel(individual=ids[8:], associate=ids[:8]), 9, spacing=1).dyads()
    assert (set(table["individual"]), set(table["associate"])) == (set(ids[8:]), set(ids[:8]))


def test_no_test_gives_no_table():
    with pytest.raises(NotEstimableError, match="No permutation exists"):
        preference_test(study_of([(1, "abc")])).dyads()
