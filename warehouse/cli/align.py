"""`coartic align`."""

from typing import Any

from coartic import warehouse
from coartic.ingest.errors import CoarticError
from coartic.warehouse.alignment.missing_words import commonest_first, describe_doubts
from coartic.warehouse.cli.adapter import options_of
from coartic.warehouse.cli.formats import Format, RowFormat, print_other_problems, print_rows
from coartic.warehouse.runtime.progress import counted, say, warn


@options_of("align")
def align(form: RowFormat = Format.TABLE, **options: Any) -> None:
    """Write TextGrids of words and phones, and list the words that the lexicon lacks; exit with 1 if a file is lost.

    With no English, lexicon or graphemes, the labels or transcripts are read as strings of phones.

    Example: coartic align my-corpus --language en --out aligned
    """
    outcome = warehouse.align(**options)
    print_other_problems(outcome.problems)
    if outcome.missing_words:
        rows = [(word, count, outcome.guesses.get(word)) for word, count in commonest_first(outcome.missing_words)]
        print_rows(["word", "n_tokens", "guess"], rows, form)
    if doubts := outcome.doubtful:
        seconds = sum(doubt.end_time - doubt.start_time for doubt in doubts)
        described = describe_doubts(len(doubts), len({doubt.recording for doubt in doubts}), seconds)
        warn(f"Doubtful: {described}; each has a label in the tier doubtful")
    say(f"Wrote {counted(len(outcome.written), 'TextGrid')} in {options['out']}")
    if skipped := outcome.problems.errors():
        lost = {problem.path for problem in skipped}
        raise CoarticError(f"{counted(len(lost), 'file')} could not be aligned; see above")
