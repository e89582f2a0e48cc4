"""`coartic export`."""

from pathlib import Path
from typing import Annotated

import typer

from coartic.ingest.errors import CoarticError
from coartic.warehouse.cli.options import DB, Db, MemoryLimit
from coartic.warehouse.runtime.progress import say

app = typer.Typer()


@app.command()
def export(
    what: Annotated[str, typer.Argument(help="A view, a table or a query; or the word textgrids or clips.")],
    out: Annotated[
        Path,
        typer.Option(metavar="PATH", help="A .csv, .tsv, .parquet or .xlsx file; for TextGrids or clips, a folder."),
    ],
    tokens: Annotated[str | None, typer.Argument(help="After clips: the query that returns the tokens.")] = None,
    db: Db = DB,
    recordings: Annotated[
        str | None, typer.Option(metavar="GLOB", help='TextGrids: only these recordings, such as "ann/*".')
    ] = None,
    tier: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME=QUERY", help="TextGrids: add a tier from recording, start_time, end_time, label."),
    ] = None,
    margin: Annotated[float, typer.Option(metavar="SECONDS", help="Clips: the sound kept on either side.")] = 0.2,
    corpus: Annotated[Path | None, typer.Option(metavar="FOLDER", help="Clips: the corpus, if it has moved.")] = None,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="TextGrids, clips: replace files that exist.")] = False,
    memory_limit: MemoryLimit = None,
) -> None:
    """Write rows to a file, tiers to TextGrids, or tokens to sound clips. In .xlsx, labels such as @ and = stay text.

    Example: coartic export phones --out phones.parquet

    Example: coartic export textgrids --out grids

    Example: coartic export clips "from outliers limit 20" --out doubtful
    """
    if (what.lower() == "clips") != (tokens is not None):
        raise CoarticError('put the query in quotes; clips need one, as in coartic export clips "from vowels limit 9"')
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
    if tokens is not None:
        from coartic.warehouse.export.clips import export_clips

        count = export_clips(
            tokens, out, db, margin=margin, corpus=corpus, overwrite=overwrite, memory_limit=memory_limit
        )
        say(f"Wrote {count:,} clips, each with a TextGrid, under {out}")
        return
    from coartic.warehouse.export.tables import export_table

    say(f"Wrote {export_table(what, out, db, memory_limit=memory_limit):,} rows to {out}")
