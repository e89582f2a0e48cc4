"""A synthetic stand-in for a corpus of connected digits: 1 to 7 Mandarin digits a string, from espeak-ng, in noise."""

import io
import os
import shutil
import subprocess
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import numpy as np
import soundfile
import soxr

from coartic.ingest.audio import encode
from coartic.ingest.corpus.reading import Mapper
from coartic.ingest.errors import CoarticError
from coartic.ingest.files import StrPath, filling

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
# espeak-ng looks for a sound server even when it writes to a pipe. A first search makes a folder whose name comes from
# C's rand(), which also gives some voices their breath, so that run would sound different. Naming a server prevents it.
_NO_SOUND_SERVER = {"PULSE_SERVER": f"unix:{os.devnull}"}


def write_mandarin(
    directory: StrPath,
    digits: Sequence[str],
    *,
    speakers: int,
    strings: int,
    snr: float,
    seed: int,
    mapper: Mapper = map,
) -> None:
    """Write `train/VOICE/N.flac` and `test/VOICE/N.flac`, each with a transcript. `digits` are in numbered pinyin."""
    if shutil.which("espeak-ng") is None:
        raise CoarticError("the strings are spoken by espeak-ng, which is not on the PATH; install it")
    voices = np.random.default_rng(seed).permutation(VOICES)[:speakers]
    n_test = max(1, round(speakers * TEST_SHARE))

    def write(root: Path, number: int) -> None:
        folder = Path(root, "test" if number < n_test else "train", f"synthetic-{voices[number].lower()}")
        random = np.random.default_rng([seed, number])
        _write_voice(folder, voices[number], digits, strings=strings, snr=snr, random=random)

    with filling(directory) as draft:
        list(mapper(partial(write, draft), range(speakers)))


def _write_voice(
    folder: Path, voice: str, digits: Sequence[str], *, strings: int, snr: float, random: np.random.Generator
) -> None:
    folder.mkdir(parents=True)
    usual_speed = random.uniform(170, 260)
    usual_pitch = random.uniform(30, 70)
    # Playing a voice at another rate scales its formants, as another length of vocal tract would.
    tract_scale = random.uniform(0.9, 1.1)
    for number in range(strings):
        text = " ".join(random.choice(digits, 1 + number % MAX_DIGITS))
        speed = usual_speed * random.uniform(0.85, 1.15)
        pitch = usual_pitch + random.uniform(-8, 8)
        samples, rate = _speak(text, voice, speed, pitch)
        speech = soxr.resample(samples, rate * tract_scale, RATE)
        noisy = _in_noise(speech, snr + random.uniform(-5, 5), random)
        (folder / f"{number:03}.flac").write_bytes(encode(noisy, RATE, "FLAC"))
        (folder / f"{number:03}.txt").write_text(text + "\n", encoding="utf-8")


def _speak(text: str, voice: str, speed: float, pitch: float) -> tuple[np.ndarray, int]:
    options = ["-v", f"cmn-latn-pinyin+{voice}", "-s", f"{speed:.0f}", "-p", f"{pitch:.0f}", "-z", "--stdout"]
    environment = os.environ | _NO_SOUND_SERVER
    spoken = subprocess.run(["espeak-ng", *options, text], capture_output=True, check=False, env=environment)
    if spoken.returncode or not spoken.stdout:
        raise CoarticError(
            f"espeak-ng 1.51 or later is needed; this one says: {spoken.stderr.decode(errors='replace')}"
        )
    return soundfile.read(io.BytesIO(spoken.stdout))


def _in_noise(speech: np.ndarray, snr: float, random: np.random.Generator) -> np.ndarray:
    """Add a margin on each side, and noise of a colour between white and pink."""
    padded = np.pad(speech, random.integers(RATE // 10, RATE // 4, 2))
    length = 2 ** len(padded).bit_length()  # the FFT is fastest on a power of two
    frequencies = np.fft.rfftfreq(length, 1 / RATE).clip(100)
    spectrum = np.fft.rfft(random.standard_normal(length)) * frequencies ** -random.uniform(0, 0.5)
    noise = np.fft.irfft(spectrum)[: len(padded)]
    mixed = padded + noise * speech.std() / noise.std() * 10 ** (-snr / 20)
    return 0.5 * mixed / np.abs(mixed).max()
