"""The settings that decide a warehouse's contents. A build keeps the last build's, except those that it is given."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, fields
from pathlib import Path
from typing import Any

from coartic.ingest.corpus.options import CorpusOptions
from coartic.ingest.errors import CoarticError
from coartic.ingest.features.sets import SpeakerSettings, check_settings, feature_set
from coartic.ingest.matrices.request import anchored
from coartic.warehouse.alignment.options import AlignOptions

_FILES = ("phone_set", "speaker_table", "lexicon", "grapheme_table", "rules", "model")
_SPELLINGS = ("lexicon", "graphemes", "grapheme_table", "phone_strings")  # a newly given one replaces the last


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
    aligning: AlignOptions = field(default_factory=AlignOptions)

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
        groups = [flat.pop(name) for name in ("reading", "aligning")]
        return json.dumps(flat | groups[0] | groups[1])


def choose_settings(stored: str | None, given: Mapping[str, Any], root: Path, last_root: str | None) -> Settings:
    """Lay the given settings, where they are not None, over the stored ones."""
    names = [{each.name for each in fields(kind)} for kind in (Settings, CorpusOptions, AlignOptions)]
    names[0] -= {"reading", "aligning"}
    if unknown := sorted(given.keys() - (known := set().union(*names))):
        raise CoarticError(f"unknown setting {unknown[0]}; choose among {', '.join(sorted(known))}")
    chosen = json.loads(stored or "{}")
    for name in _FILES:
        if chosen.get(name) and last_root and Path(chosen[name]).is_relative_to(last_root):
            moved = root.absolute() / Path(chosen[name]).relative_to(last_root)
            chosen[name] = str(moved) if moved.exists() else chosen[name]
    if any(given.get(name) for name in _SPELLINGS):
        chosen = {name: value for name, value in chosen.items() if name not in _SPELLINGS}
    chosen |= {name: _as_stored(name, value, root) for name, value in given.items() if value is not None}
    chosen = {name: tuple(value) if isinstance(value, list) else value for name, value in chosen.items()}
    own, reading, aligning = ({name: chosen[name] for name in group & chosen.keys()} for group in names)
    return Settings(**own, reading=CorpusOptions(**reading), aligning=AlignOptions(**aligning))


def _as_stored(name: str, value: Any, root: Path) -> Any:
    """Return a value as it will come back from JSON, and in a form that holds from any working folder."""
    if name == "features":
        return [each.strip() for each in (value.split(",") if isinstance(value, str) else value) if each.strip()]
    if name == "frames":
        return [anchored(request, root) for request in ([value] if isinstance(value, str) else value) if request]
    if name in _FILES and value and (name not in ("phone_set", "rules") or Path(value).is_file()):
        return str(Path(value).absolute())
    if name in SpeakerSettings._fields:
        return float(value)
    return str(value) if isinstance(value, Path) else value
