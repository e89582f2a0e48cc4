"""Reads what was said from a table of transcriptions, or from a corpus's tiers.

A stretch is speech with no pause in it, or a row of a table. A rule's context never reaches outside one.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from coartic.ingest.corpus.utterances import cut
from coartic.ingest.errors import InputError, Problem, Problems
from coartic.ingest.phonology.labels import kind_of
from coartic.ingest.phonology.lexicon import Lexicon
from coartic.ingest.phonology.rules.inventory import Inventory
from coartic.ingest.records import Interval, Phone, Recording, Voice
from coartic.ingest.tables import LINE, column_name, read_table
from coartic.ingest.text import quoted

NAME_COLUMNS = ("recording", "utterance", "sentence", "id", "file")


class Transcription(NamedTuple):
    """A stretch's words and surface phones.

    Where tiers give them, `spans` holds each phone's start and end, and
    `owners` the index of the word that it lies in.
    """

    recording: str
    speaker: str
    words: Sequence[str]
    surface: Sequence[str]
    spans: Sequence[tuple[int, int]] | None = None
    owners: Sequence[int] | None = None

    def span_of(self, places: range | None) -> tuple[int | None, int | None]:
        if not self.spans or not places:
            return None, None
        return self.spans[places[0]][0], self.spans[places[-1]][1]


def table_stretches(
    path: Path,
    words_column: str,
    surface_column: str,
    lexicon: Lexicon,
    inventory: Inventory,
    problems: Problems,
    encoding: str | None,
) -> Iterator[Transcription]:
    """Yield a stretch for each row. Phones written without spaces are split by the longest spelling that fits."""
    words_column = column_name(words_column)
    surface_column = column_name(surface_column)
    table = read_table(path, words_column, surface_column, encoding=encoding)
    name_column = next((name for name in NAME_COLUMNS if name in table.columns and name != words_column), LINE)
    known = {*inventory.labels, *inventory.ignored}
    longest_first = sorted(known, key=len, reverse=True)
    one_phone = re.compile("|".join([*map(re.escape, longest_first), "."]))
    n_read = 0
    for row in table.iter_rows(named=True):
        chunks = [chunk for chunk in row[surface_column].split() if chunk in known or kind_of(chunk) != "pause"]
        phones = [phone for chunk in chunks for phone in one_phone.findall(chunk)]
        words = lexicon.words_of(row[words_column])
        unknown = [phone for phone in phones if phone not in known]
        if unknown:
            message = f"{quoted(unknown[0])} is no phone of the lexicon or the rules; add it to a `phones` line"
            problems.append(Problem(str(path), row[LINE], "error", message))
        elif not phones or not words:
            message = f"has nothing in the column {words_column if phones else surface_column}"
            problems.append(Problem(str(path), row[LINE], "error", message))
        else:
            n_read += 1
            yield Transcription(str(row[name_column]), row.get("speaker") or path.stem, words, phones)
    if n_read < table.height / 2:
        raise InputError(path, f"{problems[0].message} (most rows cannot be read)", problems[0].line)


def tier_stretches(recording: Recording, lexicon: Lexicon) -> Iterator[Transcription]:
    """Yield each run of words between pauses, or without a word tier each utterance. Unknown speech is left out."""
    for voice in recording.voices:
        for run in _runs(voice, recording.duration):
            phones = [phone for phone in phones_within(voice, run[0].start, run[-1].end) if phone.kind == "speech"]
            words = [lexicon.words_of(span.label) for span in run]
            starts = [span.start for span in run]
            owners = [bisect_right(starts, _middle(phone)) - 1 for phone in phones]
            yield Transcription(
                recording=recording.name,
                speaker=voice.speaker,
                words=[word for of_span in words for word in of_span],
                surface=[phone.phone for phone in phones],
                spans=[(phone.start, phone.end) for phone in phones],
                owners=owners if all(len(of_span) == 1 for of_span in words) else None,
            )


def phones_within(voice: Voice, start: int, end: int) -> list[Phone]:
    """Return the phones whose middles lie between two ticks."""
    first = bisect_left(voice.phones, start, key=_middle)
    return voice.phones[first : bisect_left(voice.phones, end, first, key=_middle)]


def _runs(voice: Voice, duration: int) -> list[Sequence[Interval]]:
    if not voice.words:
        return [[utterance] for utterance in voice.utterances if _is_plain_speech(utterance, voice)]
    words = [word for word in voice.words if _is_plain_speech(word, voice)]
    return [run.timed for run in cut(words, duration, long_gap=1)]


def _middle(phone: Phone) -> int:
    return (phone.start + phone.end) // 2


def _is_plain_speech(span: Interval, voice: Voice) -> bool:
    kinds = {phone.kind for phone in phones_within(voice, span.start, span.end)}
    return "speech" in kinds and "unknown" not in kinds
