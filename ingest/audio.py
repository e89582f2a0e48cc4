"""Audio of any format, told by its content, as samples on the 16-bit scale."""

import io
import os
import struct
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, BinaryIO, NamedTuple, Protocol

import numpy as np

from coartic.ingest import limits
from coartic.ingest.errors import InputError
from coartic.ingest.text import unreadable
from coartic.ingest.timing import ticks_to_samples

if TYPE_CHECKING:
    from soundfile import SoundFile

BLOCK_VALUES = 1 << 20
FULL_SCALE = 32768
TELEPHONE_RATE = 8000
WIDE_RATE = 16000
_HEADER_BYTES = 1024
_STREAMED_SIZE = 0x7FFF0000  # programs that write to a pipe put this size or more in the header


class AudioSource(Protocol):
    """Where a recording's sound lies. `path` stands for it in messages."""

    audio_file: str | None

    @property
    def path(self) -> str: ...

    def locate(self, path: str) -> str: ...


class AudioInfo(NamedTuple):
    rate: int
    channels: int
    samples: int
    cut_off: bool = False  # shorter than its header says
    pcm_offset: int | None = None  # of plain 16-bit samples, which need no decoder


def choose_rate(durations: Iterable[tuple[int, float]]) -> int:
    """Return the rate at which to analyse audio of these sample rates and durations.

    That is 8 kHz where most of it is telephone speech, and otherwise 16 kHz.
    """
    telephone_lead = sum(duration if rate < WIDE_RATE else -duration for rate, duration in durations)
    return TELEPHONE_RATE if telephone_lead > 0 else WIDE_RATE


def read_info(source: AudioSource) -> AudioInfo:
    """Read the header, and refuse audio that is empty or past the limits."""
    with _opened(source) as file:
        return _info(file, source.path)


def read_samples(source: AudioSource, rate: int, audio_channel: int = 0) -> np.ndarray:
    """Return one channel, counted from 1, or with 0 the mean of all, as float32 at `rate`.

    The file is converted a block at a time, so only the result is ever held whole.
    """
    with _opened(source) as file:
        info = _info(file, source.path)
        most_samples = info.samples * rate // info.rate + 2  # however the resampler rounds
        samples = np.empty(most_samples, np.float32)
        filled = 0
        for block in _converted_blocks(file, info, source.path, rate, audio_channel):
            samples[filled : filled + len(block)] = block
            filled += len(block)
    return samples[:filled]


def sample_blocks(source: AudioSource, rate: int, audio_channel: int = 0) -> Iterator[np.ndarray]:
    """Yield the samples of `read_samples` in order, about a million at a time."""
    with _opened(source) as file:
        for block in _converted_blocks(file, _info(file, source.path), source.path, rate, audio_channel):
            yield block.astype(np.float32, copy=False)


def read_span(source: AudioSource, start: int, end: int, audio_channel: int = 0) -> tuple[np.ndarray, int]:
    """Return the samples of `read_samples` between two ticks, at the file's own rate, and that rate."""
    with _opened(source) as file, _decoder(file, source.path) as sound:
        first, last = (min(ticks_to_samples(tick, sound.samplerate), sound.frames) for tick in (start, end))
        sound.seek(first)
        block = sound.read(last - first, "float32", always_2d=True) * FULL_SCALE
        if audio_channel > sound.channels:
            raise InputError(source.path, f"no longer has a channel {audio_channel}; build again")
        return _one_channel(block, audio_channel), sound.samplerate


@contextmanager
def _opened(source: AudioSource) -> Iterator[BinaryIO]:
    if source.audio_file is None:
        raise InputError(source.path, "has no audio; add a sound file of the same name")
    try:
        with open(source.locate(source.audio_file), "rb", buffering=0) as file:  # noqa: PTH123
            yield file
    except OSError as error:
        raise unreadable(source.path, error) from None


@contextmanager
def _decoder(file: BinaryIO, path: str) -> Iterator["SoundFile"]:
    import soundfile  # slow to load, and 16-bit WAV files do without it

    file.seek(0)
    try:
        # libsndfile closes the descriptor of a file that it rejects, so it gets its own.
        with soundfile.SoundFile(os.dup(file.fileno())) as sound:
            yield sound
    except soundfile.LibsndfileError as error:
        cause = error.error_string.removeprefix("Error : ").rstrip(".")
        raise InputError(path, f"cannot be read as audio ({cause}); copy it again, or convert it to WAV") from None


def _info(file: BinaryIO, path: str) -> AudioInfo:
    head = file.read(_HEADER_BYTES)
    if not head:
        raise InputError(path, "is empty; copy it again")
    if head.startswith(b"NIST_1A") and b"shorten" in head:
        raise InputError(path, "is shorten-coded SPHERE; convert it with `sph2pipe -f wav`")
    info, cut_off = _wav_info(head, os.fstat(file.fileno()).st_size)
    if info is None:
        with _decoder(file, path) as sound:
            info = AudioInfo(sound.samplerate, sound.channels, sound.frames, cut_off)
    if info.rate not in limits.SAMPLE_RATES:
        raise InputError(path, f"has a sample rate of {info.rate} Hz, outside 1 to 768 kHz; resample it")
    if info.channels > limits.AUDIO_CHANNELS:
        raise InputError(path, f"has {info.channels} channels, over the limit of {limits.AUDIO_CHANNELS}; extract one")
    if info.samples > limits.RECORDING_HOURS * 3600 * info.rate:
        raise InputError(path, f"states no length, or one over {limits.RECORDING_HOURS} hours; convert or split it")
    if info.samples == 0:
        raise InputError(path, "holds no samples; copy it again")
    return info


def _wav_info(head: bytes, file_size: int) -> tuple[AudioInfo | None, bool]:
    """Return the facts of a 16-bit WAV file, and whether a WAV file of any coding is cut off.

    libsndfile takes five times as long to open a file, and hides that one is cut off.
    """
    position = 12  # past "RIFF", the size and "WAVE"
    layout = None
    while head.startswith(b"RIFF") and position + 8 <= len(head):
        name, size = struct.unpack_from("<4sI", head, position)
        position += 8
        if name == b"fmt " and position + 16 <= len(head):
            layout = struct.unpack_from("<HHI6xH", head, position)
        elif name == b"data" and layout:
            coding, channels, rate, bits = layout
            cut_off = file_size - position < size < _STREAMED_SIZE
            if coding != 1 or bits != 16 or not channels or not size:
                return None, cut_off
            samples = min(size, file_size - position) // (2 * channels)
            return AudioInfo(rate, channels, samples, cut_off, position), cut_off
        position += size + size % 2
    return None, False


def _stored_blocks(file: BinaryIO, info: AudioInfo, path: str) -> Iterator[np.ndarray]:
    """Yield blocks of (samples, channels) on the 16-bit scale, at the file's own rate."""
    full_size = BLOCK_VALUES // info.channels
    sizes = [min(full_size, info.samples - first) for first in range(0, info.samples, full_size)]
    if info.pcm_offset is not None:
        file.seek(info.pcm_offset)
        for size in sizes:
            block = np.empty((size, info.channels), "<i2")
            if file.readinto(block) != block.nbytes:  # type: ignore[attr-defined]
                raise InputError(path, "changed while it was read; build again")
            yield block
        return
    with _decoder(file, path) as sound:
        for size in sizes:
            if sound.subtype == "PCM_16":
                yield sound.read(size, "int16", always_2d=True)
                continue
            block = sound.read(size, "float32", always_2d=True)
            if not np.abs(block).max(initial=0) <= 2 * FULL_SCALE:
                raise InputError(path, "holds samples that are infinite, huge or not numbers; export it again")
            yield block * FULL_SCALE


def _converted_blocks(file: BinaryIO, info: AudioInfo, path: str, rate: int, channel: int) -> Iterator[np.ndarray]:
    if channel > info.channels:
        raise InputError(path, f"has no channel {channel}, only {info.channels}; check --audio-channel")
    blocks = (_one_channel(block, channel) for block in _stored_blocks(file, info, path))
    if rate == info.rate:
        yield from blocks
        return
    import soxr  # loaded only for audio that needs it

    stream = soxr.ResampleStream(info.rate, rate, 1, dtype="float32")
    for block in blocks:
        yield stream.resample_chunk(np.ascontiguousarray(block, np.float32))
    yield stream.resample_chunk(np.empty(0, np.float32), last=True)


def _one_channel(block: np.ndarray, channel: int) -> np.ndarray:
    """Return a channel, counted from 1, or with 0 the mean of all."""
    if channel:
        return block[:, channel - 1]
    if block.shape[1] == 1:
        return block[:, 0]
    # Adding columns is ten times faster than a mean along the short axis.
    total = block[:, 0].astype(np.float32)
    for column in block.T[1:]:
        total += column
    return total / block.shape[1]


def encode(samples: np.ndarray, rate: int, file_format: str, subtype: str | None = None) -> bytes:
    """Return the content of a sound file. Writing that reports a full disk, which libsndfile does not."""
    import soundfile  # slow to load

    content = io.BytesIO()
    soundfile.write(content, samples, rate, subtype, format=file_format)
    return content.getvalue()
