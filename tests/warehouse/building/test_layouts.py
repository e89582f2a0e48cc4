"""One synthetic corpus, written in every label format and layout, gives one warehouse."""

from itertools import pairwise

import numpy as np
import polars as pl
import pytest
import soundfile

from coartic.ingest.features.compute import compute_frames
from coartic.ingest.features.sets import feature_set
from coartic.warehouse import build, connect
from tests.ingest import writers as w
from tests.ingest.writers import put

RATE = 16000
PHONES = """
select recording, speaker, phone, start_time, end_time, is_pause, prev_phone, next_phone, phone_id
from phones order by all
"""
LEVELS = "select level, reference, n_transitions, mse_mean, mse_std from mse_by_level order by level, reference"


def plan():
    """Return each recording's phones, on the millisecond grid that every format can hold, and its samples."""
    random = np.random.default_rng(1)
    corpus = {}
    for name in ("ann/a1", "ann/a2", "bob/b1"):
        labels = ["sil", *random.choice(["a", "E", "e", "2", "NA", "@", "ʃ"], 12), "sil"]
        edges = np.cumsum([0, *random.integers(40, 90, len(labels))])
        tones = np.repeat([0.1 + sum(map(ord, label)) % 17 / 10 for label in labels], np.diff(edges) * RATE // 1000)
        samples = 3000 * np.sin(np.cumsum(tones)) + random.normal(0, 200, len(tones))
        rows = [
            (start / 1000, end / 1000, str(label))
            for (start, end), label in zip(pairwise(edges.tolist()), labels, strict=True)
        ]
        corpus[name] = rows, samples.astype(np.int16)
    return corpus


CORPUS = plan()
ROWS = {name: rows for name, (rows, _) in CORPUS.items()}
TABLE = pl.DataFrame(
    [(name, *row) for name, rows in ROWS.items() for row in rows], ["file", "start", "end", "label"], orient="row"
)


def each(path, write):
    return {path.format(name=name, stem=name[4:], speaker=name[:3]): write(rows) for name, rows in ROWS.items()}


def listed(line):
    return "".join(line.format(name=name, stem=name[4:], speaker=name[:3]) + "\n" for name in ROWS)


def grids(form):
    return each("{name}.TextGrid", lambda rows: w.textgrid({"phones": rows}, form))


# The audio's path, and the other files.
LAYOUTS = {
    **{f"{form} TextGrid": ("{name}.wav", grids(form)) for form in ("short", "chronological", "binary")},
    "xwaves in siblings": ("wav/{name}.flac", each("lab/{name}.lab", w.xwaves)),
    "HTK in speakers' siblings": ("{speaker}/wav/{stem}.wav", each("{speaker}/htk/{stem}.lab", w.timed)),
    "HTS": ("{name}.wav", each("{name}.lab", w.full_context)),
    "HTS states": ("{name}.wav", each("{name}.lab", lambda rows: w.full_context(rows, 5))),
    "TIMIT": ("{name}.wav", each("{name}.PHN", lambda rows: w.timed(rows, RATE))),
    "ELAN": ("{name}.wav", each("{name}.eaf", lambda rows: w.elan({"phones": rows}))),
    "Parquet": ("{name}.wav", {"intervals.parquet": TABLE}),
    "CSV": ("{name}.wav", {"intervals.csv": TABLE.write_csv(separator=";", decimal_comma=True)}),
    "MLF and Sphinx": (
        "wav/{name}.wav",
        {
            "aligned.mlf": w.mlf(each("{stem}", w.timed)),
            "etc/x.fileids": listed("{name}"),
            "etc/x.transcription": listed("<s> hum </s> ({stem})"),
        },
    ),
    "seconds and Festival": (
        "wav/{name}.wav",
        each("lab/{name}.lab", lambda rows: w.timed(rows, None)) | {"etc/txt.done.data": listed('( {stem} "hum" )')},
    ),
    "CTM and Kaldi": (
        "audio/{name}.flac",
        {
            "data/wav.scp": listed("id-{stem} flac -c -d -s audio/{name}.flac |"),
            "data/utt2spk": listed("id-{stem} {speaker}"),
            "exp/ali.ctm": "".join(w.ctm(f"id-{name[4:]}", rows) for name, rows in ROWS.items()),
        },
    ),
    "manifest": (
        "{name}.wav",
        each("grids/{stem}-final.lab", w.timed)
        | {"list.csv": "audio,speaker,labels\n" + listed("{name}.wav,{speaker},grids/{stem}-final.lab")},
    ),
}


def contents(root, audio, files, **settings):
    for path, (_, samples) in zip(each(audio, len), CORPUS.values(), strict=True):
        soundfile.write(put(root / "corpus" / path, b""), samples, RATE)
    for path, content in files.items():
        if isinstance(content, pl.DataFrame):
            content.write_parquet(root / "corpus" / path)
        else:
            put(root / "corpus" / path, content)
    build(root / "corpus", root / "x.duckdb", **settings)
    with connect(root / "x.duckdb") as con:
        assert con.sql("from ingest_problems where path similar to '.*[.].*'").fetchall() == []
        return con.sql(PHONES).fetchall(), con.sql(LEVELS).fetchall()


@pytest.fixture(scope="module")
def reference(tmp_path_factory):
    phones, levels = contents(tmp_path_factory.mktemp("reference"), "{name}.wav", grids("long"))
    assert sorted((row[0], *row[3:5], row[2]) for row in phones) == TABLE.rows()
    assert {row[2] for row in levels} == {33}
    return phones, levels


def assert_same_levels(levels, expected):
    assert [row[:3] for row in levels] == [row[:3] for row in expected]
    np.testing.assert_allclose([row[3:] for row in levels], [row[3:] for row in expected], rtol=1e-6)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_format_and_layout_gives_the_same_warehouse(tmp_path, reference, layout):
    phones, levels = contents(tmp_path, *LAYOUTS[layout])
    assert phones == reference[0]
    has_states = layout == "HTS states"  # the tree then takes its states from the labels
    assert_same_levels(
        *([row for row in rows if row[0] != "tree" or not has_states] for rows in (levels, reference[1]))
    )


def test_the_same_frames_imported_with_no_audio_give_the_same_levels(tmp_path, reference):
    archive = b""
    for name, (_, samples) in CORPUS.items():
        [frames] = compute_frames([feature_set("mfcc", RATE)], samples.astype(np.float32))
        archive += name.encode() + b" " + w.kaldi_matrix(frames)
    for path, content in {"feats.ark": archive, **grids("long")}.items():
        put(tmp_path / "corpus" / path, content)
    build(tmp_path / "corpus", tmp_path / "x.duckdb", frames=["mine=feats.ark,step=5"])
    with connect(tmp_path / "x.duckdb") as con:
        assert con.sql(PHONES).fetchall() == reference[0]
        assert_same_levels(con.sql(LEVELS).fetchall(), reference[1])


def test_speakers_in_file_names_give_the_same_levels(tmp_path, reference):
    files = each("{speaker}_{stem}.lab", w.timed)
    phones, levels = contents(tmp_path, "{speaker}_{stem}.wav", files, speaker="{speaker}_*")
    assert sorted(row[1:-1] for row in phones) == sorted(row[1:-1] for row in reference[0])
    assert_same_levels(levels, reference[1])
