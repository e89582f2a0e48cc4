"""`coartic build`."""

from pathlib import Path
from typing import Annotated

import typer

from coartic.warehouse.cli import align, reading
from coartic.warehouse.cli.options import DB, Db, MemoryLimit
from coartic.warehouse.runtime.progress import say

app = typer.Typer()


def _hertz(meaning: str) -> typer.models.OptionInfo:
    return typer.Option(metavar="HZ", help=f"{meaning} By default it adapts to each speaker.")


@app.command()
def build(
    corpus: Annotated[
        Path | None, typer.Argument(help="The corpus's folder; leave it out for a synthetic demo.")
    ] = None,
    db: Db = DB,
    features: Annotated[
        str | None,
        typer.Option(
            metavar="LIST",
            help="Among mfcc (the default), f0, formants, intensity, fbank, plp and moments, each with optional "
            "+deltas or +smooth. Sets left out of the list are dropped.",
        ),
    ] = None,
    frames: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME=PATH",
            help="Import frames computed elsewhere; may be repeated. Add ,step=MS ,first=MS ,channels=a:b or "
            ",transposed where the files do not say.",
        ),
    ] = None,
    phone_tier: reading.PhoneTier = None,
    word_tier: reading.WordTier = None,
    speaker: reading.Speaker = None,
    pattern: reading.Pattern = None,
    labels: reading.Labels = None,
    audio_channel: reading.AudioChannel = None,
    speaker_table: reading.SpeakerTable = None,
    lexicon: align.Lexicon = None,
    graphemes: align.Graphemes = None,
    grapheme_table: align.GraphemeTable = None,
    phone_strings: align.PhoneStrings = None,
    rules: align.Rules = None,
    model: align.ModelFile = None,
    phone_set: Annotated[
        str | None, typer.Option(metavar="NAME", help="ipa, sampa, x-sampa, arpabet, festvox-ru, auto, or a CSV file.")
    ] = None,
    analysis_rate: Annotated[
        int | None, typer.Option(metavar="HZ", help="The rate for all audio: 16000, or 8000 for telephone speech.")
    ] = None,
    pitch_floor: Annotated[float | None, _hertz("The lowest F0 looked for.")] = None,
    pitch_ceiling: Annotated[float | None, _hertz("The highest F0 looked for.")] = None,
    formant_ceiling: Annotated[float | None, _hertz("The top of the range that holds five formants.")] = None,
    min_stable: Annotated[
        int | None, typer.Option(metavar="N", help="The fewest frames in each stable part of a fit; 1 by default.")
    ] = None,
    pause_transitions: Annotated[bool | None, typer.Option(help="Also fit transitions into and out of pauses.")] = None,
    heldout: Annotated[bool | None, typer.Option(help="Also store the held-out study and the predicted level.")] = None,
    defaults: Annotated[bool, typer.Option("--defaults", help="Forget the last build's settings.")] = False,
    strict: Annotated[bool, typer.Option("--strict", help="Fail, changing nothing, if any file is skipped.")] = False,
    replace: Annotated[bool, typer.Option("--replace", help="Let another corpus take the warehouse over.")] = False,
    threads: align.Threads = None,
    memory_limit: MemoryLimit = None,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Run each recording's work on this Dask cluster.")
    ] = None,
    shards: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Storage that the cluster shares; by default beside --db.")
    ] = None,
) -> None:
    """Build a warehouse from a corpus, or bring it up to date. Settings that you leave out stay as they last were.

    Example: coartic build my-corpus --features mfcc,f0,formants
    """
    arguments = dict(locals())
    from coartic.warehouse.building import pipeline

    say(f"{pipeline.build(**arguments)}\nStored in {db}")
