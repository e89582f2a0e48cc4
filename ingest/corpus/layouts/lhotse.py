"""Lhotse's manifests of recordings, supervisions and cuts.

A recording has a file or a command for each group of its channels. A supervision is a turn, with any alignments.
A cut is a span of a recording, with the supervisions in it.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any, NamedTuple

from coartic.ingest import limits
from coartic.ingest.corpus.layouts.catalogue import Catalogue, Place
from coartic.ingest.corpus.layouts.lhotse_files import is_manifest, manifest_items
from coartic.ingest.corpus.layouts.pipes import has_sox_decode_mp3, plain_file
from coartic.ingest.corpus.layouts.turns import Turn, add_turns
from coartic.ingest.corpus.layouts.walk import Entry
from coartic.ingest.corpus.sources import LabelSource, Source
from coartic.ingest.errors import InputError, Problem
from coartic.ingest.labels.ctm import allow_for_rounding
from coartic.ingest.labels.json_labels import Json, text_of
from coartic.ingest.labels.sizes import too_many
from coartic.ingest.records import RawTier
from coartic.ingest.stamps import content_stamp
from coartic.ingest.text import quoted
from coartic.ingest.timing import TICKS_PER_MS, to_ticks

_SPLIT = re.compile(r"(?:supervisions|cuts)[_-](?!all\.)([A-Za-z][^.]*+)\.")
_SLACK = 20 * TICKS_PER_MS  # by which an alignment may pass its supervision: a frame or two

_Span = tuple[int, int, str]  # start, end and label
_TierKey = tuple[str, str | None, int]  # kind, speaker and channel


class _Supervision(NamedTuple):
    """Times are ticks in the recording, but for those of `alignments`, which are as written."""

    key: str
    recording: str
    channels: list[int]  # as Lhotse counts them, from 0 across the recording's files
    turn: Turn
    cut_start: int
    alignments: dict[str, list[_Span]]  # by kind, such as `word`
    line: int | None


class _Labels:
    """What the manifests say of one sound file. `path` is the first of them."""

    def __init__(self, path: str) -> None:
        self.path = path
        self.turns: dict[tuple[str, int, str | None], Turn] = {}
        self.alignments: defaultdict[_TierKey, set[_Span]] = defaultdict(set)
        self.splits: set[str] = set()

    def add(self, supervision: _Supervision, audio_channel: int, origin: int) -> None:
        turn = supervision.turn._replace(audio_channel=audio_channel)
        start_ms = round(turn.start / TICKS_PER_MS)  # each cut that repeats it rounds its start anew
        self.turns.setdefault((supervision.key, start_ms, turn.speaker), turn)
        for kind, spans in supervision.alignments.items():
            moved = ((origin + start, origin + end, label) for start, end, label in spans)
            self.alignments[kind, turn.speaker, audio_channel].update(moved)

    def give_to(self, source: Source, catalogue: Catalogue) -> None:
        add_turns(catalogue, source, list(self.turns.values()), self.path)
        if len(self.splits) == 1:
            [source.split] = self.splits
        if self.alignments:
            tiers = {key: sorted(spans) for key, spans in self.alignments.items()}
            load = partial(_load_alignments, tiers, self.path)
            source.labels.append(LabelSource(self.path, content_stamp(tiers), load, follows_pipe=True))


def read_lhotse_manifests(catalogue: Catalogue) -> None:
    """Read every manifest of a corpus. A supervision that several of them hold counts once."""
    manifests = _Manifests(catalogue)
    for entry in catalogue.entries:
        if entry.suffix in (".jsonl", ".json", ".gz"):
            with catalogue.reading():
                if is_manifest(catalogue, entry):
                    manifests.read(entry)
    manifests.add_to_catalogue()


class _Manifests:
    def __init__(self, catalogue: Catalogue) -> None:
        self.catalogue = catalogue
        self.recordings: dict[str, dict[int, Place]] = {}  # by id, then channel; a refused one has no channels
        self.supervisions: defaultdict[Entry, list[_Supervision]] = defaultdict(list)
        self.transformed: Counter[str] = Counter()  # recordings of the manifest being read, by their transform

    def read(self, entry: Entry) -> None:
        self.transformed.clear()
        for line, item in manifest_items(self.catalogue, entry):
            with self.catalogue.reading(), _well_formed(entry, line):
                if "sources" in item:
                    self._read_recording(item, entry, line)
                elif "recording_id" in item:
                    self._read_supervision(item, 0, entry, line)
                else:
                    self._read_cut(item, entry, line)
        for name, count in self.transformed.items():
            message = f"lists {count:,} with the transform {quoted(name)}, which is never applied, so they were "
            message += "left out; save their sound as files, or list the recordings as they are"
            self.catalogue.problems.append(Problem(entry.path, None, "error", message))

    def _read_cut(self, cut: Json, entry: Entry, line: int | None) -> None:
        if "tracks" in cut:  # a mix or a padded cut, whose parts are read as they were recorded
            for track in cut["tracks"]:
                self._read_cut(track["cut"], entry, line)
        elif cut.get("type") != "PaddingCut" and cut["supervisions"]:
            if "recording" in cut and not self._read_recording(cut["recording"], entry, line):
                return
            for supervision in cut["supervisions"]:
                self._read_supervision(supervision, _ticks(cut["start"]), entry, line)

    def _read_recording(self, recording: Json, entry: Entry, line: int | None) -> bool:
        """Find a recording's files. Return False for a copy whose sound is changed as it is loaded."""
        key = text_of(recording["id"])
        transforms = {text_of(transform["name"]) for transform in recording.get("transforms") or ()} - {"Resample"}
        if transforms:
            self.transformed[min(transforms)] += 1
            self.recordings.setdefault(key, {})
            return False
        if self.recordings.get(key):
            return True
        places = self.recordings[key] = {}
        for part in recording["sources"]:
            name = key if len(recording["sources"]) == 1 else f"{key}-{part['channels'][0]:d}"
            with self.catalogue.reading():
                places.update(self._places_of(part, name, entry, line))
        if len({place.source.name for place in places.values()}) == 1:
            self.catalogue.places.setdefault(key, Place(next(iter(places.values())).source))
        return True

    def _places_of(self, part: Json, name: str, entry: Entry, line: int | None) -> dict[int, Place]:
        """Return where each channel of one of a recording's sources lies."""
        kind = text_of(part["type"])
        written = text_of(part["source"])
        plain = plain_file(written) if kind == "command" else (written, 0)
        if plain is None or kind not in ("file", "command"):
            faults = {
                "command": f"the command {quoted(written)} is never run",
                "url": f"{quoted(written)} is never fetched",
            }
            fault = faults.get(kind, f"audio of the type {quoted(kind)} is not read")
            raise InputError(entry.path, f"{fault}; save the sound as a file, and list that file", line)
        path, piped_channel = plain
        source = self.catalogue.add_audio(self.catalogue.require(path, entry, line), name)
        source.is_sox_mp3 |= kind == "command" and has_sox_decode_mp3(written)
        channels = _channels(part["channels"])
        if len(channels) > 1:
            return {channel: Place(source, audio_channel=number) for number, channel in enumerate(channels, 1)}
        # A lone channel's number matters only if its file turns out to have several.
        return {channels[0]: Place(source, audio_channel=piped_channel if kind == "command" else channels[0] + 1)}

    def _read_supervision(self, item: Json, cut_start: int, entry: Entry, line: int | None) -> None:
        start = cut_start + _ticks(item["start"])
        speaker = text_of(item.get("speaker")) or None
        text = " ".join(text_of(item.get("text")).split())
        supervision = _Supervision(
            key=text_of(item["id"]),
            recording=text_of(item["recording_id"]),
            channels=_channels(item.get("channel", 0)),
            turn=Turn(start, start + _ticks(item["duration"]), text, speaker, 0),
            cut_start=cut_start,
            alignments={text_of(kind): _spans(items) for kind, items in (item.get("alignment") or {}).items() if items},
            line=line,
        )
        self.supervisions[entry].append(supervision)
        if speaker and item.get("gender"):
            self.catalogue.add_attributes({speaker: {"gender": text_of(item["gender"])}})

    def add_to_catalogue(self) -> None:
        by_recording: dict[str, _Labels] = {}
        for entry, supervisions in self.supervisions.items():
            splits = _SPLIT.findall(entry.path.rpartition("/")[2])
            for supervision, origin in zip(supervisions, self._origins(supervisions, entry), strict=True):
                place = self._place_of(supervision, entry)
                if place is None:
                    continue
                labels = by_recording.setdefault(place.source.name, _Labels(entry.path))
                labels.add(supervision, place.audio_channel, origin)
                labels.splits.update(splits)
                if supervision.key != supervision.recording:  # a CTM may name either
                    turn = supervision.turn
                    utterance = place._replace(start=turn.start, speaker=turn.speaker, is_utterance=True)
                    self.catalogue.places.setdefault(supervision.key, utterance)
        for name, labels in by_recording.items():
            labels.give_to(self.catalogue.sources[name], self.catalogue)

    def _place_of(self, supervision: _Supervision, entry: Entry) -> Place | None:
        """Return a supervision's recording and channel. Of several files, the first stands for all."""
        places = self.recordings.get(supervision.recording)
        first, *others = supervision.channels
        with self.catalogue.reading():
            if places is None:
                source = self.catalogue.find(supervision.recording, entry, supervision.line).source
                is_usable = self.catalogue.sources.get(source.name) is source  # else wav.scp's line was refused
                return Place(source, audio_channel=0 if others else first + 1) if is_usable else None
            if first in places:
                is_mixed = any(places[other].source is places[first].source for other in others if other in places)
                return Place(places[first].source) if is_mixed else places[first]
            if places:
                message = f"{quoted(supervision.recording)} has no usable channel {first}; correct the manifests"
                raise InputError(entry.path, message, supervision.line)
        return None

    def _origins(self, supervisions: list[_Supervision], entry: Entry) -> list[int]:
        """Return the time from which each supervision's alignments count.

        Lhotse's rule is the recording's start, but its older releases and many scripts count from elsewhere.
        """
        from_recording = [0] * len(supervisions)
        if all(map(_fits, supervisions, from_recording)):
            return from_recording
        others = {
            "cut": [supervision.cut_start for supervision in supervisions],
            "supervision": [supervision.turn.start for supervision in supervisions],
        }
        for name, origins in others.items():
            if all(map(_fits, supervisions, origins)):
                message = f"has alignments that fit only if they count from each {name}'s start, and were read so"
                self.catalogue.problems.append(Problem(entry.path, None, "warning", message))
                return origins
        return from_recording


def _fits(supervision: _Supervision, origin: int) -> bool:
    earliest = supervision.turn.start - origin - _SLACK
    latest = supervision.turn.end - origin + _SLACK
    return all(earliest <= spans[0][0] and spans[-1][1] <= latest for spans in supervision.alignments.values())


def _load_alignments(alignments: dict[_TierKey, list[_Span]], path: str) -> list[RawTier]:
    count = sum(map(len, alignments.values()))
    if count >= limits.RECORDING_INTERVALS:
        raise too_many(path, count)
    tiers = []
    for (kind, speaker, channel), spans in alignments.items():
        tier = RawTier(kind, speaker=speaker, listed=True, audio_channel=channel)
        for span in spans:
            tier.add(*span)
        allow_for_rounding(tier)
        tiers.append(tier)
    return tiers


@contextmanager
def _well_formed(entry: Entry, line: int | None) -> Iterator[None]:
    """Turn the faults of an item that has the wrong shape into a message."""
    remedy = "write the manifest again with Lhotse"
    try:
        yield
    except KeyError as error:
        raise InputError(entry.path, f"has an item with no {quoted(str(error.args[0]))}; {remedy}", line) from None
    except (TypeError, ValueError, AttributeError, IndexError, OverflowError, RecursionError):
        raise InputError(entry.path, f"has an item with a value of the wrong kind; {remedy}", line) from None


def _spans(items: list[Any]) -> list[_Span]:
    """Read `[symbol, start, duration, score]`, which older releases wrote as an object."""
    rows = ((item["symbol"], item["start"], item["duration"]) if isinstance(item, dict) else item for item in items)
    return sorted(
        (_ticks(start), _ticks(float(start) + float(duration)), text_of(symbol)) for symbol, start, duration, *_ in rows
    )


def _channels(written: Any) -> list[int]:
    channels = [int(channel) for channel in written] if isinstance(written, list) else [int(written)]
    if min(channels) < 0:
        raise ValueError("negative channel")
    return channels


def _ticks(seconds: Any) -> int:
    return to_ticks(float(seconds))
