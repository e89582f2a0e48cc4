"""The views and macros as the SQL files define them."""

import hashlib
import re
import tomllib
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, cached_property
from graphlib import TopologicalSorter
from pathlib import Path

import coartic.sql

SQL_ROOT = Path(coartic.sql.__file__).parent
_FIELD = re.compile(r"([a-z][a-z0-9_]*): (.+)")
_MENTION = re.compile(r"\b(?:from|join|pivot|unpivot)\s+(\w+)|\b(\w+)(?=\()|(?<=\w\()\s*'(\w+)'")


@dataclass(frozen=True)
class SqlFile:
    """A file whose leading comments hold its version (reports have none), a description and `column: meaning` lines."""

    name: str
    kind: str
    topic: str
    version: int
    text: str
    description: str
    fields: dict[str, str]
    body: str

    @classmethod
    def read(cls, path: Path, kind: str) -> "SqlFile":
        text = path.read_text(encoding="utf-8")
        lines = text.splitlines()
        header = next(number for number, line in enumerate(lines) if not line.startswith("--"))
        comments = [line[2:].strip() for line in lines[:header]]
        version = 0 if kind == "report" else int(comments.pop(0).removeprefix("version: "))
        fields = {found[1]: found[2] for line in comments if (found := _FIELD.fullmatch(line))}
        description = " ".join(line for line in comments if not _FIELD.fullmatch(line))
        body = "\n".join(lines[header:]).strip().removesuffix(";")
        return cls(path.stem, kind, path.parent.name, version, text, description, fields, body)

    @cached_property
    def _code(self) -> str:
        return " ".join(re.sub(r"(?m)(^|\s)-- .*", "", self.body).split())

    @property
    def checksum(self) -> str:
        return hashlib.sha256(self._code.encode()).hexdigest()

    @cached_property
    def uses(self) -> set[str]:
        """The views and macros that it names directly."""
        local = set(re.findall(r"(\w+) as (?:(?:not )?materialized )?\(", self._code))
        if self.kind != "report":
            local.add(self.name)
        return ({"".join(groups) for groups in _MENTION.findall(self._code)} & definitions().keys()) - local

    @property
    def is_table_macro(self) -> bool:
        return self.kind == "macro" and ") as table" in self._code

    def meaning_of(self, column: str) -> str | None:
        return self.fields.get(column) or _shared_meanings().get(column)


@cache
def definitions() -> dict[str, SqlFile]:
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
        if (name := waiting.pop()) not in graph:
            graph[name] = sorted(definitions()[name].uses)
            waiting += graph[name]
    return [definitions()[name] for name in TopologicalSorter(graph).static_order()]


def script(name: str) -> str:
    """Return the statements in `sql/NAME.sql`."""
    return (SQL_ROOT / f"{name}.sql").read_text(encoding="utf-8")


@cache
def _shared_meanings() -> dict[str, str]:
    return tomllib.loads((SQL_ROOT / "columns.toml").read_text(encoding="utf-8"))
