"""Labels that are too many are refused before they are parsed."""

import time

import polars as pl
import pytest

from coartic.ingest import limits
from tests.ingest.writers import PHONES, ctm, put, put_audio, read_all, spans, timed

MANY = limits.RECORDING_INTERVALS
HEAD = 'File type = "ooTextFile"\nObject class = "TextGrid"\n0 1 <exists> 1\n'


@pytest.mark.parametrize(
    ("name", "head", "row", "tail"),
    [
        ("a.TextGrid", f'{HEAD}"IntervalTier" "phones" 0 1 {MANY}\n', '0 1 "a" ', ""),
        ("a.TextGrid", "ooBinaryFile\x08TextGrid", "\0" * 17 + "\1a", ""),
        ("a.lab", "", "0 1 a\n", ""),
        ("a.phn", "", "0 1 a\r", ""),
        ("a.ctm", "", "a 1 0 1 a\n", ""),
        ("a.mlf", '#!MLF!#\n"*/a.lab"\n', "0 1 a\n", ".\n"),
        ("a.csv", "start,end,phone\n", "0,1,a\n", ""),
        ("all.tsv", "Title\n\nStart\tEnd\tPhone\tFile\n", "0\t1\ta\ta\n", ""),
    ],
    ids=["textgrid", "binary", "lab", "phn", "ctm", "mlf", "csv", "tsv"],
)
def test_millions_of_intervals_are_refused_at_once(tmp_path, name, head, row, tail):
    put_audio(tmp_path / "a.wav")
    put(tmp_path / name, head + row * MANY + tail)
    started = time.process_time()
    recordings, problems = read_all(tmp_path)
    assert time.process_time() - started < 2
    [message] = [problem.message for problem in problems if problem.path == name]
    assert not recordings
    assert "the limit is 2,000,000; split the recording" in message


def test_a_parquet_table_is_counted_too(tmp_path):
    put_audio(tmp_path / "a.wav")
    pl.select(start=pl.int_range(MANY), end=1, phone=pl.lit("a")).write_parquet(tmp_path / "a.parquet")
    assert any("2,000,000 intervals" in problem.message for problem in read_all(tmp_path)[1])


def test_a_file_cannot_have_more_than_its_audio_could_hold(tmp_path):
    put_audio(tmp_path / "a.wav")
    put(tmp_path / "a.lab", "0 1 a\n" * 200_000)
    assert "too many for 0.5 s of audio" in read_all(tmp_path)[1][0].message


@pytest.mark.parametrize("name", ["phones.ctm", "phones.mlf"])
def test_a_lists_limit_is_for_each_recording(tmp_path, monkeypatch, name):
    monkeypatch.setattr(limits, "RECORDING_INTERVALS", 8)
    shares = {"a": PHONES, "b": PHONES * 2, "c": PHONES}
    for recording in shares:
        put_audio(tmp_path / f"{recording}.wav")
    as_ctm = "".join(ctm(recording, rows) for recording, rows in shares.items())
    as_mlf = "#!MLF!#\n" + "".join(f'"*/{key}.lab"\n{timed(rows)}.\n' for key, rows in shares.items())
    put(tmp_path / name, as_ctm if name.endswith("ctm") else as_mlf)
    recordings, problems = read_all(tmp_path)
    assert {key: spans(one.voices[0].phones) for key, one in recordings.items()} == {"a": PHONES, "c": PHONES}
    assert "the limit is 8" in problems[0].message
