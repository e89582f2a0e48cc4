"""Loads a person's rules for vowel classes from a table."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Unpack

from coartic.ingest.errors import CoarticError, InputError
from coartic.ingest.files import StrPath
from coartic.ingest.tables import LINE, read_table
from coartic.warehouse.runtime.options import Db, Encoding, Limits
from coartic.warehouse.runtime.release import DEFAULT_DB
from coartic.warehouse.runtime.signatures import Argument, Option, public
from coartic.warehouse.store.arrow import insert
from coartic.warehouse.store.database import transaction
from coartic.warehouse.store.queries import report_rows
from coartic.warehouse.store.vowel_rules import warn_of_idle_rules

if TYPE_CHECKING:
    import polars as pl

_CLASS = ("vowel_class", "class")
# Each condition's column, then its other spellings.
_CONDITIONS = [
    ("phone", "vowel"),
    ("prev_phone", "prev", "previous"),
    ("next_phone", "next"),
    ("word", "words"),
    ("stress",),
    ("syllable",),
]
_REMARKS = ("note", "notes", "comment", "comments", "remark", "remarks", "rule", "origin")


@public
def classify_vowels(
    file: Annotated[StrPath, Argument("A table with the column vowel_class, and a column for each condition.")],
    db: Db = DEFAULT_DB,
    *,
    encoding: Encoding = None,
    overwrite: Annotated[bool, Option("Also replace rules that were inserted with SQL.")] = False,
    **limits: Unpack[Limits],
) -> "pl.DataFrame":
    """Replace the rules for vowel classes with a file's, and return the number of tokens that each one takes.

    The conditions are phone, prev_phone, next_phone, word, stress and syllable. The first rule that a token meets wins.
    """
    rules = _read_rules(file, encoding)
    with transaction(db, create=False, **limits) as con:
        if not overwrite and con.execute("from vowel_rules where origin is null").fetchall():
            raise CoarticError("`vowel_rules` has rules that no file gave; add them to yours, and give --overwrite")
        con.execute("delete from vowel_rules")
        insert(con, "vowel_rules", rules)
        warn_of_idle_rules(con)
        return report_rows(con, "vowel-classes").pl()


def _read_rules(file: StrPath, encoding: str | None) -> dict[str, list[str | None]]:
    table = read_table(file, _CLASS, optional=_CONDITIONS, encoding=encoding)
    conditions = [names[0] for names in _CONDITIONS]
    for column in table.columns:
        if column not in ("vowel_class", *conditions, *_REMARKS, LINE):
            raise InputError(file, f'has a column "{column}"; name it note, or one of {", ".join(conditions)}')
    for line, name in table.select(LINE, "vowel_class").iter_rows():
        if not name:
            raise InputError(file, "has a rule with no vowel_class; name its class", line)
    kept = [column for column in ("vowel_class", *conditions) if column in table.columns]
    rules: dict[str, list[str | None]] = {column: [cell or None for cell in table[column]] for column in kept}
    rules["origin"] = [f"{Path(file).name}:{line}" for line in table[LINE]]
    return rules
