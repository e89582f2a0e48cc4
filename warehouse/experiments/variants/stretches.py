"""Stretches of speech with their words and surface phones, from a table of transcriptions or a corpus's tiers."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from coartic.ingest.errors import InputError, Problem
from coartic.ingest.phonology.labels import kind_of
from coartic.ingest.phonology.lexicon import Lexicon
from coartic.ingest.phonology.rules.inventory import Inventory
from coartic.ingest.records import Interval, Voice
from coartic.ingest.tables import LINE, column_name, read_table
from coartic.ingest.text import quoted

NAME_COLUMNS = ("recording", "utterance", "sentence", "id", "file")


class Transcription(NamedTuple):
    """`spans` holds each surface phone's start and end, where they are known."""

    recording: str
    speaker: str
    words: Sequence[str]
    surface: Sequence[str]
    spans: Sequence[tuple[int, int]] | None = None


def table_stretches(
    path: Path, words_column: str, surface_column: str, lexicon: Lexicon, inventory: Inventory, problems: list[Problem]
) -> Iterator[Transcription]:
    """Yield a stretch a row. Phones written without spaces are split by the longest spelling that fits."""
    words, surface = column_name(words_column), column_name(surface_column)
    table = read_table(path, words, surface, lines=True)
    name = next((column for column in NAME_COLUMNS if column in table.columns and column != words), LINE)
    spellings = {*inventory.labels, *inventory.ignored}
    spelling = re.compile("|".join([*map(re.escape, sorted(spellings, key=len, reverse=True)), "."]))
    n_read = 0
    for row in table.iter_rows(named=True):
        chunks = [chunk for chunk in row[surface].split() if chunk in spellings or kind_of(chunk) != "pause"]
        phones = [phone for chunk in chunks for phone in spelling.findall(chunk)]
        said = lexicon.words_of(row[words])
        if foreign := [phone for phone in phones if phone not in spellings]:
            message = f"{quoted(foreign[0])} is no phone of the lexicon or the rules; add it to a `phones` line"
        elif not phones or not said:
            message = f"has nothing in the column {words if phones else surface}"
        else:
            n_read += 1
            yield Transcription(str(row[name]), row.get("speaker") or path.stem, said, phones)
            continue
        problems.append(Problem(str(path), row[LINE], "error", message))
    if 2 * n_read < table.height:
        raise InputError(path, f"{problems[0].message} (most rows cannot be read)", problems[0].line)


def tier_stretches(recording: str, voice: Voice, lexicon: Lexicon) -> Iterator[Transcription]:
    """Yield each run of words between pauses, or without a word tier each utterance. Unknown speech is left out."""
    middles = [phone.start + phone.end for phone in voice.phones]
    runs: list[list[Interval]] = []

    def within(first: Interval, last: Interval) -> slice:
        return slice(bisect_left(middles, 2 * first.start), bisect_left(middles, 2 * last.end))

    for span in voice.words or voice.utterances:
        kinds = {phone.kind for phone in voice.phones[within(span, span)]}
        if "unknown" in kinds or "speech" not in kinds:
            continue
        if voice.words and runs and runs[-1][-1].end == span.start:
            runs[-1].append(span)
        else:
            runs.append([span])
    for run in runs:
        phones = [phone for phone in voice.phones[within(run[0], run[-1])] if phone.kind == "speech"]
        words = [word for span in run for word in lexicon.words_of(span.label)]
        yield Transcription(
            recording, voice.speaker, words, [p.phone for p in phones], [(p.start, p.end) for p in phones]
        )
