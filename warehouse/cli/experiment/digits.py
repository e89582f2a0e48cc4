"""`coartic experiment ptm` and `coartic experiment digits`."""

from pathlib import Path
from typing import Annotated

import typer

from coartic.warehouse.cli import align, reading
from coartic.warehouse.cli.experiment import print_report
from coartic.warehouse.cli.formats import Format
from coartic.warehouse.cli.options import DB, Db, RowFormat

app = typer.Typer()

Vocabulary = Annotated[
    str | None,
    typer.Option(metavar="NAME", help="Use only strings of these words: english, mandarin, or a TOML file."),
]
Lexicon = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Ask about neighbours by their first and last phones in it.")
]
Folds = Annotated[int, typer.Option(metavar="K", help="Folds of speakers; at most one a speaker.")]
TestPattern = Annotated[
    str | None,
    typer.Option(metavar="GLOB", help='Test on recordings with such names, as in "test/*", and not in folds.'),
]
States = Annotated[int, typer.Option(metavar="N", help="HMM states a word.")]


@app.command()
def ptm(
    corpus: align.Corpus,
    db: Db = DB,
    vocabulary: Vocabulary = None,
    lexicon: Lexicon = None,
    folds: Folds = 4,
    test: TestPattern = None,
    states: States = 6,
    word_tier: reading.WordTier = None,
    speaker: reading.Speaker = None,
    pattern: reading.Pattern = None,
    audio_channel: reading.AudioChannel = None,
    threads: align.Threads = None,
    form: RowFormat = Format.TABLE,
) -> None:
    """Classify words by polynomial trajectory models: the paper's five systems, and a stronger one.

    Example: coartic experiment ptm fsdd --pattern "{text}_{speaker}_{index}" --test "*_[0-4]"
    """
    from coartic.ingest.corpus.options import CorpusOptions
    from coartic.warehouse.experiments.word_models.classification import run_ptm
    from coartic.warehouse.experiments.word_models.setup import Setup

    options = CorpusOptions(word_tier=word_tier, speaker=speaker, pattern=pattern, audio_channel=audio_channel)
    run_ptm(Setup(corpus, options, vocabulary, lexicon, folds, test, states, threads), db)
    print_report(db, "ptm", form)


@app.command()
def digits(
    corpus: align.Corpus,
    db: Db = DB,
    vocabulary: Vocabulary = None,
    lexicon: Lexicon = None,
    folds: Folds = 4,
    test: TestPattern = None,
    states: States = 6,
    alpha: Annotated[list[float] | None, typer.Option(help="A weight of the linear cost to sweep; repeatable.")] = None,
    lambdas: Annotated[
        list[float] | None, typer.Option("--lambda", help="A weight of the confidence cost to sweep; repeatable.")
    ] = None,
    model: Annotated[Path | None, typer.Option(metavar="FILE", help="Save the recogniser, for `recognise`.")] = None,
    word_tier: reading.WordTier = None,
    speaker: reading.Speaker = None,
    pattern: reading.Pattern = None,
    audio_channel: reading.AudioChannel = None,
    threads: align.Threads = None,
    form: RowFormat = Format.TABLE,
) -> None:
    """Recognise connected words with whole-word HMMs, and rescore their word graphs with trajectory models.

    Example: coartic experiment digits an4 --vocabulary english --model digits.npz
    """
    from coartic.ingest.corpus.options import CorpusOptions
    from coartic.warehouse.experiments.word_models.rescoring import ALPHAS, LAMBDAS, run_digits
    from coartic.warehouse.experiments.word_models.setup import Setup

    options = CorpusOptions(word_tier=word_tier, speaker=speaker, pattern=pattern, audio_channel=audio_channel)
    setup = Setup(corpus, options, vocabulary, lexicon, folds, test, states, threads)
    run_digits(setup, db, model, alpha or ALPHAS, lambdas or LAMBDAS)
    print_report(db, "digits", form)
