"""Turn a planted recording into sound: pulses and noise through a filter that changes every 5 ms."""

import zlib

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from coartic.ingest.demo.language import sound_of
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
    """Return a recording's 16-bit samples."""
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
    instants = np.interp(np.arange(1, int(cycles[-1])), cycles, np.arange(count))[:, None]
    places = instants.astype(int) + np.arange(-7, 9)
    shapes = np.sinc(places - instants) * np.cos(np.pi * (places - instants) / 16) ** 2
    pulses = np.bincount(places.ravel(), shapes.ravel(), count) * np.sqrt(RATE / f0) - np.sqrt(f0 / RATE)
    noise = np.random.default_rng(zlib.crc32(planted.targets.round().astype("<i4").tobytes())).standard_normal(count)
    voicing = planted.voicing_at(seconds) * (1 - _BREATH)
    return np.sqrt(voicing) * pulses + np.sqrt(1 - voicing) * noise


def _responses(planted: Planted, seconds: np.ndarray) -> np.ndarray:
    """Return the filter at each time. Levels move in dB, so that a boundary is midway on the ear's scale."""
    sounds = [sound_of(phone.label) for phone in planted.phones]
    table = np.array([(sound.level, np.log(sound.damping)) for sound in sounds])
    level, damping = planted.track(table, seconds).T
    upper = np.arange(3500, 7600 / planted.speaker.formant_scale, 1000) * planted.speaker.formant_scale
    formants = np.hstack([planted.formants_at(seconds), np.tile(upper, (len(seconds), 1))])
    radii = np.exp(-np.pi * _BANDWIDTHS[: formants.shape[1]] * np.exp(damping)[:, None] / RATE)
    first, second = (-2 * radii * np.cos(2 * np.pi * formants / RATE)).astype("f4"), (radii**2).astype("f4")
    delay = np.exp(-2j * np.pi * _HZ / RATE).astype(np.complex64)
    inverse = np.tile(1 - np.float32(0.95) * delay, (len(seconds), 1))  # the voice falls by 6 dB an octave
    for n in range(formants.shape[1]):
        inverse *= 1 + first[:, n, None] * delay + second[:, n, None] * delay**2

    peaks = np.array([s.peak_db * np.exp(-0.5 * ((_HZ - s.peak_hz) / (400 + s.peak_hz / 4)) ** 2) for s in sounds])
    position = planted.track(np.arange(len(sounds))[:, None], seconds)
    before = np.minimum(position[:, 0].astype(int), len(sounds) - 2)
    nepers, onward = (peaks * np.log(10) / 20).astype("f4"), (position - before[:, None]).astype("f4")
    responses = np.exp(nepers[before] * (1 - onward) + nepers[before + 1] * onward) / inverse
    gains = _VOWEL_RMS * 10 ** (level / 20) / np.sqrt(np.mean(np.abs(responses) ** 2, axis=1))
    return responses * gains.astype("f4")[:, None]
