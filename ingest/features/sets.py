"""The built-in feature sets: their names, channels and frame times."""

from dataclasses import dataclass
from typing import NamedTuple

from coartic.ingest.errors import CoarticError
from coartic.ingest.timing import FrameGrid, samples_to_ticks

WINDOW_MS = 25
CEPSTRA = 13
MEL_BANDS = 23


class SpeakerSettings(NamedTuple):
    """The search ranges of `f0` and `formants`, in Hz."""

    pitch_floor: float = 75.0
    pitch_ceiling: float = 600.0
    formant_ceiling: float = 5500.0


class _Base(NamedTuple):
    units: dict[str, str]
    version: int = 1
    adapts: bool = False
    sonorants_only: bool = False


_BASES = {
    "mfcc": _Base({f"c{n}": "" for n in range(CEPSTRA)}),
}
_MODIFIERS = ("deltas",)


@dataclass(frozen=True)
class FeatureSet:
    """A stream of frames. Every built-in set of one rate and step has the same frame times.

    A set that `adapts` depends on `SpeakerSettings`. One for `sonorants_only` means nothing in pauses and
    obstruents. `version` rises when a release changes the values.
    """

    name: str
    rate: int
    step_ms: float
    channels: tuple[str, ...]
    units: tuple[str, ...]
    version: int
    adapts: bool
    sonorants_only: bool

    @property
    def base(self) -> str:
        return self.name.split("+")[0]

    @property
    def modifiers(self) -> list[str]:
        return self.name.split("+")[1:]

    @property
    def width(self) -> int:
        """The window in samples. It and the hop round down, as in Kaldi."""
        return self.rate * WINDOW_MS // 1000

    @property
    def hop(self) -> int:
        return int(self.rate * self.step_ms / 1000)

    @property
    def grid(self) -> FrameGrid:
        return FrameGrid(samples_to_ticks(self.width, 2 * self.rate), samples_to_ticks(self.hop, self.rate))

    def frame_count(self, samples: int) -> int:
        return max(0, (samples - self.width) // self.hop + 1)


def feature_set(name: str, rate: int, step_ms: float = 5) -> FeatureSet:
    """Describe a set such as `mfcc` or `mfcc+deltas`, for audio at an analysis rate."""
    base_name, *asked = (part.strip() for part in name.lower().split("+"))
    if base_name not in _BASES:
        raise CoarticError(f'unknown feature set "{name}"; choose among {", ".join(_BASES)}')
    for modifier in asked:
        if modifier not in _MODIFIERS:
            raise CoarticError(f'unknown modifier "+{modifier}" in "{name}"; choose among +{", +".join(_MODIFIERS)}')
    base = _BASES[base_name]
    units = dict(base.units)
    if "deltas" in asked:
        for prefix, per in (("d", "/frame"), ("dd", "/frame²")):
            units |= {f"{prefix}_{channel}": unit and unit + per for channel, unit in base.units.items()}
    full_name = "+".join([base_name, *(modifier for modifier in _MODIFIERS if modifier in asked)])
    return FeatureSet(
        full_name, rate, step_ms, tuple(units), tuple(units.values()), base.version, base.adapts, base.sonorants_only
    )
