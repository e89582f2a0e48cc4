import io
import pickle
import struct

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from coartic.ingest.corpus.finding import find_corpus
from coartic.ingest.errors import CoarticError, InputError
from coartic.ingest.matrices.htk import read_htk
from coartic.ingest.matrices.imported import import_frames
from coartic.ingest.matrices.request import anchored
from tests.ingest.damage import damaged
from tests.ingest.writers import PHONES, ctm, htk_features, kaldi_matrix, put, put_audio, put_pair
from tests.shared import shared_data

VALUES = np.random.default_rng(0).normal(size=(48, 3)).astype(np.float32)  # 2 fewer than half a second implies
HALF_SECOND = 5_000_000


def npy(values):
    np.save(file := io.BytesIO(), values)
    return file.getvalue()


def parquet(table, **options):
    table.write_parquet(file := io.BytesIO(), **options)
    return file.getvalue()


EXACT = {
    "big/a.mfc": htk_features,
    "little/a.htk": lambda values: htk_features(values, order="<", checksum=True),
    "float/x.ark": lambda values: b"a " + kaldi_matrix(values),
    "double/x.ark": lambda values: b"a " + kaldi_matrix(values, "DM"),
    "text/x.ark": lambda values: b"a " + kaldi_matrix(values, "text"),
    "npy/a.npy": npy,
    "wide/a.parquet": lambda values: parquet(pl.DataFrame(values, orient="row")),
    "lists/x.parquet": lambda values: parquet(pl.DataFrame({"recording": "a", "e": values.tolist()})),
}
LOSSY = {
    "compressed/a.mfc": lambda values: htk_features(values, compressed=True, checksum=True),
    "little-compressed/a.mfc": lambda values: htk_features(values, order="<", compressed=True),
    "two-bytes/x.ark": lambda values: b"a " + kaldi_matrix(values, "CM2"),
    "one-byte/x.ark": lambda values: b"a " + kaldi_matrix(values, "CM3"),
}


@pytest.fixture
def root(tmp_path):
    put_pair(tmp_path / "a")
    return tmp_path


def imported(root, request):
    return import_frames(f"x={request}", find_corpus(root, needs_audio=False))


def frames(root, request, duration=HALF_SECOND, name="a"):
    return pickle.loads(pickle.dumps(imported(root, request).matrices[name])).read(duration)


@pytest.mark.parametrize("name", EXACT)
def test_a_matrix_round_trips(root, name):
    @given(arrays(np.float32, array_shapes(min_dims=2, max_dims=2), elements=st.floats(width=32)))
    def check(values):
        put(root / name, EXACT[name](values))
        np.testing.assert_array_equal(frames(root, name + ",step=10", None), np.where(np.isinf(values), np.nan, values))

    check()


@pytest.mark.parametrize("name", LOSSY)
def test_a_compressed_matrix_is_within_a_step_of_its_values(root, name):
    put(root / name, LOSSY[name](VALUES))
    np.testing.assert_allclose(frames(root, name), VALUES, atol=np.ptp(VALUES) / (255 if "one" in name else 60000))


@pytest.mark.parametrize("name", EXACT | LOSSY)
def test_a_damaged_matrix_gives_frames_or_our_error(root, name):
    @given(damaged((EXACT | LOSSY)[name](VALUES[:3])))
    def check(data):
        put(root / name, data)
        try:
            assert frames(root, name + ",step=10", None).size < 1000
        except CoarticError as error:
            assert "; " in str(error)

    check()


def test_the_step_comes_from_the_file_or_the_user_and_never_from_the_duration(root):
    put(root / "htk/a.mfc", htk_features(VALUES[:23], step=200_000, kind=6 | 0o20000))
    features = imported(root, "htk").features
    assert (features.grid, features.channels) == ((125_000, 200_000), ("c1", "c2", "c0"))
    assert len(frames(root, "htk")) == 23
    put(root / "npy/a.npy", npy(VALUES[None]))
    with pytest.raises(CoarticError, match="step=10"):
        imported(root, "npy")
    with pytest.raises(InputError, match=r"span 0\.96 s, but the recording lasts 0\.5 s"):
        frames(root, "npy,step=20")
    features = imported(root, "npy/*.npy,step=10ms,first=0,channels=x:y:z").features
    assert (features.grid, features.channels) == ((0, 100_000), ("x", "y", "z"))


def test_kaldis_default_step_is_refused_where_it_cannot_be_right(root):
    put(root / "feats.ark", b"a " + kaldi_matrix(VALUES[:16]))
    with pytest.raises(InputError, match="give the right step"):
        frames(root, "feats.ark")
    put(root / "frame_shift", "0.03\n")
    assert len(frames(root, "feats.ark")) == 16


@pytest.mark.parametrize(
    ("written", "expected"), [("[3:5]", VALUES[3:6]), ("[3:5,1:2]", VALUES[3:6, 1:]), ("[:,0:0]", VALUES[:, :1])]
)
def test_scp_ranges_include_their_end(root, written, expected):
    put(root / "x.ark", b"other " + kaldi_matrix(VALUES))
    put(root / "feats.scp", f"a /old/place/x.ark:6{written}\n")
    np.testing.assert_array_equal(frames(root, "feats.scp", None), expected)


def test_utterances_are_placed_in_their_recording_with_no_audio(tmp_path):
    put(tmp_path / "segments", "u1 r 0.1 0.6\nu2 r 1.0 1.5\n")
    put(tmp_path / "utt2spk", "u1 ann\nu2 ann\n")
    put(tmp_path / "phones.ctm", ctm("u1", PHONES) + ctm("u2", PHONES))
    put(tmp_path / "x.ark", b"u2 " + kaldi_matrix(-VALUES) + b"u1 " + kaldi_matrix(VALUES))
    expected = np.full((148, 3), np.nan)
    expected[10:58], expected[100:] = VALUES, -VALUES
    np.testing.assert_array_equal(frames(tmp_path, "x.ark", 15_000_000, "r"), expected)


def test_a_parquet_table_gives_its_times_names_and_gaps(root):
    put_pair(root / "b")
    times = 0.002 + 0.004 * np.array([5, 6, 7, 9, 10])
    rows = [
        {"Recording": name, "time": time, "tip": n + offset, "note": "x"}
        for n, time in enumerate(times)
        for name, offset in (("a", 0), ("b.wav", 10))
    ]
    put(root / "ema.parquet", parquet(pl.DataFrame(rows[::-1]), row_group_size=3))
    features = imported(root, "ema.parquet").features
    assert (features.grid, features.channels) == ((20_000, 40_000), ("tip",))
    np.testing.assert_array_equal(
        frames(root, "ema.parquet", name="b")[:, 0], [*[np.nan] * 5, 10, 11, 12, np.nan, 13, 14]
    )


def test_missing_stray_and_odd_matrices_are_each_reported(root):
    for name in "bcd":
        put_pair(root / name)
    for name, values in {"a": VALUES[:, :2], "b": VALUES, "c": VALUES, "stray": VALUES}.items():
        put(root / f"npy/{name}.npy", npy(values))
    found = imported(root, "npy,step=10")
    assert [problem.path for problem in found.problems] == ["npy/stray.npy", "d.wav"]
    with pytest.raises(InputError, match="2 channels where the others have 3"):
        found.matrices["a"].read()


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("x.ark", b"a \0BFM " + struct.pack("<bibi", 4, 2**31 - 1, 4, 2**31 - 1), "cut off"),
        ("x.scp", b"a copy-feats ark:x.ark ark:- |\n", "never run"),
        ("a.npy", npy(np.array([{}], object)), "no array of numbers"),
        ("a.npy", npy(np.zeros((1, 8193), np.int8)), "limit of 8192"),
        ("a.mfc", htk_features(VALUES, checksum=True)[:-2] + b"\0\0", "checksum"),
    ],
    ids=["size", "pipe", "pickle", "channels", "checksum"],
)
def test_refusals(root, name, content, cause):
    put(root / name, content)
    with pytest.raises(CoarticError, match=cause):
        imported(root, name + ",step=10")


@pytest.mark.parametrize(
    "text", ["feats", "mfcc=feats", "x=f,step=fast", "x=f,step=0.02", "x=f,hop=1", "x=f,channels=a:a"]
)
def test_a_bad_request_shows_a_good_one(text):
    with pytest.raises(CoarticError, match="write it like"):
        anchored(text, ".")


def test_a_path_inside_the_corpus_moves_with_it(root, monkeypatch):
    (root / "corpus/feats").mkdir(parents=True)
    monkeypatch.chdir(root)
    assert anchored("x=corpus/feats,step=5", "corpus") == anchored("x=feats,step=5", "corpus") == "x=feats,step=5"
    assert anchored("x=other", "corpus") == f"x={root}/other"


@pytest.mark.parametrize("stem", ["feats", "feats_compressed"])
def test_kaldis_archives_equal_its_text_dumps(stem):
    root = shared_data("formats/kaldi")
    dumps = [
        np.loadtxt(block.partition("[")[2].splitlines()) for block in (root / f"{stem}.txt").read_text().split("]")[:2]
    ]
    for suffix in ("ark", "scp", "txt"):
        for name, dump in zip(("ru_0001", "ru_0002"), dumps, strict=True):
            np.testing.assert_allclose(frames(root, f"{stem}.{suffix}", None, name), dump, rtol=1e-6, atol=2e-5)


def test_lhotses_features_have_the_listed_lengths():
    root = shared_data("formats/lhotse/mini_librispeech2")
    for name, count in map(str.split, (root / "utt2num_frames").read_text().splitlines()):
        assert np.isfinite(frames(root, ".", None, name)).all(axis=1).sum() == int(count)


def test_hcopys_deltas_follow_from_its_statics():
    """HCopy's regression ties its columns together, which no misread order, scale or name would survive."""
    paths = [*shared_data("formats/htk-features").glob("*_htk.*"), *shared_data("formats/htk-voxforge").glob("*.mfc")]
    assert len(paths) == 13
    for path in paths:
        values, step, names, _ = read_htk(str(path))
        assert step == 100_000
        if "fbank" in path.name:
            np.testing.assert_array_equal(values, np.fromfile(path, ">f4", offset=12).reshape(-1, 23))
            continue
        statics = [name for name in names if f"d_{name}" in names and "_" not in name]
        static, delta = (values[:, [names.index(prefix + name) for name in statics]] for prefix in ("", "d_"))
        expected = (static[3:-1] - static[1:-3] + 2 * (static[4:] - static[:-4])) / 10
        np.testing.assert_allclose(delta[2:-2], expected, atol=2e-3)


def test_frames_of_a_recording_that_was_set_aside_are_reported(tmp_path):
    put_pair(tmp_path / "ann/a_mic1")
    put_audio(tmp_path / "ann/a_mic2.wav")
    put(tmp_path / "etc/txt.done.data", '( a_mic1 "cat" )\n')
    for name in ("a_mic1", "a_mic2"):
        put(tmp_path / f"feats/{name}.npy", npy(VALUES))
    found = imported(tmp_path, "feats,step=10")
    assert list(found.matrices) == ["ann/a_mic1"]
    assert [problem.path for problem in found.problems] == ["feats/a_mic2.npy"]


def test_frames_find_a_recording_that_only_a_list_names(tmp_path):
    put(tmp_path / "phones.ctm", ctm("ann/a", PHONES))
    put(tmp_path / "feats/a.npy", npy(VALUES))
    found = imported(tmp_path, "feats,step=10")
    assert (list(found.matrices), found.problems) == (["ann/a"], [])
