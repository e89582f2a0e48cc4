"""Reading labels: TextGrids beside praatio, and the cost of each file."""

import numpy as np
import soundfile
from praatio import textgrid as praatio

from coartic.ingest.corpus.finding import find_corpus
from coartic.ingest.corpus.options import CorpusOptions
from coartic.ingest.corpus.voices import read_recording
from coartic.ingest.labels.files import read_tiers
from tests.ingest.writers import put, spans, xwaves

SHORT_FILES = 20_000


def read_corpus(root):
    options = CorpusOptions()
    return [read_recording(source, options, "phones") for source in find_corpus(root, options).sources]


def ours(path):
    return read_tiers(path)[0].intervals()


def theirs(path):
    return praatio.openTextgrid(path, True).tiers[0].entries


def write_textgrids(root, folder):
    """Have praatio save festvox-ru's phones in both of its forms, and return the paths by form."""
    paths = {"long": [], "short": []}
    for recording in read_corpus(root):
        grid = praatio.Textgrid()
        grid.addTier(praatio.IntervalTier("phones", spans(recording.voices[0].phones)))
        for form, written in paths.items():
            written.append(str(folder / f"{recording.name}-{form}.TextGrid"))
            grid.save(written[-1], f"{form}_textgrid", True)
    return paths


def compare_textgrids(bench, form, paths):
    if any(spans(ours(path)) != list(map(tuple, theirs(path))) for path in paths):
        raise RuntimeError("praatio read other intervals")
    # Keeping the results would time the garbage collector.
    mine = bench.call(lambda: sum(len(ours(path)) for path in paths), repeat=7)
    peer = bench.call(lambda: sum(len(theirs(path)) for path in paths), repeat=7)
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
    whole = bench.call(lambda: len(read_corpus(root)), repeat=5)
    bench.record("festvox-ru: finding, headers, prompts and labels", whole.cpu, "CPU s")
    for form, paths in write_textgrids(root, bench.work).items():
        compare_textgrids(bench, form, paths)
    time_short_files(bench)
