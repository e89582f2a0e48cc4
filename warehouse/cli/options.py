"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

from coartic.warehouse.cli.formats import Format
from coartic.warehouse.runtime.release import DEFAULT_DB

DB = Path(DEFAULT_DB)
Db = Annotated[Path, typer.Option("--db", metavar="FILE", help="The warehouse.")]
RowFormat = Annotated[Format, typer.Option("--format", help="How to print the rows.")]
FeatureSetName = Annotated[
    str | None, typer.Option("--feature-set", metavar="NAME", help="Use this feature set alone.")
]
MemoryLimit = Annotated[
    str | None,
    typer.Option(metavar="SIZE", help="DuckDB's share of memory, such as 4GB; past it, work spills to disk."),
]
