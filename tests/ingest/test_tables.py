import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from coartic.ingest.errors import InputError
from coartic.ingest.tables import numbers, read_table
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
    table = read_table(path := put(tmp_path / "t.csv", content), "speaker", lines=True)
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
        numbers(read_table(put(tmp_path / "t.csv", text), "speaker", lines=True), "height", "t.csv")
    assert caught.value.line == line


def test_cells_round_trip(tmp_path):
    @given(st.lists(st.tuples(CELLS, CELLS), max_size=4), st.sampled_from(",;\t"))
    def check(rows, separator):
        csv.writer(text := io.StringIO(), delimiter=separator).writerows([("phone", "class"), *rows])
        assert read_table(put(tmp_path / "t.csv", text.getvalue()), "phone").rows() == rows

    check()
