"""`coartic experiment context` and `coartic experiment words`."""

from typing import Any

from coartic.warehouse import experiments
from coartic.warehouse.cli.adapter import options_of
from coartic.warehouse.cli.formats import Format, RowFormat, print_frame


@options_of("experiments.context")
def context(form: RowFormat = Format.TABLE, **options: Any) -> None:
    """Sweep the time context of context-independent (CI) and context-dependent (CD) nets. Run it again to resume.

    The canonical phones are the lexicon's, or without one the corpus's labels. With rules, each token is also
    classed by what the phone tier says was said.

    Example: coartic experiment context my-corpus --lexicon english.dict --rules english --automatic
    """
    print_frame(experiments.context(**options), form)


@options_of("experiments.words")
def words(form: RowFormat = Format.TABLE, **options: Any) -> None:
    """Recognise held-out words one by one, by CI and CD nets with the base and the expanded lexicon.

    Example: coartic experiment words my-corpus --lexicon english.dict --rules english
    """
    print_frame(experiments.words(**options), form)
