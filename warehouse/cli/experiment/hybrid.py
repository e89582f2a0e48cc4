"""`coartic experiment context` and `coartic experiment words`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from coartic.ingest.errors import CoarticError
from coartic.warehouse.cli import align, reading, variants
from coartic.warehouse.cli.experiment import print_report
from coartic.warehouse.cli.formats import Format
from coartic.warehouse.cli.options import DB, Db, RowFormat
from coartic.warehouse.experiments.hybrid import settings as defaults
from coartic.warehouse.experiments.hybrid.settings import HybridSettings

app = typer.Typer()

Wiener = Annotated[bool, typer.Option(help="Filter additive noise out of the PLP frames.")]
Rasta = Annotated[bool, typer.Option(help="Filter the channel out of the PLP frames.")]
Weights = Annotated[int, typer.Option(metavar="N", help="Each net's size.")]
Epochs = Annotated[float, typer.Option(metavar="N", help="Passes over the training frames.")]
TestEvery = Annotated[
    int, typer.Option(metavar="N", help="Hold out one in N speakers, or with fewer speakers one in N recordings.")
]


@app.command()
def context(
    corpus: align.Corpus,
    db: Db = DB,
    windows: Annotated[str, typer.Option(metavar="LIST", help="The windows, in ms.")] = ",".join(
        map(str, defaults.WINDOWS_MS)
    ),
    net: Annotated[Literal["ci", "cd"] | None, typer.Option(help="Train this kind of net alone.")] = None,
    lexicon: align.Lexicon = None,
    rules: align.Rules = None,
    automatic: variants.Automatic = False,
    wiener: Wiener = False,
    rasta: Rasta = False,
    weights: Weights = defaults.WEIGHTS,
    epochs: Epochs = defaults.EPOCHS,
    test_every: TestEvery = 10,
    phone_tier: reading.PhoneTier = None,
    word_tier: reading.WordTier = None,
    speaker: reading.Speaker = None,
    pattern: reading.Pattern = None,
    labels: reading.Labels = None,
    audio_channel: reading.AudioChannel = None,
    threads: align.Threads = None,
    form: RowFormat = Format.TABLE,
) -> None:
    """Sweep the time context of context-independent (CI) and context-dependent (CD) nets. Run it again to resume.

    The canonical phones are the lexicon's, or without one the corpus's labels. With rules, each token is also
    classed by what the phone tier says was said.

    Example: coartic experiment context my-corpus --lexicon english.dict --rules english --automatic
    """
    from coartic.ingest.corpus.options import CorpusOptions
    from coartic.warehouse.alignment.options import AlignOptions
    from coartic.warehouse.experiments.hybrid.context import run_context_experiment

    if not all(part.strip().isdecimal() for part in windows.split(",")):
        raise CoarticError(f'--windows "{windows}" is not understood; give whole milliseconds, such as 70,190,310')
    run_context_experiment(
        corpus,
        db,
        AlignOptions(lexicon, rules=rules),
        CorpusOptions(
            phone_tier=phone_tier,
            word_tier=word_tier,
            speaker=speaker,
            pattern=pattern,
            labels=labels,
            audio_channel=audio_channel,
        ),
        HybridSettings(wiener, rasta, weights, epochs, test_every),
        windows_ms=list(map(int, windows.split(","))),
        kinds=[net] if net else ["ci", "cd"],
        automatic=automatic,
        threads=threads,
    )
    print_report(db, "time-context", form)


@app.command()
def words(
    corpus: align.Corpus,
    lexicon: Annotated[Path, typer.Option(metavar="FILE", help="The base forms, from which words are drawn.")],
    rules: variants.Rules,
    db: Db = DB,
    vocabulary: Annotated[int, typer.Option(min=1, metavar="N", help="Words to choose among.")] = defaults.VOCABULARY,
    window: Annotated[int, typer.Option(metavar="MS", help="The nets' window.")] = defaults.WORD_WINDOW_MS,
    min_phones: Annotated[int, typer.Option(metavar="N", help="Test words this long or more.")] = defaults.MIN_PHONES,
    cap: variants.Cap = 32,
    wiener: Wiener = True,
    rasta: Rasta = True,
    weights: Weights = defaults.WEIGHTS,
    epochs: Epochs = defaults.EPOCHS,
    test_every: TestEvery = 10,
    word_tier: reading.WordTier = None,
    speaker: reading.Speaker = None,
    pattern: reading.Pattern = None,
    audio_channel: reading.AudioChannel = None,
    threads: align.Threads = None,
    form: RowFormat = Format.TABLE,
) -> None:
    """Recognise held-out words one by one, by CI and CD nets with the base and the expanded lexicon.

    Example: coartic experiment words my-corpus --lexicon english.dict --rules english
    """
    from coartic.ingest.corpus.options import CorpusOptions
    from coartic.warehouse.experiments.hybrid.words import run_word_experiment

    run_word_experiment(
        corpus,
        lexicon,
        rules,
        db,
        CorpusOptions(word_tier=word_tier, speaker=speaker, pattern=pattern, audio_channel=audio_channel),
        HybridSettings(wiener, rasta, weights, epochs, test_every),
        window_ms=window,
        size=vocabulary,
        min_phones=min_phones,
        cap=cap,
        threads=threads,
    )
    print_report(db, "word-recognition", form)
