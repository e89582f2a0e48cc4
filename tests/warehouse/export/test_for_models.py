"""Columns for speakers' attributes, and tracks in long form."""

import shutil
import subprocess
import tempfile
import zipfile

import numpy as np
import polars as pl
import pytest
import soundfile
from pytest import approx

from coartic.ingest.demo import write_demo
from coartic.ingest.errors import CoarticError
from coartic.warehouse import Warehouse, build, export_table, export_tracks, plot, query

SPEAKERS = """speaker;age;height;code;Word;speaker_word;remark
synth_f1;31;1,70;007;a;b;=1+1
synth_f2;NA;1.62;12;a;b;NA
synth_m1;58;;13;a;b;
"""


@pytest.fixture(scope="module")
def db(tmp_path_factory):
    root = tmp_path_factory.mktemp("models")
    write_demo(root / "demo", recordings_per_speaker=1)
    (root / "demo/speakers.csv").write_text(SPEAKERS)
    build(root / "demo", root / "w.duckdb", features="f0,formants")
    return root / "w.duckdb"


@pytest.mark.parametrize("what", ["vowels", "words", "select speaker, word, attributes from tokens"])
def test_each_attribute_has_a_typed_column_and_a_free_name(db, tmp_path, what):
    count = export_table(what, tmp_path / "a.parquet", db)
    found = pl.read_parquet(tmp_path / "a.parquet")
    own = query(what if " " in what else f"from {what}", db)
    assert (count, found.columns[: own.width]) == (own.height, own.columns)
    added = found.select("speaker", *found.columns[own.width :]).unique().sort("speaker")
    assert added.to_dict(as_series=False) == {
        "speaker": ["synth_f1", "synth_f2", "synth_m1", "synth_m2"],
        "age": [31, None, 58, None],
        "code": ["007", "12", "13", None],
        "height": [1.7, 1.62, None, None],
        "remark": ["=1+1", "NA", None, None],
        "speaker_word": ["b", "b", "b", None],
        "speaker_speaker_word": ["a", "a", "a", None],
    }


def test_a_query_gains_nothing_that_it_did_not_ask_for(db, tmp_path):
    export_table("select speaker, phone from tokens", tmp_path / "a.csv", db)
    assert (tmp_path / "a.csv").read_text().startswith("speaker,phone\n")


def test_an_attribute_is_no_formula_in_a_workbook(db, tmp_path):
    export_tracks("from tokens where speaker = 'synth_f1' limit 1", tmp_path / "a.xlsx", db, channel="f0", points=2)
    sheet = zipfile.ZipFile(tmp_path / "a.xlsx").read("xl/worksheets/sheet1.xml").decode()
    assert ("<t>=1+1</t>" in sheet, "<t>007</t>" in sheet, "<v>31</v>" in sheet, "<f>" in sheet) == (True,) * 3 + (
        False,
    )


def test_tracks_have_a_row_for_each_token_and_point(cli, db, tmp_path):
    assert cli("export", "tracks", "--points", 5, "--out", tmp_path / "a.parquet", "--db", db).code == 0
    found = pl.read_parquet(tmp_path / "a.parquet")
    order = "order by recording, start_time"
    expected = query(f"select phone_id, proportion, time, value from tracks('vowels', 'f2', 5) {order}, time", db)
    assert found.select("phone_id", "proportion", "time", value="f2").equals(expected)
    middles = found.filter(proportion=0.5)
    measures = ["f0", "f1", "f3", "f1_lobanov", "f2_nearey"]
    vowels = query(f"select {', '.join(measures)} from vowels {order}", db).to_numpy()
    assert middles.select(measures).to_numpy() == approx(vowels, nan_ok=True)
    assert middles.select(f"token_{name}" for name in measures).to_numpy() == approx(vowels, nan_ok=True)
    assert {"age", "next_phone", "vowel_class"} <= set(found.columns)


def test_many_tracks_keep_their_order_and_a_text_file_spells_them_as_any_table(db, tmp_path):
    tokens = """select tokens.* replace (start_time + range / 1e6 as start_time), date '2020-01-02' + range::int as day,
        [range / 3, null] as thirds, '' as blank, 'a,"b' as quoted
        from tokens, range(100) order by hash(phone_id, range)"""
    for name in ("a.parquet", "a.csv"):
        export_tracks(tokens, tmp_path / name, db, channel="f0", points=2)
    found = pl.read_parquet(tmp_path / "a.parquet").select("recording", "start_time", "proportion")
    assert found.height > 5 * 2048 and found.equals(found.sort(found.columns))
    export_table(f"select * from '{tmp_path / 'a.parquet'}'", tmp_path / "b.csv", db)
    assert (tmp_path / "a.csv").read_bytes() == (tmp_path / "b.csv").read_bytes()


@pytest.mark.parametrize("own", ["'creaky'", "map {'voice': 'creaky'}"])
def test_tracks_keep_a_users_own_attributes_capitals_and_spans_of_nobody(db, tmp_path, own):
    columns = f"recording as Recording, null as Speaker, start_time as Start_Time, end_time, {own} as attributes"
    export_tracks(f"select {columns} from vowels", tmp_path / "a.csv", db, channel="f2", points=3)
    found = pl.read_csv(tmp_path / "a.csv").filter(proportion=0.5)
    assert found["attributes"].str.contains("creaky").all()
    assert found["f2"].sort().to_list() == approx(query("select f2 from vowels order by f2", db)["f2"].to_list())


def test_a_workbook_spells_intervals_bytes_and_maps_as_a_text_file_does(db, tmp_path):
    export_table("select interval 1 day as a, 'x'::blob as b, map {'k': 'v'} as c", tmp_path / "a.xlsx", db)
    sheet = zipfile.ZipFile(tmp_path / "a.xlsx").read("xl/worksheets/sheet1.xml").decode()
    assert "<t>1 day</t>" in sheet and "<t>x</t>" in sheet and "<t>{k=v}</t>" in sheet


def test_no_scratch_file_outlives_an_export_of_tracks(db, tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    with Warehouse(db) as warehouse:
        export_tracks("vowels", tmp_path / "out/a.csv", db)
        with pytest.raises(CoarticError, match="a cell of over"):
            export_tracks("select *, repeat('a', 40000) from vowels limit 1", tmp_path / "out/a.xlsx", db)
        assert warehouse.query("from duckdb_databases() where not internal").height == 1
    assert [path.name for path in tmp_path.iterdir()] == ["out"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["tracks", "select phone_id from vowels"], "and lack recording, speaker"),
        (["tracks", "select * replace (upper(speaker) as speaker) from vowels"], 'has no speaker "SYNTH_F1"'),
        (["tracks", "select * replace (recording || '.wav' as recording) from vowels"], "there is no recording"),
        (["tracks", "select * replace (end_time * 1000 as end_time) from vowels"], "give its times in seconds"),
        (["tracks", "select * replace ('nan'::double as start_time) from vowels"], "before it starts at nan"),
        (["tracks", "select * replace (end_time::varchar as end_time) from vowels"], "end_time is text"),
        (["tracks", "select *, 1 as rowid from vowels"], "give your column another"),
        (["tracks", "from vowels where false"], "no such tokens"),
        (["tracks", "--channel", "f1,intensity"], "--features f0,formants,intensity"),
        (["vowels", "--points", "3"], "only for `coartic export tracks`"),
    ],
)
def test_tracks_that_cannot_be_made_are_refused(cli, db, tmp_path, arguments, message):
    result = cli("export", *arguments, "--out", tmp_path / "a.csv", "--db", db)
    assert (result.code, message in result.err, list(tmp_path.iterdir())) == (1, True, [])


@pytest.mark.skipif(not shutil.which("Rscript"), reason="needs R")
def test_r_reads_whole_ids_and_numeric_attributes(db, tmp_path):
    export_tracks("vowels", tmp_path / "a.csv", db, points=2)
    script = """d <- read.csv("a.csv", colClasses = c(phone_id = "character"))
        stopifnot(is.numeric(d$age), is.numeric(d$f1), is.numeric(d$f1_lobanov))
        cat(unique(d$phone_id))"""
    result = subprocess.run(["Rscript", "-"], input=script, capture_output=True, text=True, cwd=tmp_path)
    assert set(result.stdout.split()) == set(query("select phone_id::varchar from vowels", db).to_series()), (
        result.stderr
    )


@pytest.fixture(scope="module")
def clashing_db(tmp_path_factory):
    root = tmp_path_factory.mktemp("clashing")
    write_demo(root / "demo", recordings_per_speaker=1)
    (root / "ema").mkdir()
    for audio in (root / "demo").rglob("*.wav"):
        n_frames = round(soundfile.info(audio).duration / 0.02)
        np.save(root / "ema" / audio.stem, np.tile([111.0, 222.0], (n_frames, 1)))
    frames = f"ema={root / 'ema'},step=20,channels=Time:proportion"
    build(root / "demo", root / "w.duckdb", features="mfcc,plp", frames=frames)
    return root / "w.duckdb"


def test_no_name_of_a_channel_or_column_displaces_another(clashing_db, tmp_path):
    tokens = "select *, 1 as token, 2 as scales, 3 as track_0, 4 as number from tokens order by phone_id limit 1"
    export_tracks(tokens, tmp_path / "a.parquet", clashing_db, feature_set="ema", points=2)
    first, last = pl.read_parquet(tmp_path / "a.parquet").rows(named=True)
    assert (first["proportion"], first["time"], last["time"]) == approx((0, first["start_time"], first["end_time"]))
    own = ("channel_Time", "channel_proportion", "token", "scales", "track_0", "number")
    assert [last[name] for name in own] == [111, 222, 1, 2, 3, 4]


def test_a_channel_that_means_two_things_needs_its_set(clashing_db, tmp_path):
    with pytest.raises(CoarticError, match="mfcc and plp each have one; name the set with --feature-set"):
        export_tracks("tokens", tmp_path / "a.csv", clashing_db, channel="c1")
    with pytest.raises(CoarticError, match="mfcc and plp each have one; name the set with --feature-set"):
        plot("tracks", db=clashing_db, channel="c1")
    export_tracks("tokens", tmp_path / "a.parquet", clashing_db, channel="c3,c1", feature_set="plp", points=2)
    expected = query("select value from tracks('tokens', 'c1', 2, feature_set := 'plp') order by 1", clashing_db)
    assert pl.read_parquet(tmp_path / "a.parquet")["c1"].sort(nulls_last=True).equals(expected["value"])
