"""Kaldi data directories: `wav.scp`, `segments`, `utt2spk`, `text` and `spk2gender`."""

from collections import Counter, defaultdict
from functools import partial

from coartic.ingest.corpus.layouts.catalogue import Catalogue, Place
from coartic.ingest.corpus.layouts.pipes import plain_file
from coartic.ingest.corpus.layouts.prompts import add_transcript
from coartic.ingest.corpus.layouts.walk import Entry
from coartic.ingest.corpus.sources import LabelSource, Source
from coartic.ingest.errors import InputError
from coartic.ingest.records import UNTIL_THE_END, RawTier
from coartic.ingest.stamps import content_stamp
from coartic.ingest.text import quoted
from coartic.ingest.timing import tick_of

Rows = dict[str, tuple[int, str]]  # an id's line, and the rest of that line
Turn = tuple[int, int, str, str | None]  # start, end, text and speaker


def read_kaldi(catalogue: Catalogue, entry: Entry) -> None:
    """Read the data directory that a file lies in. An id that an earlier directory gave is not read again."""
    directory = _Directory(catalogue, entry)
    recordings = directory.recordings()
    listed = directory.segments or directory.audio or directory.speakers or directory.texts
    for name, rows in (("text", directory.texts), ("utt2spk", directory.speakers)):
        for key in sorted(rows.keys() - listed.keys()):
            directory.report(name, rows[key][0], f"{quoted(key)} is in neither segments nor wav.scp; add it there")
    if directory.segments:
        directory.add_segments()
    else:
        for key, source in recordings.items():
            source.speaker = directory.speaker_of(key)
            if key in directory.texts:
                add_transcript(source, directory.texts[key][1], directory.path("text"))
    catalogue.add_attributes({speaker: {"gender": row[1]} for speaker, row in directory.rows("spk2gender").items()})


class _Directory:
    def __init__(self, catalogue: Catalogue, entry: Entry) -> None:
        self.catalogue, self.entry = catalogue, entry
        self.audio, self.segments = self.rows("wav.scp"), self.rows("segments")
        self.speakers, self.texts = self.rows("utt2spk"), self.rows("text")

    def path(self, name: str) -> str:
        return f"{self.entry.folder}/{name}".lstrip("/")

    def report(self, name: str, line: int, message: str) -> None:
        self.catalogue.problems.append(InputError(self.path(name), message, line).as_problem())

    def rows(self, name: str) -> Rows:
        rows: Rows = {}
        listing = self.catalogue.file(self.entry.folder, name)
        for line, text in self.catalogue.lines(listing) if listing else ():
            key = text.split(None, 1)[0]
            if key in rows:
                self.report(name, line, f"{quoted(key)} is also on line {rows[key][0]}; remove one")
            rows.setdefault(key, (line, text[len(key) :].strip()))
        return rows

    def speaker_of(self, utterance: str) -> str | None:
        return self.speakers.get(utterance, (0, ""))[1] or None

    def recordings(self) -> dict[str, Source]:
        """Return the recordings that are new, by their ids."""
        catalogue = self.catalogue
        if self.audio:
            files = {key: self._audio_of(key) for key in self.audio if key not in catalogue.places}
            uses = Counter(found[0].path for found in files.values() if found)
            sources = {key: self._source(key, found, uses) for key, found in files.items()}
        else:
            keys = [text.split()[0] for _, text in self.segments.values() if text] or self.speakers or self.texts
            sources = {key: catalogue.find(key, self.entry, None).source for key in keys if key not in catalogue.places}
        for key, source in sources.items():
            catalogue.places[key] = Place(source)
            source.split = self.entry.folder.rpartition("/")[2] or None
        return sources

    def _audio_of(self, key: str) -> tuple[Entry, int] | None:
        line, text = self.audio[key]
        plain = plain_file(text) if text.endswith("|") else (text, 0)
        if plain is None:
            message = f"the command {quoted(text)} is never run; write its output to a file, and list that file"
        elif found := self.catalogue.resolve(plain[0], self.entry):
            return found, plain[1]
        else:
            message = f"{quoted(plain[0], 200)} does not exist; correct the path"
        self.report("wav.scp", line, message)
        return None

    def _source(self, key: str, found: tuple[Entry, int] | None, uses: Counter[str]) -> Source:
        catalogue = self.catalogue
        if found is None:
            if key in catalogue.sources and catalogue.sources[key].audio_file:
                return Source(key, catalogue.root)  # its labels describe other audio than the file of that name
            catalogue.explained.add(key)
            return catalogue.add(key)
        source = catalogue.add_audio(found[0], key, shared=uses[found[0].path] > 1)
        source.audio_channel = found[1]
        return source

    def add_segments(self) -> None:
        turns: defaultdict[str, dict[str, Turn]] = defaultdict(dict)
        for key, (line, text) in self.segments.items():
            with self.catalogue.reading():
                fields, path = text.split(), self.path("segments")
                if len(fields) < 3 or fields[0] not in self.catalogue.places:
                    raise InputError(path, "must be `utterance recording start end`, with a recording of wav.scp", line)
                end = UNTIL_THE_END if fields[2] == "-1" else tick_of(fields[2], path, line)
                words = " ".join(self.texts.get(key, (0, ""))[1].split())
                turns[fields[0]][key] = tick_of(fields[1], path, line), end, words, self.speaker_of(key)
        for recording, utterances in turns.items():
            source = self.catalogue.places[recording].source
            add_turns(source, list(utterances.values()), self.path("segments"))
            for key, (start, _, _, speaker) in utterances.items():
                self.catalogue.places[key] = Place(source, start, speaker, is_utterance=True)


def add_turns(source: Source, turns: list[Turn], path: str) -> None:
    """Add utterances to those that other directories gave the recording, as a split by segment does."""
    for label in source.labels:
        if isinstance(label.load, partial) and label.load.func is _turn_tiers:
            turns = [*label.load.args[0], *turns]
            source.labels.remove(label)
            break
    turns = sorted(set(turns), key=lambda turn: turn[:3])
    speakers = {turn[3] for turn in turns}
    source.speaker = speakers.pop() if len(speakers) == 1 else None
    source.labels.append(LabelSource(path, content_stamp(turns), partial(_turn_tiers, turns)))


def _turn_tiers(turns: list[Turn]) -> list[RawTier]:
    tiers = {turn[3]: RawTier("utterances", role="utterances", speaker=turn[3], listed=True) for turn in turns}
    for start, end, text, speaker in turns:
        tiers[speaker].add(start, end, text)
    return list(tiers.values())
