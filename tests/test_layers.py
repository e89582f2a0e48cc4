"""A package imports only from the layers below it, and lazy imports count."""

import ast
from collections import Counter
from functools import cache
from graphlib import TopologicalSorter

import pytest

from tests.shared import ROOT

BASICS = "errors limits files ledger outputs stamps text timing ranges records workbooks tables compiling simd"
LAYERS = [
    ("ingest", BASICS),
    ("ingest", "audio phonology"),
    ("ingest", "labels features"),
    ("ingest", "corpus"),
    ("ingest", "matrices clusters demo"),
    ("warehouse", "runtime"),
    ("warehouse", "models"),
    ("warehouse", "alignment store"),
    ("warehouse", "analyses checks export plots"),
    ("warehouse", "building experiments page"),
    ("warehouse", "api __init__"),
    ("warehouse", "cli"),
]
LAYER_OF = {f"{top}.{name}": number for number, (top, names) in enumerate(LAYERS) for name in names.split()}
SOURCES = sorted(path for top in ("ingest", "warehouse") for path in (ROOT / top).rglob("*.py"))
ABOVE_THE_STORE = "store analyses checks export plots building experiments page api cli"
# The only packages that may import each of these libraries.
USERS = {
    "typer": {"warehouse.cli"},
    "duckdb": {f"warehouse.{name}" for name in ABOVE_THE_STORE.split()},
    "flask": {"warehouse.page"},
    "waitress": {"warehouse.page"},
    "rich": {"warehouse.runtime"},
    "pkgutil": set(),
}


def module_of(path):
    return ".".join(path.relative_to(ROOT).with_suffix("").parts)


def member_of(module):
    """Return `warehouse.store` for `warehouse.store.frames`, and `warehouse.__init__` for a name in the package."""
    member = ".".join(module.split(".")[:2])
    return member if member in LAYER_OF else f"{module.split('.')[0]}.__init__"


@cache
def imports_of(path):
    """Return the dotted name of everything that a file imports, anywhere in it."""
    found = set()
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            found.update(alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert not node.level, f"{path} has a relative import"
            found.update(f"{node.module}.{alias.name}" for alias in node.names)
    return found


def own_imports_of(path):
    ours = (name for name in imports_of(path) if name.startswith(("coartic.ingest", "coartic.warehouse")))
    return {name.removeprefix("coartic.") for name in ours}


def test_every_member_has_a_layer():
    members = {".".join(module_of(path).split(".")[:2]) for path in SOURCES}
    assert members - {"ingest.__init__"} == LAYER_OF.keys()
    assert len([path for path in (ROOT / "warehouse").iterdir() if path.name != "__pycache__"]) <= 15


def test_imports_point_down():
    upward = []
    for path in SOURCES:
        member = member_of(module_of(path))
        for imported in own_imports_of(path):
            used = member_of(imported)
            is_free = used == member or LAYER_OF[used] == LAYER_OF[member] == 0 or member == "warehouse.__init__"
            if used == "warehouse.cli" != member or not (is_free or LAYER_OF[used] < LAYER_OF[member]):
                upward.append(f"{module_of(path)} imports {imported}")
    assert upward == []


def test_no_modules_import_each_other_in_a_circle():
    modules = {module_of(path) for path in SOURCES}
    graph = {}
    for path in SOURCES:
        imported = own_imports_of(path)
        graph[module_of(path)] = modules & (imported | {name.rpartition(".")[0] for name in imported})
    assert set(TopologicalSorter(graph).static_order()) == modules


@pytest.mark.parametrize("library", USERS)
def test_a_library_stays_in_its_packages(library):
    importers = [path for path in SOURCES if any(name.split(".")[0] == library for name in imports_of(path))]
    assert {member_of(module_of(path)) for path in importers} <= USERS[library]


def test_no_two_classes_share_a_name():
    trees = (ast.parse(path.read_text(encoding="utf-8")) for path in SOURCES)
    names = Counter(
        node.name.lstrip("_") for tree in trees for node in ast.walk(tree) if isinstance(node, ast.ClassDef)
    )
    assert [name for name, count in names.items() if count > 1] == []
