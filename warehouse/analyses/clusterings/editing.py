"""The commands that change a warehouse's clusterings. Each returns the list of them as it then is."""

from typing import TYPE_CHECKING, Annotated, Unpack

from duckdb import DuckDBPyConnection

from coartic.ingest.files import StrPath
from coartic.warehouse.analyses.clusterings import catalogue
from coartic.warehouse.analyses.clusterings.tree_level import settle_tree_level
from coartic.warehouse.runtime.options import Db, Encoding, Limits
from coartic.warehouse.runtime.parallel import thread_count
from coartic.warehouse.runtime.progress import warn
from coartic.warehouse.runtime.release import DEFAULT_DB
from coartic.warehouse.runtime.signatures import Argument, Option, public
from coartic.warehouse.store.database import transaction

if TYPE_CHECKING:
    import polars as pl

ClusteringName = Annotated[str, Argument("The clustering's name.")]
Use = Annotated[bool, Option("Make it the `tree` level.")]


@public
def grow_clusters(
    name: ClusteringName,
    db: Db = DEFAULT_DB,
    *,
    preset: Annotated[str, Option("`paper` adds deltas, and asks about single phones only.", "NAME")] = "default",
    min_gain: Annotated[
        float | None, Option("TB: the least gain of a split; by default 80.", "N", flags=("--min-gain", "--tb"))
    ] = None,
    min_occupancy: Annotated[
        float | None,
        Option("RO: the fewest frames of 10 ms in a cluster; by default 24.", "N", flags=("--min-occupancy", "--ro")),
    ] = None,
    feature_set: Annotated[str | None, Option("The feature set to grow it on; by default mfcc.", "NAME")] = None,
    use: Use = False,
    **limits: Unpack[Limits],
) -> "pl.DataFrame":
    """Grow a tree beside the default one, and list the clusterings. Later builds grow it again."""
    with transaction(db, create=False, **limits) as con:
        catalogue.add_grown(
            con,
            name,
            feature_set=feature_set,
            preset=preset,
            min_gain=min_gain,
            min_occupancy=min_occupancy,
            threads=thread_count(limits.get("threads")),
        )
        return _listed(con, name if use else None)


@public
def import_clusters(
    name: ClusteringName,
    file: Annotated[StrPath, Argument("HTK's hmmdefs, Kaldi's tree, or a CSV file.")],
    db: Db = DEFAULT_DB,
    *,
    companion: Annotated[StrPath | None, Argument("The tiedlist or phones.txt, if not beside it.")] = None,
    encoding: Encoding = None,
    use: Use = False,
    **limits: Unpack[Limits],
) -> "pl.DataFrame":
    """Import another program's clusters, and list the clusterings."""
    with transaction(db, create=False, **limits) as con:
        catalogue.add_imported(con, name, file, companion, encoding)
        return _listed(con, name if use else None)


@public
def use_clusters(name: ClusteringName, db: Db = DEFAULT_DB, **limits: Unpack[Limits]) -> "pl.DataFrame":
    """Make a clustering the `tree` level of the views and reports, and list the clusterings."""
    with transaction(db, create=False, **limits) as con:
        return _listed(con, name)


@public
def drop_clusters(name: ClusteringName, db: Db = DEFAULT_DB, **limits: Unpack[Limits]) -> "pl.DataFrame":
    """Remove a clustering, and list the others."""
    with transaction(db, create=False, **limits) as con:
        catalogue.drop_clustering(con, name)
        return _listed(con, None)


def _listed(con: DuckDBPyConnection, tree_level: str | None) -> "pl.DataFrame":
    if tree_level is not None:
        catalogue.use_clustering(con, tree_level)
    if stand_in := settle_tree_level(con):
        warn(f"warning: {stand_in}")
    return con.sql("select * exclude (recipe) from clusterings order by all").pl()
