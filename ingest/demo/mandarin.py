"""A synthetic stand-in for the paper's corpus: strings of 1 to 7 Mandarin digits from espeak-ng, in noise."""

import io
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import soundfile
import soxr

from coartic.ingest.errors import CoarticError
from coartic.warehouse.experiments.word_models.vocabulary import load_vocabulary
from coartic.warehouse.runtime.progress import step

RATE = 16_000
MAX_DIGITS = 7
TEST_SHARE = 15 / 55  # the paper's split
# The variants that ship with espeak-ng 1.51, less its robots, whispers and echoes.
VOICES = """
    m1 f1 m2 f2 m3 f3 m4 f4 m5 f5 m6 m7 m8 klatt klatt2 klatt3 klatt4 adam Alex Alicia Andrea Andy Annie antonio aunty
    belinda benjamin boris caleb david Denis Diogo ed edward Gene gustave Henrique Hugo iven Jacky john Lee linda
    marcelo Mario max Michael michel miguel Mike Nguyen pablo paul pedro quincy rob robert steph zac anika grandpa
    grandma norbert sandro shelby travis victor
""".split()  # noqa: SIM905


def synthesise_mandarin(directory: Path, speakers: int = 55, strings: int = 80, snr: float = 10, seed: int = 0) -> None:
    """Write `train/VOICE/N.flac` and `test/VOICE/N.flac`, each with a transcript in pinyin."""
    if shutil.which("espeak-ng") is None:
        raise CoarticError("the strings are spoken by espeak-ng, which is not on the PATH; install it")
    if not 2 <= speakers <= len(VOICES):
        raise CoarticError(f"--speakers must be between 2 and {len(VOICES)}, the number of voices")
    if directory.exists() and (not directory.is_dir() or any(directory.iterdir())):
        raise CoarticError(f"{directory} is not empty, and was left as it is; name a new folder")
    voices = np.random.default_rng(seed).permutation(VOICES)[:speakers]
    n_test = max(1, round(speakers * TEST_SHARE))

    def write(number: int) -> None:
        folder = directory / ("test" if number < n_test else "train") / f"synthetic-{voices[number].lower()}"
        _write_voice(folder, voices[number], strings, snr, np.random.default_rng([seed, number]))

    with step("Synthesising", speakers) as advance, ThreadPoolExecutor() as pool:
        for _ in pool.map(write, range(speakers)):
            advance(1)


def _write_voice(folder: Path, voice: str, strings: int, snr: float, random: np.random.Generator) -> None:
    folder.mkdir(parents=True)
    digits = load_vocabulary("mandarin").words
    speed, pitch = random.uniform(170, 260), random.uniform(30, 70)
    # Playing a voice at another rate scales its formants, as another length of vocal tract would.
    tract = random.uniform(0.9, 1.1)
    for number in range(strings):
        text = " ".join(random.choice(digits, 1 + number % MAX_DIGITS))
        samples, rate = _speak(text, voice, speed * random.uniform(0.85, 1.15), pitch + random.uniform(-8, 8))
        speech = soxr.resample(samples, rate * tract, RATE)
        soundfile.write(folder / f"{number:03}.flac", _in_noise(speech, snr + random.uniform(-5, 5), random), RATE)
        (folder / f"{number:03}.txt").write_text(text + "\n", encoding="utf-8")


def _speak(text: str, voice: str, speed: float, pitch: float) -> tuple[np.ndarray, int]:
    options = ["-v", f"cmn-latn-pinyin+{voice}", "-s", f"{speed:.0f}", "-p", f"{pitch:.0f}", "-z", "--stdout"]
    spoken = subprocess.run(["espeak-ng", *options, text], capture_output=True, check=False)
    if spoken.returncode or not spoken.stdout:
        raise CoarticError(
            f"espeak-ng 1.51 or later is needed; this one says: {spoken.stderr.decode(errors='replace')}"
        )
    return soundfile.read(io.BytesIO(spoken.stdout))


def _in_noise(speech: np.ndarray, snr: float, random: np.random.Generator) -> np.ndarray:
    """Add a margin on each side, and noise of a colour between white and pink."""
    padded = np.pad(speech, random.integers(RATE // 10, RATE // 4, 2))
    length = 1 << len(padded).bit_length()
    frequencies = np.fft.rfftfreq(length, 1 / RATE).clip(100)
    spectrum = np.fft.rfft(random.standard_normal(length)) * frequencies ** -random.uniform(0, 0.5)
    noise = np.fft.irfft(spectrum)[: len(padded)]
    mixed = padded + noise * speech.std() / noise.std() * 10 ** (-snr / 20)
    return 0.5 * mixed / np.abs(mixed).max()
