"""A token keeps its id, and an id never comes to mean another token."""

import shutil

import duckdb
import numpy as np
import pytest
import soundfile

from coartic.ingest.demo import write_demo
from coartic.ingest.labels.textgrid import write_textgrid
from coartic.ingest.records import Interval, Tier
from coartic.ingest.timing import to_ticks
from coartic.warehouse import CoarticError, build, check
from tests.warehouse.tiny_corpus import WORD, contents, rows, write_recording

SPEECH = "select recording, phone, phone_id from phones where not is_pause"


@pytest.fixture
def root(tmp_path):
    for name in ("ann/a", "ann/b", "bob/c"):
        write_recording(tmp_path / "corpus", name)
    return tmp_path / "corpus"


@pytest.fixture
def db(root):
    build(root, root.with_name("a.duckdb"))
    return root.with_name("a.duckdb")


def ids(db, recording="ann/a"):
    return {phone: key for name, phone, key in rows(db, SPEECH) if name == recording}


def transition_ids(db):
    query = "select first_phone || second_phone, transition_id from transitions where recording = 'ann/a'"
    return dict(rows(db, query))


def test_moved_boundaries_keep_every_id(root, db):
    before = ids(db), transition_ids(db)
    write_recording(root, "ann/a", [("sil", 0.2), ("s", 0.05), ("a", 0.15), ("m", 0.03), ("i", 0.1), ("sil", 0.07)])
    summary = build(root, db)
    assert (ids(db), transition_ids(db)) == before
    assert summary.gone == {} and "redid the labels of 1 recording: ann/a" in summary.changes


def test_a_phone_that_takes_anothers_place_takes_no_id_of_its_past(root, db):
    first, first_transitions = ids(db), transition_ids(db)
    write_recording(root, "ann/a", [("sil", 0.1), ("s", 0.1), ("m", 0.2), ("i", 0.1), ("sil", 0.1)])
    assert build(root, db).gone == {"phone": 1, "transition": 2}
    assert ids(db) == {phone: first[phone] for phone in "smi"}
    assert transition_ids(db)["mi"] == first_transitions["mi"]
    assert transition_ids(db)["sm"] not in first_transitions.values()

    write_recording(root, "ann/a", [("sil", 0.1), ("s", 0.1), ("u", 0.03), ("m", 0.17), ("i", 0.1), ("sil", 0.1)])
    assert build(root, db).gone == {"transition": 1}
    assert ids(db)["u"] not in first.values()
    assert all(result.passed for result in check(db))

    write_recording(root, "ann/a", WORD)
    assert build(root, db).gone == {"phone": 1, "transition": 2}
    assert (ids(db), transition_ids(db)) == (first, first_transitions)


def test_a_corrected_label_keeps_its_id_and_is_counted(root, db):
    first = ids(db)
    write_recording(root, "ann/a", [(label.replace("a", "o"), seconds) for label, seconds in WORD])
    assert "kept the id of 1 relabelled token" in build(root, db).changes
    assert ids(db)["o"] == first["a"]


def test_ids_outlast_a_broken_file_and_follow_a_renamed_one(root, db):
    write_recording(root, "ann/a", [("sil", 0.15), *WORD[1:5], ("sil", 0.05)])
    build(root, db)
    first = ids(db)
    labels = (root / "ann/a.TextGrid").read_bytes()
    (root / "ann/a.TextGrid").write_bytes(labels[:300])
    assert build(root, db).gone == {"phone": 4, "pause": 2, "transition": 3}
    assert build(root, db).gone == {}
    (root / "ann/a.TextGrid").write_bytes(labels)
    for path in root.glob("ann/a.*"):
        path.rename(path.with_stem("z"))
    write_recording(root, "ann/a", [("sil", 0.1), ("k", 0.2), ("u", 0.4)])
    build(root, db)
    assert ids(db, "ann/z") == first
    assert not set(ids(db).values()) & set(first.values())


def test_renaming_every_recording_drops_none(root, db):
    first = rows(db, "select phone_id from phones order by all")
    for folder in list(root.iterdir()):
        folder.rename(folder.with_name(f"speaker_{folder.name}"))
    summary = build(root, db)
    assert summary.changes[0].startswith("found new names for 3 recordings: speaker_ann/a")
    assert rows(db, "select phone_id from phones order by all") == first


def test_new_sound_under_old_labels_is_pointed_out(root, db):
    sound, rate = soundfile.read(root / "ann/a.wav")
    soundfile.write(root / "ann/a.wav", np.r_[np.zeros(rate), sound], rate)
    assert "check that the old labels fit the new sound of 1 recording: ann/a" in build(root, db).changes


def test_a_turn_that_is_given_to_the_other_speaker_keeps_its_ids(tmp_path):
    root, db = tmp_path / "corpus", tmp_path / "a.duckdb"
    turn, answer = [("k", 0.1), ("u", 0.1)], [("n", 0.1), ("o", 0.2)]
    write_recording(root, "ann/a", Ann=[*WORD, *turn], Bob=[("sil", 0.8), *answer])
    build(root, db)
    first = ids(db)
    write_recording(root, "ann/a", Ann=WORD, Bob=[("sil", 0.6), *turn, *answer])
    build(root, db)
    assert ids(db) == first


def test_a_second_transcript_that_differs_is_reported_and_takes_no_ids(root, db):
    def write_turns(path, last_word):
        turns = [Interval(to_ticks(at / 5), to_ticks((at + 1) / 5), word) for at, word in enumerate(["so", "be"])]
        turns.append(Interval(to_ticks(0.4), to_ticks(0.6), last_word))
        phones = [Tier("phones", [Interval(0, to_ticks(0.6), "a")])]
        path.parent.mkdir(parents=True, exist_ok=True)
        write_textgrid(path, [Tier("utterances", turns), *phones], to_ticks(0.6))

    for path in (root / "ann/a.TextGrid", root / "grids/ann/a.TextGrid"):
        write_turns(path, "it")
    build(root, db)
    utterances = "select interval_id from intervals where tier = 'utterances' order by start_time"
    first = rows(db, utterances)
    write_turns(root / "ann/a.TextGrid", "in")
    assert "the utterances come from" in build(root, db).problems.listing()
    assert rows(db, utterances) == first
    write_turns(root / "ann/a.TextGrid", "it")
    build(root, db)
    assert rows(db, utterances) == first


def test_two_speakers_keep_their_ids_when_renamed(tmp_path):
    root, db = tmp_path / "corpus", tmp_path / "a.duckdb"
    answer = [("sil", 0.3), ("n", 0.1), ("o", 0.2)]
    write_recording(root, "ann/a", Ann=WORD, Bob=answer)
    build(root, db)
    first = ids(db)
    write_recording(root, "ann/a", Bob=WORD, Carl=answer)
    assert build(root, db).gone == {}
    assert ids(db) == first


def test_a_speaker_whom_format_1_held_on_two_channels_keeps_the_ids_of_both(tmp_path):
    root, db = tmp_path / "corpus", tmp_path / "a.duckdb"
    root.mkdir()
    soundfile.write(root / "talk.wav", np.random.default_rng(1).normal(0, 0.05, (16000, 2)), 16000)
    lines = ["recording,speaker,channel,tier,start,end,label"]
    for channel, word in enumerate(["same", "seam"], 1):
        lines.append(f"talk,ann,{channel},words,0.1,0.5,{word}")
        lines += [f"talk,ann,{channel},phones,0.{at},0.{at + 1},{phone}" for at, phone in enumerate(word, 1)]
    (root / "labels.csv").write_text("\n".join(lines))
    build(root, db)
    tokens = "select phone_id, audio_channel, word_id from stored_phones order by all"
    first = rows(db, tokens)
    with duckdb.connect(db) as con:
        for table in ("stored_phones", "stored_words", "stored_transitions"):
            con.execute(f"update {table} set speaker = 'ann'")
        con.execute("update stored_recordings set stamp = ''")
    assert build(root, db).gone == {}
    assert rows(db, tokens) == first


@pytest.mark.parametrize("in_place", [False, True])
def test_another_corpus_with_the_same_names_is_refused_and_gets_its_own_ids(tmp_path, in_place):
    db = tmp_path / "a.duckdb"
    write_demo(tmp_path / "first", 3, seed=0)
    build(tmp_path / "first", db)
    before, first = contents(db), {key for *_, key in rows(db, SPEECH)}
    other = tmp_path / ("first" if in_place else "second")
    write_demo(other, 3, seed=1)
    with pytest.raises(CoarticError, match=r"seems to be another corpus.*--replace"):
        build(other, db)
    assert contents(db) == before
    assert build(other, db, replace=True).gone["phone"] == len(first)
    assert not first & {key for *_, key in rows(db, SPEECH)}
    write_demo(tmp_path / "first", 3, seed=0)
    build(tmp_path / "first", db, replace=True)
    assert {key for *_, key in rows(db, SPEECH)} == first


def test_filtered_sound_and_a_copied_corpus_are_the_same_corpus(root, db, tmp_path):
    first = rows(db, f"{SPEECH} order by all")
    for path in root.rglob("*.wav"):
        samples, rate = soundfile.read(path)
        soundfile.write(path, np.convolve(samples, [0.5, 0.5], "same"), rate)
    build(root, db)
    build(shutil.copytree(root, tmp_path / "copy"), db)
    assert rows(db, f"{SPEECH} order by all") == first
