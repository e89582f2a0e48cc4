"""Finds the views and macros of ours that a user replaced, altered or dropped, and keeps what the user made.

DuckDB prints one definition differently from release to release, and even before and after the file is closed. So the
first witness is our comment, which `create or replace` discards. The second is a digest of the printed text, taken only
from a definition that was read from the file, and believed only under the release of DuckDB that took it.
"""

import hashlib
import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from itertools import count
from typing import NamedTuple

import duckdb
from duckdb import DuckDBPyConnection

from coartic.ingest.errors import CoarticError
from coartic.warehouse.store.definitions import comment_on, script, with_dependencies
from coartic.warehouse.store.quoting import identifier, literal


class Holding(NamedTuple):
    """A `table`, `view`, `macro` or `table_macro`. A macro has an entry for each overload, with its body as `sql`."""

    kind: str
    comment: str | None
    sql: str

    @property
    def digest(self) -> str:
        return hashlib.sha256(self.sql.encode()).hexdigest()[:16]


class Replacement(NamedTuple):
    """A `view` or `macro` of ours, and what stands in its place: nothing if it was dropped."""

    name: str
    kind: str
    entries: list[Holding]

    def __str__(self) -> str:
        return f"{self.kind} {self.name} was {'replaced' if self.entries else 'dropped'}"


class Holdings:
    """What a file holds at this moment, beside its ledger of our definitions."""

    def __init__(self, con: DuckDBPyConnection, with_macros: bool = True) -> None:
        # Tables and views share one set of names, and macros have another.
        self._entries: defaultdict[tuple[str, str], list[Holding]] = defaultdict(list)
        for name, kind, comment, sql in con.execute(script("store/holdings"), {"with_macros": with_macros}).fetchall():
            family = "view" if kind in ("table", "view") else "macro"
            self._entries[family, name].append(Holding(kind, comment, sql))
        ledger = con.execute("select kind, name, description, version from stored_definitions where is_current")
        self._comments = {
            (kind, name): comment_on(description, version)
            for kind, name, description, version in ledger.fetchall()
            if with_macros or kind == "view"
        }
        self._digests: dict[str, str] = {}
        if self.holds("view", "stored_prints"):
            query = f"select name, digest from stored_prints where duckdb_version = {literal(duckdb.__version__)}"
            self._digests = dict(con.execute(query).fetchall())

    def holds(self, kind: str, name: str) -> bool:
        """Tell whether the name of a `view` or `macro` is in use, by anyone."""
        return bool(self._entries[kind, name])

    def applied(self, kind: str) -> set[str]:
        """Return the names of the views or macros that the ledger says are ours."""
        return {name for its_kind, name in self._comments if its_kind == kind}

    def replacements(self) -> list[Replacement]:
        return [
            Replacement(name, kind, self._entries[kind, name])
            for kind, name in sorted(self._comments)
            if not self._ours(kind, name)
        ]

    def record_prints(self, con: DuckDBPyConnection, remade: Collection[str]) -> None:
        """Take the digests that are lacking. The file must have been opened by this connection."""
        rows = [
            f"({literal(name)}, {literal(duckdb.__version__)}, {literal(entry.digest)})"
            for kind, name in self._comments
            if name not in self._digests and name not in remade and (entry := self._ours(kind, name))
        ]
        if rows:
            con.execute(f"insert into stored_prints values {', '.join(rows)}")

    def _ours(self, kind: str, name: str) -> Holding | None:
        entries = self._entries[kind, name]
        for entry in entries:
            has_our_comment = entry.comment == self._comments[kind, name]
            has_overloads = sum(other.kind == entry.kind for other in entries) > 1
            if entry.kind == "table" or has_overloads:
                continue
            if name not in self._digests:
                is_ours = has_our_comment
            else:  # a user may comment on a view; a macro's text lacks its defaults, so it needs both witnesses
                is_ours = entry.digest == self._digests[name] and (has_our_comment or kind == "view")
            if is_ours:
                return entry
        return None


def require_intact(con: DuckDBPyConnection, names: Collection[str]) -> None:
    """Refuse to go on unless these views and macros, and all that they stand on, are in the file and are ours."""
    needed = {used.name: used.kind for used in with_dependencies(names)}
    holdings = Holdings(con, with_macros="macro" in needed.values())
    for replacement in holdings.replacements():
        if replacement.name in needed:
            raise CoarticError(
                f"coartic's {replacement} in this warehouse, and the result depends on it; "
                "run `coartic upgrade` to restore it"
            )
    for name in sorted(names):  # an earlier release's views do not stand on those that were added since
        if needed[name] == "view" and not holdings.holds("view", name):
            raise CoarticError(f"this warehouse lacks the view {name}; run `coartic upgrade` to add it")


def set_aside(con: DuckDBPyConnection, holdings: Holdings, replacement: Replacement) -> str:
    """Keep what the user put in the place of a definition, so that ours can be made again. Return a note of it."""
    name, _, entries = replacement
    note = f"warning: coartic's {replacement}, and is now restored"
    if not entries:
        return note
    if entries[0].kind == "table":
        return f"{note}; your table is now called {_rename_table(con, holdings, name)}"
    text = entries[0].sql if entries[0].kind == "view" else _macro_text(con, name, entries)
    con.execute("insert into stored_replacements values (?, now(), ?)", [name, text])
    return f"{note}; yours is kept in the view replaced_definitions, so that you can give it another name:\n  {text}"


def _rename_table(con: DuckDBPyConnection, holdings: Holdings, name: str) -> str:
    candidates = (f"my_{name}" if number == 1 else f"my_{name}_{number}" for number in count(1))
    free_name = next(candidate for candidate in candidates if not holdings.holds("view", candidate))
    try:
        con.execute(f"alter table {identifier(name)} rename to {identifier(free_name)}")
    except duckdb.DependencyException:
        raise CoarticError(
            f"your table {name} stands in the place of coartic's view, and an index or a foreign key keeps it from "
            "being renamed; copy it to another name, drop it, and run this again"
        ) from None
    return free_name


def _macro_text(con: DuckDBPyConnection, name: str, entries: list[Holding]) -> str:
    statements = []
    for kind, clause, keyword in [("macro", "select", "as"), ("table_macro", "from", "as table")]:
        if bodies := [entry.sql for entry in entries if entry.kind == kind]:
            signatures = _signatures(con, f"{clause} {identifier(name)}")
            overloads = [f"{next(signatures, '(...)')} {keyword} {body}" for body in bodies]
            statements.append(f"create macro {name}{', '.join(overloads)};")
    return " ".join(statements)


def _signatures(con: DuckDBPyConnection, call: str) -> Iterator[str]:
    """Yield each overload's parameters. DuckDB shows their defaults only when it refuses a call."""
    with con.cursor() as other:  # an error would end the transaction of `con`
        try:
            other.execute(f"{call}(no_such_parameter := 0)")
        except duckdb.Error as error:
            yield from re.findall(r"(?m)^\t[^(]+(\(.*\))$", str(error))
