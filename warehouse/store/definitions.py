"""The views and macros as the SQL files define them."""

import hashlib
import re
import tomllib
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, cached_property
from graphlib import TopologicalSorter
from itertools import takewhile
from pathlib import Path

import coartic.sql

SQL_ROOT = Path(coartic.sql.__file__).parent
_FIELD = re.compile(r"([a-z][a-z0-9_]*): (.+)")
_COMMENT = re.compile(r"(?m)(^|\s)-- .*")
_NAMED_STEP = re.compile(r"(\w+) as (?:(?:not )?materialized )?\(")
_MENTION = re.compile(
    r"\b(?:from|join|pivot|unpivot)\s+(\w+)"  # a relation
    r"|\b(\w+)(?=\()"  # a call
    r"|(?<=\w\()\s*'(\w+)'"  # a relation that a macro is given by name
)
_TABLE_MACRO = re.compile(r"create or replace macro \w+\(.*?\) as table\b")


@dataclass(frozen=True)
class SqlFile:
    """A file whose leading comments hold its version, its key, a description and `column: meaning` lines.

    Reports have no version. Only a view has a key: the columns that tell its rows apart, none if it has one row.
    """

    name: str
    kind: str
    topic: str
    version: int
    key: tuple[str, ...]
    text: str
    description: str
    fields: dict[str, str]
    body: str

    @classmethod
    def read(cls, path: Path, kind: str) -> "SqlFile":
        text = path.read_text(encoding="utf-8")
        lines = text.splitlines()
        header = list(takewhile(lambda line: line.startswith("--"), lines))
        comments = [line.removeprefix("--").strip() for line in header]
        version = 0 if kind == "report" else int(comments.pop(0).removeprefix("version: "))
        key = _pop_key(comments, path) if kind == "view" else ()
        return cls(
            name=path.stem,
            kind=kind,
            topic=path.parent.name,
            version=version,
            key=key,
            text=text,
            description=" ".join(line for line in comments if not _FIELD.fullmatch(line)),
            fields={field[1]: field[2] for field in map(_FIELD.fullmatch, comments) if field},
            body="\n".join(lines[len(header) :]).strip().removesuffix(";"),
        )

    @cached_property
    def _code(self) -> str:
        """The body without its comments and layout."""
        return " ".join(_COMMENT.sub("", self.body).split())

    @property
    def checksum(self) -> str:
        return hashlib.sha256(self._code.encode()).hexdigest()

    @cached_property
    def uses(self) -> set[str]:
        """The views and macros that it names directly."""
        local = set(_NAMED_STEP.findall(self._code))
        if self.kind != "report":  # a report may read the view whose name it shares
            local.add(self.name)
        mentioned = {name for groups in _MENTION.findall(self._code) for name in groups}
        return (mentioned & definitions().keys()) - local

    @property
    def is_table_macro(self) -> bool:
        return bool(_TABLE_MACRO.match(self._code))

    def meaning_of(self, column: str) -> str | None:
        return self.fields.get(column) or _shared_meanings().get(column)


def _pop_key(comments: list[str], path: Path) -> tuple[str, ...]:
    """The key is known by its place, since a view may also have a column named `key`."""
    label, _, columns = comments.pop(0).partition(":")
    if label != "key":
        raise ValueError(f"{path}: a view's second line is `-- key: COLUMN, ...`, the columns that tell its rows apart")
    return tuple(re.findall(r"\w+", columns))


@cache
def definitions() -> dict[str, SqlFile]:
    """Return this release's macros and views, by name."""
    return {
        path.stem: SqlFile.read(path, kind)
        for kind in ("macro", "view")
        for path in sorted((SQL_ROOT / f"{kind}s").glob("*/*.sql"))
    }


def with_dependencies(names: Iterable[str]) -> list[SqlFile]:
    """Return the named definitions and all that they stand on, each after those that it uses."""
    graph: dict[str, list[str]] = {}
    waiting = sorted(names)
    while waiting:
        name = waiting.pop()
        if name not in graph:
            graph[name] = sorted(definitions()[name].uses)
            waiting += graph[name]
    return [definitions()[name] for name in TopologicalSorter(graph).static_order()]


def comment_on(description: str, version: int) -> str:
    """Return the comment that a warehouse holds on a view or macro of ours."""
    return f"{description} Version {version}."


def script(name: str) -> str:
    """Return the statements in `sql/NAME.sql`."""
    return (SQL_ROOT / f"{name}.sql").read_text(encoding="utf-8")


@cache
def _shared_meanings() -> dict[str, str]:
    return tomllib.loads((SQL_ROOT / "columns.toml").read_text(encoding="utf-8"))
