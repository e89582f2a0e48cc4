"""Label files that serve many recordings: CTMs and HTK's master label files.

They are only divided here. Each share is parsed with its recording, so a fault costs that recording alone.
"""

import re
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import groupby
from statistics import median
from typing import NamedTuple

from coartic.ingest import limits
from coartic.ingest.corpus.layouts.catalogue import Catalogue, Place
from coartic.ingest.corpus.layouts.prompts import add_transcript
from coartic.ingest.corpus.layouts.walk import Entry
from coartic.ingest.corpus.sources import LabelSource
from coartic.ingest.errors import InputError, Problem
from coartic.ingest.labels.ctm import CtmPart, channel_number, no_channel, parse_ctm
from coartic.ingest.labels.htk import escape_encoding
from coartic.ingest.labels.lab import has_times, parse_timed, unescaped, untimed_words
from coartic.ingest.labels.sizes import too_many
from coartic.ingest.phonology.labels import kind_of, role_of_labels
from coartic.ingest.records import Role
from coartic.ingest.stamps import content_stamp
from coartic.ingest.text import numbered_lines, quoted

_SAMPLE_LINES = 5000
_LONGEST_USUAL_PHONE = 0.2  # seconds, as a median
_UNTIMED_PHONES = re.compile(r"^(?:sil|sp|\S+-\S+\+\S+)$", re.MULTILINE)

# Consecutive lines about one recording, whose id is the first group.
_CTM_SHARE = re.compile(r"(\S++).*+(?:\s++\1[ \t].*+)*+")
_MLF_SHARE = re.compile(r"(?=(\S.*+))(?:#!MLF!#.*+|.*+(?:\n(?![ \t]*+\.[ \t]*+$).*+)*+(?:\n.*+)?)", re.MULTILINE)


class _CtmBlock(NamedTuple):
    """Consecutive lines of a CTM that have the same id and channel."""

    key: str
    channel: str
    text: str
    lines: Sequence[int]


def read_ctm(catalogue: Catalogue, entry: Entry) -> None:
    earlier_problems = len(catalogue.problems)
    blocks = []
    sample: list[list[str]] = []  # the fields of the first lines
    numbered = _lines_within_limit(catalogue, entry, catalogue.text(entry), _CTM_SHARE)
    rows = (row for row in numbered if not row[1].startswith(";;"))
    for first_fields, run in groupby(rows, lambda row: row[1].split(None, 2)[:2]):
        lines, texts = zip(*run, strict=True)
        blocks.append(_CtmBlock(first_fields[0], first_fields[-1], "\n".join(texts), array("I", lines)))
        wanted = max(_SAMPLE_LINES - len(sample), 0)
        sample += (fields for fields in map(str.split, texts[:wanted]) if len(fields) > 4)
    if not sample and len(catalogue.problems) > earlier_problems:
        return  # all of it was over the limit
    if not sample:
        raise InputError(entry.path, "has no line of the form `recording channel start duration label`; write it again")
    role, symbols = _role_and_symbols(catalogue, entry, sample)
    from_zero = any(block.channel == "0" for block in blocks)
    has_one_channel = len({block.channel for block in blocks}) == 1
    shares: defaultdict[str, list[CtmPart]] = defaultdict(list)
    for block in blocks:
        with catalogue.reading():
            place = _place_of(catalogue, entry, block, from_zero, has_one_channel)
            if catalogue.sources.get(place.source.name) is place.source:  # else wav.scp's line for it was refused
                is_kaldis = block.channel.isdecimal() or bool(catalogue.places)
                is_filler = has_one_channel and is_kaldis and place.source.name not in catalogue.channel_speakers
                part = CtmPart(block.text, block.lines, place.audio_channel, place.start, place.speaker, is_filler)
                shares[place.source.name].append(part)
    table_stamp = content_stamp(role, symbols)
    for name, parts in shares.items():
        stamp = content_stamp(table_stamp, [part._replace(lines=()) for part in parts])
        load = partial(parse_ctm, parts, entry.path, role, symbols)
        catalogue.sources[name].labels.append(LabelSource(entry.path, stamp, load, follows_pipe=True))


def _place_of(catalogue: Catalogue, entry: Entry, block: _CtmBlock, from_zero: bool, has_one_channel: bool) -> Place:
    """Return what a CTM's id and channel stand for. Kaldi writes the channel 1 throughout, so turns overrule it."""
    channel = channel_number(block.channel, from_zero)
    side = catalogue.sides.get((block.key, channel or block.channel)) if catalogue.is_whole(block.key) else None
    if side is None and channel is None:
        raise no_channel(block.channel, entry.path, block.lines[0])
    place = Place(side) if side else catalogue.find(block.key, entry, block.lines[0], is_timed=True)
    if place.audio_channel:
        return place
    speakers_by_channel = catalogue.channel_speakers.get(place.source.name)
    if place.is_utterance or not speakers_by_channel:
        return place._replace(audio_channel=channel or 0)
    if has_one_channel and channel == 1:
        return place
    speakers = speakers_by_channel.get(channel or 0, set())
    return place._replace(audio_channel=channel or 0, speaker=next(iter(speakers)) if len(speakers) == 1 else None)


def _lines_within_limit(
    catalogue: Catalogue, entry: Entry, text: str, share: re.Pattern[str]
) -> Iterator[tuple[int, str]]:
    """Yield a list's numbered lines, but for those of any id that has too many, which is reported."""
    if text.count("\n") + 1 < limits.RECORDING_INTERVALS:
        yield from numbered_lines(text)
        return
    sizes: Counter[str] = Counter()
    spans: defaultdict[str, list[tuple[int, int]]] = defaultdict(list)
    for match in share.finditer(text):
        sizes[match[1]] += text.count("\n", *match.span()) + 1
        spans[match[1]].append(match.span())
    refused = [key for key, size in sizes.items() if size >= limits.RECORDING_INTERVALS]
    catalogue.problems += (too_many(entry.path, sizes[key], quoted(key.strip('"'))).as_problem() for key in refused)
    gaps = sorted(span for key in refused for span in spans[key])
    spans.clear()
    position = lines_before = 0
    for start, end in [*gaps, (len(text), len(text))]:
        yield from ((lines_before + number, line) for number, line in numbered_lines(text[position:start]))
        lines_before += text.count("\n", position, end)
        position = end


def _role_in_name(entry: Entry) -> Role | None:
    words = re.split(r"[\W_\d]+", entry.stem.lower())
    if {"phone", "phones", "phn", "phoneme", "phonemes"}.intersection(words):
        return "phones"
    return "words" if {"word", "words", "wrd"}.intersection(words) else None


def _role_and_symbols(
    catalogue: Catalogue, entry: Entry, sample: list[list[str]]
) -> tuple[Role, dict[str, str] | None]:
    """Return what a CTM labels, by its name or else its first lines, and the table of its integer labels."""
    labels = [label for _, _, _, _, label, *_ in sample]
    spoken = [duration for _, _, _, duration, label, *_ in sample if kind_of(label) == "speech"]
    durations = [float(duration) for duration in spoken if duration.replace(".", "", 1).isdecimal()]
    is_slow = median(durations or [0]) > _LONGEST_USUAL_PHONE
    role = _role_in_name(entry) or ("words" if is_slow else role_of_labels(labels))
    if not all(label.isdecimal() for label in labels):
        return role, None
    if table := catalogue.nearest(f"{role}.txt", entry):
        rows = [text.split() for _, text in catalogue.lines(table)]
        return role, {row[-1]: row[0] for row in rows}
    if role == "phones" and len(set(labels)) > 4:  # SAMPA has a few phones that are digits
        raise InputError(entry.path, "has integers for phones; put the model's phones.txt beside it")
    return role, None


def read_mlf(catalogue: Catalogue, entry: Entry) -> None:
    text = catalogue.text(entry)
    encoding = escape_encoding(text, entry.path, catalogue.encoding)
    rows = _lines_within_limit(catalogue, entry, text, _MLF_SHARE)
    if next(rows, (1, ""))[1] != "#!MLF!#":
        raise InputError(entry.path, "does not start with #!MLF!#; add that line", 1)
    untimed = 0
    for line, heading in rows:
        if heading == "#!MLF!#":
            continue
        with catalogue.reading():
            if re.search(r'"\s++[-=]>', heading):
                raise InputError(entry.path, "points to a folder of label files; put them in the corpus instead", line)
            body = _mlf_body(rows, line)
            if body is None:
                raise InputError(entry.path, f"{heading[:80]} is cut off before its closing `.`; copy it again", line)
            if not _add_mlf_entry(catalogue, entry, line, unescaped(heading, encoding), body, encoding):
                untimed += 1
    if untimed:
        message = f"has phones without times for {untimed} recordings, which were not read; align them first"
        catalogue.problems.append(Problem(entry.path, None, "warning", message))


def _mlf_body(rows: Iterator[tuple[int, str]], heading_line: int) -> str | None:
    """Take an entry's lines up to its closing `.`, or return None if the file ends first."""
    body: list[str] = []
    for line, text in rows:
        if text == ".":
            return "\n".join(body)
        blank_lines = line - heading_line - 1 - len(body)  # put back, so that messages name the right line
        body += [""] * blank_lines + [text]
    return None


def _add_mlf_entry(catalogue: Catalogue, entry: Entry, line: int, key: str, body: str, encoding: str) -> bool:
    """Give a recording its labels or transcript. Return False for phones without times, which are neither."""
    if inner := re.search(r'^"\S.*\.(?:lab|rec)"$', body, re.MULTILINE):
        raise InputError(entry.path, f"has no closing `.` before {inner[0][:80]}; add one", line)
    if has_times(body):
        load = partial(parse_timed, body, entry.path, _role_in_name(entry), None, line + 1, encoding)
        source = catalogue.find(key, entry, line, is_timed=True).source
        source.labels.append(LabelSource(entry.path, content_stamp(body), load))
    elif _UNTIMED_PHONES.search(body):
        return False
    else:
        add_transcript(catalogue.find(key, entry, line).source, untimed_words(body, encoding), entry.path)
    return True
