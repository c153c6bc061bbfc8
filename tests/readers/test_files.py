import datetime

import numpy as np
import pytest

import assocx as asx
from tests.readers.helpers import groups_of, members_of, note

pytestmark = pytest.mark.filterwarnings("error")
STUDY = [("2019-07-14", ["Bo", "Zoë"]), ("2019-07-14", ["Cy"]), ("2019-07-15", ["Cy", "Zoë"])]
D1, D2 = "2019-07-14", "2019-07-15"
SAMPLES = {
    "long": f"date,group,id\n{D1},a,Zoë\n{D1},a,Bo\n{D1},b,Cy\n{D2},a,Zoë\n{D2},a,Cy\n",
    "groups": f"date,place,ids\n{D1},e,Zoë Bo\n{D1},w,Cy\n{D2},e,Zoë Cy\n",
    "gbi": f"date,Zoë,Bo,Cy\n{D1},1,1,0\n{D1},0,0,1\n{D2},1,0,1\n",
    "dyads": f"date,id1,id2\n{D1},Zoë,Bo\n{D1},Cy,\n{D2},Zoë,Cy\n",
    "individual_by_period": f"id,{D1},{D2}\nZoë,1,1\nBo,1,0\nCy,2,1\n",
}
SAVED = {
    "plain": lambda text: text,
    "semicolons": lambda text: text.replace(",", ";"),
    "tabs": lambda text: text.replace(",", "\t"),
    "bars": lambda text: text.replace(",", " | "),
    "hint": lambda text: "sep=;\n" + text.replace(",", ";"),
    "spaced": lambda text: text.replace(",", " , "),
    "quoted": lambda text: '"' + text.replace(",", '","').replace("\n", '"\n"')[:-1],
    "quoted and spaced": lambda text: '"' + text.replace(",", '", "').replace("\n", '"\n"')[:-1],
    "windows": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "old mac": lambda text: text.replace("\n", "\r"),
    "no last line end": lambda text: text[:-1],
    "empty rows": lambda text: "\n" + text.replace("\n", "\n\n") + ",,\n \n",
    "empty columns": lambda text: "," + text.replace("\n", ",,\n,")[:-1],
    "titles": lambda text: "Survey 2019\nObserver:,AB\n\n" + text,
    "comment": lambda text: "# saved by hand, on a Monday, in the field\n" + text,
    "capitals": lambda text: text.replace("date", "DATE").replace("id", "Id"),
    "day first": lambda text: text.replace(D1, "14/7/2019").replace(D2, "15/7/2019"),
    "month names": lambda text: text.replace(D1, "14-Jul-19").replace(D2, "15-Jul-19"),
    "serial": lambda text: text.replace(D1, "43660").replace(D2, "43661"),
    "header again": lambda text: text + text.partition("\n")[0],
}


@pytest.mark.parametrize("layout", SAMPLES)
@pytest.mark.parametrize("way", SAVED)
def test_however_it_was_saved(tmp_path, layout, way):
    (tmp_path / "in.txt").write_bytes(SAVED[way](SAMPLES[layout]).encode())
    assert groups_of(asx.read_sightings(tmp_path / "in.txt", layout)) == STUDY


@pytest.mark.parametrize("layout", SAMPLES)
def test_workbooks(workbook, layout):
    def typed(cell):
        if cell in (D1, D2):
            return datetime.date.fromisoformat(cell)
        return float(cell) if cell.isdigit() else cell or None

    rows = [[None, *map(typed, line.split(","))] for line in SAMPLES[layout].splitlines()]
    assert groups_of(asx.read_sightings(workbook(data=[["Survey"], [], *rows]), layout)) == STUDY


def test_a_table_written_by_r(read):
    assert members_of(read('"group" "id" / "1" 1 "Old Ada" / "2" 1 "Bo"')) == [["Bo", "Old Ada"]]


def test_rows_are_numbered_as_a_spreadsheet_shows_them(read):
    with pytest.warns(asx.DataWarning, match="row 6 of in.csv"):
        study = read('Title / group,id,notes / a,Ada,"two\nlines" /  / a,Bo, / a,,x')
    assert "row 2" in note(study, "title_rows").message


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-16-le"])
def test_other_encodings_are_named_and_not_guessed(write, encoding):
    path = write(SAMPLES["long"], encoding=encoding)
    with pytest.raises(asx.DataError, match="not UTF-8.*encoding="):
        asx.read_sightings(path)
    assert groups_of(asx.read_sightings(path, encoding=encoding)) == STUDY


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("", {}, "is empty"),
        ("group,id", {}, "no rows"),
        ("group,id / a,Ada / a,Bo,Cy", {}, "Row 3 .* has 3 cells"),
        ("group,id / a,Ada,F / b,Bo,M", {}, "Row 2 .* has 3 cells"),
        ('group,id,notes / a,Ada,"open / a,Bo,', {}, "quotation mark"),
        ("group,id,notes / " + "a,Ada, / " * 99 + 'a,Bo,"open / a,Cy,', {}, "row 101.*quotation"),
        ("group,id / a,Ada", {"header_row": 9}, "header_row=9"),
        ("group,id / a,Ada", {"sep": ";;"}, "one character"),
        ("group,id / a,Ada", {"sheet": "a"}, "workbooks"),
        ("group,id / a,Ada", {"encoding": "klingon"}, "not a known"),
        ("group,id / a,Ada", {"attributes": "absent.csv"}, "no file absent.csv"),
    ],
)
def test_files_that_cannot_be_read(read, text, options, message):
    with pytest.raises(asx.DataError, match=message):
        read(text, **options)


def test_paths_that_cannot_be_read(tmp_path, write, workbook):
    cut = workbook(data=[["group", "id"], ["a", "Ada"]])
    cut.write_bytes(cut.read_bytes()[:500])
    for path, message in [
        (tmp_path / "absent.csv", "no file"),
        (tmp_path, "folder"),
        (cut, "damaged"),
        (write("group,id", "text.xlsx"), "text file"),
        ([write("group,id / a,Ada")] * 2, "twice"),
        ([], "at least one"),
        (3, "path of a file"),
    ]:
        with pytest.raises(asx.DataError, match=message):
            asx.read_sightings(path)


def test_sheets(workbook):
    path = workbook(
        spring=[["day", "group", "id"], [1, 1, 11.0], [1, 1, "007"]],
        autumn=[["ID", "Day", "Group"], [11, 90, 1]],
        animals=[["id", "sex"], [11, "F"], ["007", "M"]],
    )
    with pytest.raises(asx.DataError, match="several sheets.*sheet='spring'"):
        asx.read_sightings(path)
    with pytest.raises(asx.DataError, match="no sheet named '1'"):
        asx.read_sightings(path, sheet=1)
    study = asx.read_sightings(path, sheet=["spring", "Autumn"], attributes_sheet="animals")
    assert groups_of(study) == [(1, ["007", "11"]), (90, ["11"])]
    assert study["sex"].values.tolist() == ["M", "F"]


def test_merged_cells_and_times_of_day(workbook):
    rows = [
        ["date", "time", "group", "id"],
        [datetime.datetime(2019, 7, 14), datetime.time(8, 5), "a", "Ada"],
        [None, None, None, "Bo"],
    ]
    study = asx.read_sightings(workbook(data=rows, merge=["A2:A3", "B2:B3", "C2:C3"]))
    assert groups_of(study) == [("2019-07-14 08:05", ["Ada", "Bo"])]


def test_several_files_are_one_study(write):
    first = write("date,group,id / 24/07/2019,a,Ada", "a.csv")
    second = write("ID;Date;Group;mass / Bo;03/07/2019;a;5 / ;03/07/2019;a;6", "b.csv")
    with pytest.warns(asx.DataWarning, match="row 3 of b.csv"):
        study = asx.read_sightings([first, second])
    assert groups_of(study) == [("2019-07-03", ["Bo"]), ("2019-07-24", ["Ada"])]
    with pytest.raises(asx.DataError, match="c.csv has no column 'date'"):
        asx.read_sightings([first, write("group,id / a,Cy", "c.csv")])


def test_undated_files_that_reuse_labels_are_not_merged(write):
    files = [write("group,id / 1,Ada", "a.csv"), write("group,id / 1,Bo", "b.csv")]
    with pytest.raises(asx.DataError, match=r"group=\['file', 'group'\]"):
        asx.read_sightings(files)
    assert members_of(asx.read_sightings(files, group=["file", "group"])) == [["Ada"], ["Bo"]]


@pytest.mark.parametrize(
    ("layout", "texts"),
    [
        ("gbi", ["day,Ada,Bo / 1,1,1 / 1,0,1", "DAY,Cy,Ada / 2,1,1"]),
        ("individual_by_period", ["id,1,1 / Ada,1,0 / Bo,1,2", "id,2 / Cy,5 / Ada,5"]),
    ],
)
def test_matrices_with_different_animals(write, layout, texts):
    study = asx.read_sightings([write(text, f"{n}.csv") for n, text in enumerate(texts)], layout)
    assert groups_of(study) == [(1, ["Ada", "Bo"]), (1, ["Bo"]), (2, ["Ada", "Cy"])]


@pytest.mark.parametrize(
    "text",
    [
        ",Cy,Ada,Bo / Ada,0.1,0,0.5 / Bo,0.2,0.5,0 / Cy,0,0.1,0.2",
        "Cy Ada Bo / Ada 0.1 0 0.5 / Bo 0.2 0.5 0 / Cy 0 0.1 0.2",
        "id;Ada;Bo;Cy / Ada;0;; / Bo;0,5;0; / Cy;0,1;0,2;0",
    ],
)
def test_a_matrix_is_aligned_by_label(write, text):
    matrix = asx.read_matrix(write(text))
    assert matrix.dims == ("individual", "associate")
    assert matrix["associate"].values.tolist() == ["Ada", "Bo", "Cy"]
    np.testing.assert_array_equal(matrix, [[0, 0.5, 0.1], [0.5, 0, 0.2], [0.1, 0.2, 0]])


def test_a_directed_matrix_keeps_its_direction_and_gaps(write):
    matrix = asx.read_matrix(write(",007,7 / 007,NA,1 / 7,2,"))
    np.testing.assert_array_equal(matrix, [[np.nan, 1], [2, np.nan]])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (",Ada,Bo / Ada,0,1 / Cy,1,0", "rows .*: 'Cy'; only in its columns: 'Bo'"),
        (",Ada,Ada / Ada,0,1 / Ada,1,0", "repeats"),
        (",Ada,Bo / Ada,0,high / Bo,1,0", "'high' under 'Bo' as a number .row 2"),
    ],
)
def test_matrices_that_cannot_be_read(write, text, message):
    with pytest.raises(asx.DataError, match=message):
        asx.read_matrix(write(text))
