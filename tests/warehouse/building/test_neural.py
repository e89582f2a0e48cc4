"""Neural feature sets, from tiny models of random weights. One file, since importing Transformers takes seconds."""

import json
import pickle
import shutil
import socket
import sys
from pathlib import Path

import numpy as np
import pytest
import soundfile

from coartic.ingest.errors import CoarticError
from coartic.ingest.features.neural.components import fit_basis
from coartic.ingest.features.neural.description import describe_model
from coartic.ingest.features.neural.names import joined_layers, model_requests, stored_items
from coartic.warehouse import build
from coartic.warehouse.building.neural import sample
from coartic.warehouse.building.neural.forward_job import ForwardJob
from coartic.warehouse.building.settings import choose_settings
from tests.shared import shared_data
from tests.warehouse.tiny_corpus import WORD, rows, write_recording

torch = pytest.importorskip("torch")
transformers = pytest.importorskip("transformers")

import huggingface_hub  # noqa: E402
from safetensors.torch import load_file, save_file  # noqa: E402

from coartic.warehouse.models.encoder import LayerEncoder  # noqa: E402

WIDTH = 16
FAMILY = {
    "hidden_size": WIDTH,
    "num_hidden_layers": 3,
    "num_attention_heads": 2,
    "intermediate_size": 16,
    "conv_dim": [8] * 7,
    "num_conv_pos_embedding_groups": 2,
    "num_conv_pos_embeddings": 1,
}


def save_model(folder, kind="wav2vec2", seed=0, normalise=True, **settings):
    """Write a model with a head, as most are published, and return its encoder and its feature extractor."""
    torch.manual_seed(seed)
    model = transformers.AutoModelForCTC.from_config(transformers.AutoConfig.for_model(kind, **FAMILY | settings))
    extractor = transformers.Wav2Vec2FeatureExtractor(do_normalize=normalise)
    model.save_pretrained(folder)
    extractor.save_pretrained(folder)
    return model.base_model.eval(), extractor


def load(folder):
    return LayerEncoder(describe_model(str(folder), folder), folder)


def edit_json(path, **changes):
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))


def frames_of(db, feature_set, recording, audio_channel=0):
    found = rows(
        db,
        f"""select channels from stored_frames inner join stored_recordings using (recording_id)
        where feature_set = '{feature_set}' and recording = '{recording}' and audio_channel = {audio_channel}
        order by frame""",
    )
    return np.array([channels for (channels,) in found])


@pytest.fixture(autouse=True)
def no_network(monkeypatch, request):
    if not request.node.get_closest_marker("long"):
        for owner, name in ((socket, "getaddrinfo"), (socket.socket, "connect")):
            monkeypatch.setattr(owner, name, lambda *_, **__: pytest.fail("the network was used"))


@pytest.fixture
def passes(monkeypatch):
    """The layers that each forward pass was asked for."""
    asked, frames = [], LayerEncoder.frames

    def counted(encoder, samples, layers):
        asked.append(sorted(layers))
        return frames(encoder, samples, layers)

    monkeypatch.setattr(LayerEncoder, "frames", counted)
    return asked


@pytest.fixture
def tiny(tmp_path, monkeypatch):
    """A model in ./tiny, beside a corpus of two speakers in ./corpus."""
    monkeypatch.chdir(tmp_path)
    for name in ("ann/a1", "ann/a2", "bob/b1", "bob/b2"):
        write_recording(tmp_path / "corpus", name)
    save_model(tmp_path / "tiny")
    return tmp_path / "tiny"


@pytest.mark.parametrize(
    ("kind", "settings"),
    [
        ("wav2vec2", {}),
        ("wav2vec2", {"do_stable_layer_norm": True, "feat_extract_norm": "layer"}),  # as in XLS-R
        ("hubert", {"normalise": False}),
        ("wavlm", {}),
        ("data2vec-audio", {}),
    ],
)
def test_layers_are_the_librarys_hidden_states_and_the_pass_stops_after_the_deepest(tmp_path, kind, settings):
    net, extractor = save_model(tmp_path, kind, **settings)
    samples = np.random.default_rng(0).normal(0.02, 0.1, 8000).astype(np.float32)
    with torch.inference_mode():
        states = net(**extractor(samples, sampling_rate=16000, return_tensors="pt"), output_hidden_states=True)
    encoder = load(tmp_path)
    encoder.net.encoder.layers[2].register_forward_pre_hook(lambda *_: pytest.fail("it went too deep"))
    found = encoder.frames(samples, [0, 2])
    assert sorted(found) == [0, 2]
    for layer, frames in found.items():
        np.testing.assert_allclose(frames, states.hidden_states[layer][0], atol=1e-5)


@pytest.mark.parametrize(("rate", "strides"), [(44100, [5, 2, 2, 2, 2, 2, 2]), (16000, [5, 2, 2, 2, 2, 2, 1])])
def test_frames_lie_at_the_times_of_planted_clicks_also_across_joins(tmp_path, passes, rate, strides):
    # With no normalisation over time, a click changes only the frames that hold it.
    save_model(tmp_path / "model", normalise=False, conv_stride=strides, feat_extract_norm="layer")
    clicks = np.arange(0.3, 20.9, 0.2013)  # at every phase of a frame, and within 0.1 s of each join
    noise = np.random.default_rng(0).normal(0, 0.01, 21 * rate)
    clicked = noise.copy()
    clicked[np.round(clicks * rate).astype(int)] = 0.9
    for name, samples in (("plain", noise), ("clicked", clicked)):
        soundfile.write(write_recording(tmp_path / "corpus", name, [("sil", 20.4), *WORD]), samples, rate)
    db = tmp_path / "w.duckdb"
    build(tmp_path / "corpus", db, features=f"{tmp_path}/model:0", components=0, analysis_rate=8000)
    assert len(passes) >= 4
    query = "select time from frames where recording = 'plain' order by time"
    times = np.array(rows(db, query)).ravel()
    assert 21 - times[-1] < 0.035
    change = np.abs(frames_of(db, "model:0", "clicked") - frames_of(db, "model:0", "plain")).max(axis=1)
    around = (change * (np.abs(times - click) < 0.1) for click in clicks)
    errors = np.array([times[near > 0.02 * near.max()].mean() for near in around]) - clicks
    assert np.abs(errors).max() < 0.0151
    assert max(abs(part.mean()) for part in np.array_split(errors, 4)) < 0.003


def test_a_warehouse_keeps_its_basis_and_runs_the_model_only_for_what_is_new(tiny, tmp_path, monkeypatch, passes):
    db = tmp_path / "w.duckdb"
    monkeypatch.setattr(sample, "SAMPLE_SECONDS", 1)

    def rebuild(corpus=None, **options):
        passes.clear()
        return build(corpus, db, **options)

    summary = rebuild("corpus", features="mfcc,./tiny:0,2", components=4)
    assert passes == [[0, 2]] * 4  # the sample is not heard twice
    assert summary.feature_sets == ["mfcc", "tiny:0", "tiny:2"]
    assert 0.25 < summary.variance_kept["tiny:2"] < 1
    assert "the components of tiny keep" in str(summary)
    assert rows(db, "select distinct sample_speakers, seconds(sample_ticks) from stored_bases") == [(2, 0.8)]
    assert rows(db, "select channel from channels where feature_set = 'tiny:2'") == [(f"pc{n}",) for n in range(1, 5)]
    bases = rows(db, "from stored_bases order by all")

    monkeypatch.chdir(tmp_path / "corpus")
    for suffix in (".wav", ".TextGrid"):
        shutil.copy(f"ann/a1{suffix}", f"bob/b3{suffix}")
    write_recording(Path(), "ann/a2", [*WORD, ("a", 0.2)])
    (tiny / "model.safetensors").touch()
    rebuild()
    assert passes == [[0, 2]] * 2
    assert rows(db, "from stored_bases order by all") == bases
    np.testing.assert_allclose(frames_of(db, "tiny:2", "bob/b3"), frames_of(db, "tiny:2", "ann/a1"), atol=1e-5)

    assert rebuild(features="tiny:1-2").feature_sets == ["tiny:1", "tiny:2"]
    assert passes == [[1]] * 5
    assert rows(db, "from stored_bases order by all")[1:] == bases[1:]

    save_model(tiny, seed=1)
    assert "the model tiny has changed" in rebuild().changes
    assert passes == [[1, 2]] * 5
    assert rows(db, "from stored_bases order by all")[1:] != bases[1:]

    monkeypatch.setitem(sys.modules, "coartic.warehouse.models.encoder", None)
    assert rebuild().changes == []
    shutil.rmtree(tiny)
    with pytest.raises(CoarticError, match="give --features with its new place"):
        rebuild()


def test_short_two_channel_and_broken_recordings_and_jobs_that_travel(tiny, tmp_path, monkeypatch, cli):
    run = ForwardJob.run
    monkeypatch.setattr(ForwardJob, "run", lambda job: run(pickle.loads(pickle.dumps(job))))
    write_recording(Path("corpus"), "ann/short", [("a", 0.01)])
    write_recording(Path("corpus"), "ann/one_frame", [("a", 0.03)])
    both = [soundfile.read(f"corpus/{name}.wav")[0] for name in ("ann/a1", "bob/b1")]
    soundfile.write(write_recording(Path("corpus"), "talk", Cy=WORD, Di=WORD), np.column_stack(both), 16000)
    soundfile.write(write_recording(Path("corpus"), "bob/broken"), np.full(9600, np.nan), 16000, "FLOAT")
    db = tmp_path / "w.duckdb"
    summary = build("corpus", db, features="tiny", audio_channel="Cy=1,Di=2")
    assert [problem.path for problem in summary.problems.errors()] == ["bob/broken.wav"]
    assert [len(frames_of(db, "tiny:1", name)) for name in ("ann/short", "ann/one_frame")] == [0, 1]
    np.testing.assert_allclose(frames_of(db, "tiny:1", "talk", 2), frames_of(db, "tiny:1", "bob/b1"), atol=1e-5)
    assert cli("export", "tracks", "phones", "--feature-set", "tiny:1", "--out", "tracks.csv", "--db", db).code == 0


def test_a_model_on_the_hub_is_fetched_once_with_no_telemetry_and_no_pickle(tiny, tmp_path, monkeypatch):
    repository = tmp_path / "cache" / "models--lab--tiny"
    commit, fetched = "a" * 40, []

    def download(name, file, revision):
        assert huggingface_hub.constants.HF_HUB_DISABLE_TELEMETRY
        fetched.append((file, revision))
        for folder in ("refs", f"snapshots/{commit}"):
            (repository / folder).mkdir(parents=True, exist_ok=True)
        (repository / "refs" / "main").write_text(commit)
        return shutil.copy(tiny / file, repository / "snapshots" / commit)

    monkeypatch.setattr(huggingface_hub, "hf_hub_download", download)
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_CACHE", str(repository.parent))
    with pytest.raises(CoarticError, match="lab/tiny has no layer 4; choose among 0 to 3"):
        build("corpus", "w.duckdb", features="lab/tiny:4")
    build("corpus", "w.duckdb", features="lab/tiny:3")
    assert fetched == [("config.json", None), ("preprocessor_config.json", commit), ("model.safetensors", commit)]
    shutil.rmtree(repository)
    fetched.clear()
    assert (build(db="w.duckdb").changes, fetched) == ([], [])
    write_recording(Path("corpus"), "ann/a3")
    build(db="w.duckdb")
    assert {revision for _, revision in fetched} == {commit}


def test_the_basis_spends_no_axis_on_what_tells_speakers_apart():
    random = np.random.default_rng(0)
    speakers = [random.normal([offset, 0, 0], [1, 2, 3], (2000, 3)) for offset in (-50, 50)]
    basis, share = fit_basis(speakers, 2)
    np.testing.assert_allclose(basis.axes, [[0, 0, 1], [0, 1, 0]], atol=0.05)
    assert share == pytest.approx(13 / 14, abs=0.01)


def test_names_and_layers(tiny):
    items = stored_items(["./tiny:0", "2-3", "mfcc", "lab/big@refs/pr/1", "hf:corpus/x:1"])
    assert model_requests(items) == [(str(tiny), (0, 2, 3)), ("lab/big@refs/pr/1", ()), ("corpus/x", (1,))]
    assert joined_layers(["a:1", "a:2", "a:3", "a:5", "b:6", "mfcc"]) == ["a:1-3", "a:5", "b:6", "mfcc"]


@pytest.mark.parametrize(
    ("features", "message"),
    [
        ("mfc", 'unknown feature set "mfc"'),
        ("mfcc:6", "unknown feature set"),
        ("mfcc/plp", "unknown feature set"),
        ("tini:6", "unknown feature set"),
        ("mfcc,6", "unknown feature set"),
        ("./tini:6", "not a model's folder"),
        ("corpus/tini", "not a model's folder"),
        ("~/no/such/model", "not a model's folder"),
        ("./tiny:", "names no layers"),
        ("./tiny:3-1", "names no layers"),
        ("./tiny:1+deltas", "with no modifier"),
        ("./tiny:1,lab/tiny:2", "would both name"),
    ],
)
def test_a_wrong_name_is_refused_before_any_work(tiny, features, message):
    with pytest.raises(CoarticError, match=message):
        choose_settings({}, {"features": features}, Path("corpus"), realign=False, retrain=False)


def lose_weights(folder):
    weights = load_file(folder / "model.safetensors")
    save_file({key: value.clone() for key, value in weights.items() if ".layers.2." not in key}, folder / "new")
    (folder / "new").replace(folder / "model.safetensors")


def list_a_pickle(folder):
    (folder / "model.safetensors").rename(folder / "shard.bin")
    (folder / "model.safetensors.index.json").write_text('{"weight_map": {"a": "shard.bin"}}')


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lose_weights, "lacks weights"),
        (lambda folder: edit_json(folder / "config.json", intermediate_size=8), "lacks weights"),
        (lambda folder: (folder / "model.safetensors").rename(folder / "pytorch_model.bin"), "no model.safetensors"),
        (list_a_pickle, "must list safetensors files"),
        (lambda folder: (folder / "model.safetensors").write_text("cut short"), "cannot be loaded"),
        (lambda folder: (folder / "preprocessor_config.json").unlink(), "how it wants its audio"),
        (lambda folder: (folder / "config.json").write_text("{"), "settings in JSON"),
        (lambda folder: edit_json(folder / "config.json", model_type="whisper"), 'of the type "whisper"'),
        (lambda folder: edit_json(folder / "config.json", conv_stride=None), "does not state its sizes"),
    ],
)
def test_an_unusable_model_is_refused(tiny, damage, message):
    damage(tiny)
    with pytest.raises(CoarticError, match=message):
        load(tiny)


def test_a_config_cannot_name_code_or_other_weights(tiny):
    others = {"attn_implementation": "lab/kernel", "transformers_weights": "adapter_model.bin"}
    edit_json(tiny / "config.json", auto_map={"AutoModel": "own.Model"}, **others)
    (tiny / "adapter_config.json").write_text('{"base_model_name_or_path": "lab/other"}')
    assert type(load(tiny).net) is transformers.Wav2Vec2Model


def test_without_the_extra_the_error_names_it(tiny, monkeypatch):
    monkeypatch.setitem(sys.modules, "transformers", None)
    with pytest.raises(CoarticError, match=r"pip install '.\[neural\]'"):
        build("corpus", "w.duckdb", features="lab/tiny")


@pytest.mark.long
def test_the_first_layer_of_a_real_model_tells_sibilants_from_vowels(tmp_path):
    (tmp_path / "corpus").mkdir()
    for path in shared_data("arctic-slt").glob("*/arctic_a00[01]*"):
        shutil.copy(path, tmp_path / "corpus")
    build(tmp_path / "corpus", tmp_path / "w.duckdb", features="facebook/wav2vec2-base-960h:0")
    query = """select phone in ('s', 'z'), channels from phone_frames where phone in ('s', 'z', 'aa', 'ae', 'ao')"""
    is_sibilant, frames = map(np.array, zip(*rows(tmp_path / "w.duckdb", query), strict=True))
    to_sibilants, to_vowels = (np.linalg.norm(frames - frames[is_sibilant == kind].mean(0), axis=1) for kind in (1, 0))
    assert np.mean((to_sibilants < to_vowels) == is_sibilant) > 0.9
