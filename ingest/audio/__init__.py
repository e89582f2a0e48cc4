"""Audio of any format, told by its content, as samples on the 16-bit scale."""

import io
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import TYPE_CHECKING, BinaryIO, NamedTuple, Protocol

import numpy as np

from coartic.ingest import limits
from coartic.ingest.audio.mp3 import Mp3, muted_start, scan_mp3
from coartic.ingest.audio.wav import completed_header, wav_data
from coartic.ingest.errors import InputError
from coartic.ingest.stamps import file_stamp
from coartic.ingest.text import unreadable
from coartic.ingest.timing import samples_to_ticks, ticks_to_samples

if TYPE_CHECKING:
    from coartic.ingest.audio.decoder import Decoder

BLOCK_VALUES = 1 << 20
FULL_SCALE = 32768
TELEPHONE_RATE = 8000
WIDE_RATE = 16000
_HEADER_BYTES = 1024
_ENDLESS_BYTES = 1 << 40  # libsndfile stops where it guesses from an MP3's size that the sound ends
_OPUS_LEAD_IN_SECONDS = 10  # its decoder never quite forgets where it started
_LOUDEST_FLOAT = 16  # 24 dB over full scale
_FILES_REMEMBERED = 256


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
    unstated_offset: int | None = None  # of other samples, in a WAV file whose header gives them no size
    is_scaled: bool = False  # holds floats that are on the 16-bit scale already
    mp3_frames: Mp3 | None = None

    @property
    def duration(self) -> int:
        """The length in ticks."""
        return samples_to_ticks(self.samples, self.rate)

    @property
    def seconds(self) -> float:
        return self.samples / self.rate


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
    with _opened(source) as file:
        info = _info(file, source.path)
        if audio_channel > info.channels:
            raise InputError(source.path, f"no longer has a channel {audio_channel}; build again")
        first, last = (min(ticks_to_samples(tick, info.rate), info.samples) for tick in (start, end))
        blocks = _stored_blocks(file, info, source.path, first, last) if first < last else ()
        parts = [_one_channel(block, audio_channel) for block in blocks]
    return np.concatenate([np.empty(0, np.float32), *parts], dtype=np.float32), info.rate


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
def _decoder(
    file: BinaryIO, path: str, unstated_offset: int | None = None, mp3_from: int | None = None
) -> Iterator["Decoder"]:
    """Open a file as it is, or as a WAV file whose samples reach its end, or as an MP3 that starts at a byte."""
    import soundfile  # slow to load, and 16-bit WAV files do without it

    from coartic.ingest.audio.decoder import Decoder, Spliced

    file.seek(0)
    content: Spliced | int
    if unstated_offset is not None:
        file_size = os.fstat(file.fileno()).st_size
        header = completed_header(file, unstated_offset, file_size - unstated_offset)
        content = Spliced(header, file, unstated_offset, file_size)
    elif mp3_from is not None:
        muted = muted_start(file, mp3_from)
        content = Spliced(muted, file, mp3_from + len(muted), _ENDLESS_BYTES)
    else:
        content = os.dup(file.fileno())  # libsndfile closes the descriptor of a file that it rejects
    try:
        with Decoder(content) as sound:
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
    wav = wav_data(file) if head.startswith(b"RIFF") else None
    cut_off = wav is not None and wav.cut_off
    if wav and wav.coding == 1 and wav.bits == 16 and wav.channels:
        info = AudioInfo(wav.rate, wav.channels, wav.size // (2 * wav.channels), cut_off, wav.offset)
    else:
        unstated_offset = wav.offset if wav and wav.size > wav.stated_size else None
        info = _decoded_info(file, path, cut_off, unstated_offset)
    if info.rate not in limits.SAMPLE_RATES:
        raise InputError(path, f"has a sample rate of {info.rate} Hz, outside 1 to 768 kHz; resample it")
    if info.channels > limits.AUDIO_CHANNELS:
        raise InputError(path, f"has {info.channels} channels, over the limit of {limits.AUDIO_CHANNELS}; extract one")
    if info.samples > limits.RECORDING_HOURS * 3600 * info.rate:
        raise InputError(path, f"states no length, or one over {limits.RECORDING_HOURS} hours; convert or split it")
    if info.samples == 0:
        raise InputError(path, "holds no samples; copy it again")
    return info


def _decoded_info(file: BinaryIO, path: str, cut_off: bool, unstated_offset: int | None) -> AudioInfo:
    with _decoder(file, path, unstated_offset) as sound:
        info = AudioInfo(sound.samplerate, sound.channels, sound.frames, cut_off, unstated_offset=unstated_offset)
        is_float = sound.subtype in ("FLOAT", "DOUBLE")
        is_mp3 = sound.format == "MP3"
    stamp = file_stamp(os.fstat(file.fileno()))
    if is_float:
        return info._replace(is_scaled=_is_scaled(file.name, stamp, path, unstated_offset))
    if is_mp3 and (frames := _mp3_frames(file.name, stamp)):
        return info._replace(samples=frames.samples, cut_off=frames.cut_off, mp3_frames=frames)
    return info


# These two pass over a whole file, which must not be repeated for each clip. The stamp only keys the cache.
@lru_cache(_FILES_REMEMBERED)
def _mp3_frames(location: str, stamp: str) -> Mp3 | None:
    with open(location, "rb") as file:  # noqa: PTH123
        return scan_mp3(file)


@lru_cache(_FILES_REMEMBERED)
def _is_scaled(location: str, stamp: str, path: str, unstated_offset: int | None) -> bool:
    """Tell whether floats reach 32,768 at full scale, not 1. A loud take or a click passes 1, but seldom far."""
    far_over = sounding = 0
    with open(location, "rb", buffering=0) as file, _decoder(file, path, unstated_offset) as sound:  # noqa: PTH123
        while (block := np.abs(sound.read(BLOCK_VALUES // sound.channels, "float32"))).size:
            sounding += int(np.count_nonzero(block))
            far_over += int(np.count_nonzero(block > _LOUDEST_FLOAT))
    return far_over > sounding / 100


def _stored_blocks(file: BinaryIO, info: AudioInfo, path: str, first: int, last: int) -> Iterator[np.ndarray]:
    """Yield the samples from `first` to before `last` as blocks of (samples, channels), on the 16-bit scale."""
    sizes = _block_sizes(last - first, info.channels)
    if info.pcm_offset is not None:
        file.seek(info.pcm_offset + 2 * info.channels * first)
        for size in sizes:
            block = np.empty((size, info.channels), "<i2")
            if file.readinto(block) != block.nbytes:  # type: ignore[attr-defined]
                raise InputError(path, "changed while it was read; build again")
            yield block
        return
    scale = 1 if info.is_scaled else FULL_SCALE
    with _decoder_at(file, info, path, first, last) as (sound, lead_in):
        for size in _block_sizes(lead_in, info.channels):
            sound.read(size, "float32")
        for size in sizes:
            if sound.subtype == "PCM_16":
                yield sound.read(size, "int16", always_2d=True)
                continue
            block = sound.read(size, "float32", always_2d=True)
            if not np.abs(block).max(initial=0) <= 2 * FULL_SCALE:
                raise InputError(path, "holds samples that are infinite, huge or not numbers; export it again")
            yield block * scale


def _block_sizes(samples: int, channels: int) -> list[int]:
    full_size = BLOCK_VALUES // channels
    return [min(full_size, samples - first) for first in range(0, samples, full_size)]


@contextmanager
def _decoder_at(file: BinaryIO, info: AudioInfo, path: str, first: int, last: int) -> Iterator[tuple["Decoder", int]]:
    """Yield a decoder that stands at or before a sample, and by how many samples it stands before it."""
    with _decoder(file, path, info.unstated_offset) as sound:
        if info.mp3_frames and (first or sound.frames < last):
            byte, lead_in = info.mp3_frames.lead_in(first)
            with _decoder(file, path, mp3_from=byte) as part:
                yield part, lead_in
            return
        lead_in = 0
        if sound.subtype == "OPUS":
            lead_in = min(first, _OPUS_LEAD_IN_SECONDS * info.rate)
        elif sound.subtype.startswith("MPEG") or not sound.can_seek():
            lead_in = first
        if first > lead_in:
            sound.seek(first - lead_in)
        yield sound, lead_in


def _converted_blocks(file: BinaryIO, info: AudioInfo, path: str, rate: int, channel: int) -> Iterator[np.ndarray]:
    if channel > info.channels:
        raise InputError(path, f"has no channel {channel}, only {info.channels}; check --audio-channel")
    blocks = (_one_channel(block, channel) for block in _stored_blocks(file, info, path, 0, info.samples))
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
