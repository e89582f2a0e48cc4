"""The files of a model, in the layout of Hugging Face. Only settings in JSON and weights in safetensors are read."""

import hashlib
import json
from pathlib import Path
from typing import Any

from coartic.ingest.errors import CoarticError, InputError
from coartic.ingest.stamps import content_stamp, file_stamp
from coartic.ingest.text import read_text, unreadable

CONFIG = "config.json"
INPUT_CONFIGS = ("preprocessor_config.json", "processor_config.json")
WEIGHTS = ("model.safetensors", "model.safetensors.index.json")  # whole, or a list of shards


def needs_extra() -> CoarticError:
    return CoarticError(
        "neural feature sets need PyTorch and Transformers; install them from the clone with: pip install '.[neural]'"
    )


def read_config(folder: Path) -> dict[str, Any]:
    return _read_object(folder / CONFIG)


def read_input_config(folder: Path) -> dict[str, Any]:
    """Return how the model wants its audio. A processor's file holds that as one of its parts."""
    settings = _read_object(_first_of(folder, INPUT_CONFIGS))
    part = settings.get("feature_extractor")
    return part if isinstance(part, dict) else settings


def weight_files(folder: Path) -> list[Path]:
    path = _first_of(folder, WEIGHTS)
    if path.suffix == ".safetensors":
        return [path]
    shards = _read_object(path).get("weight_map")
    names = sorted(set(map(str, shards.values()))) if isinstance(shards, dict) else []
    if not names or any(Path(name).name != name or Path(name).suffix != ".safetensors" for name in names):
        raise InputError(path, "must list safetensors files that lie beside it; save the model again")
    return [folder / name for name in names]


def require_files(folder: Path, model: str) -> None:
    if not _first_of(folder, WEIGHTS).is_file():
        raise CoarticError(
            f"{model} has no {WEIGHTS[0]}, and other formats can run code as they load; if you trust it, "
            "load it in Transformers, write it to a folder with `save_pretrained`, and name that folder"
        )
    if not _first_of(folder, INPUT_CONFIGS).is_file():
        raise CoarticError(
            f"{model} has no {INPUT_CONFIGS[0]}, which says how it wants its audio; "
            "put that of the model from which it was trained in a folder with its other files"
        )


def is_complete(folder: Path) -> bool:
    try:
        return all(path.is_file() for path in _used_files(folder))
    except InputError:
        return False


def files_stamp(folder: Path) -> str:
    """Change whenever the model may have, without reading it."""
    try:
        return content_stamp([file_stamp(path.stat()) for path in _used_files(folder)])
    except OSError as error:
        raise unreadable(error.filename, error) from None


def files_digest(folder: Path) -> str:
    """Digest every byte, since training may change only a few of the weights."""
    digests = []
    for path in _used_files(folder):
        try:
            with path.open("rb") as file:
                digests.append(hashlib.file_digest(file, "sha256").hexdigest())
        except OSError as error:
            raise unreadable(path, error) from None
    return content_stamp(digests)


def _used_files(folder: Path) -> list[Path]:
    return [folder / CONFIG, _first_of(folder, INPUT_CONFIGS), *weight_files(folder)]


def _first_of(folder: Path, names: tuple[str, ...]) -> Path:
    return next((folder / name for name in names if (folder / name).is_file()), folder / names[0])


def _read_object(path: Path) -> dict[str, Any]:
    try:
        settings = json.loads(read_text(path))
    except (ValueError, RecursionError):
        settings = None
    if not isinstance(settings, dict):
        raise InputError(path, "does not hold settings in JSON; copy or download the model again")
    return settings
