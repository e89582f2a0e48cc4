"""Corpora of other sizes and shapes, made from real ones. They serve for time and memory only."""

import shutil
from itertools import cycle, islice

import numpy as np
import soundfile
import soxr

from coartic.ingest.corpus.finding import find_corpus
from coartic.ingest.corpus.options import CorpusOptions
from coartic.ingest.corpus.voices import read_recording
from tests.benchmarks.baseline import read_xwaves
from tests.benchmarks.harness import CACHE

RATE = 16000
COPY_SPEAKERS = ("--speaker", "{speaker}_ru_*")


def made(name, write):
    """Return a cached corpus, writing it with `write(root)` if need be."""
    root = CACHE / "corpora" / name
    if not root.exists():
        draft = root.with_name(f"{name}.unfinished")
        shutil.rmtree(draft, ignore_errors=True)
        draft.mkdir(parents=True)
        write(draft)
        draft.rename(root)
    return root


def originals(bench):
    for path in sorted((bench.festvox_ru / "wav").glob("*.wav")):
        yield (
            path.stem,
            soundfile.read(path, dtype="int16")[0],
            read_xwaves(bench.festvox_ru / "lab" / f"{path.stem}.lab"),
        )


def put(root, name, samples, phones, rate=RATE):
    for folder in ("wav", "lab"):
        (root / folder).mkdir(parents=True, exist_ok=True)
    soundfile.write(root / "wav" / f"{name}.wav", samples.astype("i2"), rate)
    (root / "lab" / f"{name}.lab").write_text("#\n" + "".join(f"{end:.5f} 125 {label}\n" for label, _, end in phones))


def copies(bench, count):
    """1.66 hours for each of `count` speakers, who differ in level and spectral tilt."""

    def write(root):
        for name, samples, phones in originals(bench):
            for copy in range(count):
                put(root, f"s{copy:02}_{name}", perturbed(samples, copy), phones)

    return made(f"copies-{count}", write)


def perturbed(samples, copy):
    gain, tilt = np.random.default_rng(copy).uniform([0.3, -0.2], [0.6, 0.3]).tolist()
    return gain * (samples + tilt * np.diff(samples.astype("f4"), prepend=np.float32(0)))


def transcribed_copies(bench, name, count, every=1):
    """`count` copies of a corpus with only its transcripts, in a folder for each split, copy and speaker.

    With `every` at 4, they have a quarter of its recordings.
    """

    def write(root):
        for source in find_corpus(bench.data(name)).sources[::every]:
            [voice] = read_recording(source, CorpusOptions()).voices
            samples = soundfile.read(source.audio, dtype="int16")[0]
            for copy in range(count):
                folder = root / (source.split or "") / f"{voice.speaker}{copy}"
                folder.mkdir(parents=True, exist_ok=True)
                sound = folder / f"{source.audio.stem}.wav"
                soundfile.write(sound, perturbed(samples, copy).astype("i2"), RATE)
                sound.with_suffix(".txt").write_text(" ".join(utterance.label for utterance in voice.utterances))

    return made(f"{name}-{count}" + (f"-every-{every}" if every > 1 else ""), write)


def first_recordings(bench, count):
    return made(f"first-{count}", lambda root: [put(root, *each) for each in islice(originals(bench), count)])


def high_rate(bench):
    def write(root):
        for name, samples, phones in originals(bench):
            put(root, name, soxr.resample(samples, RATE, 44100), phones, 44100)

    return made("44100-hz", write)


def many_speakers(bench):
    """310 speakers of two recordings each."""
    return made(
        "many-speakers",
        lambda root: [put(root, f"s{n // 2:03}_{name}", *rest) for n, (name, *rest) in enumerate(originals(bench))],
    )


def one_second_files(bench, count=20_000):
    def seconds():
        for _, samples, phones in originals(bench):
            for at in range(len(samples) // RATE):
                inside = [
                    (label, 0, min(end - at, 1))
                    for label, start, end in phones
                    if end > at + 0.005 and start < at + 0.995
                ]
                if inside:
                    yield samples[at * RATE : (at + 1) * RATE], inside

    return made(
        "one-second",
        lambda root: [put(root, f"{n:05}", *each) for n, each in enumerate(islice(cycle(seconds()), count))],
    )


def long_file(bench, hours=2):
    def write(root):
        parts, phones, at = [], [], 0.0
        for _, samples, own in cycle(originals(bench)):
            length = len(samples) / RATE
            phones += [(label, 0, at + end) for label, _, end in own[:-1]] + [(own[-1][0], 0, at + length)]
            parts.append(samples)
            if (at := at + length) >= hours * 3600:
                break
        put(root, "long", np.concatenate(parts), phones)

    return made("long-file", write)


def wide_frames(bench, channels=768):
    """A tenth of festvox-ru with random walks every 20 ms, in `wide/`."""

    def write(root):
        (root / "wide").mkdir()
        random = np.random.default_rng(0)
        for name, samples, phones in islice(originals(bench), 62):
            put(root, name, samples, phones)
            np.save(root / "wide" / name, random.standard_normal((len(samples) // 320, channels), "f4").cumsum(0))

    return made("wide", write)
