import csv
import json
import shutil
from types import SimpleNamespace

import jiwer
import numpy as np
import pytest
import soundfile

from coartic.warehouse import connect, experiments, query, recognise, report
from coartic.warehouse.experiments.word_models.word_hmms import HMM_KINDS
from tests.shared import shared_data

RATE = 8000
# A word is a glide of pitch under one resonance. `ma1` and `ma4` differ in pitch alone.
WORDS = {"ma1": (150, 150, 700), "ma4": (190, 110, 700), "mi2": (120, 180, 2200), "mu3": (120, 110, 1300)}


def say(words, voice, random):
    pieces = [np.zeros(RATE // 5)]
    for word in words:
        first, last, resonance = WORDS[word]
        pitch = np.linspace(first, last, int(RATE * random.uniform(0.2, 0.3))) * voice
        harmonics = np.arange(1, 18)[:, None]
        gains = 0.1 + np.exp(-(((harmonics * pitch - resonance * voice) / 300) ** 2))
        sound = (gains * np.sin(2 * np.pi * harmonics * pitch.cumsum() / RATE)).sum(axis=0)
        pieces.append(sound * np.hanning(len(sound)) ** 0.5)
    samples = np.concatenate([*pieces, pieces[0]])
    return 0.1 * (samples + random.normal(0, 0.3, len(samples)))


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    """Synthetic strings, recognised once. A tenth of the test transcripts are wrong, so there are errors to count."""
    root, random = tmp_path_factory.mktemp("digits"), np.random.default_rng(0)
    truth = {}
    for speaker in range(6):
        (folder := root / "corpus" / f"s{speaker}").mkdir(parents=True)
        for number in range(20):
            words = list(random.choice(list(WORDS), 1 + number % 4))
            soundfile.write(folder / f"{number}.wav", say(words, 0.95 + 0.02 * speaker, random), RATE)
            truth[folder / f"{number}.wav"] = " ".join(words)
            if speaker in (2, 3) and number >= 18:
                words = [[*words, "mu3"], words[1:]][number % 2]
            (folder / f"{number}.txt").write_text(" ".join(words).upper() + ".")
    paths = SimpleNamespace(corpus=root / "corpus", db=root / "a.duckdb", model=root / "model.npz", truth=truth)
    sweeps = {"alpha": [0.1, 1000], "lambda_": "0,2"}
    paths.report = experiments.digits(paths.corpus, paths.db, test="s[23]/*", model=paths.model, threads=1, **sweeps)
    return paths


def rows_of(result):
    assert result.code == 0, result.err
    return list(csv.DictReader(result.out.splitlines()))


def test_every_systems_error_counts_match_jiwer(run):
    with connect(run.db) as con:
        scores = {
            row[:2]: row[2] for row in con.execute("select system, metric, value from experiment_scores").fetchall()
        }
        texts = con.execute(
            "select system, list(reference), list(hypothesis) from hypotheses group by system"
        ).fetchall()
    assert len(texts) == 3 * (6 + 4 + 2)
    for system, said, heard in texts:
        peer = jiwer.process_words(said, heard)
        n_words = peer.hits + peer.substitutions + peer.deletions
        assert scores[system, "word_error"] == pytest.approx(peer.wer)
        assert scores[system, "string_accuracy"] == pytest.approx(np.mean(np.array(said) == heard))
        if system.endswith("posterior"):
            for kind in ("deletions", "insertions", "substitutions"):
                assert scores[system, kind] * n_words == pytest.approx(getattr(peer, kind))
    assert all(0.85 <= scores[f"{kind}/posterior", "string_accuracy"] <= 0.9 for kind in HMM_KINDS)
    assert scores["uniphone/confidence/0", "word_error"] == scores["uniphone/one_pass", "word_error"]


def test_digits_returns_its_report_and_stores_its_keywords(run):
    # On one thread, as the run was: several add up the margins in any order, which changes the last bit.
    assert run.report.equals(report("digits", run.db, threads=1)) and len(run.report) == 18
    [(settings,)] = query("select settings from experiment_runs", run.db).rows()
    assert {name: value for name, value in json.loads(settings).items() if value is not None} == {
        "corpus": str(run.corpus),
        "model": str(run.model),
        "alpha": [0.1, 1000],
        "lambda_": [0, 2],
        "folds": 4,
        "states": 6,
        "test": "s[23]/*",
    }


@pytest.mark.parametrize(
    ("name", "options"),
    [("ptm", []), pytest.param("digits", ["--alpha", "1,2", "--lambda", 3], marks=pytest.mark.long)],
)
def test_one_fold_can_be_tested_alone_and_skipped_files_are_stored(run, cli, tmp_path, name, options):
    corpus = shutil.copytree(run.corpus, tmp_path / "corpus", ignore=shutil.ignore_patterns("1?.*", "[4-9].*"))
    (corpus / "s0" / "0.wav").write_bytes(b"not a sound")
    db = tmp_path / "b.duckdb"
    result = cli("experiment", name, corpus, "--folds", 2, "--only-fold", 1, *options, "--db", db, "--quiet")
    assert result.code == 0 and result.err.startswith("Problems: 1 (1 skipped)")
    tested = query("select distinct fold, speaker from hypotheses order by all", db)
    assert tested.rows() == [(1, "s1"), (1, "s3"), (1, "s5")]
    assert query("select experiment, path from experiment_problems", db).rows() == [(name, "s0/0.wav")]


@pytest.mark.parametrize(
    ("option", "value", "message"),
    [("--alpha", "nan", "up to 1,000,000"), ("--lambda", "1,x", "give numbers"), ("--states", 31, "30")],
)
def test_a_bad_setting_is_refused(run, cli, tmp_path, option, value, message):
    result = cli("experiment", "digits", run.corpus, option, value, "--db", tmp_path / "b.duckdb")
    assert result.code and message in result.err


def test_test_speakers_change_no_weight(run, tmp_path):
    corpus = shutil.copytree(run.corpus, tmp_path / "corpus")
    shutil.rmtree(corpus / "s3")
    experiments.digits(corpus, tmp_path / "b.duckdb", test="s2/*", model=tmp_path / "b.npz", alpha=[], lambda_=[])
    assert (tmp_path / "b.npz").read_bytes() == run.model.read_bytes()


def test_reports_and_the_rejection_curve(run, cli, tmp_path):
    reports = {
        name: rows_of(cli("report", name, "--db", run.db, "--format", "csv"))
        for name in ("digits-linear", "digits-confidence", "rejection")
    }
    assert [row["alpha"] for row in reports["digits-linear"][:4]] == ["", "0.1", "1000.0", ""]
    assert [row["lambda"] for row in reports["digits-confidence"][:4]] == ["", "0.0", "2.0", ""]
    weights = dict(query("select term, weight from tuned_weights where system = 'adapted/ranks'", run.db).rows())
    ranks = report("digits-ranks", run.db).filter(models="adapted")
    steps = [-weights[f"from_rank_{rank}"] for rank in (2, 3, 4, 6, 11)]
    assert ranks["learnt_cost"].to_list() == pytest.approx(np.cumsum(steps))
    assert ranks["paper_cost"][0] == pytest.approx(-ranks["lambda"][0] * np.log(0.9))
    with connect(run.db) as con:
        judged = con.execute(
            "select confidence, n_errors > 0 from stored_confidences inner join hypotheses using (system, utterance) "
            "where system = 'uniphone/one_pass' and measure = 'string_posterior'"
        ).fetchall()
    curve = [
        row
        for row in reports["rejection"]
        if (row["system"], row["measure"]) == ("uniphone/one_pass", "string_posterior")
    ]
    assert len(curve) > 5 and float(curve[0]["rejected"]) == 0
    for row in curve:
        accepted = [wrong for confidence, wrong in judged if confidence >= float(row["threshold"])]
        assert float(row["rejected"]) == pytest.approx(1 - len(accepted) / 40)
        assert float(row["string_error"]) == pytest.approx(np.mean(accepted))
    assert cli("plot", "rejection", "--db", run.db, "--out", tmp_path / "a.svg").code == 0


def test_a_saved_model_recognises_new_audio(run, cli, tmp_path):
    files = sorted((run.corpus / "s2").glob("*.wav"))
    soundfile.write(tmp_path / "quiet.wav", np.zeros(RATE), RATE)
    rows = rows_of(cli("recognise", run.model, *files, "--n-best", 2, "--reject", 0.5, "--format", "csv"))
    assert [row["words"] for row in rows if row["rank"] == "1"] == [run.truth[file] for file in files]
    assert all((row["rank"] == "1") == (row["rejected"] == "False") for row in rows)
    assert rows_of(cli("recognise", run.model, files[3], "--format", "csv"))[0]["words"] == run.truth[files[3]]
    assert rows_of(cli("recognise", run.model, tmp_path / "quiet.wav", "--format", "csv"))[0]["words"] == ""


def test_recognise_takes_one_file_or_many_and_keeps_silence_in_its_place(run, tmp_path):
    files = [shutil.copy(run.corpus / "s2" / f"{number}.wav", tmp_path / f"{number},a.wav") for number in range(3)]
    soundfile.write(files[1], np.zeros(RATE), RATE)
    said = [run.truth[run.corpus / "s2/0.wav"], "", run.truth[run.corpus / "s2/2.wav"]]
    heard = recognise(run.model, files, threads=2)
    assert heard.select("file", "words").rows() == list(zip(map(str, files), said, strict=True))
    assert heard.equals(recognise(run.model, files, system="adapted/posterior"))
    assert not heard.equals(recognise(run.model, files, system="uniphone/posterior"))
    assert recognise(run.model, files[1])["words"].to_list() == [""]
    assert recognise(run.model, files[2]).rows() == recognise(run.model, files, alone=True).rows()[2:]


def test_a_folder_is_one_speaker_however_its_path_is_spelt(run):
    files = sorted(run.corpus.glob("s2/?.wav"))
    mixed = [run.corpus / "s3/../s2" / file.name if number % 2 else file for number, file in enumerate(files)]
    assert recognise(run.model, mixed, n_best=3).drop("file").equals(recognise(run.model, files, n_best=3).drop("file"))


def test_threads_change_no_result(run, tmp_path):
    db, model = tmp_path / "b.duckdb", tmp_path / "model.npz"
    experiments.digits(run.corpus, db, test="s[23]/*", model=model, threads=3, alpha=[0.1, 1000], lambda_="0,2")
    for view in ("hypotheses", "word_graph_arcs"):
        assert query(f"from {view} order by all", db).equals(query(f"from {view} order by all", run.db))
    files = sorted(run.corpus.glob("*/1?.wav"))
    heard = recognise(model, files, n_best=2, threads=3)
    assert heard.equals(recognise(run.model, files, n_best=2, threads=1))
    assert heard.filter(rank=1)["file"].to_list() == list(map(str, files))


def test_graphs_give_the_stored_results_and_survive_slf(run, cli, tmp_path):
    chosen, other = ("--origin", "triphone", "--utterance", "s2/1*"), tmp_path / "b.duckdb"
    with connect(run.db) as con:
        stored = dict(
            con.execute("select utterance, hypothesis from hypotheses where system = 'triphone/posterior'").fetchall()
        )
    rescored = rows_of(cli("graphs", "best", *chosen, "--rescored", "--db", run.db, "--format", "csv"))
    assert len(rescored) == 11 and all(row["words"] == stored[row["utterance"]] for row in rescored)

    assert cli("graphs", "export", *chosen, "--out", tmp_path / "out", "--db", run.db).code == 0
    assert "not empty" in cli("graphs", "export", "--out", tmp_path / "out", "--db", run.db).err
    assert cli("graphs", "import", *tmp_path.glob("out/triphone/*.slf"), "--db", other).code == 0
    before = rows_of(cli("graphs", "best", *chosen, "--n-best", 3, "--db", run.db, "--format", "csv"))
    after = rows_of(cli("graphs", "best", "--n-best", 3, "--db", other, "--format", "csv"))
    assert [(row["utterance"], row["words"]) for row in after] == [(row["utterance"], row["words"]) for row in before]


def test_a_damaged_model_is_refused_and_no_other_file_is_replaced(run, cli, tmp_path):
    arrays = dict(np.load(run.model))
    for name in ("best_Polynomials_degree", "paper_counts", "rate", "best_Normaliser_average", "adapted_stay"):
        np.savez(tmp_path / "bad.npz", **arrays | {name: arrays[name] * -3})
        assert "damaged" in cli("recognise", tmp_path / "bad.npz", run.corpus / "s2/0.wav").err
    (notes := tmp_path / "notes.txt").write_text("mine")
    assert cli("experiment", "digits", run.corpus, "--model", notes, "--db", tmp_path / "b.duckdb").code == 1
    assert notes.read_text() == "mine"


def test_ptm_cuts_strings_by_alignment_and_pitch_tells_the_tones_apart(run, cli, tmp_path):
    result = cli("experiment", "ptm", run.corpus, "--test", "s[14]/*", "--db", tmp_path / "b.duckdb", "--format", "csv")
    accuracy = {row["system"]: float(row["accuracy"]) for row in rows_of(result)}
    assert list(accuracy) == ["uniphone", "triphone", "pitch", "duration", "deltas", "best"]
    assert accuracy["pitch"] > accuracy["triphone"] and accuracy["best"] == 1


def test_ptm_takes_the_times_of_a_word_tier(demo_corpus, con, cli, tmp_path):
    rows = rows_of(
        cli("experiment", "ptm", demo_corpus, "--folds", 2, "--db", tmp_path / "b.duckdb", "--format", "csv")
    )
    assert con.execute("select count(*) from words").fetchall() == [(int(rows[-1]["n_tokens"]),)]
    assert float(rows[-1]["accuracy"]) > 0.8


@pytest.mark.long
def test_best_reaches_99_percent_on_the_official_split_of_fsdd(cli, tmp_path):
    options = ("--pattern", "{text}_{speaker}_{index}", "--test", "*_[0-4]", "--db", tmp_path / "b.duckdb")
    best = rows_of(cli("experiment", "ptm", shared_data("fsdd"), *options, "--format", "csv"))[-1]
    assert best["n_tokens"] == "300" and float(best["accuracy"]) >= 0.99
