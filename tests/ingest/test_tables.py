import csv
import io
import zipfile
from datetime import date, time

import pytest
import xlsxwriter
from hypothesis import assume, given
from hypothesis import strategies as st

from coartic.ingest.errors import InputError
from coartic.ingest.tables import LINE, numbers, read_table
from tests.ingest.workbooks import put_workbook
from tests.ingest.writers import put

CELLS = st.text('aNA,;"\n\t|0é=', min_size=1, max_size=5).filter(lambda text: text == text.strip())


@pytest.mark.parametrize(
    "content",
    [
        "speaker,height\n007,1.62\nZoé,\n",
        "Speaker;Height\r\n007;1,62\r\nZoé;\r\n".encode("utf-16-le"),
        "Speaker\n\n;;\n SPEAKER ; height;\n;;\n007;1,62;\nZoé\n;;\n".encode("utf-8-sig"),
        "speaker\theight\n007\t1.62\nspeaker\theight\nZoe\u0301\t".encode("utf-16"),
        'sep=,\n"speaker", "height"\n"007", "1,62"\n"Zoé",""\n',
    ],
)
def test_spreadsheet_forms_give_the_same_table(tmp_path, content):
    table = read_table(path := put(tmp_path / "t.csv", content), "speaker")
    assert table.columns[:-1] == ["speaker", "height"]
    assert table["speaker"].to_list() == ["007", "Zoé"]
    assert numbers(table, "height", path).to_list() == [1.62, None]


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        ("name,height\nann,1\n", 1, "columns speaker"),
        ("speaker,height\n\nann,1,62\n", 3, "3 cells under 2 headers"),
        ('speaker,height\nann,1\n"bob,2\ncy,3\n', 3, "stray quote"),
        ("speaker,height,Height\n", 1, "two columns named height"),
        ('speaker,height\n"a\nb",1\nbob,tall\n', 4, "not a number"),
    ],
)
def test_a_fault_names_its_cause_and_line(tmp_path, text, line, cause):
    with pytest.raises(InputError, match=cause) as caught:
        numbers(read_table(put(tmp_path / "t.csv", text), "speaker"), "height", "t.csv")
    assert caught.value.line == line


def test_cells_round_trip(tmp_path):
    @given(st.lists(st.tuples(CELLS, CELLS), max_size=4), st.sampled_from(",;\t"))
    def check(rows, separator):
        assume(not any(separator in cell and "\n" in cell for row in rows for cell in row))  # it could be two rows
        csv.writer(text := io.StringIO(), delimiter=separator).writerows([("phone", "class"), *rows])
        assert read_table(put(tmp_path / "t.csv", text.getvalue()), "phone").drop(LINE).rows() == rows

    check()


@pytest.mark.parametrize("separator", "\t,;")
@pytest.mark.parametrize("cells", [['"The owl', "A tree.", 'It fell."'], ['"a', "b", '"a'], ['"Go" he said', "x"]])
def test_a_bare_quote_is_text_and_swallows_no_row(tmp_path, separator, cells):
    rows = [(f"c{number}", cell, "2") for number, cell in enumerate(cells)]
    text = "".join(separator.join(row) + "\n" for row in [("path", "text", "votes"), *rows])
    assert read_table(put(tmp_path / "t.csv", text), "path").drop(LINE).rows() == rows


@pytest.mark.parametrize("separator", "\t,")
def test_a_spreadsheets_quotes_enclose_cells(tmp_path, separator):
    text = 'path|text\na|"Well, yes\nand, no"\nb|"""a"\n'.replace("|", separator)
    assert read_table(put(tmp_path / "t.csv", text), "path").drop(LINE).rows() == [
        ("a", "Well, yes\nand, no"),
        ("b", '"a'),
    ]


def test_a_workbooks_cells_are_as_the_user_sees_them(tmp_path):
    cells = ["007", (7, "000"), (7, '"S"00'), 1.0, 0.1 + 0.2, (0.125, "0.0"), True, "NA", 12345678901]
    cells += [(date(2024, 1, 31), "dd/mm/yyyy"), (time(0, 1, 2, 500_000), "mm:ss.000"), (time(1, 30), "h:mm")]
    path = put_workbook(
        tmp_path / "t.xlsx", Sheet1=[["Our speakers"], [], [None, "Speaker"], *([None, cell] for cell in cells)]
    )
    table = read_table(path, "speaker")
    assert table["speaker"].to_list() == [
        *("007", "007", "S07", "1", "0.3", "0.125", "TRUE", "NA", "12345678901", "2024-01-31", "00:01:02.500", "1:30")
    ]
    assert table.row(0) == ("007", 4)


def test_every_visible_sheet_with_the_columns_is_read(tmp_path):
    sheets = {"notes": [["Read me"]], "vowels": [["phone", "height"], ["a", "low"]], "stops": [["Phone"], ["t"]]}
    path = put_workbook(tmp_path / "t.xlsx", **sheets, hidden=[["phone"], ["x"]])
    assert read_table(path, "phone").drop(LINE).rows() == [("a", "low"), ("t", "")]


def test_a_damaged_or_huge_workbook_is_refused(tmp_path):
    with pytest.raises(InputError, match="cannot be read as a workbook"):
        read_table(put(tmp_path / "t.xlsx", "phone\na\n"), "phone")
    with zipfile.ZipFile(tmp_path / "t.xlsx", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("xl/sharedStrings.xml", b" " * (17 << 20))
    with pytest.raises(InputError, match="limit of 16 MB"):
        read_table(tmp_path / "t.xlsx", "phone")


def test_a_cell_that_is_merged_down_is_in_each_of_its_rows(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.merge_range("A1:B1", "Our recordings")
        sheet.merge_range("A2:A3", "speaker")
        sheet.merge_range("B2:B3", "file")
        sheet.merge_range("A4:A7", "ann")
        sheet.write_column("B4", ["a", "b", "", "c", "d"])
    assert read_table(tmp_path / "a.xlsx", "speaker", "file").drop(LINE).rows() == [
        ("ann", "a"),
        ("ann", "b"),
        ("ann", "c"),
        ("", "d"),
    ]


def test_a_sheet_with_too_many_columns_is_refused(tmp_path):
    path = put_workbook(tmp_path / "a.xlsx", wide=[["speaker", *[None] * 300, "age"], ["ann"]])
    with pytest.raises(InputError, match="has over 256 columns"):
        read_table(path, "speaker")
