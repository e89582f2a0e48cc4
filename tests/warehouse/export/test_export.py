import csv
import zipfile
from xml.etree import ElementTree

import polars as pl
import pytest

from coartic.ingest.errors import CoarticError
from coartic.warehouse import Warehouse, build, export_clips, query
from coartic.warehouse.export.tables import export_table
from coartic.warehouse.export.textgrids import export_textgrids
from tests.ingest.labels.test_textgrid import praat_tiers
from tests.ingest.writers import PHONES, WORDS, ctm, put, put_audio, put_pair

LABELS = ["@", "=", "-", "=1+1", "007", "NA", 'a"b,', "<r>&</r>", "ʃ"]
ORDERED = "select label, start_time, is_pause, phone_id from phones where recording = 'cy/odd' order by start_time"


@pytest.fixture(scope="module")
def db(tmp_path_factory):
    root = tmp_path_factory.mktemp("export")
    put_pair(root / "corpus/cy/odd", {"phones": [(n / 20, (n + 1) / 20, label) for n, label in enumerate(LABELS)]})
    talk = {
        "Ann - words": WORDS,
        "Ann - phones": PHONES,
        "Bob - phones": [(0, 0.5, ""), (0.5, 0.6, "AH0")],
        "style": WORDS,
    }
    put_pair(root / "corpus/talk", talk, seconds=0.6)
    build(root / "corpus", root / "x.duckdb")
    return root / "x.duckdb"


def test_csv_and_parquet_hold_the_querys_rows(db, tmp_path):
    assert export_table(ORDERED + "; -- all", tmp_path / "it's.parquet", db) == len(LABELS)
    assert pl.read_parquet(tmp_path / "it's.parquet").equals(query(ORDERED, db))
    export_table(ORDERED, tmp_path / "new/a.csv", db)
    assert [row["label"] for row in csv.DictReader((tmp_path / "new/a.csv").read_text("utf-8").splitlines())] == LABELS


def test_a_workbook_keeps_labels_and_ids_as_text(db, tmp_path):
    export_table(ORDERED, tmp_path / "a.xlsx", db)
    sheet = ElementTree.fromstring(zipfile.ZipFile(tmp_path / "a.xlsx").read("xl/worksheets/sheet1.xml"))
    rows = [[(cell.get("t"), "".join(cell.itertext())) for cell in row] for row in sheet.iterfind(".//{*}row")][1:]
    assert not sheet.findall(".//{*}f")
    assert [row[0] for row in rows] == [("inlineStr", label) for label in LABELS]
    assert rows[1][1:] == [(None, "0.05"), ("b", "0"), ("inlineStr", str(query(ORDERED, db)["phone_id"][1]))]


@pytest.mark.parametrize(
    ("what", "out", "cause"),
    [
        ("phonez", "a.csv", "did you mean phones"),
        ("phones", "a.doc", "ends in .csv"),
        ("from range(2000000)", "a.xlsx", "a sheet holds"),
    ],
)
def test_a_refused_export_leaves_the_old_file(db, tmp_path, what, out, cause):
    put(tmp_path / out, "old")
    with pytest.raises(CoarticError, match=cause):
        export_table(what, tmp_path / out, db)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_textgrids_open_in_praat_and_build_the_same_warehouse(db, tmp_path):
    assert export_textgrids(tmp_path / "corpus", db) == 2
    names = [name for name, _ in praat_tiers(tmp_path / "corpus/talk.TextGrid")]
    assert names == ["Ann - words", "Ann - phones", "Bob - phones", "style"]
    put_audio(tmp_path / "corpus/talk.wav", 0.6)
    put_audio(tmp_path / "corpus/cy/odd.wav")
    build(tmp_path / "corpus", tmp_path / "y.duckdb")
    for sql in ("from phones where not is_pause order by phone_id", "from intervals"):
        assert query(sql, tmp_path / "y.duckdb").equals(query(sql, db))


def test_the_command_adds_a_tier_from_a_query_and_overwrites_only_if_asked(cli, db, tmp_path):
    tier = "long=select recording, start_time, end_time, phone as label from phones where phone = 'a'"
    command = ["export", "textgrids", "--db", str(db), "--out", str(tmp_path), "--recordings", "t*", "--tier", tier]
    put(tmp_path / "talk.TextGrid", "mine")
    assert "--overwrite" in cli(*command).err
    assert (tmp_path / "talk.TextGrid").read_text() == "mine"
    assert cli(*command, "--overwrite").code == 0
    assert [path.name for path in tmp_path.glob("[!.]*")] == ["talk.TextGrid"]
    assert praat_tiers(tmp_path / "talk.TextGrid")[-1][1][1] == (2_000_000, 4_000_000, "a")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["phones", "--margin", "0"], "--margin is only for `coartic export clips`"),
        (["textgrids", "--corpus", "."], "--corpus is only for `coartic export clips`"),
        (["clips", "phones", "--recordings", "t*"], "--recordings is only for `coartic export textgrids`"),
        (["textgrids", "--tier", "long"], "its own name and a query"),
    ],
)
def test_an_option_that_would_do_nothing_is_refused(cli, db, tmp_path, arguments, message):
    result = cli("export", *arguments, "--db", db, "--out", tmp_path / "out.csv")
    assert (result.code, message in result.err) == (1, True)
    assert list(tmp_path.iterdir()) == []


def test_every_export_works_beside_an_open_warehouse(db, tmp_path):
    with Warehouse(db) as warehouse:
        assert export_table(ORDERED, tmp_path / "a.csv", db, threads=1) == len(LABELS)
        assert export_textgrids(tmp_path / "grids", db, tier={"again": "phones"}) == 2
        assert export_clips("words", tmp_path / "clips", db) == len(warehouse.query("from words"))
    assert [name for name, _ in praat_tiers(tmp_path / "grids/cy/odd.TextGrid")] == ["phones", "again"]


def test_a_listed_name_cannot_leave_the_folder(tmp_path):
    put_audio(tmp_path / "a.wav")
    put(tmp_path / "corpus/wav.scp", "../../up ../a.wav\n")
    put(tmp_path / "corpus/phones.ctm", ctm("../../up", PHONES))
    build(tmp_path / "corpus", tmp_path / "x.duckdb")
    export_textgrids(tmp_path / "a/b/out", tmp_path / "x.duckdb")
    assert list(tmp_path.rglob("*.TextGrid")) == [tmp_path / "a/b/out/_/_/up.TextGrid"]


@pytest.mark.parametrize(
    ("row", "remedy"),
    [("'synth_f1_001', 0.1, 0.2", "spell it as"), ("'synth_f1/synth_f1_001', 100, 200", "give seconds")],
)
def test_a_row_that_lies_in_no_recording_is_refused(cli, demo_db, tmp_path, row, remedy):
    tier = f"x=from (values ({row}, 'a')) as t (recording, start_time, end_time, label)"
    assert remedy in cli("export", "textgrids", "--tier", tier, "--out", tmp_path / "grids", "--db", demo_db).err
    clip = "select recording, 'nobody' as speaker, start_time, end_time from phones limit 1"
    assert "names a speaker" in cli("export", "clips", clip, "--out", tmp_path / "clips", "--db", demo_db).err
    assert not list(tmp_path.iterdir())
