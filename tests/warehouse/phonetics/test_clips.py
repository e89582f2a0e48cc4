import numpy as np
import polars as pl
import pytest
import soundfile
from praatio.textgrid import openTextgrid
from pytest import approx

from coartic.ingest.audio import read_samples, read_span
from coartic.ingest.corpus.sources import Source
from coartic.ingest.errors import CoarticError
from coartic.warehouse import build
from coartic.warehouse.export.clips import export_clips
from tests.ingest.writers import put_audio, put_pair

LABEL = '../$(x)*:"é'


def put_talk(folder):
    """Write a stereo recording at 44.1 kHz, with a speaker in each channel."""
    tiers = {"Ann - phones": [(0.1, 0.2, "k"), (0.2, 0.4, LABEL)], "Bob - phones": [(0.35, 0.5, "a")]}
    put_pair(folder / "it's a talk", tiers, rate=44100, channels=2)
    return folder


@pytest.fixture(scope="module")
def db(tmp_path_factory):
    root = tmp_path_factory.mktemp("talk")
    build(put_talk(root / "corpus"), root / "w.duckdb", audio_channel="Ann=1,Bob=2")
    return root / "w.duckdb"


@pytest.mark.parametrize("columns", ["*", "phone, phone_id", "phone, phone_id::varchar as phone_id"])
def test_clips_hold_their_speakers_samples_and_labels(db, tmp_path, columns):
    assert export_clips(f"select {columns} from tokens order by start_time desc", tmp_path, db, margin=0.1) == 3
    index = pl.read_csv(tmp_path / "clips.csv")
    assert index["phone"].to_list() == ["a", LABEL, "k"]
    assert index["clip"].to_list() == ["1_it-s-a-talk_a", "2_it-s-a-talk_x-é", "3_it-s-a-talk_k"]
    whole, _ = soundfile.read(db.parent / "corpus" / "it's a talk.wav", dtype="int16")
    for name, expected in zip(index["clip"], [whole[11025:, 1], whole[4410:, 0], whole[:13230, 0]], strict=True):
        samples, rate = soundfile.read(tmp_path / f"{name}.wav", dtype="int16")
        assert rate == 44100 and np.array_equal(samples, expected)
    grid = openTextgrid(tmp_path / "1_it-s-a-talk_a.TextGrid", includeEmptyIntervals=False)
    assert {tier.name: [tuple(entry) for entry in tier.entries] for tier in grid.tiers} == {
        "Ann - phones": [(0, approx(0.15), LABEL)],
        "Bob - phones": [(approx(0.1), approx(0.25), "a")],
        "token": [(approx(0.1), approx(0.25), "a")],
    }


def test_a_moved_or_changed_corpus(tmp_path, cli):
    build(put_talk(tmp_path / "corpus"), tmp_path / "w.duckdb")
    moved = (tmp_path / "corpus").rename(tmp_path / "moved")
    command = ["export", "clips", "tokens", "--db", tmp_path / "w.duckdb", "--out", tmp_path / "out"]
    assert "--corpus" in cli(*command).err and not (tmp_path / "out").exists()
    assert cli(*command, "--corpus", moved).code == 0
    put_audio(moved / "it's a talk.wav", 0.7)
    assert "lasted 0.5 s" in cli(*command, "--corpus", moved, "--overwrite").err


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ("select phone from tokens", "must return"),
        ("from tokens where false", "no rows"),
        ("select phone_id::double as phone_id from tokens", "row 1 names no span"),
        ("select recording, 200 as start_time, 400 as end_time from tokens", "in seconds"),
    ],
)
def test_rows_that_are_no_tokens_write_nothing(db, tmp_path, query, message):
    with pytest.raises(CoarticError, match=message):
        export_clips(query, tmp_path / "out", db)
    assert not (tmp_path / "out").exists()


def test_the_demo_is_synthesised_again(tmp_path, demo_corpus):
    build(db=tmp_path / "demo.duckdb")
    export_clips("from words order by recording, start_time limit 1", tmp_path, tmp_path / "demo.duckdb", margin=60)
    [clip] = tmp_path.glob("*.wav")
    assert np.array_equal(soundfile.read(clip)[0], soundfile.read(demo_corpus / "synth_f1" / "synth_f1_001.wav")[0])


@pytest.mark.parametrize("name", ["a.flac", "a.mp3", "a.ogg"])
def test_a_span_is_that_part_of_the_whole(tmp_path, name):
    put_audio(tmp_path / name, seconds=3)
    source = Source("a", str(tmp_path), name)
    samples, _ = read_span(source, 20_000_000, 21_000_000)
    np.testing.assert_allclose(samples, read_samples(source, 16000)[32000:33600], atol=0.1)
