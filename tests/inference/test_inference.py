import pickle
from concurrent.futures import ThreadPoolExecutor
from dataclasses import FrozenInstanceError, dataclass

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from statsmodels.iolib.summary2 import Summary

import assocx as asx
from assocx.inference.arguments import as_choice, as_int, as_list
from assocx.inference.jackknife import critical_value, jackknife_se
from assocx.inference.pvalues import false_discovery_rate, monte_carlo_pvalue
from assocx.inference.results import Estimates
from assocx.inference.seeds import spawn_seeds
from assocx.inference.tasks import run_tasks


def test_arguments_take_what_r_sends():
    assert (as_int(200.0, "n"), as_list("Ansa"), as_list(np.array(3))) == (200, ["Ansa"], [3])
    assert as_choice("Half-Weight", "index", ["half_weight"]) == "half_weight"
    for bad in (200.5, True, "3", np.nan, 0):
        with pytest.raises(asx.DataError, match="n_permutations"):
            as_int(bad, "n_permutations")


def test_pvalues_count_ties_and_undefined_draws_as_extreme():
    assert monte_carlo_pvalue(5, [1, 2, 3], "upper") == 1 / 4
    assert monte_carlo_pvalue(0.1 + 0.2, [0.3, np.nan, 0], "upper") == 3 / 4
    assert monte_carlo_pvalue(0, [1e-17, 1, 1], "lower") == 2 / 4
    assert monte_carlo_pvalue(2, [1, 2, 3], "two-sided") == 1
    assert np.isnan(monte_carlo_pvalue(np.nan, [1, 2], "upper"))


def test_false_discovery_rate_matches_scipy():
    p = np.random.default_rng(0).random(50) ** 3
    np.testing.assert_allclose(false_discovery_rate(p), stats.false_discovery_control(p))
    padded = stats.false_discovery_control(np.append(p, np.ones(30)))[:50]
    np.testing.assert_allclose(false_discovery_rate(p, 80), padded)


def test_jackknife_of_a_mean_is_its_usual_error():
    x = np.random.default_rng(0).normal(size=9)
    assert jackknife_se((x.sum() - x) / 8) == pytest.approx(stats.sem(x))
    assert np.isnan(jackknife_se([1.0, 2.0]))
    assert critical_value(0.05, 2) == pytest.approx(4.303, abs=1e-3)


def test_tasks_give_one_answer_on_any_executor(monkeypatch):
    def draws(executor=None):
        return run_tasks(lambda s: np.random.default_rng(s).random(), spawn_seeds(3, 50), executor)

    with ThreadPoolExecutor(5) as pool:
        expected = draws(pool)
    for threads in "12":
        monkeypatch.setenv("ASSOCX_THREADS", threads)
        assert draws() == expected
    assert len(set(expected)) == 50


def test_a_failure_stops_the_remaining_tasks():
    started = []

    def task(number):
        started.append(number)
        raise ZeroDivisionError

    with pytest.raises(ZeroDivisionError):
        run_tasks(task, range(100_000))
    assert len(started) < 1000


@dataclass(frozen=True, eq=False, repr=False)
class Toy(Estimates):
    params: pd.Series
    bse: pd.Series

    def conf_int(self, alpha=0.05):
        half = critical_value(alpha) * self.bse
        return pd.DataFrame({"lower": self.params - half, "upper": self.params + half})

    def plot(self, ax=None):
        raise NotImplementedError

    def _title(self):
        return "A & B"

    def _notes(self):
        return ["<i>50%</i>"]


def test_summaries_render_users_text_as_text():
    toy = Toy(*(pd.Series({"<b>$x_1": value}) for value in (1.0, 0.5)))
    summary = pickle.loads(pickle.dumps(toy)).summary(alpha=0.1)
    assert isinstance(summary, Summary)
    assert "<b>$x_1" in str(summary)
    assert "[0.05" in str(summary)
    assert "0.1776" in str(summary)
    assert "<b>" not in toy._repr_html_()
    assert "<i>" not in summary._repr_html_()
    assert r"\textless{}b\textgreater{}\$x\_1" in summary.as_latex()
    with pytest.raises(FrozenInstanceError):
        toy.params = None
