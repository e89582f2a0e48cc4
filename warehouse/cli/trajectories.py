"""`coartic trajectories`."""

from typing import Annotated, Literal

import typer

from coartic.warehouse.cli.options import DB, Db, FeatureSetName
from coartic.warehouse.runtime.progress import say

app = typer.Typer()


@app.command()
def trajectories(
    tier: Annotated[Literal["phones", "words"], typer.Option(help="The tokens to fit.")] = "phones",
    degree: Annotated[int, typer.Option(help="The polynomials' degree.")] = 2,
    feature_set: FeatureSetName = None,
    db: Db = DB,
) -> None:
    """Fit a polynomial to each channel of every phone or word, into the view `trajectories`.

    Example: coartic trajectories --tier words --degree 3 --feature-set f0
    """
    from coartic.warehouse.analyses.trajectories import fit_trajectories

    say(f"Fitted {fit_trajectories(db, tier, degree, feature_set):,} polynomials. Try `coartic plot polynomials`.")
