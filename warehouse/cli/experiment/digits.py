"""`coartic experiment ptm` and `coartic experiment digits`."""

from typing import Any

from coartic.warehouse import experiments
from coartic.warehouse.cli.adapter import options_of
from coartic.warehouse.cli.formats import Format, RowFormat, print_frame


@options_of("experiments.ptm")
def ptm(form: RowFormat = Format.TABLE, **options: Any) -> None:
    """Classify single words by polynomial trajectory models. Each word is cut out first, so none is missed or added;
    `experiment digits` has to find the words too.

    Example: coartic experiment ptm fsdd --pattern "{text}_{speaker}_{index}" --test "*_[0-4]"
    """
    print_frame(experiments.ptm(**options), form)


@options_of("experiments.digits")
def digits(form: RowFormat = Format.TABLE, **options: Any) -> None:
    """Recognise strings of words with whole-word HMMs and trajectory models. It trains and tests on a transcribed
    corpus of up to 300 different words. `experiment ptm` classifies single words, `experiment words` spells a larger
    vocabulary in phones, and `recognise` applies the --model saved here to new audio.

    Example: coartic experiment digits an4 --vocabulary english --model digits.npz
    """
    print_frame(experiments.digits(**options), form)
