import csv
import shutil

import openpyxl
import pytest

from coartic.ingest.errors import InputError
from coartic.warehouse import connect, export_corrections, import_corrections

THREE = "select phone_id, duration from tokens where is_vowel order by phone_id limit 3"


class Session:
    """A warehouse, three of its vowels, and a CSV sheet of them."""

    def __init__(self, con, db):
        self.con = con
        self.db = db
        self.sheet = db.with_name("sheet.csv")
        self.ids = [phone_id for phone_id, _ in con.execute(THREE).fetchall()]

    def correct(self, place, measure, value, note=None):
        self.con.execute(
            "insert or replace into corrections values (?, ?, ?, ?)", [self.ids[place], measure, value, note]
        )

    def export(self):
        export_corrections(THREE, self.db, out=self.sheet, overwrite=True)

    def type(self, place, **cells):
        with self.sheet.open(encoding="utf-8-sig", newline="") as file:
            rows = list(csv.DictReader(file))
        rows[place] |= cells
        with self.sheet.open("w", encoding="utf-8", newline="") as file:
            writer = csv.DictWriter(file, rows[place])
            writer.writeheader()
            writer.writerows(rows)

    def take_in(self, **options):
        return import_corrections(self.sheet, self.db, **options).select("measure", "old", "new").rows()

    def stored(self):
        rows = self.con.execute("from corrections order by phone_id, measure").fetchall()
        return [(self.ids.index(phone_id), *rest) for phone_id, *rest in rows]


@pytest.fixture(scope="module")
def opened(tracks_db, tmp_path_factory):
    db = shutil.copy(tracks_db, tmp_path_factory.mktemp("sheets") / "w.duckdb")
    with connect(db, read_only=False) as con:
        yield Session(con, db)


@pytest.fixture
def session(opened):
    opened.con.execute("delete from corrections")
    return opened


def test_a_workbook_takes_what_is_typed_and_restores_everything_to_an_empty_table(session, cli):
    session.correct(0, "f1", 512.123456789, "=1/2 ʃ")
    book_file = session.db.with_name("sheet.xlsx")
    assert cli("corrections", "export", THREE, "--db", session.db, "--out", book_file).code == 0
    book = openpyxl.load_workbook(book_file)
    columns = {cell.value: cell.column for cell in book.active[1]}
    ours = session.con.execute("select value from values_at('tokens', 'f2', 0.5) where phone_id = ?", [session.ids[1]])
    assert book.active.cell(3, columns["f2_raw"]).value == round(ours.fetchone()[0])
    for row, heading, value in [(3, "f2", 2400), (4, "excluded", "X"), (4, "note", "cough")]:
        book.active.cell(row, columns[heading], value)
    book.save(book_file)
    assert "Made 3 changes" in cli("corrections", "import", book_file, "--db", session.db).err
    typed = [(1, "f2", 2400, None), (2, "excluded", 1, None), (2, "note", None, "cough")]
    assert session.stored() == [(0, "f1", 512.123456789, "=1/2 ʃ"), *typed]
    session.con.execute("delete from corrections")
    import_corrections(book_file, session.db)
    assert session.stored() == [(0, "f1", 512.12346, "=1/2 ʃ"), *typed]


def test_a_sheet_can_be_edited_again_and_loses_nothing_made_since(session):
    session.correct(0, "f1", 500)
    session.correct(1, "f1", 600)
    session.export()
    session.correct(0, "f1", 550)
    session.correct(2, "excluded", 1)
    session.type(1, f1="", f2="2.400,5")
    assert session.take_in() == [("f1", "600", None), ("f2", None, "2400.5")]
    assert session.take_in() == []
    session.type(1, f2="")
    assert session.take_in() == [("f2", "2400.5", None)]
    session.type(0, f1="520")
    with pytest.raises(InputError, match=r'csv:2: f1 is "520.0" here, but has been made "550.0".*--overrule'):
        session.take_in()
    session.take_in(overrule=True)
    assert session.stored() == [(0, "f1", 520, None), (2, "excluded", 1, None)]


def test_a_value_that_is_emptied_takes_its_note_along(session):
    session.correct(0, "f1", 500, "by eye")
    session.export()
    session.type(0, f1="")
    assert session.take_in() == [("f1", "500", None), ("f1_note", "by eye", None)]
    assert session.take_in() == []


def test_a_csv_file_survives_a_european_save_in_a_code_page(session):
    session.correct(0, "f0", 101.25, "3-4")
    session.correct(1, "note", None, "like ʃ, é")
    session.export()
    assert ",'3-4," in session.sheet.read_text(encoding="utf-8")
    with session.sheet.open(encoding="utf-8-sig", newline="") as file:
        rows = [[cell.replace(".", ",") for cell in row] for row in csv.reader(file)]
    with session.sheet.open("w", encoding="cp1252", errors="replace", newline="") as file:
        csv.writer(file, delimiter=";").writerows([rows[0], *reversed(rows[1:])])
    assert session.take_in(encoding="cp1252") == []


def test_a_fault_anywhere_imports_nothing(session):
    session.export()
    session.type(0, f2="2400")
    exported = session.sheet.read_bytes()
    for cells, message in [
        ({"f1": "1.2"}, "takes a plain number from 20 to 24000 Hz"),
        ({"excluded": "maybe"}, "type x or nothing"),
        ({"phone_id": "7.23E+18"}, "rounds long numbers"),
        ({"phone_id": "id7", "f1": "500"}, "no token has this id"),
        ({"phone_id": f"id{session.ids[0]}", "f2": "2500"}, "another f2 for the token of line 2"),
        ({"burst_time": "900"}, "burst_time cannot be applied, since the time is not near"),
        ({"vot": "0.02"}, "vot cannot be applied, since its token is not in the view stops"),
    ]:
        session.sheet.write_bytes(exported)
        session.type(1, **cells)
        with pytest.raises(InputError, match=f"csv:3: .*{message}"):
            session.take_in()
    assert session.stored() == []


def test_a_token_that_was_relabelled_since_the_export_is_refused(session):
    session.export()
    session.type(2, f1="500")
    session.con.execute("update stored_phones set phone = 'OY' where phone_id = ?", [session.ids[2]])
    with pytest.raises(InputError, match='has become "OY"'):
        session.take_in()


def test_a_stop_has_its_raw_vot_and_takes_another(session):
    first = "select phone_id, vot_raw, vot from stops where vot is not null order by phone_id limit 1"
    [(phone_id, ours, _)] = session.con.execute(first).fetchall()
    export_corrections(first, session.db, out=session.sheet, overwrite=True)
    [row] = csv.DictReader(session.sheet.read_text(encoding="utf-8").splitlines())
    assert float(row["vot_raw"]) == pytest.approx(ours, abs=1e-4)
    session.type(0, vot="-0,045")
    session.take_in()
    assert session.con.execute(first).fetchall() == [(phone_id, ours, -0.045)]


def test_a_table_of_ones_own_gives_the_values_that_are_not_ours(session, capsys):
    ours = session.con.execute("select value from values_at('tokens', 'f1', 0.5) where phone_id = ?", [session.ids[0]])
    session.sheet.write_text(
        f"phone_id,F1,exclude\n{session.ids[0]},{ours.fetchone()[0]:.9g},x\n{session.ids[1]},444,\n"
    )
    assert session.take_in() == [("f1", None, "444")]
    assert "are not read: exclude" in capsys.readouterr().err
    session.sheet.write_text(f"phone_id,measure,value,note\n{session.ids[2]},excluded,,cough\n")
    session.take_in()
    assert session.stored() == [(1, "f1", 444, None), (2, "excluded", 1, "cough")]


def test_a_sheet_of_fave_vowels_corrects_faves_point_and_leaves_the_midpoint(session):
    export_corrections("from fave_vowels order by phone_id limit 3", session.db, out=session.sheet, overwrite=True)
    with session.sheet.open(encoding="utf-8-sig", newline="") as file:
        row = next(csv.DictReader(file))
    values = (
        "select fave.f2, middle.f2 from fave_vowels as fave join vowels as middle using (phone_id) order by phone_id"
    )
    at_point, at_midpoint = session.con.execute(values).fetchone()
    assert "f2" not in row
    assert float(row["fave_f2_raw"]) == round(at_point)
    session.type(0, fave_f2="1234")
    assert session.take_in() == [("fave_f2", None, "1234")]
    assert session.con.execute(values).fetchone() == (1234, at_midpoint)


def test_a_sheet_of_the_formants_that_faves_point_lacks_corrects_that_point(session):
    session.con.execute("update stored_phone_classes set ipa = 'aɪ', broad_class = 'diphthong' where phone = 'IY'")
    session.con.execute("insert into corrections select phone_id, 'f1', 950, null from vowels where phone = 'IY'")
    lacking = "select phone_id, f1 from fave_vowels where is_corrected and f1 is null"
    assert export_corrections(lacking, session.db, out=session.sheet, overwrite=True)
    with session.sheet.open(encoding="utf-8-sig", newline="") as file:
        assert "fave_f1" in next(csv.reader(file))


@pytest.mark.parametrize(
    ("rows", "measure"),
    [
        ("select phone_id, f1_lobanov from mine", "fave_f2"),
        ("select phone_id, round(f2) as F2_Hz from mine", "fave_f2"),
        ("select phone_id, duration from mine", "f2"),
        ("from vowels where phone_id in (select phone_id from fave_vowels)", "f2"),
    ],
)
def test_a_sheet_corrects_the_point_whose_values_its_query_shows(session, rows, measure):
    session.con.execute("create or replace view mine as from fave_vowels")
    export_corrections(f"{rows} limit 5", session.db, out=session.sheet, overwrite=True)
    assert {"f2", "fave_f2"} & set(session.sheet.read_text("utf-8-sig").splitlines()[0].split(",")) == {measure}


def test_a_trimmed_table_of_faves_values_is_read_only_under_their_own_names(session):
    session.con.execute(
        f"copy (select phone_id, f1, f2 from fave_vowels order by phone_id limit 9) to '{session.sheet}'"
    )
    session.type(0, f2="1234")
    with pytest.raises(InputError, match="name those columns fave_f1"):
        session.take_in()
    session.sheet.write_text(session.sheet.read_text().replace("f1,f2", "fave_f1,fave_f2"))
    assert session.take_in() == [("fave_f2", None, "1234")]


@pytest.mark.parametrize("rows", ["fave_vowels", "formants_at('tokens', 0.2)"])
def test_a_table_of_another_point_is_not_taken_for_corrections(session, rows):
    session.con.execute(f"copy (from {rows} where f2 > 0 limit 20) to '{session.sheet}'")
    with pytest.raises(InputError, match="other points than the midpoint"):
        session.take_in()
    assert session.stored() == []


@pytest.mark.parametrize(("view", "has_own_values"), [("vowels", False), ("formants_at('vowel_tokens', 0.2)", True)])
def test_a_sheet_shows_the_querys_values_where_they_are_not_the_midpoints(session, view, has_own_values):
    rows = f"with vowel_tokens as (from tokens where is_vowel) select phone_id, f2 from {view} limit 20"
    export_corrections(rows, session.db, out=session.sheet, overwrite=True)
    assert ("query_f2" in session.sheet.read_text("utf-8-sig").splitlines()[0].split(",")) == has_own_values
