"""`coartic experiment phones`."""

from typing import Annotated

import typer

from coartic.ingest.errors import CoarticError
from coartic.warehouse.cli import align, reading
from coartic.warehouse.cli.experiment import print_report
from coartic.warehouse.cli.formats import Format
from coartic.warehouse.cli.options import DB, Db, RowFormat

app = typer.Typer()


@app.command()
def phones(
    corpus: align.Corpus,
    db: Db = DB,
    lexicon: align.Lexicon = None,
    graphemes: align.Graphemes = None,
    grapheme_table: align.GraphemeTable = None,
    folds: Annotated[int, typer.Option(metavar="K", help="The number of folds.")] = 10,
    only_fold: Annotated[int | None, typer.Option(metavar="N", help="Test this fold alone, counted from 0.")] = None,
    tb: Annotated[
        str | None,
        typer.Option("--tb", "--min-gain", metavar="LIST", help="The tree's least gain, TB; 350, or several to sweep."),
    ] = None,
    ro: Annotated[
        str | None,
        typer.Option("--ro", "--min-occupancy", metavar="LIST", help="Its least frames a leaf, RO; 100, or several."),
    ] = None,
    gaussians: Annotated[int, typer.Option(metavar="N", help="The most Gaussians in a state.")] = 7,
    phone_tier: reading.PhoneTier = None,
    word_tier: reading.WordTier = None,
    speaker: reading.Speaker = None,
    pattern: reading.Pattern = None,
    labels: reading.Labels = None,
    audio_channel: reading.AudioChannel = None,
    threads: align.Threads = None,
    form: RowFormat = Format.TABLE,
) -> None:
    """Cross-validate monophones and tied triphones on phone recognition with a flat grammar.

    Example: coartic experiment phones my-corpus --folds 5 --tb 80,350 --ro 24,100
    """
    from coartic.ingest.corpus.options import CorpusOptions
    from coartic.warehouse.alignment.options import AlignOptions
    from coartic.warehouse.experiments.phone_recognition import run_phone_experiment

    run_phone_experiment(
        corpus,
        db,
        AlignOptions(lexicon, bool(graphemes), grapheme_table),
        CorpusOptions(
            phone_tier=phone_tier,
            word_tier=word_tier,
            speaker=speaker,
            pattern=pattern,
            labels=labels,
            audio_channel=audio_channel,
        ),
        folds=folds,
        only_fold=only_fold,
        min_gains=_numbers(tb, "--tb"),
        min_occupancies=_numbers(ro, "--ro"),
        gaussians=gaussians,
        threads=threads,
    )
    print_report(db, "phone-recognition", form)


def _numbers(text: str | None, option: str) -> list[float]:
    try:
        return [float(part) for part in text.split(",")] if text else []
    except ValueError:
        raise CoarticError(f'{option} "{text}" is not understood; give numbers, such as 80,350') from None
