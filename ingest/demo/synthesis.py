"""Turn a planted recording into sound: pulses and noise through a filter that changes every 5 ms."""

import zlib

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from coartic.ingest.demo.language import Sound, sound_of
from coartic.ingest.demo.planning import Planted
from coartic.ingest.timing import ticks_to_samples

RATE = 16_000

_HOP = 80
_SIZE = 6 * _HOP
_LEAD = 16  # room for the frication filter, which spreads sound both ways in time
_VOWEL_RMS = 2500
_BREATH = 0.002  # the least share of noise in the source
_BANDWIDTHS = np.array([70, 90, 130, 180, 250, 300, 350, 400])
_HZ = np.fft.rfftfreq(_SIZE, 1 / RATE).astype(np.float32)


def synthesise(planted: Planted) -> np.ndarray:
    """Return a recording's 16-bit samples. Overlapping pieces of the source are each filtered, then added up."""
    count = ticks_to_samples(planted.duration, RATE)
    steps = count // _HOP + 2
    source = np.zeros((steps + 1) * _HOP, np.float32)
    source[_HOP : _HOP + count] = _source(planted, count)
    pieces = np.zeros((steps, _SIZE), np.float32)
    taper = np.sin(np.pi * (np.arange(2 * _HOP) + 0.5) / (2 * _HOP)) ** 2
    pieces[:, _LEAD : _LEAD + 2 * _HOP] = sliding_window_view(source, 2 * _HOP)[::_HOP] * taper.astype(np.float32)
    filtered = np.fft.irfft(np.fft.rfft(pieces) * _responses(planted, np.arange(steps) * _HOP / RATE))
    sound = np.zeros((steps + _SIZE // _HOP, _HOP), np.float32)
    for part in range(_SIZE // _HOP):
        sound[part : part + steps] += filtered[:, part * _HOP : (part + 1) * _HOP]
    return sound.ravel()[_HOP + _LEAD :][:count].round().clip(-32767, 32767).astype(np.int16)


def _source(planted: Planted, count: int) -> np.ndarray:
    """Return a white source of unit power: band-limited pulses and noise, mixed by the voicing."""
    seconds = np.arange(count) / RATE
    f0 = planted.f0_at(seconds)
    cycles = np.cumsum(f0) / RATE
    # A pulse starts each cycle, between two samples, so it is a tapered sinc on the 16 samples around it.
    instants = np.interp(np.arange(1, int(cycles[-1])), cycles, np.arange(count))[:, None]
    places = instants.astype(int) + np.arange(-7, 9)
    shapes = np.sinc(places - instants) * np.cos(np.pi * (places - instants) / 16) ** 2
    pulses = np.bincount(places.ravel(), shapes.ravel(), count) * np.sqrt(RATE / f0) - np.sqrt(f0 / RATE)
    seed = zlib.crc32(planted.targets.round().astype("<i4").tobytes())
    noise = np.random.default_rng(seed).standard_normal(count)
    voicing = planted.voicing_at(seconds) * (1 - _BREATH)
    return np.sqrt(voicing) * pulses + np.sqrt(1 - voicing) * noise


def _responses(planted: Planted, seconds: np.ndarray) -> np.ndarray:
    """Return the filter at each time. Levels move in dB, so that a boundary is midway on the ear's scale."""
    sounds = [sound_of(phone.label) for phone in planted.phones]
    table = np.array([(sound.level, np.log(sound.damping)) for sound in sounds])
    level, log_damping = planted.track(table, seconds).T
    responses = _frication(planted, sounds, seconds) / _inverse_tract(planted, np.exp(log_damping), seconds)
    gains = _VOWEL_RMS * 10 ** (level / 20) / np.sqrt(np.mean(np.abs(responses) ** 2, axis=1))
    return responses * gains.astype(np.float32)[:, None]


def _inverse_tract(planted: Planted, damping: np.ndarray, seconds: np.ndarray) -> np.ndarray:
    """Return (times, bins): one over the response of the voice's slope and a resonator for each formant."""
    scale = planted.speaker.formant_scale
    fixed_formants = np.arange(3500, 7600 / scale, 1000) * scale  # F4 and above
    formants = np.hstack([planted.formants_at(seconds), np.tile(fixed_formants, (len(seconds), 1))])
    radii = np.exp(-np.pi * _BANDWIDTHS[: formants.shape[1]] * damping[:, None] / RATE)
    one_back = (-2 * radii * np.cos(2 * np.pi * formants / RATE)).astype(np.float32)
    two_back = (radii**2).astype(np.float32)
    delay = np.exp(-2j * np.pi * _HZ / RATE).astype(np.complex64)
    inverse = np.tile(1 - np.float32(0.95) * delay, (len(seconds), 1))  # the voice falls by 6 dB an octave
    for n in range(formants.shape[1]):
        inverse *= 1 + one_back[:, n, None] * delay + two_back[:, n, None] * delay**2
    return inverse


def _frication(planted: Planted, sounds: list[Sound], seconds: np.ndarray) -> np.ndarray:
    """Return (times, bins): the gain of each phone's broad peak, which fades into the next phone's."""
    decibels = np.array(
        [sound.peak_db * np.exp(-0.5 * ((_HZ - sound.peak_hz) / (400 + sound.peak_hz / 4)) ** 2) for sound in sounds]
    )
    log_gains = (decibels * np.log(10) / 20).astype(np.float32)
    position = planted.track(np.arange(len(sounds))[:, None], seconds)  # 2.5 is midway between phones 2 and 3
    before = np.minimum(position[:, 0].astype(int), len(sounds) - 2)
    onward = (position - before[:, None]).astype(np.float32)
    return np.exp(log_gains[before] * (1 - onward) + log_gains[before + 1] * onward)
