"""What neural feature sets add to a build, against the model's own forward pass over the same audio.

Both sides are whole processes that import Transformers and load the model. The peer stores nothing, stops after the
same layer, and gives each core a recording, which is quicker than PyTorch's own threads.
"""

import shutil
import sys
from concurrent.futures import ThreadPoolExecutor
from importlib import import_module
from pathlib import Path

import numpy as np
import soundfile

from coartic.ingest.errors import CoarticError
from coartic.ingest.features.neural.clips import PIECE_SECONDS
from coartic.ingest.features.neural.description import download, local_folder
from coartic.warehouse.runtime.parallel import thread_count
from tests.benchmarks.baseline import read_xwaves
from tests.benchmarks.corpora import RATE, put
from tests.benchmarks.harness import Unavailable
from tests.shared import ROOT

MODEL = "facebook/wav2vec2-base-960h"
RECORDINGS = 150
JOINED = 60  # of them, as one long recording


def model_folder():
    try:
        return local_folder(MODEL) or download(MODEL)
    except CoarticError as error:
        raise Unavailable(str(error)) from None


def run(bench):
    folder = model_folder()
    short, long = write_corpora(bench)
    bench.coartic("build", long, "--db", bench.work / "warm.duckdb")  # compiles the kernels
    forward(bench, folder, 1, bench.work / "no audio")  # brings the libraries and the weights into memory
    for corpus, layers, deepest in ((short, "6", 6), (short, "0-12", 12), (long, "6", 6)):
        minutes = sum(soundfile.info(path).duration for path in audio_files(corpus)) / 60
        name = f"{corpus.name} ({minutes:.1f} min), :{layers}"
        plain, neural = (fresh_build(bench, corpus, features) for features in ("mfcc", f"mfcc,{MODEL}:{layers}"))
        peer = forward(bench, folder, deepest, corpus)
        bench.record(f"{name}: the forward pass", peer.wall, "s")
        bench.record(f"{name}: cost against it", (neural.wall - plain.wall) / peer.wall, "x", at_most=1.15)
        bench.record(f"{name}: the same in CPU time", (neural.cpu - plain.cpu) / peer.cpu, "x", at_most=1.15)
        bench.record(f"{name}: peak memory", neural.megabytes, "MB")


def write_corpora(bench):
    source = bench.data("arctic-slt")
    short, long = bench.work / "sentences", bench.work / "one recording"
    short.mkdir()
    parts, phones = [], []
    for number, path in enumerate(audio_files(source)[:RECORDINGS]):
        labels = source / "lab" / f"{path.stem}.lab"
        shutil.copy(path, short)
        shutil.copy(labels, short)
        if number < JOINED:
            offset = sum(map(len, parts)) / RATE
            parts.append(soundfile.read(path, dtype="int16")[0])
            phones += [(label, offset + start, offset + end) for label, start, end in read_xwaves(labels)]
    put(long, "joined", np.concatenate(parts), phones)
    return short, long


def audio_files(corpus):
    return sorted(path for path in corpus.rglob("*") if path.suffix in (".flac", ".wav"))


def fresh_build(bench, corpus, features):
    db = bench.work / "neural.duckdb"
    return bench.coartic("build", corpus, "--db", db, "--features", features, before=lambda: db.unlink(missing_ok=True))


def forward(bench, folder, deepest, corpus):
    return bench.process([sys.executable, "-m", __name__, folder, deepest, corpus], cwd=ROOT)


def forward_passes(folder, deepest, corpus):
    """Run the model over each recording, or over pieces of a long one that do not overlap."""
    import_module("coartic.warehouse.models.encoder")  # gives PyTorch the same settings as ours
    import torch
    from transformers import AutoFeatureExtractor, AutoModel

    from coartic.warehouse.models.device import best_device

    torch.set_num_threads(1)
    extractor = AutoFeatureExtractor.from_pretrained(folder)
    model = AutoModel.from_pretrained(folder, num_hidden_layers=deepest).to(best_device())

    def pieces():
        for path in audio_files(corpus):
            samples = soundfile.read(path, dtype="float32")[0]
            yield from np.array_split(samples, len(samples) // (PIECE_SECONDS * RATE) + 1)

    def hear(samples):
        with torch.inference_mode():
            inputs = extractor(samples, sampling_rate=RATE, return_tensors="pt")
            model(**inputs.to(model.device)).last_hidden_state.cpu()

    with ThreadPoolExecutor(thread_count()) as pool:
        list(pool.map(hear, pieces()))


if __name__ == "__main__":
    forward_passes(sys.argv[1], int(sys.argv[2]), Path(sys.argv[3]))
