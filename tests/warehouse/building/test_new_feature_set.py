"""A new feature set takes one measure and one entry in the registry, and nothing else."""

import numpy as np
import pytest
import soundfile
from numpy.lib.stride_tricks import sliding_window_view

from coartic.ingest.features.registry import BASE_SETS, BaseSet
from coartic.warehouse import build
from tests.warehouse.tiny_corpus import rows, write_recording


def measure_peak(piece):
    starts = (piece.centres - len(piece.window) / 2).astype(int)
    frames = sliding_window_view(piece.samples, len(piece.window))[starts]
    return np.abs(frames).max(axis=1, keepdims=True) / 32768


def measure_floor(piece):
    return np.full((len(piece.centres), 1), piece.speaker.pitch_floor)


def first_channel(db):
    return [value for (value,) in rows(db, "select channels[1] from frames order by time")]


@pytest.fixture
def audio(tmp_path):
    return soundfile.read(write_recording(tmp_path / "corpus", "ann/a"))[0]


def test_a_new_set_is_stored_modified_and_fitted(tmp_path, monkeypatch, audio):
    monkeypatch.setitem(BASE_SETS, "peak", BaseSet(f"{__name__}.measure_peak", {"peak": "Pa"}))
    db = tmp_path / "x.duckdb"
    build(tmp_path / "corpus", db, features="peak+deltas")
    peaks = [np.abs(audio[start : start + 400]).max() for start in range(0, len(audio) - 399, 80)]
    assert first_channel(db) == peaks
    assert dict(rows(db, "select channel, unit from channels")) == {
        "peak": "Pa",
        "d_peak": "Pa/frame",
        "dd_peak": "Pa/frame²",
    }
    assert rows(db, "select distinct feature_set, n_transitions from mse_by_level") == [("peak+deltas", 3)]


def test_only_a_new_version_is_computed_again(tmp_path, monkeypatch, audio):
    db = tmp_path / "x.duckdb"

    def build_with(measure, version):
        monkeypatch.setitem(BASE_SETS, "toy", BaseSet(f"{__name__}.{measure}", {"toy": ""}, version=version))
        build(tmp_path / "corpus", db, features="toy")
        return set(first_channel(db))

    assert build_with("measure_floor", version=1) == {75}
    assert build_with("measure_peak", version=1) == {75}
    assert max(build_with("measure_peak", version=2)) == np.abs(audio).max()


def test_a_new_set_may_adapt_and_keep_to_sonorants(tmp_path, monkeypatch, audio):
    entry = BaseSet(f"{__name__}.measure_floor", {"floor": "Hz"}, adapts="pitch", sonorants_only=True)
    monkeypatch.setitem(BASE_SETS, "floor", entry)
    build(tmp_path / "corpus", tmp_path / "x.duckdb", features="floor", pitch_floor=90)
    # Of "sami" between two pauses, the three sonorants last 0.3 s.
    assert first_channel(tmp_path / "x.duckdb") == [None] * 38 + [90] * 60 + [None] * 18
