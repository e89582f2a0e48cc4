"""Speakers and transcripts that are spelt in file names."""

import re
from collections.abc import Iterable

from coartic.ingest.corpus.layouts.pairing import AUDIO_SUFFIXES
from coartic.ingest.corpus.layouts.prompts import add_transcript
from coartic.ingest.corpus.layouts.walk import composed
from coartic.ingest.corpus.sources import Source
from coartic.ingest.errors import CoarticError, Problem

_FIELD = re.compile(r"\{(\w*)(?::(\d{1,3}))?\}|\*")
_MEANINGS = {"speaker": "speaker", "text": "text", "label": "text", "word": "text", "split": "split"}


def compile_pattern(pattern: str) -> re.Pattern[str]:
    """Compile a pattern for the end of a recording's name. `{speaker:3}` is three characters wide."""
    text = composed(pattern)
    if text.lower().endswith(AUDIO_SUFFIXES):
        text = text.rpartition(".")[0]
    parts = []
    position = 0
    seen = set()
    for field in _FIELD.finditer(text):
        name, width = field.groups("")
        any_length = "*?" if field[0] == "*" else "+?"
        body = f"[^/]{{{width}}}" if width else f"[^/]{any_length}"
        if meaning := _MEANINGS.get(name):
            body = f"(?P={meaning})" if meaning in seen else f"(?P<{meaning}>{body})"
            seen.add(meaning)
        parts += [re.escape(text[position : field.start()]), body]
        position = field.end()
    if not seen:
        raise CoarticError(
            f'the pattern "{pattern}" has no {{speaker}}, {{text}} or {{split}}; try "{{text}}_{{speaker}}_*"'
        )
    return re.compile("(?:^|/)" + "".join(parts) + re.escape(text[position:]) + r"\Z")


def apply_pattern(pattern: str, sources: Iterable[Source], problems: list[Problem]) -> list[Source]:
    """Return the sources whose names fit a pattern, with what it says of them."""
    compiled = compile_pattern(pattern)
    fitting = []
    for source in sources:
        match = compiled.search(source.name)
        if match is None:
            message = f'has a name that does not fit the pattern "{pattern}"; rename it, or change the pattern'
            problems.append(Problem(source.path, None, "error", message))
            continue
        fields = match.groupdict()
        if "speaker" in fields:
            source.speaker = fields["speaker"]
            source.speaker_rule = "pattern"
        if "text" in fields:
            add_transcript(source, fields["text"], source.path)
        source.split = fields.get("split", source.split)
        fitting.append(source)
    return fitting
