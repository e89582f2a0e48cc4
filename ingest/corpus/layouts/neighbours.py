"""Tells whether a folder of labels belongs to the audio in the folder beside it, or to another speaker.

`checked/a.TextGrid` is of `ann/a.wav`, but `bob/a.TextGrid` is of Bob reading the same prompt.
"""

import re
from contextlib import suppress

from coartic.ingest.audio import read_info
from coartic.ingest.corpus.layouts.walk import Entry
from coartic.ingest.corpus.sources import Source
from coartic.ingest.errors import InputError
from coartic.ingest.labels.files import read_tiers
from coartic.ingest.phonology.labels import kind_of
from coartic.ingest.records import UNTIL_THE_END
from coartic.ingest.timing import TICKS_PER_MS

# A folder with one of these in its name is named for what it holds, or for a stage of the work.
_NO_PERSON = re.compile(
    r"label|grid|align|annot|transcri|segment|phon|word|text|prompt|check|correct|manual|auto|final|output|result"
    r"|export|table|praat|data|corpus|speech|audio|sound|record|media|input|wav|feat"
    r"|(?<![a-z])(?:lab|tg|out|in|raw|rec|ref|gold|hand|new|old|done|work|mfa|maus|fave|elan|htk|ctm|csv|mfcc?)s?(?![a-z])"
)
_RECORDINGS_SAMPLED = 12
_MOST_MISSES = 0.25
_SLACK = 125 * TICKS_PER_MS  # by which aligners' labels, and those of an MP3, may miss the audio's end


def may_be_two_speakers(labelled: str, heard: str) -> bool:
    """Tell whether two recordings' names lie in folders side by side, which may both be named for people."""
    *folders, _ = labelled.casefold().split("/")
    *audio_folders, stem = heard.casefold().split("/")
    if not folders or not audio_folders or folders[:-1] != audio_folders[:-1]:
        return False
    folder, audio_folder = folders[-1], audio_folders[-1]
    names_the_audio = any(audio_folder in re.split(r"[\W_]", name) for name in (folder, stem))
    return folder != audio_folder and not names_the_audio and not _NO_PERSON.search(f"{folder} {audio_folder}")


def lending_note(folder: str, audio_folder: str) -> str:
    return f"gave the labels in {folder}/ to {audio_folder}'s audio; if they are another speaker's, move them out"


def are_of_other_sounds(pairs: list[tuple[Entry, Source]], encoding: str | None) -> bool:
    """Tell whether many label files end well apart from the audio of their name, as another's reading would."""
    names = sorted({source.name for _, source in pairs})
    sample = set(names[:: len(names) // _RECORDINGS_SAMPLED + 1])
    missed = {source.name for entry, source in pairs if source.name in sample and _misses_end(entry, source, encoding)}
    return len(missed) >= _MOST_MISSES * len(sample)


def _misses_end(entry: Entry, source: Source, encoding: str | None) -> bool:
    with suppress(InputError):  # reading the recording will report it
        info = read_info(source)
        tiers = read_tiers(source.locate(entry.path), info.rate, encoding, info.seconds, source.audio_file)
        lasts = [(tier.ends[-1], tier.labels[-1]) for tier in tiers if tier.ends and not tier.may_linger]
        end, label = max(lasts, default=(UNTIL_THE_END, ""))
        overrun = end - info.duration
        spans_its_sound = entry.suffix == ".textgrid" or kind_of(label) == "pause"
        return end != UNTIL_THE_END and (overrun > _SLACK or (spans_its_sound and overrun < -_SLACK))
    return False
