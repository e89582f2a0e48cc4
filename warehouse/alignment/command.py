"""`align`, with the command's options as keywords."""

from typing import Annotated, Unpack

from coartic.ingest.corpus.options import CorpusOptions
from coartic.ingest.errors import CoarticError
from coartic.ingest.files import StrPath
from coartic.warehouse.alignment import textgrids
from coartic.warehouse.alignment.options import AlignOptions
from coartic.warehouse.runtime.options import AligningKeywords, CorpusFolder, Overwrite, Threads
from coartic.warehouse.runtime.signatures import Option, public


@public
def align(
    corpus: CorpusFolder,
    out: Annotated[StrPath, Option("The folder for the TextGrids.", "DIR")],
    *,
    overwrite: Overwrite = False,
    threads: Threads = None,
    **keywords: Unpack[AligningKeywords],
) -> textgrids.AlignmentOutcome:
    """Train or load a model, and write a TextGrid of words and phones for each recording.

    With neither a lexicon nor graphemes, the labels or transcripts are read as strings of phones. The result has
    `written`, the TextGrids; `missing_words`, a count for each word with no pronunciation; and `problems`.
    """
    options = AlignOptions.of(keywords)
    outcome = textgrids.align(corpus, out, options, CorpusOptions.of(keywords), overwrite=overwrite, threads=threads)
    if not outcome.written:
        raise CoarticError(f"no recording of {corpus} could be aligned")
    return outcome
