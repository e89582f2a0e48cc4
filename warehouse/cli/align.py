"""`coartic align`, and the options of every command that aligns."""

from pathlib import Path
from typing import Annotated

import typer

from coartic.ingest.errors import CoarticError
from coartic.warehouse.cli import reading
from coartic.warehouse.cli.formats import Format, print_rows
from coartic.warehouse.cli.options import RowFormat
from coartic.warehouse.runtime.progress import say

app = typer.Typer()

Corpus = Annotated[Path, typer.Argument(help="The folder of audio and transcripts.")]
Lexicon = Annotated[Path | None, typer.Option(metavar="FILE", help="Align the transcripts with this lexicon.")]
Graphemes = Annotated[bool | None, typer.Option(help="Align the transcripts with each letter as a phone.")]
GraphemeTable = Annotated[
    Path | None, typer.Option(metavar="FILE", help="For --graphemes: a table of digraphs, in columns grapheme, phones.")
]
PhoneStrings = Annotated[bool | None, typer.Option(help="Align the phones of the labels or transcripts afresh.")]
ModelFile = Annotated[
    Path | None, typer.Option(metavar="FILE", help="An aligner's model: loaded if it exists, else trained and saved.")
]
Rules = Annotated[
    str | None, typer.Option(metavar="FILE", help="Rewrite rules for the lexicon: a file, or `french` or `english`.")
]
Threads = Annotated[int | None, typer.Option(min=1, metavar="N", help="Threads; by default one a core.")]


@app.command()
def align(
    corpus: Corpus,
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder for the TextGrids.")],
    lexicon: Lexicon = None,
    graphemes: Graphemes = None,
    grapheme_table: GraphemeTable = None,
    model: ModelFile = None,
    rules: Rules = None,
    phone_tier: reading.PhoneTier = None,
    word_tier: reading.WordTier = None,
    speaker: reading.Speaker = None,
    pattern: reading.Pattern = None,
    labels: reading.Labels = None,
    audio_channel: reading.AudioChannel = None,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace TextGrids that were edited.")] = False,
    threads: Threads = None,
    form: RowFormat = Format.TABLE,
) -> None:
    """Train or load a model, write TextGrids of words and phones, and list the words that have no pronunciation.

    With neither a lexicon nor graphemes, the labels or transcripts are read as strings of phones.

    Example: coartic align my-corpus --lexicon english.dict --model english.npz --out aligned
    """
    from coartic.ingest.corpus.options import CorpusOptions
    from coartic.warehouse.alignment import textgrids
    from coartic.warehouse.alignment.options import AlignOptions

    options = AlignOptions(lexicon, bool(graphemes), grapheme_table, model=model, rules=rules)
    layout = CorpusOptions(
        phone_tier=phone_tier,
        word_tier=word_tier,
        speaker=speaker,
        pattern=pattern,
        labels=labels,
        audio_channel=audio_channel,
    )
    outcome = textgrids.align(corpus, out, options, layout, overwrite=overwrite, threads=threads)
    for problem in outcome.problems:
        say(str(problem))
    if missing := sorted(outcome.missing_words.items(), key=lambda item: (-item[1], item[0])):
        say(f"Words with no pronunciation, aligned as spoken noise ({len(missing):,}):")
        print_rows(["word", "n_tokens"], missing, form)
    if not outcome.written:
        raise CoarticError(f"no recording of {corpus} could be aligned")
    say(f"Wrote {len(outcome.written):,} TextGrids in {out}")
