"""`coartic export`."""

from pathlib import Path
from typing import Annotated

import typer

from coartic.ingest.errors import CoarticError
from coartic.warehouse.cli.options import DB, Db, MemoryLimit
from coartic.warehouse.progress import say

app = typer.Typer()


@app.command()
def export(
    what: Annotated[str, typer.Argument(help="A view, a table or a query; or the word textgrids.")],
    out: Annotated[
        Path, typer.Option(metavar="PATH", help="A .csv, .tsv, .parquet or .xlsx file; for TextGrids, a folder.")
    ],
    db: Db = DB,
    recordings: Annotated[
        str | None, typer.Option(metavar="GLOB", help='TextGrids: only these recordings, such as "ann/*".')
    ] = None,
    tier: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME=QUERY", help="TextGrids: add a tier from recording, start_time, end_time, label."),
    ] = None,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="TextGrids: replace files that exist.")] = False,
    memory_limit: MemoryLimit = None,
) -> None:
    """Write a view or query to a file, or the tiers to TextGrids. In .xlsx, labels such as @ and = stay text.

    Example: coartic export phones --out phones.parquet

    Example: coartic export textgrids --out grids
    """
    if what.lower() == "textgrids":
        from coartic.warehouse.export.textgrids import export_textgrids

        tiers = dict(text.partition("=")[::2] for text in tier or [])
        if len(tiers) < len(tier or []) or not all(tiers.values()):
            raise CoarticError('each --tier needs its own name and a query, as in --tier "long=select ... from phones"')
        count = export_textgrids(
            out, db, recordings=recordings or "*", tiers=tiers, overwrite=overwrite, memory_limit=memory_limit
        )
        say(f"Wrote {count:,} TextGrids under {out}")
        return
    if recordings or tier:
        raise CoarticError("--recordings and --tier are for `coartic export textgrids`; choose rows with a query")
    from coartic.warehouse.export.tables import export_table

    say(f"Wrote {export_table(what, out, db, memory_limit=memory_limit):,} rows to {out}")
