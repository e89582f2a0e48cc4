"""`coartic recognise`, `coartic graphs` and `coartic synthesise`."""

from pathlib import Path
from typing import Annotated

import typer

from coartic.warehouse.cli.formats import Format, print_rows
from coartic.warehouse.cli.options import DB, Db, RowFormat
from coartic.warehouse.runtime.progress import say

app = typer.Typer()
graphs = typer.Typer(no_args_is_help=True, help="Search stored word graphs, and exchange them as HTK lattices (SLF).")
app.add_typer(graphs, name="graphs")

NBest = Annotated[int, typer.Option(min=1, max=1000, metavar="N", help="How many word strings to give for each.")]
Origin = Annotated[str | None, typer.Option(metavar="NAME", help="Only these: uniphone, triphone or imported.")]
Utterance = Annotated[str, typer.Option(metavar="GLOB", help="Only utterances with such names.")]


@app.command()
def recognise(
    model: Annotated[Path, typer.Argument(help="A file from `coartic experiment digits --model`.")],
    audio: Annotated[list[Path], typer.Argument(help="Sound files, each of one utterance.")],
    n_best: NBest = 1,
    system: Annotated[str, typer.Option(metavar="NAME", help="The models and search.")] = "uniphone/posterior",
    reject: Annotated[
        float | None, typer.Option(min=0, max=1, metavar="P", help="Mark results of lower confidence as rejected.")
    ] = None,
    alone: Annotated[bool, typer.Option("--alone", help="Do not take a folder's files for one speaker's.")] = False,
    form: RowFormat = Format.TABLE,
) -> None:
    """Recognise the words in sound files with a saved model.

    Example: coartic recognise digits.npz calls/*.wav --n-best 3
    """
    from coartic.warehouse.experiments.word_models import recognition

    found, names = list(recognition.recognise(model, audio, n_best, system, alone)), recognition.Recognised._fields
    if reject is None:
        print_rows(names, found, form)
    else:
        print_rows([*names, "rejected"], [(*row, row.confidence < reject) for row in found], form)


@graphs.command()
def best(
    n_best: NBest = 1,
    origin: Origin = None,
    utterance: Utterance = "*",
    rescored: Annotated[bool, typer.Option("--rescored", help="Use the costs of the system `posterior`.")] = False,
    db: Db = DB,
    form: RowFormat = Format.TABLE,
) -> None:
    """Print the best word strings of stored graphs, by A* search.

    Example: coartic graphs best --origin uniphone --utterance "*fash*" --n-best 5 --rescored
    """
    from coartic.warehouse.experiments.word_models.stored_graphs import search_graphs

    rows = search_graphs(db, origin, utterance, n_best, rescored)
    print_rows(["origin", "utterance", "rank", "words", "score"], rows, form)


@graphs.command()
def export(
    out: Annotated[Path, typer.Option(metavar="DIR", help="A new or empty folder.")],
    origin: Origin = None,
    utterance: Utterance = "*",
    db: Db = DB,
) -> None:
    """Write stored graphs as HTK lattices.

    Example: coartic graphs export --out lattices --origin triphone
    """
    from coartic.warehouse.experiments.word_models.stored_graphs import export_graphs

    say(f"Wrote {export_graphs(out, db, origin, utterance):,} lattices in {out}.")


@graphs.command("import")
def import_(lattices: Annotated[list[Path], typer.Argument(help="SLF files.")], db: Db = DB) -> None:
    """Store HTK lattices, for the view `word_graph_arcs` and for `graphs best`.

    Example: coartic graphs import lattices/*.slf
    """
    from coartic.warehouse.experiments.word_models.stored_graphs import import_graphs

    import_graphs(lattices, db)
    say(f"Stored {len(lattices):,} lattices.")


@app.command()
def synthesise(
    out: Annotated[Path, typer.Argument(help="A new or empty folder.")],
    speakers: Annotated[int, typer.Option(metavar="N", help="How many voices.")] = 55,
    strings: Annotated[int, typer.Option(min=1, max=1000, metavar="N", help="Strings for each voice.")] = 80,
    snr: Annotated[float, typer.Option(min=-20, max=100, metavar="DB", help="The mean signal-to-noise ratio.")] = 10,
    seed: Annotated[int, typer.Option(min=0, metavar="N", help="Another seed gives another corpus.")] = 0,
) -> None:
    """Make a synthetic corpus of Mandarin digit strings with espeak-ng.

    Example: coartic synthesise mandarin --speakers 20 --strings 40
    """
    from coartic.ingest.demo.mandarin import synthesise_mandarin

    synthesise_mandarin(out, speakers, strings, snr, seed)
    say(f'Try: coartic experiment digits {out} --vocabulary mandarin --test "test/*"')
