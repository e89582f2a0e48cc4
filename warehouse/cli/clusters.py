"""`coartic clusters`."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from types import ModuleType
from typing import Annotated, Any

import typer

from coartic.warehouse.cli.formats import print_relation
from coartic.warehouse.cli.options import DB, Db

app = typer.Typer()
commands = typer.Typer(no_args_is_help=True, help="Grow, import and choose clusterings of triphone states.")
app.add_typer(commands, name="clusters")

Name = Annotated[str, typer.Argument(help="The clustering's name.")]
Use = Annotated[bool, typer.Option("--use", help="Make it the `tree` level.")]


@commands.command()
def grow(
    name: Name,
    db: Db = DB,
    preset: Annotated[str, typer.Option(help="`paper` adds deltas, and asks about single phones only.")] = "default",
    min_gain: Annotated[float | None, typer.Option(help="TB: the least gain of a split.  [default: 80]")] = None,
    min_occupancy: Annotated[
        float | None, typer.Option(help="RO: the fewest frames of 10 ms in a cluster.  [default: 24]")
    ] = None,
    feature_set: Annotated[str | None, typer.Option(help="The feature set to grow it on.  [default: mfcc]")] = None,
    use: Use = False,
) -> None:
    """Grow a tree beside the default one. Later builds grow it again.

    Example: coartic clusters grow paper --preset paper
    """
    with _editing(db, name, use) as (clusterings, con):
        clusterings.grow_clusters(
            con, name, feature_set=feature_set, preset=preset, min_gain=min_gain, min_occupancy=min_occupancy
        )


@commands.command("import")
def import_(
    name: Name,
    file: Annotated[Path, typer.Argument(help="HTK's hmmdefs, Kaldi's tree, or a CSV file.")],
    companion: Annotated[Path | None, typer.Argument(help="The tiedlist or phones.txt, if not beside it.")] = None,
    db: Db = DB,
    use: Use = False,
) -> None:
    """Import another program's clusters. A CSV file has the columns left, phone, right, state and cluster.

    Example: coartic clusters import tri1 exp/tri1/tree data/lang/phones.txt
    """
    with _editing(db, name, use) as (clusterings, con):
        clusterings.import_clusters(con, name, file, companion)


@commands.command()
def use(name: Name, db: Db = DB) -> None:
    """Make a clustering the `tree` level of the views and reports.

    Example: coartic clusters use default
    """
    with _editing(db, name, use=True):
        pass


@commands.command()
def drop(name: Name, db: Db = DB) -> None:
    """Remove a clustering.

    Example: coartic clusters drop tri1
    """
    with _editing(db, name, use=False) as (clusterings, con):
        clusterings.drop_clustering(con, name)


@contextmanager
def _editing(db: Path, name: str, use: bool) -> Iterator[tuple[ModuleType, Any]]:
    """Make a change in one transaction, then list the clusterings."""
    from coartic.warehouse.analyses.clusterings import catalogue as clusterings
    from coartic.warehouse.store.database import open_warehouse, transaction

    open_warehouse(db).close()
    with transaction(db) as con:
        yield clusterings, con
        if use:
            clusterings.use_clustering(con, name)
        print_relation(con.sql("select * exclude (recipe) from clusterings order by all"))
