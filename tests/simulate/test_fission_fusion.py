import pickle

import numpy as np
import pytest

import assocx as asx
from assocx.study import sightings_of

SOCIETIES = {
    "random": {},
    "lasting": {"switch": 0.2},
    "units": {"switch": 0.3, "n_units": 15},
    "clans": {"switch": 0.3, "n_clans": 3, "mixing": 0.2},
    "graded": {"switch": 0.3, "fidelity": 2.0},
    "deaths": {"switch": 0.3, "n_units": 15, "death": 0.002},
    "movement": {"switch": 0.3, "leave": 0.1, "come_back": 0.2},
}


@pytest.mark.parametrize("name", SOCIETIES)
def test_true_curves_match_counts_on_the_dense_array(name):
    periods = 1200 if name == "deaths" else 6000
    simulation = asx.simulate.fission_fusion(40, 9, periods, rng=1, **SOCIETIES[name])
    together, seen = simulation.study.associated.values, simulation.study.seen.values
    for lag in (1, 3, 20):
        earlier, later = together[..., :-lag], together[..., lag:]
        rate = (earlier & later).sum() / (earlier.sum(axis=1) * seen[:, lag:]).sum()
        assert rate == pytest.approx(simulation.true_rate(lag)[0], abs=0.012)
        counts = seen.sum(axis=0)
        again = (seen[:, :-lag] & seen[:, lag:]).sum() / (counts[:-lag] @ counts[lag:])
        assert again == pytest.approx(simulation.true_identification_rate(lag)[0], rel=0.02)
    assert together.sum() / seen.sum() == pytest.approx(simulation.true_M, rel=0.03)


@pytest.mark.parametrize("name", ["units", "clans", "graded"])
def test_true_index_is_the_long_run_share_of_time(name):
    simulation = asx.simulate.fission_fusion(30, 9, 8000, rng=2, **SOCIETIES[name] | {"switch": 1})
    observed = simulation.study.associated.mean("period")
    assert float(abs(observed - simulation.true_index).max()) < 0.025


def test_deaths_alone_are_no_differentiation():
    assert asx.simulate.fission_fusion(death=0.05, rng=1).true_S == pytest.approx(0, abs=1e-12)


def test_presets_have_the_rates_of_daily_steps():
    a, e = (asx.simulate.whitehead_1995(name, rng=3).true_classes for name in "ae")
    np.testing.assert_allclose(a, [[0.995, -2 * np.log(0.95)], [0.005, 0]])
    np.testing.assert_allclose(e["mu"], [0.4473, 0.0010], atol=1e-4)
    assert e["share"].iloc[1] == pytest.approx(0.349, abs=0.02)


def test_observers_follow_the_design():
    sightings = sightings_of(asx.simulate.whitehead_1995("d", rng=4).study)
    sizes = np.diff(sightings.group_start)
    np.testing.assert_array_equal(np.bincount(sightings.group, sightings.key), np.minimum(sizes, 5))
    assert np.diff(sightings.period_start).max() == 8
    assert sightings.step[[0, 5, -1]].tolist() == [1, 11, 365]


def test_detection_thins_groups_and_members():
    study = asx.simulate.fission_fusion(
        200, 40, 200, group_detection=0.5, detection=[0.2, 1.0], rng=5
    ).study
    share = study.seen.mean("period")
    assert float(share.mean()) == pytest.approx(0.3, abs=0.025)
    assert float(share.std()) > 0.1


def test_a_seed_repeats_and_the_result_pickles():
    first, second = asx.simulate.example(7.0), pickle.loads(pickle.dumps(asx.simulate.example(7)))
    assert first.study.identical(second.study)


@pytest.mark.parametrize(
    "bad",
    [{"switch": 2}, {"n_clans": 99}, {"periods": 10**9}, {"n_units": 2.5}, {"start": "May"}],
)
def test_bad_settings_are_named(bad):
    with pytest.raises(asx.DataError, match=next(iter(bad))):
        asx.simulate.fission_fusion(**bad)
