import json

import numpy as np
import pytest
import soundfile

from coartic.ingest.errors import CoarticError
from coartic.warehouse import build
from tests.warehouse.tiny_corpus import WORD, contents, rows, write_recording

CONTEXTS = "select before_phone, first_phone, second_phone, after_phone from transitions order by boundary_time"


@pytest.fixture
def root(tmp_path):
    return tmp_path / "corpus"


@pytest.fixture
def db(tmp_path):
    return tmp_path / "test.duckdb"


def test_demo_is_labelled_synthetic_and_gives_way_to_a_corpus(cli, root, db):
    assert "synthetic demo" in cli("build", "--db", db).err
    assert "synthetic demo" in cli("report", "levels", "--db", db).err
    write_recording(root, "ann/one")
    summary = build(root, db)
    assert (summary.is_synthetic, summary.recordings, summary.phones, summary.transitions) == (False, 1, 4, 3)


def test_with_no_corpus_the_last_one_is_built_again(root, db):
    write_recording(root, "ann/one")
    build(root, db)
    write_recording(root, "ann/two")
    summary = build(db=db, features="mfcc,f0")
    assert (summary.is_synthetic, summary.recordings, summary.feature_sets) == (False, 2, ["f0", "mfcc"])
    root.rename(root.with_name("moved"))
    with pytest.raises(CoarticError, match="name the folder where it is now"):
        build(db=db)


def test_an_analysis_rate_that_features_cannot_have_is_refused_at_once(root, db):
    with pytest.raises(CoarticError, match="from 8000 to 96000"):
        build(root / "never read", db, analysis_rate=4000)


def test_pauses_gaps_and_unknown_speech_are_contexts_and_cut_no_transition(root, db):
    labels = ["a", "b", "", "c", "d", "spn", "e", "f", "pau", "g"]
    write_recording(root, "one", [(label, 0.1) for label in labels])
    build(root, db)
    assert rows(db, CONTEXTS) == [("sil", "a", "b", "sil"), ("sil", "c", "d", "spn"), ("spn", "e", "f", "sil")]
    assert rows(db, "select is_pause, is_unknown from phones where phone = 'spn'") == [(False, True)]


def test_pause_transitions_reach_at_most_100_ms_into_the_pause(root, db):
    write_recording(root, "one", [("sil", 1), ("a", 0.1), ("sil", 0.06), ("b", 0.1)])
    build(root, db, pause_transitions=True)
    assert rows(db, "select first_phone, second_phone, start_time, end_time from transitions order by start_time") == [
        ("sil", "a", 0.9, 1.05),
        ("a", "sil", 1.05, 1.13),
        ("sil", "b", 1.13, 1.21),
    ]
    assert rows(db, "select n_frames from fits where channel = 'c0' order by boundary_time") == [(30,), (16,), (16,)]


def test_a_transition_needs_two_frames_and_each_stable_part_its_minimum(root, db):
    write_recording(root, "one", [("a", 0.1), ("b", 0.004), ("c", 0.004), ("d", 0.03), ("e", 0.1)])
    build(root, db)
    assert rows(db, "select distinct first_phone from fits order by all") == [("a",), ("c",), ("d",)]
    build(root, db, min_stable=3)
    assert rows(db, "select distinct first_phone from fits order by all") == [("a",), ("d",)]
    assert rows(db, "select min(start_frames), min(end_frames) from normalised_fits") == [(3, 3)]


def test_a_phones_word_is_the_one_that_holds_it(demo_db):
    assert rows(
        demo_db,
        "select count(*) from phones left join words using (word_id) "
        "where is_pause = coalesce(words.start_time <= phones.start_time and phones.end_time <= words.end_time, false)",
    ) == [(0,)]


def test_overlapped_speech_is_flagged_and_not_pooled(root, db):
    write_recording(root, "talk", Ann=WORD, Bob=[("", 0.45), ("o", 0.1), ("u", 0.1), ("e", 0.1)])
    build(root, db)
    assert rows(db, "select speaker, phone from phones where is_overlapped order by all") == [
        ("Ann", "i"),
        ("Bob", "o"),
    ]
    assert rows(db, "select distinct n_transitions from mse_by_level") == [(3,)]


def test_each_speaker_of_a_stereo_recording_gets_their_own_channel(root, db):
    path = write_recording(root, "talk", Ann=[*WORD, ("", 0.6)], Bob=[("", 0.6), *WORD])
    noise = soundfile.read(path)[0]
    soundfile.write(path, np.c_[noise, noise / 100], 16000, "FLOAT")
    build(root, db, audio_channel="Ann=1,Bob=2")
    loudness = dict(rows(db, "select speaker, avg(start_level) from fits where channel = 'c0' group by all"))
    assert loudness["Ann"] - loudness["Bob"] == pytest.approx(np.log(100**2) * 23**0.5, abs=1)


def test_an_absurd_phone_costs_one_problem(root, db):
    write_recording(root, "one", [("a", 0.1), ("b", 0.1), ("c", 300), ("d", 0.1), ("e", 0.1)])
    [problem] = build(root, db).problems
    assert "limit of 10 s" in problem.message
    assert rows(db, "select distinct first_phone from fits order by all") == [("a",), ("d",)]


def test_the_analysis_rate_follows_the_corpus_as_it_now_is(root, db):
    write_recording(root, "phone", rate=8000)
    assert not build(root, db).problems
    for name in "abc":
        write_recording(root, name, rate=44100)
    [problem] = build(root, db).problems
    assert (problem.path, problem.severity) == ("phone.wav", "warning")
    assert rows(db, "select distinct n_transitions from mse_by_level") == [(9,)]
    assert not build(root, db, analysis_rate=8000).problems
    assert rows(db, "select distinct n_transitions from mse_by_level") == [(12,)]
    assert rows(db, "select analysis_rate from builds order by build") == [(8000,), (16000,), (8000,)]


def test_silence_and_a_clip_shorter_than_a_window_give_finite_values(root, db):
    soundfile.write(write_recording(root, "silent"), np.zeros(9600), 16000, "PCM_16")
    write_recording(root, "short", [("a", 0.005), ("b", 0.005)])
    summary = build(root, db)
    assert rows(db, "select distinct mse_mean from mse_by_level") == [(0,)]
    assert [problem.path for problem in summary.problems] == ["short.wav", "silent.wav"]


def test_a_corpus_in_which_no_transition_has_a_frame_builds_with_a_warning(root, db):
    write_recording(root, "short", [("a", 0.005), ("b", 0.005)])
    assert "short.wav" in [problem.path for problem in build(root, db).problems]
    assert rows(db, "select (select count(*) from transitions), (select count(*) from fits)") == [(1, 0)]


def test_a_bad_file_is_skipped_and_listed_unless_strict(cli, root, db):
    write_recording(root, "good")
    build(root, db)
    write_recording(root, "new")
    write_recording(root, "bad").with_suffix(".TextGrid").write_text('File type = "ooTextFile"\nnonsense')
    before = contents(db)
    strict = cli("build", root, "--db", db, "--strict")
    assert (strict.code, contents(db)) == (1, before)
    assert "bad.TextGrid" in strict.err
    assert "1 (1 skipped)" in cli("build", root, "--db", db).err
    assert rows(db, "select path, severity from ingest_problems") == [("bad.TextGrid", "error")]
    assert rows(db, "select recording from recordings order by all") == [("good",), ("new",)]


def test_audio_that_fails_only_when_decoded_leaves_nothing_behind(root, db):
    write_recording(root, "good")
    soundfile.write(write_recording(root, "bad"), np.full(9600, np.nan), 16000, "FLOAT")
    assert [problem.path for problem in build(root, db).problems] == ["bad.wav"]
    assert rows(
        db,
        "select count(distinct recording_id) from (select recording_id from stored_phones union all "
        "select recording_id from stored_frames)",
    ) == [(1,)]


def test_with_nothing_usable_no_file_is_made_and_an_old_one_is_unchanged(root, db):
    path = write_recording(root, "one")
    build(root, db)
    before = contents(db)
    path.write_bytes(b"")
    for target in (db, db.with_name("new.duckdb")):
        with pytest.raises(CoarticError, match=r"no usable recording(.|\n)*one.wav: is empty"):
            build(root, target)
    assert contents(db) == before
    assert sorted(file.name for file in db.parent.iterdir()) == ["corpus", db.name]


def test_settings_are_stored_and_kept_until_defaults_are_asked_for(root, db):
    write_recording(root, "one")
    build(root, db, features="mfcc,intensity", min_stable=2)
    assert build(root, db).feature_sets == ["intensity", "mfcc"]
    assert build(root, db, defaults=True).feature_sets == ["mfcc"]
    stored = [json.loads(text)["min_stable"] for (text,) in rows(db, "select settings from builds order by build")]
    assert stored == [2, 2, 1]


def test_formants_are_null_outside_sonorants_and_ranges_can_be_set(demo_corpus, own_db):
    build(demo_corpus, own_db, features="formants", formant_ceiling=5200)
    defined = dict(
        rows(own_db, "select phone, avg((channels[1] is not null)::integer) from phone_frames group by phone")
    )
    assert (defined["S"], defined["T"], defined[""]) == (0, 0, 0)
    assert min(defined["AA"], defined["W"]) > 0.95
    assert rows(own_db, "select distinct formant_ceiling from speaker_ranges") == [(5200,)]
    changes = build(demo_corpus, own_db, formant_ceiling=5300).changes
    assert any(change.startswith("changed the `speaker_ranges` of") for change in changes)


def test_attributes_that_match_no_speaker_are_reported(root, db):
    for name in ("007/one", "ann/one"):
        write_recording(root, name)
    (root / "speakers.csv").write_text("speaker,age\n7,41\nann,29\n")
    [problem] = build(root, db).problems
    assert '"007"' in problem.message and '"7"' in problem.message
    assert dict(rows(db, "select speaker, attributes['age'] from speakers")) == {"007": None, "ann": "29"}


def test_ids_are_the_same_in_every_release(root, db):
    write_recording(root, "ann/one")
    build(root, db)
    assert rows(db, "select first_phone_id, transition_id from transitions where first_phone = 's'") == [
        (8603180046907608804, 7497804671393357834)
    ]
