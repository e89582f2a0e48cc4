"""`coartic recognise`, `coartic graphs` and `coartic synthesise`."""

from typing import Any

from coartic import warehouse
from coartic.warehouse.cli.adapter import options_of
from coartic.warehouse.cli.formats import Format, RowFormat, print_frame
from coartic.warehouse.runtime.progress import counted, say


@options_of("recognise")
def recognise(form: RowFormat = Format.TABLE, **options: Any) -> None:
    """Recognise the words in new sound files with a saved model. It needs no transcripts and no warehouse;
    `experiment digits` trains the model, and measures its errors.

    Example: coartic recognise digits.npz calls/*.wav --n-best 3
    """
    print_frame(warehouse.recognise(**options), form)


@options_of("search_graphs")
def best(form: RowFormat = Format.TABLE, **options: Any) -> None:
    """Print the best word strings of stored graphs, by A* search. Unlike `recognise` it reads no audio: the graphs
    come from `experiment digits` or `graphs import`.

    Example: coartic graphs best --origin uniphone --utterance "*fash*" --n-best 5 --rescored
    """
    print_frame(warehouse.search_graphs(**options), form)


@options_of("export_graphs")
def export(**options: Any) -> None:
    """Write stored graphs as HTK lattices, for other programs.

    Example: coartic graphs export --out lattices --origin triphone
    """
    files = warehouse.export_graphs(**options)
    say(f"Wrote {counted(len(files), 'lattice')} in {options['out']}.")


@options_of("import_graphs")
def import_(**options: Any) -> None:
    """Store HTK lattices, for the view `word_graph_arcs` and for `graphs best`.

    Example: coartic graphs import lattices/*.slf
    """
    utterances = warehouse.import_graphs(**options)
    say(f"Stored {counted(len(utterances), 'lattice')}.")


@options_of("synthesise")
def synthesise(**options: Any) -> None:
    """Make a synthetic corpus of Mandarin digit strings with espeak-ng. It is for `experiment ptm` and
    `experiment digits`; unlike the demo of `build`, it has no phone labels.

    Example: coartic synthesise mandarin --speakers 20 --strings 40
    """
    corpus = warehouse.synthesise(**options)
    say(f'Try: coartic experiment digits {corpus} --vocabulary mandarin --test "test/*"')
