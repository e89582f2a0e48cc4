import duckdb
import numpy as np
import pytest
import soundfile

from coartic.warehouse import build, check, query
from coartic.warehouse.checks import grain
from coartic.warehouse.checks.views import check_definitions
from coartic.warehouse.store.database import open_warehouse
from coartic.warehouse.store.definitions import definitions

VIEWS = {name: each for name, each in definitions().items() if each.kind == "view"}


def failures(db):
    with open_warehouse(db) as con:
        return [result for result in check_definitions(con) if not result.passed]


def test_each_view_has_one_result(demo_db):
    results = [result for result in check(demo_db) if result.rule.startswith("one row")]
    assert [result.table for result in results] == sorted(VIEWS)
    assert all(result.passed for result in results)
    assert ("states", "one row for each phone_id, state", True, []) in results


@pytest.mark.parametrize("room", [10, 1000, 1001, 10_000])
@pytest.mark.parametrize("n_keys", [999, 1000])
def test_a_last_row_that_repeats_is_found_with_any_room_for_hashes(monkeypatch, room, n_keys):
    monkeypatch.setattr(grain, "memory_limit_of", lambda con: room * grain._LIMIT_BYTES_PER_HASH)
    with duckdb.connect() as con:
        assert grain._hashes_repeat(con, f"select hash(range % {n_keys}) as hashed from range(1000)") == (n_keys < 1000)


def test_a_repeat_is_found_in_every_view(monkeypatch):
    monkeypatch.setattr(grain, "_take_sample", lambda con, channels: None)
    with duckdb.connect() as con:
        for name, view in VIEWS.items():
            columns = ", ".join(f'null as "{column}"' for column in [*view.key, "other"])
            con.execute(f"create view {name} as select {columns} from range(2)")
        tests = grain.measure_keys(con, VIEWS, all_are_ours=False)
    assert {name: test.n_repeated for name, test in tests.items()} == dict.fromkeys(VIEWS, 1)


def test_the_sample_of_the_costly_views_is_never_empty(own_db, monkeypatch):
    monkeypatch.setattr(grain, "_SAMPLE_SECONDS", 0.001)
    with duckdb.connect(own_db) as con:
        con.execute("insert into stored_frames from stored_frames")
    failed = {result.table: result for result in check(own_db) if not result.passed}
    assert failed["phone_frames"].rule.endswith("(in a sample)")
    assert len(failed["phone_frames"].recordings) == 1 < len(failed["frames"].recordings)


def test_a_repeat_in_the_last_channel_alone_fails_the_views_that_show_it(own_db):
    query("insert into stored_channels from stored_channels where channel_number = 13", own_db, write=True)
    failed = {result.table for result in failures(own_db)}
    coarticulation = {"studied_channels", "neighbour_shifts", "channel_coarticulation"}
    levels = {"channel_errors", "reference_levels"}
    assert failed == {"channels", "frame_values", "normalised_frame_values", "fits", *levels, *coarticulation}


def test_a_failing_view_is_named_with_its_recordings(cli, own_db, tmp_path):
    [(recording, number)] = query("select recording, recording_id from recordings limit 1", own_db).rows()
    query(f"insert into stored_splits values ({number}, 'train'), ({number}, 'test')", own_db, write=True)
    result = cli("check", "--db", own_db, "--format", "csv", "--data-docs", tmp_path / "docs")
    assert result.code == 1
    assert [line for line in result.out.splitlines() if "FAILED" in line] == [
        f"recordings,one row for each recording,FAILED,{recording}"
    ]
    pages = [page.read_text() for page in (tmp_path / "docs").rglob("*.html")]
    assert any("recordings: one row for each recording" in page for page in pages)


def test_replaced_and_unreadable_definitions_fail(own_db):
    query("create or replace macro bark(hz) as hz; drop view missing_words", own_db, write=True)
    rules = [(result.table, result.rule[:30]) for result in failures(own_db)]
    assert rules == [
        ("missing_words", "can be read (Catalog Error: Ta"),
        ("bark", "coartic's macro bark was repla"),
        ("missing_words", "coartic's view missing_words w"),
    ]


@pytest.mark.parametrize("name", ["channel_errors", "phones"])
def test_the_parts_of_a_view_hold_each_of_its_rows_once(con, name):
    counts = ", ".join(f"count(*) filter ({part})" for part in grain._parts(VIEWS[name]))
    [(whole, *parts)] = con.execute(f"select count(*), {counts} from {name}").fetchall()
    assert sum(parts) == whole > 4 * max(parts)


def write_stereo(path):
    path.parent.mkdir()
    soundfile.write(path, np.random.default_rng(1).normal(0, 0.05, (16000, 2)), 16000)


def test_a_speaker_who_is_labelled_on_two_channels_has_each_vowel_once(tmp_path):
    write_stereo(tmp_path / "corpus/talk.wav")
    lines = [
        f"talk,ann,{channel},phones,{place / 10},{(place + 1) / 10},{phone}"
        for channel in (1, 2)
        for place, phone in enumerate(["sil", "s", "aa", "m", "iy", "sil"])
    ]
    (tmp_path / "corpus/labels.csv").write_text("\n".join(["recording,speaker,channel,tier,start,end,label", *lines]))
    db = tmp_path / "w.duckdb"
    build(tmp_path / "corpus", db, features="formants")
    assert failures(db) == []
    assert query("select speaker, count(*) from vowels group by all order by all", db).rows() == [
        ("ann/channel 1", 2),
        ("ann/channel 2", 2),
    ]
    assert '"ann" has labels on several channels' in query("select message from ingest_problems", db).item()


def test_a_problem_of_a_file_that_two_recordings_share_is_listed_once(tmp_path):
    write_stereo(tmp_path / "corpus/talk.wav")
    (tmp_path / "corpus/wav.scp").write_text("one talk.wav\ntwo talk.wav\n")
    (tmp_path / "corpus/phones.ctm").write_text("one 1 0 0.5 aa\ntwo 1 0.5 0.5 iy\n")
    (tmp_path / "corpus/talk.wav").write_bytes((tmp_path / "corpus/talk.wav").read_bytes()[:-400])
    db = tmp_path / "w.duckdb"
    build(tmp_path / "corpus", db)
    assert query("select count(*) from ingest_problems where message like 'is shorter%'", db).item() == 1
    assert query("select count(*) from stored_problems where message like 'is shorter%'", db).item() == 2
