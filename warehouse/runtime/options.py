"""The options that several commands share, so that each has one name, type and meaning everywhere."""

from collections.abc import Iterable, Sequence
from typing import Annotated, TypedDict

from coartic.ingest.errors import CoarticError
from coartic.ingest.files import StrPath
from coartic.warehouse.runtime.signatures import Argument, Option

# The headings of a command's help.
READING = "Reading the corpus"
ALIGNING = "Aligning transcripts"
SPLITTING = "Training and test sets"
RUNNING = "Running"

# A list may be given as one item, as text with commas, or as a sequence of either.
Names = str | Sequence[str]
Numbers = float | str | Sequence[float | str]

Db = Annotated[StrPath, Option("The warehouse.", "FILE")]
CorpusFolder = Annotated[StrPath, Argument("The folder of audio and transcripts.")]
Overwrite = Annotated[bool, Option("Also replace files that were edited, or that coartic did not write.")]
FeatureSetName = Annotated[str | None, Option("Use this feature set alone.", "NAME")]
StudiedChannels = Annotated[
    Names | None, Option("Study these channels; by default F1 to F3 of formants, and all of any other set.", "LIST")
]

Threads = Annotated[int | None, Option("Threads; by default one a core.", "N", min=1, group=RUNNING)]
MemoryLimit = Annotated[
    str | None, Option("DuckDB's share of memory, such as 4GB; past it, work spills to disk.", "SIZE", group=RUNNING)
]

Folds = Annotated[int, Option("The number of folds.", "K", group=SPLITTING)]
OnlyFold = Annotated[int | None, Option("Test this fold alone, counted from 0.", "N", group=SPLITTING)]
TestSet = Annotated[
    str | None,
    Option(
        'Test on recordings with such names, as in "test/*", or on the corpus\'s own split of this name; not in folds.',
        "GLOB",
        group=SPLITTING,
    ),
]

LexiconFile = Annotated[StrPath | None, Option("Align the transcripts with this lexicon.", "FILE", group=ALIGNING)]
Rules = Annotated[
    StrPath | None, Option("Rewrite rules for the lexicon: a file, or `french` or `english`.", "FILE", group=ALIGNING)
]
PhoneSetName = Annotated[
    StrPath | None,
    Option(
        "The phones' alphabet: ipa, sampa, x-sampa, disc, arpabet, americanist, japanese, festvox-ru, auto, "
        "or a CSV file.",
        "NAME",
    ),
]
Encoding = Annotated[
    str | None, Option("The encoding of any text files that are not Unicode, such as cp1252.", "NAME", group=READING)
]


class Limits(TypedDict, total=False):
    """What every command that opens a warehouse takes."""

    threads: Threads
    memory_limit: MemoryLimit


class ReadingKeywords(TypedDict, total=False):
    """What every command that reads a corpus takes. `CorpusOptions.of` gathers them."""

    phone_tier: Annotated[str | None, Option("The phone tier, where its name does not tell.", "NAME", group=READING)]
    word_tier: Annotated[str | None, Option("The word tier, where its name does not tell.", "NAME", group=READING)]
    speaker: Annotated[
        str | None,
        Option(
            'Who speaks: auto, folder, tier, recording, one, or a pattern like "{speaker}_*".', "RULE", group=READING
        ),
    ]
    pattern: Annotated[
        str | None, Option('What file names hold, such as "{text}_{speaker}_{index}".', "TEXT", group=READING)
    ]
    labels: Annotated[
        str | None, Option("The folder, file or suffix whose phones count, among several.", "WHICH", group=READING)
    ]
    audio_channel: Annotated[
        str | int | None,
        Option('The audio channel: 2, or "Ann=1,Bob=2". By default they are mixed.', "N", group=READING),
    ]
    encoding: Encoding
    pause_labels: Annotated[Names | None, Option("Labels to take as pauses too.", "LIST", group=READING)]
    noise_labels: Annotated[Names | None, Option("Labels to take as unknown speech too.", "LIST", group=READING)]
    speech_labels: Annotated[
        Names | None, Option("Labels that are phones, though they look like pauses or noise.", "LIST", group=READING)
    ]


class SpellingKeywords(ReadingKeywords, total=False):
    """What every command that trains phone models takes. `AlignOptions.of` gathers those of its own."""

    lexicon: LexiconFile
    graphemes: Annotated[bool | None, Option("Align the transcripts with each letter as a phone.", group=ALIGNING)]
    grapheme_table: Annotated[
        StrPath | None,
        Option("For --graphemes: a table of digraphs, in columns grapheme, phones.", "FILE", group=ALIGNING),
    ]
    phone_strings: Annotated[
        bool | None, Option("Read the transcripts or labels as strings of phones.", group=ALIGNING)
    ]
    phone_set: PhoneSetName


class AligningKeywords(SpellingKeywords, total=False):
    """What `build` and `align` take."""

    language: Annotated[
        str | None,
        Option("Align in this language, and speak its numbers out. `en` needs no lexicon.", "CODE", group=ALIGNING),
    ]
    extra_lexicon: Annotated[
        StrPath | None, Option("Pronunciations that add to or replace the lexicon's.", "FILE", group=ALIGNING)
    ]
    rules: Rules
    model: Annotated[
        StrPath | None,
        Option("An aligner's model: loaded if it exists, else trained and saved.", "FILE", group=ALIGNING),
    ]


def names_in(value: Names | Numbers | None) -> list[str]:
    """Return the items of a list option."""
    if value is None:
        return []
    items = value if isinstance(value, Iterable) and not isinstance(value, str) else [value]
    return [part.strip() for item in items for part in str(item).split(",") if part.strip()]


def numbers_in(value: Numbers | None, flag: str) -> list[float]:
    """Return the items of a list option that takes numbers."""
    items = names_in(value)
    try:
        return [float(item) for item in items]
    except ValueError:
        raise CoarticError(f'{flag} "{",".join(items)}" is not understood; give numbers, with commas between') from None
