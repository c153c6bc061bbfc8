import inspect
import pickle

import pytest

import assocx as asx
from assocx.study import notes_of

pytestmark = pytest.mark.filterwarnings("error")


def test_it_goes_on_past_errors(write):
    path = write(
        "date,group,id,sex / 03/04/2019,a,Ada,F / 03/04/2019,a,Ada,F / 03/04/2019,a,,F / "
        "05/04/2019,b,ada,F / someday,b,Bo,M / 05/04/2019,b,Ada,M / 05/04/2091,c,1.2E+11,M"
    )
    before = path.read_bytes()
    check = asx.check_sightings(path, attributes="sex")
    findings = check.to_frame().set_index("kind")
    assert findings["level"].to_dict() == {
        "ambiguous_dates": "error",
        "unreadable_time": "error",
        "conflicting_attribute": "error",
        "missing_id": "warning",
        "far_times": "warning",
        "damaged_id": "warning",
        "similar_ids": "warning",
        "repeated_rows": "note",
    }
    for kind, row in {
        "repeated_rows": 3,
        "missing_id": 4,
        "unreadable_time": 6,
        "far_times": 8,
    }.items():
        assert f"row {row} of in.csv" in findings.loc[kind, "message"]
    assert not check.ok
    assert "provisional" in repr(pickle.loads(pickle.dumps(check)))
    assert path.read_bytes() == before


def test_the_study_holds_the_same_findings(write):
    path = write("day,group,id / 1,a,Ada / 1,a,Ada / 1,a, / 2,b,Bo")
    check = asx.check_sightings(path)
    with pytest.warns(asx.DataWarning):
        study = asx.read_sightings(path)
    assert check.ok
    assert check.notes == notes_of(study)
    assert check.understood["Time"] in study.attrs["understood"]
    assert (check.source, check.rows_read) == (study.attrs["source"], 4)
    assert (check.description.n_individuals, check.description.n_groups) == (2, 2)
    assert len(check.plot().lines) == 1


def test_a_sound_file(write):
    check = asx.check_sightings(write("day,group,id / 1,a,<b>Ada</b> / 1,a,Bo"))
    assert "Nothing looks wrong" in check.summary().as_text()
    assert check.to_frame().empty


def test_an_error_that_ends_the_check_is_a_finding(write, tmp_path):
    check = asx.check_sightings(write("day,id1,id2 / 1,Ada,Bo"))
    assert check.description is None
    assert "layout='dyads'" in check.errors[0].message
    with pytest.raises(asx.DataError, match="no file"):
        asx.check_sightings(tmp_path / "absent.csv")


@pytest.mark.parametrize(
    "name", ["read_sightings", "check_sightings", "from_sightings", "from_dyads", "from_detections"]
)
def test_every_keyword_is_documented(name):
    function = getattr(asx, name)
    for keyword in inspect.signature(function).parameters:
        assert f"\n    {keyword}: " in inspect.getdoc(function)
