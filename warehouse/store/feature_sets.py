"""The feature sets that a warehouse holds."""

from duckdb import DuckDBPyConnection

from coartic.ingest.errors import CoarticError
from coartic.warehouse.store.halves import describe_missing_half

# A neural model's layers come in the order of their numbers.
_NAMES = r"""
    select feature_set from stored_feature_sets
    order by regexp_replace(feature_set, ':\d+$', ''), length(feature_set), feature_set
"""


def feature_set_names(con: DuckDBPyConnection) -> list[str]:
    return [name for (name,) in con.execute(_NAMES).fetchall()]


def choose_feature_set(con: DuckDBPyConnection, name: str | None = None) -> str:
    """Check that a feature set is stored. With no name, choose `mfcc`, or else the first."""
    stored = feature_set_names(con)
    if not stored:
        raise CoarticError(_why_no_frames(con))
    if name is None:
        return "mfcc" if "mfcc" in stored else stored[0]
    if name not in stored:
        raise CoarticError(how_to_add(con, name))
    return name


def how_to_add(con: DuckDBPyConnection, name: str) -> str:
    """Say that a feature set is missing, which are stored, and what adds it."""
    stored = feature_set_names(con)
    if not stored:
        return _why_no_frames(con)
    return f'this warehouse has no feature set "{name}", only {", ".join(stored)}; {_remedy(con, name)}'


def _why_no_frames(con: DuckDBPyConnection) -> str:
    return describe_missing_half(con) or "this warehouse has no frames yet; run `coartic build CORPUS`"


def _remedy(con: DuckDBPyConnection, name: str) -> str:
    from coartic.ingest.features.sets import BASE_NAMES  # imports NumPy, which a report does without

    if name.partition("+")[0] not in BASE_NAMES:
        return f"--features can add {', '.join(BASE_NAMES)} or a neural model's layers, and --frames imports any other"
    rows = con.execute("select feature_set from stored_feature_sets where not is_imported order by 1").fetchall()
    computed = [each for (each,) in rows]
    return f"add it with `coartic build --features {','.join([*computed, name])}`"
