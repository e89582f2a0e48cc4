"""The value of `--frames`: `NAME=PATH`, then any of `,step=MS`, `,first=MS`, `,channels=a:b` and `,transposed`."""

import os
import re
from pathlib import Path
from typing import NamedTuple

from coartic.ingest.errors import CoarticError
from coartic.ingest.features.sets import BASE_NAMES
from coartic.ingest.files import StrPath
from coartic.ingest.timing import TICKS_PER_MS

_SHAPE = re.compile(r"(\w[\w.-]*)=(.+?)((?:, ?(?:\w+=[^,/]*|transposed))*)")
_MILLISECONDS = re.compile(r"(\d{1,5}(?:\.\d*)?) ?(?:ms)?")


class Request(NamedTuple):
    name: str
    path: str
    step: int | None = None
    first: int | None = None
    channels: tuple[str, ...] | None = None
    transposed: bool = False


def parse_request(text: str) -> Request:
    def wrong(cause: str) -> CoarticError:
        return CoarticError(f'--frames "{text}" {cause}; write it like "hubert=embeddings,step=20,first=12.5"')

    if (match := _SHAPE.fullmatch(text)) is None:
        raise wrong("needs a name and a path")
    if match[1] in BASE_NAMES:
        raise wrong("takes the name of a built-in feature set")
    settings = dict(part.strip().partition("=")[::2] for part in match[3].split(",")[1:])
    if unknown := settings.keys() - {"step", "first", "channels", "transposed"}:
        raise wrong(f"has {min(unknown)}, which is none of step, first, channels and transposed")
    ticks = {}
    for key in settings.keys() & {"step", "first"}:
        if (number := _MILLISECONDS.fullmatch(settings[key])) is None or (key == "step" and float(number[1]) < 0.1):
            raise wrong(f"needs its {key} in milliseconds")
        ticks[key] = round(float(number[1]) * TICKS_PER_MS)
    channels = tuple(settings["channels"].split(":")) if "channels" in settings else None
    if channels and (len(set(channels)) < len(channels) or not all(channels)):
        raise wrong("has a channel name that is empty or repeated")
    return Request(match[1], match[2], ticks.get("step"), ticks.get("first"), channels, "transposed" in settings)


def split_glob(path: str) -> tuple[str, str | None]:
    """Return a folder and the pattern of its files, as in `feats/*.mfc`, or a plain path and None."""
    folder, _, name = path.rpartition("/")
    return (folder or ".", name) if "*" in name else (path, None)


def anchored(text: str, root: StrPath) -> str:
    """Return a request that holds from any working folder. A path is sought in the corpus first, and moves with it."""
    request = parse_request(text)
    path = os.path.expanduser(request.path)  # noqa: PTH111
    if Path(path).is_absolute() or not (Path(root) / split_glob(path)[0]).exists():
        found, corpus = Path(os.path.abspath(path)), os.path.abspath(root)  # noqa: PTH100
        path = (found.relative_to(corpus) if found.is_relative_to(corpus) else found).as_posix()
    return f"{request.name}={path}{text[len(request.name) + 1 + len(request.path) :]}"
