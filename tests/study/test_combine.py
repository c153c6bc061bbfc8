from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given

import assocx as asx
from assocx.study import notes_of, sightings_of, tables_of
from tests.support import small_groups, study_of

DAYS = np.array(["1995-01-01", "1995-12-31T18", "1996-03-01", "1997-01-01"], "datetime64[us]")


@pytest.fixture
def study():
    tables = tables_of(study_of(list(zip(DAYS, ["ab", "abc", "cd", "ac"], strict=True))))
    return replace(
        tables,
        individuals=tables.individuals.assign(sex=["F", "M", "F", None], age=[1, 5, 9, 2]),
        groups=tables.groups.assign(label=list("wxyz"), place=["n", "s", "s", "n"]),
    ).build()


@pytest.mark.parametrize(
    ("options", "ids", "periods"),
    [
        ({"individuals": "d"}, "d", 1),
        ({"sex": "F"}, "ac", 4),
        ({"age": lambda age: age > 3}, "bc", 4),
        ({"place": "s", "sex": ["F", "M"]}, "abc", 2),
        ({"end": 1995}, "abc", 2),
        ({"start": "1995-12-31", "end": "1996"}, "abcd", 2),
        ({"min_sightings": 3.0}, "ac", 4),
        ({"min_sightings": 2, "end": "1995"}, "ab", 2),
    ],
)
def test_subsets_cut_both_dimensions(study, options, ids, periods):
    subset = asx.subset_study(study, **options)
    assert "".join(subset.individual.values) == "".join(subset.associate.values) == ids
    assert subset.sizes["period"] == periods
    assert notes_of(subset)[-1].n == 9 - subset.sizes["sighting_row"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"individuals": ["a", "q"]}, "'q'"),
        ({"sex": "f"}, "never 'f'"),
        ({"sexx": "F"}, "Did you mean 'sex'"),
        ({"min_sightings": 9}, "the most is 3"),
        ({"start": "03/04/1995"}, "year first"),
    ],
)
def test_a_mistaken_subset_is_named(study, options, message):
    with pytest.raises(asx.DataError, match=message):
        asx.subset_study(study, **options)


@given(small_groups(focal=True), small_groups(focal=True, animals="defghi"))
def test_joining_equals_building_together(first, second):
    joined = asx.concat_studies([study_of(first), study_of(second)])
    whole = study_of(first + second)
    joined = joined.sel(individual=whole.individual.values, associate=whole.associate.values)
    np.testing.assert_array_equal(joined.associated, whole.associated)
    np.testing.assert_array_equal(sightings_of(joined).key, sightings_of(whole).key)


def test_joining_restores_a_split_study_and_refuses_conflicts(study):
    early, late = asx.subset_study(study, end=1995), asx.subset_study(study, start=1996)
    assert asx.concat_studies(early, late).equals(study)
    with pytest.raises(asx.DataError, match="more than one study"):
        asx.concat_studies([study, late])
    with pytest.raises(asx.DataError, match="age of 'a'"):
        asx.concat_studies([early, late.assign_coords(age=late.age + 1)])
    with pytest.raises(asx.DataError, match="different periods"):
        asx.concat_studies([early, asx.set_period(late, "1W")])


def test_periods_can_be_recut(study):
    yearly = asx.set_period(study, "1Y")
    assert asx.describe_study(yearly.isel(period=[1])).span == (DAYS[2], DAYS[2])
    assert yearly.seen.sum("period").values.tolist() == [2, 1, 3, 1]
    assert asx.set_period(asx.set_period(yearly, "group"), "1D").equals(study)


def test_dates_alone_cannot_be_cut_at_noon(study):
    with pytest.raises(asx.DataError, match="only dates"):
        asx.set_period(study.sel(period="1996"), "1D", origin="12:00")


def test_description_counts_effort_and_discovery(study):
    description = asx.describe_study(study)
    assert description.effort["discovered"].tolist() == [2, 3, 4, 4]
    assert description.individuals["periods"].tolist() == [3, 2, 3, 1]
    assert description.group_sizes.to_dict() == {2: 3, 3: 1}
    assert description.plot().lines[0].get_xdata().tolist() == [0, 2, 5, 7, 9]
    assert asx.describe_study(study.sel(period="1996")).n_individuals == 2
