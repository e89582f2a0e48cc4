import shutil

import numpy as np
import pytest
import soundfile

from coartic.ingest.corpus.options import CorpusOptions
from coartic.ingest.demo import plant_demo, write_demo
from coartic.ingest.labels.files import read_tiers
from coartic.ingest.labels.textgrid import write_textgrid
from coartic.ingest.records import Interval, Tier
from coartic.ingest.timing import TICKS_PER_MS, samples_to_ticks
from coartic.warehouse import align, build, query
from coartic.warehouse.alignment import textgrids
from coartic.warehouse.alignment.options import AlignOptions
from coartic.warehouse.alignment.phone_models import load_aligner_model
from coartic.warehouse.store.database import transaction

TRUTH = plant_demo()


@pytest.fixture(scope="module")
def transcribed(demo_corpus, tmp_path_factory):
    """The demo with only its audio, transcripts and lexicon."""
    root = tmp_path_factory.mktemp("transcribed") / "corpus"
    return shutil.copytree(demo_corpus, root, ignore=shutil.ignore_patterns("*.TextGrid"))


@pytest.fixture
def few_transcribed(tmp_path):
    """Enough to train on, where the boundaries do not matter."""
    write_demo(tmp_path / "few", recordings_per_speaker=2)
    for grid in list((tmp_path / "few").rglob("*.TextGrid")):
        grid.unlink()
    return tmp_path / "few"


@pytest.fixture(scope="module")
def trained(transcribed):
    options = AlignOptions(transcribed / "lexicon.dict", model=transcribed.parent / "model.npz")
    textgrids.align(transcribed, transcribed.parent / "out", options, CorpusOptions())
    return options


def labelled(path):
    return {tier.name: [span for span in tier.intervals() if span.label] for tier in read_tiers(path)}


def errors_ms(found, planted, shift=0):
    planted = [span for span in planted if span.label]
    assert [span.label.lower() for span in found] == [span.label.lower() for span in planted]
    return (np.array([span[:2] for span in found]) - [span[:2] for span in planted] - shift) / TICKS_PER_MS


def one_recording(transcribed, folder, text, planted=TRUTH[0]):
    folder.mkdir(exist_ok=True)
    shutil.copy(transcribed / f"{planted.name}.wav", folder / "a.wav")
    (folder / "a.txt").write_text(text, encoding="utf-8")
    return folder


@pytest.mark.parametrize("tier", ["phones", "words"])
def test_boundaries_on_the_planted_truth_have_no_bias(transcribed, trained, tier):
    out = transcribed.parent / "out"
    errors = np.concatenate(
        [errors_ms(labelled(out / f"{one.name}.TextGrid")[tier], getattr(one, tier)) for one in TRUTH]
    )
    assert abs(errors.mean()) < 3
    assert np.mean(abs(errors) <= 20) > 0.85


@pytest.mark.parametrize("seed", [1])
def test_other_synthetic_speech_has_no_bias_either(tmp_path, seed):
    truth = write_demo(tmp_path / "in", seed=seed)
    align(tmp_path / "in", tmp_path, lexicon=tmp_path / "in" / "lexicon.dict")
    errors = [errors_ms(labelled(tmp_path / f"{one.name}.TextGrid")["phones"], one.phones) for one in truth]
    assert abs(np.concatenate(errors).mean()) < 3


def test_each_speaker_of_a_long_recording_is_aligned_within_their_utterances(transcribed, trained, tmp_path):
    chosen = [one for pair in zip(TRUTH[:12], TRUTH[-12:], strict=True) for one in pair] * 2
    sounds = [soundfile.read(transcribed / f"{one.name}.wav", dtype="int16")[0] for one in chosen]
    edges = [samples_to_ticks(int(count), 16000) for count in np.cumsum([0, *map(len, sounds)])]
    turns = list(map(Interval, edges, edges[1:], [one.transcript for one in chosen]))
    (tmp_path / "in").mkdir()
    soundfile.write(tmp_path / "in" / "talk.wav", np.concatenate(sounds), 16000)
    tiers = [Tier("utterances", turns[::2], "Ann"), Tier("utterances", turns[1::2], "Bob")]
    write_textgrid(tmp_path / "in" / "talk.TextGrid", tiers, edges[-1])
    align(tmp_path / "in", tmp_path / "out", lexicon=trained.lexicon, model=trained.model)
    found = labelled(tmp_path / "out" / "talk.TextGrid")
    assert list(found) == ["Ann - words", "Ann - phones", "Bob - words", "Bob - phones"]
    last = [span for span in found["Bob - phones"] if span.start >= edges[-2]]
    assert np.median(abs(errors_ms(last, chosen[-1].phones, edges[-2]))) < 15


def test_padding_with_digital_silence_moves_nothing_else(transcribed, trained, tmp_path):
    corpus = one_recording(transcribed, tmp_path / "in", TRUTH[0].transcript)
    soundfile.write(corpus / "a.wav", np.pad(soundfile.read(corpus / "a.wav", dtype="int16")[0], 32000), 16000)
    align(corpus, tmp_path / "out", lexicon=trained.lexicon, model=trained.model)
    plain = labelled(transcribed.parent / "out" / f"{TRUTH[0].name}.TextGrid")["phones"]
    assert abs(errors_ms(labelled(tmp_path / "out" / "a.TextGrid")["phones"], plain, 2000 * TICKS_PER_MS)).max() <= 10


def test_words_are_not_taken_for_phones(transcribed, tmp_path, cli):
    assert "give --language en, --lexicon or --graphemes" in cli("align", transcribed, "--out", tmp_path).err


def test_a_missing_word_is_counted_and_takes_its_own_span(transcribed, trained, tmp_path, cli):
    words = [word for word in TRUTH[0].words if word.label]
    text = " ".join("Zyx," if word is words[2] else word.label.upper() for word in words)
    corpus = one_recording(transcribed, tmp_path / "in", text)
    options = ("--lexicon", trained.lexicon, "--model", trained.model, "--format", "csv")
    assert cli("align", corpus, "--out", tmp_path / "out", *options).out == "word,n_tokens,guess\nzyx,1,\n"
    found = labelled(tmp_path / "out" / "a.TextGrid")
    [noise] = [phone for phone in found["phones"] if phone.label == "spn"]
    assert found["words"][2] == noise._replace(label="zyx")
    assert abs(errors_ms([words[2]._replace(start=noise.start, end=noise.end)], [words[2]])).max() < 60


def test_the_pronunciation_that_was_said_wins(transcribed, trained, tmp_path):
    word = TRUTH[0].transcript.split()[1].lower()
    (tmp_path / "two.dict").write_text(f"{word} SH UW1 Z\n{trained.lexicon.read_text()}")
    corpus = one_recording(transcribed, tmp_path / "in", TRUTH[0].transcript)
    align(corpus, tmp_path / "out", lexicon=tmp_path / "two.dict", model=trained.model)
    assert np.median(abs(errors_ms(labelled(tmp_path / "out" / "a.TextGrid")["phones"], TRUTH[0].phones))) < 15


def test_a_string_of_phones_needs_no_lexicon(transcribed, trained, tmp_path):
    corpus = one_recording(transcribed, tmp_path / "in", " ".join(phone.label for phone in TRUTH[0].phones))
    align(corpus, tmp_path / "out", model=trained.model)
    assert np.median(abs(errors_ms(labelled(tmp_path / "out" / "a.TextGrid")["phones"], TRUTH[0].phones))) < 15


def test_graphemes_find_the_words_with_no_lexicon(transcribed, tmp_path):
    align(transcribed, tmp_path, graphemes=True)
    errors = np.concatenate(
        [errors_ms(labelled(tmp_path / f"{one.name}.TextGrid")["words"], one.words) for one in TRUTH]
    )
    assert np.median(abs(errors)) < 25


def test_a_model_of_other_phones_is_refused(transcribed, trained, tmp_path, cli):
    corpus = one_recording(transcribed, tmp_path / "in", TRUTH[0].transcript)
    run = cli("align", corpus, "--graphemes", "--model", trained.model, "--out", tmp_path / "out")
    assert run.code == 1
    assert "trained with other pronunciations" in run.err


def test_only_our_own_unedited_textgrids_are_replaced(demo_corpus, transcribed, trained, tmp_path, cli):
    corpus, target = one_recording(transcribed, tmp_path / "in", TRUTH[0].transcript), tmp_path / "out" / "a.TextGrid"
    options = ("--lexicon", trained.lexicon, "--model", trained.model)
    command = ("align", corpus, *options, "--out", target.parent)
    assert [cli(*command).code, cli(*command).code] == [0, 0]
    target.write_text("corrected")
    assert "--overwrite" in cli(*command).err
    assert target.read_text() == "corrected"
    assert cli(*command, "--overwrite").code == 0
    shutil.copy(demo_corpus / f"{TRUTH[0].name}.TextGrid", corpus / "a.TextGrid")
    assert "own label files" in cli("align", corpus, *options, "--out", corpus, "--overwrite").err


def test_textgrids_that_the_first_release_wrote_are_replaced(transcribed, trained, tmp_path, cli):
    corpus = one_recording(transcribed, tmp_path / "in", TRUTH[0].transcript)
    (tmp_path / "a.TextGrid").write_text("old")
    (tmp_path / ".coartic-align.json").write_text('{"a": "cba06b5736faf67e"}')
    assert cli("align", corpus, "--lexicon", trained.lexicon, "--model", trained.model, "--out", tmp_path).code == 0
    assert "ooTextFile" in (tmp_path / "a.TextGrid").read_text()


def test_a_build_ranks_failed_and_wrong_transcripts_first(transcribed, tmp_path, capsys):
    corpus, db = shutil.copytree(transcribed, tmp_path / "corpus"), tmp_path / "w.duckdb"
    (corpus / f"{TRUTH[3].name}.txt").write_text(f"{TRUTH[3].transcript} " * 3)
    (corpus / f"{TRUTH[20].name}.txt").write_text(TRUTH[30].transcript)
    (corpus / f"{TRUTH[5].name}.txt").write_text(TRUTH[5].transcript.split(maxsplit=1)[1].join(["qwerty ", ""]))
    build(corpus, db, lexicon=corpus / "lexicon.dict")
    ranked = query("select recording, outcome from doubtful_alignments order by rank limit 2", db).rows()
    assert {name for name, outcome in ranked if outcome != "aligned"} == {TRUTH[20].name, TRUTH[3].name}
    paths = set(query("select path from ingest_problems", db)["path"])
    assert paths >= {f"{TRUTH[3].name}.wav", f"{TRUTH[20].name}.wav"} and len(paths) <= 3
    assert query(f"select avg(is_pooled::int) from phones where recording = '{TRUTH[20].name}'", db).item() < 0.2
    assert query("select word, n_tokens from missing_words", db).rows() == [("qwerty", 1)]
    counts = """select
        (select count(*) from states join phones using (phone_id) where is_pooled), count(*), count(phone_id)
        from phone_scores join phones using (phone_id) where is_pooled"""
    [(n_states, n_scores, n_phones)] = query(counts, db).rows()
    assert n_states == 3 * n_scores == 3 * n_phones > 2500
    assert query("select clustering from clusterings where is_tree_level", db).rows() == [("hmm",)]
    assert query("select count(*) from mse_by_level where level = 'tree'", db).item() == 2
    capsys.readouterr()
    build(corpus, db, pause_transitions=True)
    assert "Training" not in capsys.readouterr().err


def test_a_python_caller_is_warned_of_skipped_files_and_missing_words(transcribed, trained, tmp_path, capsys):
    corpus = one_recording(transcribed, tmp_path / "in", f"{TRUTH[0].transcript} zyx")
    shutil.copy(corpus / "a.wav", corpus / "unlabelled.wav")
    outcome = textgrids.align(corpus, tmp_path / "out", trained, CorpusOptions())
    assert outcome.written == [tmp_path / "out" / "a.TextGrid"]
    assert outcome.missing_words == {"zyx": 1}
    assert [problem.path for problem in outcome.problems] == ["unlabelled.wav"]
    warnings = capsys.readouterr().err
    assert "zyx (1)" in warnings and "unlabelled.wav: has no labels" in warnings


def test_the_command_lists_every_problem_once(transcribed, trained, tmp_path, cli):
    corpus = one_recording(transcribed, tmp_path / "in", TRUTH[0].transcript)
    for number in range(8):
        shutil.copy(corpus / "a.wav", corpus / f"unlabelled{number}.wav")
    done = cli("align", corpus, "--lexicon", trained.lexicon, "--model", trained.model, "--out", tmp_path / "out")
    assert done.code == 1 and (tmp_path / "out" / "a.TextGrid").exists()
    assert [done.err.count(f"unlabelled{number}.wav") for number in range(8)] == [1] * 8


def test_the_tree_asks_about_the_classes_of_the_users_phone_set(few_transcribed, tmp_path):
    (tmp_path / "mine.csv").write_text("phone,broad_class\nS,odd\nM,odd\nAA,odd\n")
    files = {"phone_set": tmp_path / "mine.csv", "model": tmp_path / "model.npz"}
    align(few_transcribed, tmp_path / "out", lexicon=few_transcribed / "lexicon.dict", **files)
    tree = load_aligner_model(files["model"]).own.hmm.tree
    classes = [set(tree.symbols[members]) for members in tree.members if members.sum() > 1]
    assert classes == [{"S", "M", "AA"}]


def test_a_build_trains_again_if_its_kept_aligner_is_damaged(few_transcribed, tmp_path):
    db = tmp_path / "w.duckdb"
    build(few_transcribed, db, lexicon=few_transcribed / "lexicon.dict")
    kept = query("select arrays from stored_aligner", db).item()
    with transaction(db) as con:
        con.execute("update stored_aligner set arrays = ?", [kept[:1000]])
    assert "the stored one was damaged" in " ".join(build(few_transcribed, db).changes)
    assert query("select arrays from stored_aligner", db).item() == kept
