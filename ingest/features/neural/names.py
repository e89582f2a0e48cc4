"""The items of `--features` that name a model and its layers, such as `facebook/wav2vec2-base-960h:0-3,6`."""

import os
import re
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from coartic.ingest.errors import CoarticError
from coartic.ingest.features.sets import BASE_NAMES

_LAYERS = re.compile(r"(\d{1,3})(?:-(\d{1,3}))?")
_ITEM = re.compile(r"(.+?)(?::([^:/\\]*))?")  # a drive's colon has a slash after it
_HUB_NAME = re.compile(r"\w[\w.-]*/\w[\w.-]*(@\w[\w./-]*)?", re.ASCII)
_HUB_PREFIX = "hf:"


class ModelRequest(NamedTuple):
    """`model` is a folder's absolute path, or a name on the hub with any `@revision`."""

    model: str
    layers: tuple[int, ...]  # none stands for the middle one


def is_folder(model: str) -> bool:
    return Path(model).is_absolute()


def short_name(model: str) -> str:
    return Path(model if is_folder(model) else model.partition("@")[0]).name


def joined_layers(feature_sets: Iterable[str]) -> list[str]:
    """Shorten a list of feature sets, writing each run of one model's layers as `--features` takes it."""
    joined: list[str] = []
    first = following = ""
    for name in feature_sets:
        if name == following:
            joined[-1] = f"{first}-{_split(name)[1]}"
        else:
            joined.append(name)
            first = name
        model, layer = _split(name)
        following = f"{model}:{int(layer) + 1}" if layer else ""
    return joined


def model_of(item: str) -> str | None:
    """Return the model that a stored item names, or None for a built-in set."""
    model, _ = _split(item)
    return model if is_folder(model) or _HUB_NAME.fullmatch(model) else None


def stored_items(parts: Iterable[str], last_items: Iterable[str] = ()) -> list[str]:
    """Return the parts of `--features` as items that hold from any working folder, each with all its layers.

    A model among `last_items` may be given by its short name, so that a feature set's own name asks for it again.
    """
    known = {short_name(model): model for model in map(model_of, last_items) if model}
    items: list[str] = []
    for part in parts:
        if _LAYERS.fullmatch(part) and items and _split(items[-1])[1]:
            items[-1] += f",{part}"
            continue
        name, layers = _split(part.removeprefix(_HUB_PREFIX))
        model = _hub_name(name) if part.startswith(_HUB_PREFIX) else _find_model(name, known)
        if model is None:
            items.append(part)
        else:
            items.append(model if layers is None else f"{model}:{layers}")
    return items


def model_requests(items: Iterable[str]) -> list[ModelRequest]:
    """Return the requests among stored items. Two models that would name their feature sets alike are refused."""
    requests = []
    owners: dict[str, str] = {}
    for item in items:
        if model := model_of(item):
            requests.append(ModelRequest(model, _layers_in(item)))
            owner = owners.setdefault(short_name(model), model)
            if owner != model:
                raise CoarticError(
                    f"--features: {owner} and {model} would both name their feature sets {short_name(model)}:LAYER; "
                    "give one of them as a folder, or a link to one, of another name"
                )
    return requests


def _split(item: str) -> tuple[str, str | None]:
    match = _ITEM.fullmatch(item)
    return (match[1], match[2]) if match else (item, None)


def _find_model(name: str, known: dict[str, str]) -> str | None:
    """Tell a model from a built-in set, and a folder from a name on the hub. What is in doubt stays off the hub."""
    first, slash, _ = name.partition("/")
    if name.lower().partition("+")[0].strip() in BASE_NAMES:
        return None
    path = Path(os.path.abspath(os.path.expanduser(name)))  # noqa: PTH100, PTH111 (a link keeps its own name)
    if os.path.isfile(path / "config.json"):  # noqa: PTH113 (which takes a name that is too long)
        return str(path)
    if name in known or name in known.values():
        return known.get(name, name)
    if not slash:
        return None
    if first.lower() in BASE_NAMES:
        raise CoarticError(f'unknown feature set "{name}"; put commas between the names')
    if not _HUB_NAME.fullmatch(name):
        raise CoarticError(f"--features: {name} is not a model's folder; name the one that holds its config.json")
    if os.path.isdir(first):  # noqa: PTH112
        raise CoarticError(
            f"--features: {name} is not a model's folder; name the one that holds its config.json, "
            f"or write {_HUB_PREFIX}{name} for the model on Hugging Face"
        )
    return name


def _hub_name(name: str) -> str:
    if not _HUB_NAME.fullmatch(name):
        raise CoarticError(f"--features: {name} is no name on Hugging Face; write it like facebook/wav2vec2-base-960h")
    return name


def _layers_in(item: str) -> tuple[int, ...]:
    model, text = _split(item)
    layers: list[int] = []
    for part in [] if text is None else text.split(","):
        ends = _LAYERS.fullmatch(part)
        span = range(int(ends[1]), int(ends[2] or ends[1]) + 1) if ends else None
        if not span:
            raise CoarticError(
                f'--features: "{text}" names no layers of {short_name(model)}; '
                "write them like :6 or :4,6,9 or :0-12, with no modifier"
            )
        layers += span
    return tuple(layers)
