"""`coartic trajectories`."""

from typing import Any

from coartic import warehouse
from coartic.warehouse.cli.adapter import options_of
from coartic.warehouse.runtime.progress import say


@options_of("fit_trajectories")
def trajectories(**options: Any) -> None:
    """Fit a polynomial to each channel of every phone or word. The view `trajectories` shows them.

    Example: coartic trajectories --tier words --degree 3 --feature-set f0
    """
    say(f"Fitted {warehouse.fit_trajectories(**options):,} polynomials. Try `coartic plot polynomials`.")
