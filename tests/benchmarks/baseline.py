#!/usr/bin/env python3
"""The context-size study as a careful researcher would script it: NumPy, SciPy and pandas, on every core.

It is the speed baseline and an independent check of the numbers: it follows the methods in the docs by
brute force and scores every level from the frames. One speaker, xwaves labels.

    baseline.py CORPUS      # CORPUS holds wav/ (or flac/) and lab/
"""

import os

os.environ["OPENBLAS_NUM_THREADS"] = "1"  # the thread pool below owns the cores

import sys
import time
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import scipy.fft
import soundfile

PAUSES = {"", "pau", "sil", "sp"}
LEVELS = {
    "triphone": (["before", "first", "second"], ["first", "second", "after"]),
    "biphone": (["first", "second"], ["first", "second"]),
    "monophone": (["first"], ["second"]),
}
Phone = tuple[str, float, float]


@cache
def mel_bank(rate: int, size: int) -> np.ndarray:
    def mel(hz):
        return 1127 * np.log1p(hz / 700)

    edges = np.linspace(mel(20), mel(rate / 2), 25)
    bins = mel(np.arange(size // 2 + 1) * rate / size)[:, None]
    rising = (bins - edges[:-2]) / (edges[1:-1] - edges[:-2])
    falling = (edges[2:] - bins) / (edges[2:] - edges[1:-1])
    return np.maximum(0, np.minimum(rising, falling)).astype("f4")


def mfcc(path: Path) -> tuple[np.ndarray, np.ndarray]:
    """Return the frames' centre times and their 13 coefficients, unliftered."""
    samples, rate = soundfile.read(path, dtype="int16")
    width, hop = int(rate * 0.025), int(rate * 0.005)
    size = 1 << (width - 1).bit_length()
    frames = np.lib.stride_tricks.sliding_window_view(samples.astype("f4"), width)[::hop]
    frames = frames - frames.mean(1, keepdims=True)
    frames[:, 1:] -= 0.97 * frames[:, :-1]
    frames[:, 0] *= 0.03
    spectrum = scipy.fft.rfft(frames * np.hamming(width).astype("f4"), size)
    energies = (spectrum.real**2 + spectrum.imag**2) @ mel_bank(rate, size)
    cepstra = scipy.fft.dct(np.log(np.maximum(energies, np.finfo("f4").eps)), norm="ortho")
    return (np.arange(len(frames)) * hop + width / 2) / rate, cepstra[:, :13]


def read_xwaves(path: Path) -> list[Phone]:
    rows = [line.split() for line in path.read_text().split("#", 1)[1].splitlines() if line.strip()]
    ends = [float(row[0]) for row in rows]
    return [(row[2], start, end) for row, start, end in zip(rows, [0.0, *ends], ends)]


def cut_transitions(recordings: list[tuple[np.ndarray, np.ndarray, list[Phone]]]):
    """Return the normalised frames of all recordings and one row per speech-to-speech transition."""
    rows, speech, offset = [], [], 0
    for times, _, phones in recordings:
        names = ["#", *("#" if name in PAUSES else name for name, _, _ in phones), "#"]
        spans = np.array([(start, (start + end) / 2, end) for _, start, end in phones])
        first, middle, last = (offset + np.searchsorted(times, spans - 1e-9)).T
        speech += [np.arange(first[i], last[i]) for i in range(len(phones)) if names[i + 1] != "#"]
        rows += [
            (middle[i], middle[i + 1] - middle[i], *names[i : i + 4])
            for i in range(len(phones) - 1)
            if "#" not in names[i + 1 : i + 3] and middle[i + 1] - middle[i] >= 2
        ]
        offset += len(times)
    frames = np.concatenate([values for _, values, _ in recordings]).astype("f8")
    spoken = frames[np.concatenate(speech)]
    columns = ["row", "length", "before", "first", "second", "after"]
    return (frames - spoken.mean(0)) / spoken.std(0), pd.DataFrame(rows, columns=columns)


def fit(tracks: np.ndarray):
    """Try every pair of break points on tracks of one length, shaped (tracks, frames)."""
    index = np.arange(tracks.shape[1])
    a, b = (column[:, None] for column in np.triu_indices(len(index), 1))
    ramp = np.clip((index - a) / (b - a), 0, 1)
    start = tracks @ ((index <= a) / (a + 1)).T
    end = tracks @ ((index >= b) / (len(index) - b)).T
    error = (
        start * (start * ((1 - ramp) ** 2).sum(1) - 2 * tracks @ (1 - ramp).T)
        + end * (end * (ramp**2).sum(1) - 2 * tracks @ ramp.T)
        + 2 * start * end * (ramp * (1 - ramp)).sum(1)
    )
    best = error.argmin(1)
    levels = np.c_[start[np.arange(len(best)), best], end[np.arange(len(best)), best]]
    return levels, np.c_[a[best] + 1, len(index) - b[best]], ramp[best]


def study(frames: np.ndarray, transitions: pd.DataFrame) -> pd.DataFrame:
    """Return the mean and deviation of the transitions' errors at each level (dynamic references)."""
    channels = frames.shape[1]
    batches = [
        group.index[i : i + 200].to_numpy()
        for _, group in transitions.groupby("length")
        for i in range(0, len(group), 200)
    ]
    row, length = transitions["row"].to_numpy(), transitions["length"].to_numpy()
    tracks = [
        frames[row[ids, None] + np.arange(length[ids[0]])].transpose(0, 2, 1).reshape(len(ids) * channels, -1)
        for ids in batches
    ]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        fits = list(pool.map(fit, tracks))
    own, stable = np.empty((2, len(transitions), channels, 2))
    for ids, (levels, counts, _) in zip(batches, fits):
        own[ids], stable[ids] = levels.reshape(-1, channels, 2), counts.reshape(-1, channels, 2)

    def score(references: np.ndarray) -> tuple[int, float, float]:
        errors = np.empty(len(transitions))
        for ids, track, (_, _, ramp) in zip(batches, tracks, fits):
            start, end = references[ids].reshape(-1, 2, 1).transpose(1, 0, 2)
            errors[ids] = ((start + (end - start) * ramp - track) ** 2).reshape(len(ids), -1).mean(1)
        return len(errors), errors.mean(), errors.std(ddof=1)

    def pooled(side: int, key: list[str]) -> np.ndarray:
        groups = transitions.groupby(key).ngroup()
        sums = pd.DataFrame(own[..., side] * stable[..., side]).groupby(groups).transform("sum")
        return (sums / pd.DataFrame(stable[..., side]).groupby(groups).transform("sum")).to_numpy()

    results = {"none": score(own)}
    for level, keys in LEVELS.items():
        results[level] = score(np.stack([pooled(side, key) for side, key in enumerate(keys)], -1))
    return pd.DataFrame.from_dict(results, "index", columns=["n_transitions", "mse_mean", "mse_std"])


def run(corpus: Path) -> pd.DataFrame:
    audio = sorted([*corpus.glob("wav/*.wav"), *corpus.glob("flac/*.flac")])
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        features = list(pool.map(mfcc, audio))
    labels = [read_xwaves(corpus / "lab" / f"{path.stem}.lab") for path in audio]
    return study(*cut_transitions([(*pair, phones) for pair, phones in zip(features, labels)]))


if __name__ == "__main__":
    began = time.perf_counter()
    print(run(Path(sys.argv[1])).round(5))
    print(f"{time.perf_counter() - began:.1f} s after imports", file=sys.stderr)
