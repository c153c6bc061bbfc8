"""Whitehead 1995, Appendix A, and known answers on real data."""

import pytest

import assocx as asx
from validation.papers import whitehead1995 as paper


def test_all_rows_of_table_5(birds):
    rate = asx.lagged_association_rate(birds)
    assert len(paper.TABLE_5) == 17
    assert paper.counts_by_lag(rate) == paper.TABLE_5
    assert list(rate.counts) == ["repeats", "potential"]


@pytest.mark.parametrize("table", paper.BY_KEY)
def test_tables_3_4_and_6_for_each_key(birds, table):
    estimator, lag, published = paper.BY_KEY[table]
    assert paper.counts_by_key(birds, estimator, lag) == published


def test_table_7_except_its_first_row(birds):
    found = paper.counts_by_lag(asx.intermediate_association_rate(birds))
    assert found == paper.TABLE_7 | {"1": (38, 69)}


def test_grouped_rates_null_and_fit(birds):
    rate = asx.lagged_association_rate(birds, bins=paper.BINS, potential_associates=17)
    table = rate.to_frame()
    assert table["lag"].tolist() == [1, 2.5, 8, 10, 12, 20]
    assert table["rate"].round(3).tolist() == [0.544, 0.377, 0.216, 0.197, 0.221, 0.119]
    assert round(rate.mean_associates, 2) == 1.89
    assert set(table["null"].round(2)) == {0.11}
    fit = rate.fit("permanent + casual", method="least_squares")
    assert fit.params.round(3).to_dict() == {"p_permanent": 0.192, "mu_casual": 0.714}
    assert fit.bse.round(3).tolist() == [0.076, 0.254]
    assert fit.derived.loc["duration_casual", "estimate"] == pytest.approx(1.4, abs=0.005)


def test_bottlenose_whales(shared):
    path = shared / "data/bottlenose-whales/whale_by_day.csv"
    study = asx.read_sightings(path, layout="individual_by_period")
    counts = asx.lagged_association_rate(study).counts
    assert counts.loc[[1, 2, 365]].to_numpy().tolist() == [[202, 1104], [66, 468], [2, 51]]
    standardized = asx.lagged_association_rate(study, standardized=True).counts
    assert standardized.loc[1].tolist() == [202, 4737]
