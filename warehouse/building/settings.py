"""The settings that decide a warehouse's contents. A build keeps the last build's, except those that it is given."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, fields
from pathlib import Path
from typing import Any

from coartic.ingest.errors import CoarticError
from coartic.ingest.features.sets import check_settings, feature_set
from coartic.ingest.matrices.request import anchored
from coartic.ingest.options import CorpusOptions


@dataclass(frozen=True)
class Settings:
    features: tuple[str, ...] = ("mfcc",)
    frames: tuple[str, ...] = ()
    analysis_rate: int | None = None
    min_stable: int = 1
    pause_transitions: bool = False
    phone_set: str | None = None
    pitch_floor: float | None = None
    pitch_ceiling: float | None = None
    formant_ceiling: float | None = None
    heldout: bool = False
    reading: CorpusOptions = field(default_factory=CorpusOptions)

    def __post_init__(self) -> None:
        check_settings(self.pitch_floor, self.pitch_ceiling, self.formant_ceiling)
        for name in self.features:
            feature_set(name, 16000)
        if not self.features and not self.frames:
            raise CoarticError("--features is empty; name a feature set, such as mfcc")
        if self.min_stable < 1:
            raise CoarticError("--min-stable must be 1 or more")
        if self.analysis_rate is not None and self.analysis_rate not in range(4000, 96001, 1000):
            raise CoarticError("--analysis-rate must be a multiple of 1000 Hz, from 4000 to 96000")

    def to_json(self) -> str:
        flat = asdict(self)
        reading = flat.pop("reading")
        return json.dumps(flat | reading)


def choose_settings(stored: str | None, given: Mapping[str, Any], root: Path) -> Settings:
    """Lay the given settings, where they are not None, over the stored ones."""
    own = {option.name for option in fields(Settings)} - {"reading"}
    reading = {option.name for option in fields(CorpusOptions)}
    if unknown := sorted(given.keys() - own - reading):
        raise CoarticError(f"unknown setting {unknown[0]}; choose among {', '.join(sorted(own | reading))}")
    chosen = json.loads(stored or "{}") | {name: value for name, value in given.items() if value is not None}
    if isinstance(features := chosen.get("features"), str):
        chosen["features"] = [name.strip() for name in features.split(",") if name.strip()]
    if (frames := given.get("frames")) is not None:
        requests = [frames] if isinstance(frames, str) else frames
        chosen["frames"] = [anchored(request, root) for request in requests if request]
    if Path(given.get("phone_set") or "").is_file():
        chosen["phone_set"] = Path(chosen["phone_set"])
    chosen = {name: _plain(value) for name, value in chosen.items()}
    return Settings(
        **{name: chosen[name] for name in own & chosen.keys()},
        reading=CorpusOptions(**{name: chosen[name] for name in reading & chosen.keys()}),
    )


def _plain(value: Any) -> Any:
    """Return a value as it will be after a trip through JSON, so that stamps agree between builds."""
    if isinstance(value, Path):
        return str(value.absolute())
    return tuple(map(_plain, value)) if isinstance(value, list | tuple) else value
