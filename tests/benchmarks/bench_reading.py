"""Reading labels: TextGrids beside praatio, and the cost of each file."""

import numpy as np
import soundfile
from praatio import textgrid as praatio

from coartic.ingest.corpus import find_corpus, read_recording
from coartic.ingest.labels.files import read_tiers
from coartic.ingest.options import CorpusOptions
from tests.ingest.writers import put, spans, xwaves

SHORT_FILES = 20_000


def read_corpus(root):
    options = CorpusOptions()
    return [read_recording(source, options, "phones") for source in find_corpus(root, options).sources]


def ours(paths):
    return [[tier.intervals() for tier in read_tiers(path)] for path in paths]


def theirs(paths):
    return [[tier.entries for tier in praatio.openTextgrid(path, True).tiers] for path in paths]


def compare_textgrids(bench, recordings):
    """Both readers give every tier's intervals, from festvox-ru's phones saved in each text form."""
    grids = {}
    for recording in recordings:
        grids[recording.name] = grid = praatio.Textgrid()
        grid.addTier(praatio.IntervalTier("phones", spans(recording.voices[0].phones)))
    for form in ("long", "short"):
        paths = [str(bench.work / f"{name}-{form}.TextGrid") for name in grids]
        for path, grid in zip(paths, grids.values(), strict=True):
            grid.save(path, f"{form}_textgrid", True)
        mine, peer = (bench.call(lambda read=read, paths=paths: read(paths), repeat=5) for read in (ours, theirs))
        labels = [[interval.label for tiers in run.result for interval in tiers[0]] for run in (mine, peer)]
        if labels[0] != labels[1]:
            raise RuntimeError("praatio read other labels")
        bench.record(f"{form} TextGrids: time to read", mine.cpu, "CPU s")
        bench.record(f"{form} TextGrids: speed against praatio", peer.cpu / mine.cpu, "x", at_least=2)


def time_short_files(bench):
    root = bench.work / "short files"
    soundfile.write(sound := put(root / "first.wav", b""), np.zeros(16000, np.int16), 16000)
    for number in range(SHORT_FILES):
        put(
            path := root / f"s{number // 200}" / f"{number}.lab",
            xwaves([(n / 10, (n + 1) / 10, label) for n, label in enumerate("#kataslop#")]),
        )
        path.with_suffix(".wav").hardlink_to(sound)
    run = bench.call(lambda: len(read_corpus(root)), repeat=3)
    bench.record("one-second files: finding, header and labels", 1000 * run.cpu / run.result, "CPU ms each")


def run(bench):
    root = bench.festvox_ru
    whole = bench.call(lambda: read_corpus(root), repeat=5)
    bench.record("festvox-ru: finding, headers, prompts and labels", whole.cpu, "CPU s")
    compare_textgrids(bench, whole.result)
    time_short_files(bench)
