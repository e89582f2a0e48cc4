"""The value of `--frames`: `NAME=PATH`, then any of `,step=MS`, `,first=MS`, `,channels=a:b` and `,transposed`."""

import os
import re
from pathlib import Path
from typing import NamedTuple

from coartic.ingest.errors import CoarticError
from coartic.ingest.features.sets import BASE_NAMES
from coartic.ingest.files import StrPath
from coartic.ingest.timing import TICKS_PER_MS

_SHAPE = re.compile(r"(\w[\w.-]*(?::\d+)?)=(.+?)((?:, ?(?:\w+=[^,/]*|transposed))*)")
_MILLISECONDS = re.compile(r"(\d{1,5}(?:\.\d*)?) ?(?:ms)?")


class Request(NamedTuple):
    """A value of `--frames`, parsed. `step` and `first` are in ticks."""

    name: str
    path: str
    step: int | None = None
    first: int | None = None
    channels: tuple[str, ...] | None = None
    transposed: bool = False


def parse_request(text: str) -> Request:
    def wrong(cause: str) -> CoarticError:
        return CoarticError(f'--frames "{text}" {cause}; write it like "hubert=embeddings,step=20,first=12.5"')

    match = _SHAPE.fullmatch(text)
    if match is None:
        raise wrong("needs a name and a path")
    name, path, rest = match.groups()
    if name in BASE_NAMES:
        raise wrong("takes the name of a built-in feature set")
    settings = {}
    for part in rest.split(",")[1:]:
        key, _, value = part.strip().partition("=")
        settings[key] = value
    unknown = settings.keys() - {"step", "first", "channels", "transposed"}
    if unknown:
        raise wrong(f"has {min(unknown)}, which is none of step, first, channels and transposed")
    ticks = {}
    for key in settings.keys() & {"step", "first"}:
        number = _MILLISECONDS.fullmatch(settings[key])
        if number is None or (key == "step" and float(number[1]) < 0.1):
            raise wrong(f"needs its {key} in milliseconds")
        ticks[key] = round(float(number[1]) * TICKS_PER_MS)
    channels = tuple(settings["channels"].split(":")) if "channels" in settings else None
    if channels and (len(set(channels)) < len(channels) or not all(channels)):
        raise wrong("has a channel name that is empty or repeated")
    return Request(name, path, channels=channels, transposed="transposed" in settings, **ticks)


def split_glob(path: str) -> tuple[str, str | None]:
    """Return a folder and the pattern of its files, as in `feats/*.mfc`, or a plain path and None."""
    folder, _, name = path.rpartition("/")
    return (folder or ".", name) if "*" in name else (path, None)


def anchored(text: str, root: StrPath) -> str:
    """Return a request that holds from any working folder. A path is sought in the corpus first, and moves with it."""
    request = parse_request(text)
    path = os.path.expanduser(request.path)  # noqa: PTH111
    if Path(path).is_absolute() or not (Path(root) / split_glob(path)[0]).exists():
        found = Path(os.path.abspath(path))  # noqa: PTH100
        corpus = os.path.abspath(root)  # noqa: PTH100
        path = (found.relative_to(corpus) if found.is_relative_to(corpus) else found).as_posix()
    settings = text.removeprefix(f"{request.name}={request.path}")
    return f"{request.name}={path}{settings}"
