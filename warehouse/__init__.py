"""The warehouse: building it, opening it and reporting on it.

Names load on first use, so that a command imports only the libraries that it needs.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from coartic.warehouse.building.pipeline import build
    from coartic.warehouse.checks.suite import check
    from coartic.warehouse.export.clips import export_clips
    from coartic.warehouse.export.tables import export_table
    from coartic.warehouse.export.textgrids import export_textgrids
    from coartic.warehouse.store.database import connect, upgrade
    from coartic.warehouse.store.queries import query, report


__all__ = [
    "build",
    "check",
    "connect",
    "export_clips",
    "export_table",
    "export_textgrids",
    "query",
    "report",
    "upgrade",
]
_HOMES = {
    "build": "building.pipeline",
    "check": "checks.suite",
    "connect": "store.database",
    "export_clips": "export.clips",
    "export_table": "export.tables",
    "export_textgrids": "export.textgrids",
    "query": "store.queries",
    "report": "store.queries",
    "upgrade": "store.database",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
