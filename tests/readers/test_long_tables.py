"""The short cuts for long tables change nothing."""

import pickle
from contextlib import contextmanager

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
import xarray as xr
from hypothesis import example, given
from hypothesis import strategies as st

import assocx as asx
from assocx.readers.distinct import combined, dictionary, first_rows, repeated, sorted_distinct
from assocx.study import tables_of
from tests.readers.helpers import note

pytestmark = pytest.mark.filterwarnings("ignore::assocx.DataWarning")


@contextmanager
def all_tables_long(sample=8):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("assocx.readers.distinct.LONG", 3)
        patch.setattr("assocx.readers.distinct._SAMPLE", sample)
        patch.setattr("assocx.readers.table.LONG", 3)
        patch.setattr("assocx.readers.delimited._BLOCK_BYTES", 40)
        patch.setattr("assocx.readers.delimited._BLOCK_HEADERS", 0)
        patch.setattr("assocx.readers.id_lists._ROWS_AT_ONCE", 3)
        patch.setattr("assocx.readers.wide._CELLS_AT_ONCE", 8)
        patch.setattr("assocx.study.ordering._PIECE", 4)
        patch.setattr("assocx.study.build._FEW_LABELS", 0)
        yield


def in_runs(items):
    runs = st.lists(st.tuples(items, st.integers(1, 4)), min_size=1, max_size=40)
    return runs.map(lambda runs: [item for item, length in runs for _ in range(length)])


@given(in_runs(st.text("ab\0é", max_size=20)), st.integers(0, 30), st.sampled_from([1, 8]))
def test_text_is_numbered_as_it_first_appears(words, cut, sample):
    distinct = list(dict.fromkeys(words))
    with all_tables_long(sample):
        codes, values = dictionary(pa.chunked_array([words[:cut], words[cut:]], pa.string()))
    assert values.to_pylist() == distinct
    assert codes.tolist() == [distinct.index(word) for word in words]


@given(in_runs(st.tuples(st.integers(-3, 9), st.sampled_from([0.0, -0.0, 0.5, 1e300]))))
def test_combinations_are_numbered_as_they_first_appear(rows):
    distinct, columns = list(dict.fromkeys(rows)), [np.array(c) for c in zip(*rows, strict=True)]
    with all_tables_long():
        codes = combined(columns)
        assert codes.tolist() == [distinct.index(row) for row in rows]
        assert first_rows(codes).tolist() == [rows.index(row) for row in distinct]
        assert repeated(columns).tolist() == [rows.index(r) < n for n, r in enumerate(rows)]
        assert sorted_distinct(columns[0]).tolist() == sorted(set(columns[0]))


def test_many_values_are_told_apart_at_full_size():
    numbers = np.random.default_rng(0).integers(0, 90_000, 150_000)
    words = pd.Series(numbers).astype(str).radd("encounter-")
    codes, values = dictionary(pa.array(words))
    expected, distinct = pd.factorize(words)
    assert np.array_equal(codes, expected)
    assert values.to_pylist() == distinct.tolist()


TIMES = [
    ["2021-05-14", "2021-05-15", "2021-04-30", ""],
    ["14/05/2021", "15/05/2021", "01/05/2021", "NA", "soon"],
    ["2021-05-14 08:00", "2021-05-14 08:30", "2021-05-14 23:50", "2021-05-15 00:10", "2021-05-15"],
    ["14.05.2021 8:00", "14.05.2021 8:30", "15.05.2021 09:00:10", ""],
    ["2021-05-14T08:00+02:00", "2021-05-14T07:30+01:00", "2021-05-16T07:30Z"],
    ["1", "2", "2.5", "9000", ""],
]
LABELS = ["g1", "G1", "g2", " g2", "g_2", "?", ""]
IDS = ["Ada", "ada", "Bo", '"Cy"', "Žo", "7", "007", "NA"]


@st.composite
def files(draw):
    cells = [st.sampled_from(one) for one in (draw(st.sampled_from(TIMES)), LABELS, IDS)]
    groups = draw(st.lists(st.tuples(*cells[:2], st.lists(cells[2], max_size=4)), max_size=12))
    rows = [f"{time},{label},{one}" for time, label, ids in groups for one in ids]
    rows = draw(st.permutations(rows)) if draw(st.booleans()) else rows
    extra = draw(st.sampled_from(["", ",,", "date,group,id"]))
    first = f"{draw(cells[0])},g1,Ada"
    return draw(st.sampled_from(["\n", "\r\n"])).join(["date,group,id", first, *rows, extra])


def outcome(path):
    check = asx.check_sightings(path)
    return check.to_frame(), asx.read_sightings(path).load() if check.ok else None


@example(text="date,group,id\n" + "2021-05-14,g1,Ada\n" * 9 + ",g1,Bo\n2021-05-15,g1,Bo", sample=8)
@given(text=files(), sample=st.sampled_from([1, 8]))
def test_a_long_file_is_read_as_a_short_one_is(tmp_path_factory, text, sample):
    path = tmp_path_factory.getbasetemp() / "long.csv"
    path.write_bytes(text.encode())
    findings, study = outcome(path)
    with all_tables_long(sample):
        long_findings, long_study = outcome(path)
    pd.testing.assert_frame_equal(long_findings, findings)
    if study is not None:
        xr.testing.assert_identical(long_study, study)


days, animals = st.integers(1, 4), st.sampled_from(["Ada", "Bo", "Cy", "Žo"])


def read_long_rows(folder, header, rows, layout, **options):
    lines = [header, *(";".join(map(str, row)) for row in rows)]
    (folder / "long.csv").write_text("\n".join(lines), "utf-8")
    with all_tables_long():
        return asx.read_sightings(folder / "long.csv", layout, sep=";", **options)


def records_of(study):
    """Day, animal and whether it is key, for each sighting of each group."""
    tables = tables_of(study)
    records = [[] for _ in range(len(tables.groups))]
    for group, animal, key in zip(tables.group, tables.individual, tables.key, strict=True):
        records[group].append((tables.individuals.index[animal], key))
    return list(zip(tables.groups["time"], records, strict=True))


@given(st.lists(st.tuples(days, animals, animals | st.just("")), min_size=1), st.booleans())
def test_pairs_are_sorted_and_their_repeats_named(tmp_path_factory, rows, focal):
    folder = tmp_path_factory.getbasetemp()
    study = read_long_rows(folder, "day;id1;id2", rows, "dyads", focal=focal)
    assert records_of(study) == [
        (day, [(one, one == a or not focal) for one in sorted({a, b} - {""})])
        for day, a, b in sorted(rows, key=lambda row: row[0])
    ]
    pairs = [(day, (a, b) if focal else sorted([a, b])) for day, a, b in rows]
    again = [n + 2 for n, pair in enumerate(pairs) if pair in pairs[:n]]
    assert ("repeated_rows" in study.attrs["notes"]) == bool(again)
    if again:
        assert note(study, "repeated_rows").n == len(again)
        assert ", ".join(map(str, again[:8])) in note(study, "repeated_rows").message


@given(
    st.lists(st.tuples(days, st.lists(animals | st.just("NA"), max_size=5))),
    st.sampled_from([" ", ",", " | ", "\N{NO-BREAK SPACE}"]),
)
def test_lists_and_matrices_are_read_in_parts(tmp_path_factory, rows, joint):
    folder, ids = tmp_path_factory.getbasetemp(), ["Ada", "Bo", "Cy", "Žo"]
    rows = [*rows, (1, ids)]
    expected = [
        (day, [(one, True) for one in ids if one in members])
        for day, members in sorted(rows, key=lambda row: row[0])
        if set(members) - {"NA"}
    ]
    lists = [(day, joint.join(members)) for day, members in rows]
    assert records_of(read_long_rows(folder, "day;ids", lists, "groups")) == expected
    matrix = [(day, *(int(one in members) for one in ids)) for day, members in rows]
    assert records_of(read_long_rows(folder, ";".join(["day", *ids]), matrix, "gbi")) == expected


@pytest.mark.parametrize(
    ("damage", "message"),
    [(b"9,g,\xe9", "not UTF-8"), (b"9,g,a\0", "not UTF-8"), (b'9,g,"a', "quotation mark")],
)
def test_damage_is_found_in_any_block(tmp_path, damage, message):
    rows = [b"%d,g,a" % day for day in range(3000)]
    (tmp_path / "in.csv").write_bytes(b"\n".join([b"day,group,id", *rows, damage, *rows[:20]]))
    with all_tables_long(), pytest.raises(asx.DataError, match=message):
        asx.read_sightings(tmp_path / "in.csv")


def test_many_labels_behave_like_few(read, tmp_path):
    with all_tables_long():
        study = read("day,group,id / 2,late,Ada / 1,early,Ada / 1,early,Bo")
    assert study["group_label"][1].item() == "late"
    asx.save_study(study, tmp_path / "study.nc")
    copies = [pickle.loads(pickle.dumps(study)), study.copy(deep=True)]
    for one in [*copies, asx.load_study(tmp_path / "study.nc"), study]:
        assert one["group_label"].values.tolist() == ["early", "late"]
