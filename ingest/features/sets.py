"""The built-in feature sets: their names, channels and frame times."""

from dataclasses import dataclass
from typing import Literal, NamedTuple, Protocol

from coartic.ingest import limits
from coartic.ingest.errors import CoarticError
from coartic.ingest.timing import FrameGrid, samples_to_ticks

WINDOW_MS = 25
CEPSTRA = 13
MEL_BANDS = 23
FORMANTS = 4

Adapted = Literal["pitch", "formants"]  # the finest of a speaker's settings that a set depends on


class SpeakerSettings(NamedTuple):
    """The search ranges of `f0` and `formants`, in Hz."""

    pitch_floor: float = 75.0
    pitch_ceiling: float = 600.0
    formant_ceiling: float = 5500.0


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


class _Base(NamedTuple):
    units: dict[str, str]
    modifiers: tuple[str, ...] = ("smooth", "deltas")
    version: int = 1
    adapts: Adapted | None = None
    sonorants_only: bool = False


_CEPSTRAL = {f"c{n}": "" for n in range(CEPSTRA)}
_FORMANT_UNITS = {f"{kind}{n + 1}": "Hz" for kind in "fb" for n in range(FORMANTS)}
# Modifiers act in this order, whatever their order in a name.
_MEL_MODIFIERS = ("wiener", "rasta", "smooth", "deltas")

_BASES = {
    "mfcc": _Base(_CEPSTRAL, _MEL_MODIFIERS),
    "plp": _Base(_CEPSTRAL, _MEL_MODIFIERS),
    "fbank": _Base({f"mel{n + 1}": "ln power" for n in range(MEL_BANDS)}, _MEL_MODIFIERS),
    "f0": _Base({"f0": "Hz", "voicing": ""}, adapts="pitch"),
    "formants": _Base(_FORMANT_UNITS, adapts="formants", sonorants_only=True),
    "intensity": _Base({"intensity": "dB"}),
    "moments": _Base({"cog": "Hz", "spread": "Hz", "skewness": "", "kurtosis": ""}),
}
BASE_NAMES = tuple(_BASES)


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
    adapts: Adapted | None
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
    if rate < limits.ANALYSIS_RATES.start or not 1 <= step_ms <= 100:
        raise CoarticError(
            f"features need an analysis rate of {limits.ANALYSIS_RATES.start} Hz or more, and a step of 1 to 100 ms"
        )
    base = _BASES[base_name]
    for modifier in asked:
        if modifier not in base.modifiers:
            raise CoarticError(f'{base_name} has no modifier "+{modifier}"; choose among +{", +".join(base.modifiers)}')
    units = dict(base.units)
    if "deltas" in asked:
        for prefix, per in (("d", "/frame"), ("dd", "/frame²")):
            units |= {f"{prefix}_{channel}": unit and unit + per for channel, unit in base.units.items()}
    full_name = "+".join([base_name, *(modifier for modifier in base.modifiers if modifier in asked)])
    return FeatureSet(
        full_name, rate, step_ms, tuple(units), tuple(units.values()), base.version, base.adapts, base.sonorants_only
    )
