"""Tells which point of their vowels some numbers were measured at, since a correction belongs to one point."""

from collections.abc import Iterable, Mapping
from itertools import compress
from numbers import Real

from duckdb import DuckDBPyConnection

from coartic.warehouse.export.corrections.cells import QUERY_PREFIX, Cells, lent_tokens

_LEAST_SHARE = 0.25  # of the tokens; fewer numbers may be alike by chance
_FORMANTS = ("f1", "f2", "f3")
_IN_HZ = "round(columns('^f[123](_raw)?$'))"
_SCORES = "round(columns('^f[123]_(lobanov|nearey)$'), 3)"


def are_at_faves_point(con: DuckDBPyConnection, tokens: Mapping[int, Cells]) -> bool:
    """Tell whether more of the tokens' cells, under any heading, hold a formant of `fave_vowels` than of `vowels`.

    A query's formant that is NULL counts for a view in which it is NULL too.
    """
    shown = {phone_id: _rounded(cells.values()) for phone_id, cells in tokens.items()}
    blank = {phone_id: _blank_formants(cells) for phone_id, cells in tokens.items()}
    if not any(shown.values()) and not any(blank.values()):
        return False

    def n_alike(view: str) -> int:
        undefined = f"[{', '.join(f'{name} is null' for name in _FORMANTS)}]"
        query = f"select phone_id, {undefined}, {_IN_HZ}, {_SCORES} from {view} semi join sheet_tokens using (phone_id)"
        return sum(
            len(shown[phone_id].intersection(values)) + len(blank[phone_id].intersection(compress(_FORMANTS, is_null)))
            for phone_id, is_null, *values in con.execute(query).fetchall()
        )

    with lent_tokens(con, tokens):
        n_at_point = n_alike("fave_vowels")
        return n_at_point > _LEAST_SHARE * len(tokens) and n_at_point > n_alike("vowels")


def _blank_formants(cells: Cells) -> set[str]:
    return {name for name in _FORMANTS if cells.get(QUERY_PREFIX + name, "") is None}


def _rounded(cells: Iterable[object]) -> set[float]:
    """Return each number as a frequency and as a score would be rounded."""
    return {round(float(cell), digits) for cell in cells if isinstance(cell, Real) for digits in (0, 3)}
