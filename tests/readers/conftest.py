import pytest

import assocx as asx


@pytest.fixture
def write(tmp_path):
    """Write a file whose lines are parted by ' / '."""

    def written(text, name="in.csv", encoding="utf-8"):
        path = tmp_path / name
        path.write_bytes((text.replace(" / ", "\n") + "\n").encode(encoding))
        return path

    return written


@pytest.fixture
def read(write):
    return lambda text, *args, **options: asx.read_sightings(write(text), *args, **options)


@pytest.fixture
def workbook(tmp_path):
    def written(name="in.xlsx", merge=(), **sheets):
        import openpyxl

        book = openpyxl.Workbook()
        book.remove(book.active)
        for title, rows in sheets.items():
            sheet = book.create_sheet(title)
            for row in rows:
                sheet.append(row)
            for cells in merge:
                sheet.merge_cells(cells)
        book.save(tmp_path / name)
        return tmp_path / name

    return written
