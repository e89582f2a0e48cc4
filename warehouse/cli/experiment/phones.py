"""`coartic experiment phones` and `scarcity`."""

from typing import Any

from coartic.warehouse import experiments
from coartic.warehouse.cli.adapter import options_of
from coartic.warehouse.cli.formats import Format, RowFormat, print_frame


@options_of("experiments.phones")
def phones(form: RowFormat = Format.TABLE, **options: Any) -> None:
    """Cross-validate monophones and tied triphones on phone recognition with a flat grammar.

    Example: coartic experiment phones my-corpus --folds 5 --min-gain 80,350 --min-occupancy 24,100
    """
    print_frame(experiments.phones(**options), form)


@options_of("experiments.scarcity")
def scarcity(form: RowFormat = Format.TABLE, **options: Any) -> None:
    """Measure phone accuracy against minutes of training speech, for five ways to model context.

    Example: coartic experiment scarcity my-corpus --minutes 3,6,12
    """
    print_frame(experiments.scarcity(**options), form)
