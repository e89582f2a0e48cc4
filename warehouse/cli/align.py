"""`coartic align`."""

from typing import Any

from coartic import warehouse
from coartic.warehouse.alignment.missing_words import commonest_first
from coartic.warehouse.cli.adapter import options_of
from coartic.warehouse.cli.formats import Format, RowFormat, print_rows
from coartic.warehouse.runtime.progress import counted, say, warn


@options_of("align")
def align(form: RowFormat = Format.TABLE, **options: Any) -> None:
    """Train or load a model, write TextGrids of words and phones, and list the words that have no pronunciation.

    With neither a lexicon nor graphemes, the labels or transcripts are read as strings of phones.

    Example: coartic align my-corpus --lexicon english.dict --model english.npz --out aligned
    """
    outcome = warehouse.align(**options)
    # The first problems have been shown. No warehouse keeps the rest, so they are shown too.
    for problem in outcome.problems[outcome.problems.SHOWN :]:
        warn(f"  {problem}")
    if outcome.missing_words:
        print_rows(["word", "n_tokens"], commonest_first(outcome.missing_words), form)
    say(f"Wrote {counted(len(outcome.written), 'TextGrid')} in {options['out']}")
