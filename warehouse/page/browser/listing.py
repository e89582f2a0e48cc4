"""A list of tokens. Its rows stay as found, so that a mended token keeps its place; its values are current."""

from typing import Any, NamedTuple

import numpy as np
import polars as pl

from coartic.ingest.errors import CoarticError
from coartic.warehouse.page.browser.filters import read_filters
from coartic.warehouse.page.browser.gate import Gate
from coartic.warehouse.page.browser.overlay import CORRECTED_COLUMNS, RAW_COLUMNS
from coartic.warehouse.page.browser.page_sql import run_page_sql
from coartic.warehouse.page.browser.session import Standing
from coartic.warehouse.runtime.progress import counted
from coartic.warehouse.store.arrow import lent
from coartic.warehouse.store.definitions import script

_DOUBTFUL_QUALITY = 0.5
_NORMALISED = tuple(f"f{number}_{method}" for method in ("lobanov", "nearey") for number in (1, 2, 3))
_INTERNAL = ("start_tick", "end_tick", "word_id", "phrase_id", "is_speech", "is_stop", "has_formants", "has_f0")
KINDS = {
    "tokens": pl.col("is_speech"),
    "vowels": pl.col("is_vowel"),
    "stops": pl.col("is_stop"),
    "doubtful": pl.col("is_vowel") & (pl.col("quality") < _DOUBTFUL_QUALITY),
}
_CORRECTED_KINDS = {
    "corrected": pl.col("is_corrected") | pl.col("note").is_not_null(),
    "excluded": pl.col("is_excluded"),
}


class TokenList(NamedTuple):
    edition: int
    places: pl.Series  # each row's place in the snapshot's tokens
    extras: pl.DataFrame  # the columns that its query added
    notes: list[str]


def find_tokens(gate: Gate, standing: Standing, asked: dict[str, str]) -> TokenList:
    """`asked` may hold `kind` or `sql`, and `speaker`, `phone`, `word`, `previous` and `next`."""
    tokens = standing.snapshot.tokens.with_row_index("place")
    kind = asked.get("kind") or "tokens"
    sql = asked.get("sql", "").strip()
    conditions, notes = read_filters(tokens, asked)
    conditions.append(_of_kind(standing, kind, has_query=bool(sql)))
    if kind == "outliers":
        conditions.append(pl.col("phone_id").is_in(outliers(gate, standing)["phone_id"].to_list()))
    extras = pl.DataFrame()
    if sql or kind == "outliers":
        rows, left_out = _known_tokens(run_page_sql(gate, sql) if sql else outliers(gate, standing), tokens)
        notes += left_out
        tokens = rows.select("phone_id").join(tokens, on="phone_id", maintain_order="left")
        extras = _new_columns(rows, standing.overlay.applied_to(tokens))
    is_wanted = tokens.select(pl.all_horizontal(conditions)).to_series().fill_null(False)
    if extras.width:
        extras = extras.filter(is_wanted)
    return TokenList(standing.edition, tokens["place"].filter(is_wanted), extras, notes)


def outliers(gate: Gate, standing: Standing) -> pl.DataFrame:
    def read() -> pl.DataFrame:
        with gate.reading() as con:
            return con.sql(script("browser/outliers")).pl()

    return standing.once("outliers", read)


def column_names(standing: Standing, found: TokenList) -> list[str]:
    """Return the columns that can be drawn or sorted by, less those of the feature sets that were not built."""
    channels = standing.snapshot.tracks.channels
    lacking: tuple[str, ...] = () if "f0" in channels else ("f0",)
    lacking += () if "f1" in channels else ("f1", "f2", "f3", "quality")
    own = [name for name in standing.snapshot.tokens.columns if name not in ("phone_id", *_INTERNAL)]
    names = [name for name in (*CORRECTED_COLUMNS, *_NORMALISED, *own) if not name.startswith(lacking)]
    return found.extras.columns + sorted(names)


def column(gate: Gate, standing: Standing, found: TokenList, name: str) -> pl.Series:
    if name not in column_names(standing, found):
        raise CoarticError(f'these tokens have no column "{name}"; choose another')
    if name in found.extras.columns:
        return found.extras[name]
    if name in _NORMALISED:
        source = standing.once("normalised", lambda: _normalised(gate, standing))
    else:
        source = _corrected(standing) if name in CORRECTED_COLUMNS else standing.snapshot.tokens
    return source[name].gather(found.places)


def table_rows(standing: Standing, found: TokenList, rows: list[int]) -> list[dict[str, Any]]:
    tokens = standing.overlay.applied_to(standing.snapshot.tokens[found.places.gather(rows)])
    shown = tokens.drop(_INTERNAL).with_columns(pl.col("phone_id").cast(pl.String))
    return finite(shown.hstack(found.extras[rows]) if found.extras.width else shown).to_dicts()


def phone_ids(standing: Standing, found: TokenList) -> pl.Series:
    return standing.snapshot.tokens["phone_id"].gather(found.places)


def as_numbers(values: pl.Series) -> tuple[np.ndarray, list[str] | None]:
    """Return a column for a chart, with NaN where it has no value. Text becomes places in a sorted list of labels."""
    if values.dtype.is_numeric():
        return finite(values.cast(pl.Float64).to_frame()).to_series().to_numpy(), None
    texts = values.cast(pl.String)
    labels = texts.drop_nulls().unique().sort()
    return texts.cast(pl.Enum(labels)).to_physical().cast(pl.Float64).to_numpy(), labels.to_list()


def finite(frame: pl.DataFrame) -> pl.DataFrame:
    """JSON has no NaN and no infinity."""
    floats = pl.col(pl.Float32, pl.Float64)
    return frame.with_columns(pl.when(floats.is_finite()).then(floats))


def _corrected(standing: Standing) -> pl.DataFrame:
    return standing.once("corrected", lambda: standing.overlay.applied_to(standing.snapshot.tokens.select(RAW_COLUMNS)))


def _normalised(gate: Gate, standing: Standing) -> pl.DataFrame:
    tokens = standing.snapshot.tokens.select("phone_id", "speaker", "phone", "is_vowel", "is_stressed", "is_pooled")
    measured = tokens.hstack(_corrected(standing).select("f1", "f2", "f3", "is_excluded"))
    vowels = measured.filter("is_vowel", ~pl.col("is_excluded"))
    with gate.reading() as con, lent(con, "shown_vowels", vowels.to_arrow()):
        scaled = con.sql(f"select phone_id, {', '.join(_NORMALISED)} from normalise_vowels('shown_vowels')").pl()
    return tokens.select("phone_id").join(scaled, on="phone_id", how="left", maintain_order="left")


def _known_tokens(rows: pl.DataFrame, tokens: pl.DataFrame) -> tuple[pl.DataFrame, list[str]]:
    known = rows.join(tokens, on="phone_id", how="semi", maintain_order="left")
    distinct = known.unique("phone_id", keep="first", maintain_order=True)
    notes = []
    if known.height < rows.height:
        notes.append(f"Left out: {counted(rows.height - known.height, 'row')} whose phone_id is no token's.")
    if distinct.height < known.height:
        notes.append(f"Each token shows the first of its rows; there are {known.height - distinct.height:,} more.")
    return distinct, notes


def _new_columns(rows: pl.DataFrame, tokens: pl.DataFrame) -> pl.DataFrame:
    """Return a query's columns, less those that repeat the tokens' own. One that only shares a name is renamed."""
    extras = []
    for values in rows.drop("phone_id"):
        name = values.name
        if name in tokens.columns and _is_same(values, tokens[name]):
            continue
        is_taken = name in tokens.columns or name in _NORMALISED
        extras.append(values.alias(f"{name} (query)" if is_taken else name))
    return pl.DataFrame(extras)


def _is_same(asked: pl.Series, own: pl.Series) -> bool:
    if not (asked.dtype.is_numeric() and own.dtype.is_numeric()):
        return asked.cast(pl.String).equals(own.cast(pl.String))
    return np.allclose(asked.to_numpy(), own.cast(pl.Float64).to_numpy(), rtol=1e-6, atol=1e-7, equal_nan=True)


def _of_kind(standing: Standing, kind: str, has_query: bool) -> pl.Expr:
    """Only a query lists pauses."""
    if kind in _CORRECTED_KINDS:
        return pl.col("phone_id").is_in(_corrected(standing).filter(_CORRECTED_KINDS[kind])["phone_id"].to_list())
    if kind in KINDS and not (kind == "tokens" and has_query):
        return KINDS[kind]
    return pl.col("place").is_not_null()
