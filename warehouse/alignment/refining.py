"""Places boundaries more finely than a frame."""

from collections.abc import Sequence

import numpy as np

from coartic.ingest.records import Phone
from coartic.ingest.timing import TICKS_PER_MS
from coartic.warehouse.alignment.guide.phone_map import PhoneGuide
from coartic.warehouse.alignment.guide.sound import RATE, ChannelSound, short_spectra, triangular_bank
from coartic.warehouse.models.boundaries import OTHER, PAUSE, SONORANT, STEP_MS, STOP, refine_boundaries

_STEP = round(STEP_MS * TICKS_PER_MS)
_HOP = round(STEP_MS * RATE / 1000)
_WIDTH = RATE // 100
_BANDS, _HIGHEST_HZ = 20, 7600
_FLOOR = 1e-3  # of a band's loud frames: a change further down than 30 dB is no boundary
_PRECISION = TICKS_PER_MS // 10
_KINDS = {"stop": STOP, "affricate": STOP} | dict.fromkeys(("vowel", "diphthong", "approximant", "trill"), SONORANT)


def refined_edges(phones: Sequence[Phone], sound: ChannelSound, guide: PhoneGuide) -> list[int]:
    """Return the new start of each phone or pause, which touch one another, and then the end of the last."""
    edges = [*(phone.start for phone in phones), phones[-1].end]
    frames = range(edges[0] // _STEP, min(edges[-1] // _STEP, len(sound.samples) // _HOP))
    if len(phones) < 2 or not frames:
        return edges
    bank = triangular_bank(_BANDS, 0, min(_HIGHEST_HZ, sound.highest_hz), _WIDTH)
    spectra = short_spectra(sound.samples, frames, _HOP, _WIDTH, bank, _FLOOR)[:, : len(frames)]
    kinds = [_kind(phone, guide) for phone in phones]
    moved = refine_boundaries(np.ascontiguousarray(spectra.T), np.array(edges) / _STEP - frames.start, np.array(kinds))
    ticks = np.round((moved[1:-1] + frames.start) * _STEP / _PRECISION).astype(np.int64) * _PRECISION
    refined = [edges[0], *ticks.tolist(), edges[-1]]
    return refined if np.diff(refined).min() > 0 else edges  # rounding can close a sliver


def _kind(phone: Phone, guide: PhoneGuide) -> int:
    if phone.kind == "pause":
        return PAUSE
    info = guide.info(phone.phone) if phone.kind == "speech" else None
    return _KINDS.get(info.broad_class, OTHER) if info else OTHER
