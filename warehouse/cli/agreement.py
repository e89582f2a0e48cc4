"""`coartic agreement`."""

from typing import Any

from coartic import warehouse
from coartic.warehouse.cli.adapter import options_of
from coartic.warehouse.cli.formats import Format, RowFormat, print_frame, print_other_problems


@options_of("agreement")
def agreement(form: RowFormat = Format.TABLE, **options: Any) -> None:
    """Score the boundaries in one folder of labels against another's, overall and by class.

    The two may differ in format and in alphabet, and need no audio. An error is OTHER's time less REFERENCE's.

    Example: coartic agreement corrected aligned
    """
    result = warehouse.agreement(**options)
    print_other_problems(result.problems)
    print_frame(result.scores, form)
