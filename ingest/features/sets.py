"""Describes a feature set from its name: its channels, units and frame times."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol

import numpy as np

from coartic.ingest import limits
from coartic.ingest.errors import CoarticError
from coartic.ingest.features.registry import BASE_SETS, Adapted
from coartic.ingest.timing import TICKS_PER_MS, FrameGrid

WINDOW_MS = 25
BASE_NAMES = BASE_SETS.keys()


class UnknownFeatureSet(CoarticError):
    """A name that is none of the built-in sets."""


class SpeakerSettings(NamedTuple):
    """The search ranges of `f0` and `formants`, in Hz."""

    pitch_floor: float = 75.0
    pitch_ceiling: float = 600.0
    formant_ceiling: float = 5500.0


class Band(NamedTuple):
    """The frequencies over which spectral moments are taken, in Hz."""

    low: int
    high: int


def band_in(text: str) -> Band:
    """Read a band such as `750-11000`."""
    edges = re.fullmatch(r"\s*(\d{1,5})\s*[-,:]\s*(\d{1,5})\s*", text)
    if not edges or not int(edges[1]) + 500 <= int(edges[2]) <= 24_000:
        raise CoarticError(
            f'--moments-band "{text}" is not understood; give LOW-HIGH in Hz, at least 500 apart and up to 24000, '
            "such as 750-11000"
        )
    return Band(int(edges[1]), int(edges[2]))


def widest_band(highest_hz: float) -> Band:
    """Return the usual band for sound that reaches a frequency. Voicing and hum lie below it, and only hiss above."""
    return Band(750, int(np.clip(highest_hz, 1500, 16_000)))


def check_settings(
    pitch_floor: float | None = None, pitch_ceiling: float | None = None, formant_ceiling: float | None = None
) -> None:
    """Refuse settings that no voice needs, such as a ceiling in kHz. `None` is a setting left to adapt."""
    for name, hz, low, high in (
        ("pitch floor", pitch_floor, 30, 600),
        ("pitch ceiling", pitch_ceiling, 80, 2000),
        ("formant ceiling", formant_ceiling, 3000, 12000),
    ):
        if hz is not None and not low <= hz <= high:
            raise CoarticError(f"a {name} of {hz:g} Hz is out of range; give {low} to {high} Hz")
    if pitch_floor is not None and pitch_ceiling is not None and pitch_floor >= pitch_ceiling:
        raise CoarticError(f"the pitch floor ({pitch_floor:g} Hz) must be below the ceiling ({pitch_ceiling:g} Hz)")


class FrameSet(Protocol):
    """What a warehouse needs to know of any feature set, computed here or imported. Its `repr` shows its recipe."""

    @property
    def name(self) -> str: ...

    @property
    def channels(self) -> tuple[str, ...]: ...

    @property
    def units(self) -> tuple[str, ...]: ...

    @property
    def grid(self) -> FrameGrid: ...

    @property
    def adapts(self) -> Adapted | None: ...

    @property
    def sonorants_only(self) -> bool: ...


@dataclass(frozen=True)
class FeatureSet:
    """A computed set with its modifiers, at one analysis rate and step. All such sets have the same frame times.

    Its `repr` and its `band` make the stamp by which a build knows its frames.
    """

    name: str
    rate: int
    step_ms: float
    channels: tuple[str, ...]
    units: tuple[str, ...]
    version: int
    adapts: Adapted | None
    sonorants_only: bool
    measure: str = field(repr=False)  # moving the code changes no frame
    band: Band | None = field(default=None, repr=False)

    @property
    def modifiers(self) -> list[str]:
        return self.name.split("+")[1:]

    @property
    def width(self) -> int:
        """The window in samples. It rounds down, as in Kaldi."""
        return self.rate * WINDOW_MS // 1000

    @property
    def step_samples(self) -> float:
        """The step in samples. It is not rounded, so that frames have the same times at every rate."""
        return self.rate * self.step_ms / 1000

    @property
    def grid(self) -> FrameGrid:
        return FrameGrid(WINDOW_MS * TICKS_PER_MS // 2, round(self.step_ms * TICKS_PER_MS))

    def centres(self, frames: range) -> np.ndarray:
        """Return the frames' times, in samples."""
        return np.arange(frames.start, frames.stop) * self.step_samples + self.rate * WINDOW_MS / 2000

    def frame_count(self, samples: int) -> int:
        return max(0, int((samples - self.width) // self.step_samples) + 1)


def feature_set(name: str, rate: int, step_ms: float = 5, band: Band | None = None) -> FeatureSet:
    """Describe a set such as `mfcc` or `mfcc+deltas`, for audio at an analysis rate. `band` is for `moments`."""
    base_name, *asked = (part.strip() for part in name.lower().split("+"))
    if base_name not in BASE_SETS:
        raise UnknownFeatureSet(f'unknown feature set "{name}"; choose among {", ".join(BASE_SETS)}')
    if rate < limits.ANALYSIS_RATES.start or not 1 <= step_ms <= 100:
        raise CoarticError(
            f"features need an analysis rate of {limits.ANALYSIS_RATES.start} Hz or more, and a step of 1 to 100 ms"
        )
    base = BASE_SETS[base_name]
    for modifier in asked:
        if modifier not in base.modifiers:
            raise CoarticError(f'{base_name} has no modifier "+{modifier}"; choose among +{", +".join(base.modifiers)}')
    units = dict(base.units)
    if "deltas" in asked:
        for prefix, per in (("d", "/frame"), ("dd", "/frame²")):
            units |= {f"{prefix}_{channel}": unit + per if unit else "" for channel, unit in base.units.items()}
    full_name = "+".join([base_name, *(modifier for modifier in base.modifiers if modifier in asked)])
    return FeatureSet(
        name=full_name,
        rate=rate,
        step_ms=step_ms,
        channels=tuple(units),
        units=tuple(units.values()),
        version=base.version,
        adapts=base.adapts,
        sonorants_only=base.sonorants_only,
        measure=base.measure,
        band=(band or widest_band(rate / 2)) if base.has_band else None,
    )
