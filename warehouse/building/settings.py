"""The settings that decide a warehouse's contents. A build keeps the last build's, except those that it is given."""

import json
import os
import shlex
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, Literal

from coartic.ingest.corpus.options import CorpusOptions
from coartic.ingest.errors import CoarticError
from coartic.ingest.features.neural.names import model_of, model_requests, stored_items
from coartic.ingest.features.sets import (
    BASE_NAMES,
    Band,
    SpeakerSettings,
    UnknownFeatureSet,
    band_in,
    check_settings,
    feature_set,
)
from coartic.ingest.files import StrPath
from coartic.ingest.limits import ANALYSIS_RATES
from coartic.ingest.matrices.request import anchored
from coartic.ingest.phonology.named import LABEL_LISTS, labels_in, list_text
from coartic.warehouse.alignment.options import AlignOptions
from coartic.warehouse.runtime.options import READING, AligningKeywords, Names, names_in
from coartic.warehouse.runtime.signatures import Option, flag_of

_MEASURING = "Measuring"
_ADAPTS = "By default it adapts to each speaker."
_COMPONENTS = 12  # as many as the cepstra c1 to c12

_FILES = ("speaker_table", "lexicon", "extra_lexicon", "grapheme_table", "model")
_NAMES_OR_FILES = ("phone_set", "rules")
_SPELLINGS = ("lexicon", "graphemes", "grapheme_table", "phone_strings")  # a newly given one replaces the last


class SettingKeywords(AligningKeywords, total=False):
    """The options of `build` that it remembers."""

    features: Annotated[
        Names | None,
        Option(
            f"Among {', '.join(BASE_NAMES)}, each with optional +deltas or +smooth; by default mfcc. "
            "Or a neural model's name on Hugging Face, or its folder, with layers: facebook/wav2vec2-base-960h:0-12. "
            "Sets left out of the list are dropped.",
            "LIST",
            group=_MEASURING,
        ),
    ]
    components: Annotated[
        int | None,
        Option(
            f"The principal components kept of each neural layer; {_COMPONENTS} by default. 0 keeps the layer whole.",
            "N",
            group=_MEASURING,
        ),
    ]
    frames: Annotated[
        str | Sequence[str] | None,
        Option(
            "Import frames computed elsewhere; may be repeated. Add ,step=MS ,first=MS ,channels=a:b or ,transposed "
            "where the files do not say.",
            "NAME=PATH",
            group=_MEASURING,
        ),
    ]
    analysis_rate: Annotated[
        int | None, Option("The rate for all audio: 16000, or 8000 for telephone speech.", "HZ", group=_MEASURING)
    ]
    moments_band: Annotated[
        str | None,
        Option(
            "The frequencies of the spectral moments; by default from 750 Hz as high as the recordings reach, "
            "up to 16000.",
            "LOW-HIGH",
            group=_MEASURING,
        ),
    ]
    pitch_floor: Annotated[float | None, Option(f"The lowest F0 looked for. {_ADAPTS}", "HZ", group=_MEASURING)]
    pitch_ceiling: Annotated[float | None, Option(f"The highest F0 looked for. {_ADAPTS}", "HZ", group=_MEASURING)]
    formant_ceiling: Annotated[
        float | None, Option(f"The top of the range that holds five formants. {_ADAPTS}", "HZ", group=_MEASURING)
    ]
    min_stable: Annotated[
        int | None, Option("The fewest frames in each stable part of a fit; 1 by default.", "N", group=_MEASURING)
    ]
    pause_transitions: Annotated[bool | None, Option("Also fit transitions into and out of pauses.", group=_MEASURING)]
    preset: Annotated[
        Literal["default", "paper"] | None,
        Option(
            "`paper` follows the context-size paper: transitions with pauses, its tree, and a level `whole_triphone`.",
            group=_MEASURING,
        ),
    ]
    heldout: Annotated[bool | None, Option("Also store the held-out study and the predicted level.", group=_MEASURING)]
    coarticulation: Annotated[
        bool | None,
        Option(
            "Also store the figures of coarticulation, so that their reports and plots are quick.", group=_MEASURING
        ),
    ]
    speaker_table: Annotated[StrPath | None, Option("A table of speaker attributes.", "FILE", group=READING)]


@dataclass(frozen=True, kw_only=True)
class Settings:
    """The keywords above, as they are stored: checked, and with paths that hold from any working folder."""

    features: Sequence[str] = ("mfcc",)
    components: int = _COMPONENTS
    frames: Sequence[str] = ()
    analysis_rate: int | None = None
    moments_band: str | None = None
    min_stable: int = 1
    pause_transitions: bool = False
    preset: str = "default"
    phone_set: str | None = None
    pitch_floor: float | None = None
    pitch_ceiling: float | None = None
    formant_ceiling: float | None = None
    heldout: bool = False
    coarticulation: bool = False
    phone_tier: str | None = None
    word_tier: str | None = None
    speaker: str | None = None
    pattern: str | None = None
    labels: str | None = None
    audio_channel: str | None = None
    speaker_table: str | None = None
    encoding: str | None = None
    pause_labels: str | None = None
    noise_labels: str | None = None
    speech_labels: str | None = None
    lexicon: str | None = None
    graphemes: bool = False
    grapheme_table: str | None = None
    phone_strings: bool = False
    model: str | None = None
    rules: str | None = None
    language: str | None = None
    extra_lexicon: str | None = None

    def __post_init__(self) -> None:
        check_settings(self.pitch_floor, self.pitch_ceiling, self.formant_ceiling)
        try:
            for name in self.built_in_features:
                feature_set(name, 16000)
        except UnknownFeatureSet as error:
            raise CoarticError(f"{error}, or name a neural model as OWNER/NAME:LAYERS or ./FOLDER:LAYERS") from None
        model_requests(self.features)
        if self.components < 0:
            raise CoarticError("--components must be 1 or more, or 0 to keep each layer whole")
        if not self.features and not self.frames:
            raise CoarticError("--features is empty; name a feature set, such as mfcc")
        if self.min_stable < 1:
            raise CoarticError("--min-stable must be 1 or more")
        if self.analysis_rate is not None and self.analysis_rate not in ANALYSIS_RATES:
            raise CoarticError(
                f"--analysis-rate must be a multiple of {ANALYSIS_RATES.step} Hz, "
                f"from {ANALYSIS_RATES[0]} to {ANALYSIS_RATES[-1]}, such as 16000 or 44100"
            )
        if self.moments_band:
            band_in(self.moments_band)

    @property
    def fits_pauses(self) -> bool:
        return self.pause_transitions or self.preset == "paper"

    @property
    def built_in_features(self) -> list[str]:
        return [item for item in self.features if not model_of(item)]

    @property
    def band(self) -> Band | None:
        return band_in(self.moments_band) if self.moments_band else None

    @cached_property
    def reading(self) -> CorpusOptions:
        return CorpusOptions.of(asdict(self))

    @cached_property
    def aligning(self) -> AlignOptions:
        return AlignOptions.of(asdict(self))

    def to_json(self) -> str:
        return json.dumps(asdict(self))


def choose_settings(
    remembered: Mapping[str, Any], given: Mapping[str, Any], root: Path, *, realign: bool, retrain: bool
) -> Settings:
    """Lay the given settings, where they are not None, over the remembered ones."""
    settings = dict(remembered)
    if any(given.get(name) for name in _SPELLINGS):
        settings = {name: value for name, value in settings.items() if name not in _SPELLINGS}
        if given.get("phone_strings"):
            settings.pop("extra_lexicon", None)
        if not given.get("lexicon"):
            settings.pop("rules", None)
    if retrain:
        if given.get("model") and Path(given["model"]).exists():
            raise CoarticError(f"--retrain would replace {given['model']}; give --model a new name, or leave it out")
        settings.pop("model", None)
    renamed = {label for name in LABEL_LISTS for label in labels_in(given.get(name))}
    for name in LABEL_LISTS.keys() & settings.keys():  # a label that is given a new kind loses its last one
        settings[name] = list_text(label for label in labels_in(settings[name]) if label not in renamed) or None
    _require_files({name: value for name, value in settings.items() if given.get(name) is None})
    settings |= {name: _as_stored(name, value, root, remembered) for name, value in given.items() if value is not None}
    chosen = Settings(**settings)
    if given.get("pause_transitions") is False and chosen.fits_pauses:
        raise CoarticError("--preset paper fits pauses, so it takes no --no-pause-transitions; give --preset default")
    if (realign or (retrain and remembered.get("model"))) and not chosen.aligning.is_on:
        chosen = replace(chosen, phone_strings=True)
    if retrain and not chosen.aligning.is_on:
        raise CoarticError(
            "--retrain needs something to align; give --language, --lexicon, --graphemes or --phone-strings"
        )
    return chosen


def _require_files(remembered: Mapping[str, Any]) -> None:
    for name in (*_FILES, *_NAMES_OR_FILES):
        path = Path(remembered.get(name) or "")
        if name != "model" and path.is_absolute() and not path.exists():  # the aligner's step judges a lost model
            raise CoarticError(
                f"the last build's {flag_of(name)}, {path}, is not there; give {flag_of(name)} with its new place, "
                "or forget the last build's settings with --defaults"
            )


def remembered_options(remembered: Mapping[str, Any], given: Mapping[str, Any], settings: Settings) -> list[str]:
    """Return the options that hold only because the last build had them."""
    values = asdict(settings)
    return _as_options({name: values[name] for name in remembered if given.get(name) is None})


def forgotten_options(last: Mapping[str, Any], settings: Settings) -> list[str]:
    """Return the last build's options that are now back at their defaults."""
    values = asdict(settings)
    return _as_options({name: value for name, value in last.items() if _is_default(name, values[name])})


def _as_options(values: Mapping[str, Any]) -> list[str]:
    options = []
    for name, value in values.items():
        if _is_default(name, value):
            continue
        if value is True:
            options.append(flag_of(name))
            continue
        texts = value if name == "frames" else [",".join(value)] if name == "features" else [value]
        options += [
            f"{flag_of(name)} {shlex.quote(f'{text:g}' if isinstance(text, float) else str(text))}" for text in texts
        ]
    return options


def _is_default(name: str, value: Any) -> bool:
    default = getattr(Settings, name)
    return tuple(value) == default if isinstance(default, tuple) else (value or None) == (default or None)


def follow_corpus(settings: Mapping[str, Any], old_root: str, new_root: Path) -> dict[str, Any]:
    """Return the settings of a corpus that may have moved, with the files that moved with it at their new places."""
    followed = dict(settings)
    for name in (*_FILES, *_NAMES_OR_FILES):
        if settings.get(name):
            followed[name] = _followed(settings[name], old_root, new_root)
    if "features" in settings:
        followed["features"] = [
            item.replace(model, _followed(model, old_root, new_root), 1) if (model := model_of(item)) else item
            for item in settings["features"]
        ]
    return followed


def _followed(name: str, old_root: str, new_root: Path) -> str:
    path = Path(name)
    if path.is_absolute() and (path.is_relative_to(old_root) or not path.exists()):
        with suppress(ValueError):  # it lay on another drive
            moved = os.path.normpath(new_root.absolute() / os.path.relpath(path, old_root))
            if Path(moved).exists():
                return moved
    return name


def _as_stored(name: str, value: Any, root: Path, remembered: Mapping[str, Any]) -> Any:
    if name == "features":
        return stored_items(names_in(value), remembered.get("features", ()))
    if name in LABEL_LISTS:
        return list_text(labels_in(value)) or None
    if name == "frames":
        requests = [value] if isinstance(value, str) else value
        return [anchored(request, root) for request in requests if request]
    if value and (name in _FILES or (name in _NAMES_OR_FILES and Path(value).is_file())):
        return str(Path(value).absolute())
    if name in SpeakerSettings._fields:
        return float(value)
    if name in ("analysis_rate", "min_stable", "components"):
        return int(value)
    return value if isinstance(value, bool) else str(value)
