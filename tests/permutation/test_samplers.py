"""Each sampler is uniform on what it should reach, and keeps what it should keep."""

from collections import Counter
from itertools import pairwise, permutations, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from assocx import NotEstimableError
from assocx.permutation import null_model, samplers
from assocx.permutation.design import states
from assocx.simulate import fission_fusion
from assocx.study import build_study, sightings_of
from tests.permutation.reference import arrangements, groups_of, networks, pair_counts
from tests.support import small_groups, study_of


def assert_uniform(model, expected, label=tuple):
    edges, ids = model.observed.group_start.tolist(), model.observed.ids
    drawn = Counter()
    for state in states(1, 150 * len(expected)):
        names = ids[model.sampler.draw(state)].tolist()
        drawn[label(frozenset(names[a:b]) for a, b in pairwise(edges))] += 1
    assert set(drawn) == expected
    assert len(expected) > 10
    assert stats.chisquare(list(drawn.values())).pvalue > 0.001


# Tables with these margins differ in their number of swaps, which biases a chain that retries.
UNEVEN = ["abc", "ab", "ad", "c"]


@pytest.mark.parametrize("table_cells", [0, 2**24], ids=["search", "table"])
def test_group_swaps_are_uniform(table_cells, monkeypatch):
    monkeypatch.setattr(samplers, "_MOST_TABLE_CELLS", table_cells)
    model = null_model(study_of(list(enumerate(UNEVEN))), "groups", rng=1)
    assert model.sampler.swaps.kernel.endswith("table") == bool(table_cells)
    assert_uniform(model, arrangements(UNEVEN))


def test_group_swaps_within_periods_are_uniform():
    first, second = ["ab", "ac", "d"], ["bc", "b", "e"]
    study = study_of([(1, group) for group in first] + [(2, group) for group in second])
    model = null_model(study, "groups_within_periods", rng=1)
    assert model.mixing.adequate
    assert_uniform(model, {a + b for a, b in product(arrangements(first), arrangements(second))})


def test_exact_shuffles_are_uniform():
    first, second = ["ab", "cd", "e"], ["ab", "f"]
    model = null_model(study_of([(1, g) for g in first] + [(2, g) for g in second]), rng=1)
    assert model.mixing is None
    assert_uniform(model, {a + b for a, b in product(arrangements(first), arrangements(second))})


def test_shuffles_of_identities_are_uniform():
    groups = ["abd", "ac", "be", "cf"]  # a, b and c are in two groups, and d, e and f in one
    expected = {
        tuple(frozenset(g.translate(str.maketrans("abcdef", "".join(x + y)))) for g in groups)
        for x, y in product(permutations("abc"), permutations("def"))
    }
    study = study_of([(1, group) for group in groups])
    assert_uniform(null_model(study, "identities_within_periods", rng=1), expected)


def test_swaps_of_associations_are_uniform():
    pairs = ["ab", "ac", "ad", "bc", "de", "ef"]
    model = null_model(study_of([(1, pair) for pair in pairs], has_groups=False), rng=1)
    assert model.scheme == "associations_within_periods"
    assert_uniform(model, networks(pairs), frozenset)


def test_swaps_of_records_are_uniform():
    records = ["ab", "ab", "cd", "ac"]
    individual = ["abcd".index(animal) for animal in "".join(records)]
    study = build_study(list("abcd"), individual, np.arange(8) // 2, has_groups=False)
    model = null_model(study, rng=1)
    assert model.scheme == "associations"
    assert_uniform(model, arrangements(records))


def test_a_chain_too_short_to_mix_still_gives_valid_pvalues():
    tables = sorted(arrangements(UNEVEN), key=lambda groups: [sorted(g) for g in groups])
    rng, runs = np.random.default_rng(1), 600
    score = dict(zip(tables, rng.random(len(tables)), strict=True))
    models = [null_model(study_of(list(enumerate(t))), "groups", rng=1) for t in tables]
    rejected = 0
    for run in range(runs):
        model, table = models[run % len(tables)], tables[run % len(tables)]
        swaps = model.sampler.swaps
        hub = swaps.run(swaps.observed, 0.5, states(rng, 1)[0])[0]
        draws = [swaps.animals(swaps.run(hub, 0.5, state)[0]) for state in states(rng, 9)]
        filled = [np.split(model.observed.ids[d], model.observed.group_start[1:-1]) for d in draws]
        rejected += sum(score[tuple(map(frozenset, f))] >= score[table] for f in filled) < 2
    assert 0 < rejected / runs <= 0.2 + 2 * (0.16 / runs) ** 0.5


def margins(groups, by_period):
    seen = Counter((a, a in keys, by_period and t) for t, members, keys in groups for a in members)
    return seen, [(t, len(members), len(keys)) for t, members, keys in groups]


def degrees(groups):
    found = Counter()
    for period in {group[0] for group in groups}:
        own = [group for group in groups if group[0] == period]
        seen = set().union(*(group[1] for group in own))
        for a in seen:
            found[period, a] = sum(pair_counts(own, a, b)[0] for b in seen - {a})
    return dict(found)


@given(
    st.booleans().flatmap(lambda focal: small_groups(focal, last_time=3)),
    st.sampled_from(
        [
            "groups",
            "groups_within_periods",
            "identities_within_periods",
            "associations_within_periods",
        ]
    ),
)
def test_draws_keep_their_margins(groups, scheme):
    study = study_of(groups)
    try:
        model = null_model(study, scheme, rng=1)
    except NotEstimableError:
        return
    before, after = groups_of(sightings_of(study)), groups_of(model.sightings(2))
    if scheme == "associations_within_periods":
        assert degrees(after) == degrees(before)
    else:
        assert margins(after, scheme != "groups") == margins(before, scheme != "groups")


@pytest.mark.parametrize(
    "scheme", ["groups", "groups_within_periods", "associations_within_periods"]
)
def test_animals_stay_in_their_stratum(scheme):
    study = fission_fusion(20, 6, 10, n_clans=2, rng=1).study
    clan = study["clan"].values
    for strata, separate in (("clan", True), (study["clan"], True), (None, False)):
        groups = groups_of(null_model(study, scheme, strata, rng=1).sightings(1))
        assert all(len(set(clan[list(group[1])])) == 1 for group in groups) == separate


def test_groups_trade_only_within_their_stratum():
    study = study_of([(t, members) for t in range(8) for members in ("ab", "cd", "ef", "gh")])
    study = study.assign_coords(group_place=("group_row", np.tile(list("NNSS"), 8)))
    drawn = {group[1] for group in groups_of(null_model(study, strata="place").sightings(1))}
    assert len(drawn) > 4
    assert all(max(members) < 4 or min(members) >= 4 for members in drawn)


def test_a_model_can_be_limited_to_some_periods():
    study = fission_fusion(20, 5, 40, rng=1).study
    observed = null_model(study, most_sightings=200, rng=1).observed
    assert observed.step.tolist() == list(range(1, 41, 4))
