"""`coartic export`. Its first argument chooses among `export_table`, `export_textgrids` and `export_clips`."""

from typing import Annotated, Any

from coartic import warehouse
from coartic.ingest.errors import CoarticError
from coartic.ingest.files import StrPath
from coartic.warehouse.cli.adapter import options_of
from coartic.warehouse.export.options import AddedTiers, Margin, MovedCorpus, Recordings
from coartic.warehouse.runtime.options import Overwrite
from coartic.warehouse.runtime.progress import counted, say
from coartic.warehouse.runtime.signatures import Argument, Option, flag_of

# The kinds of export that each option applies to. A table takes none of these.
_KINDS_OF = {
    "recordings": ["textgrids"],
    "tier": ["textgrids"],
    "margin": ["clips"],
    "corpus": ["clips"],
}


@options_of("export_table")
def export(
    what: Annotated[str, Argument("A view, a table or a query; or the word textgrids or clips.")],
    out: Annotated[StrPath, Option("A .csv, .tsv, .parquet or .xlsx file; for TextGrids or clips, a folder.", "PATH")],
    tokens: Annotated[str | None, Argument("After clips: the query that returns the tokens.")] = None,
    overwrite: Overwrite = False,
    recordings: Recordings = None,
    tier: AddedTiers = None,
    margin: Margin = None,
    corpus: MovedCorpus = None,
    **options: Any,
) -> None:
    """Write rows to a file, tiers to TextGrids, or tokens to sound clips. In .xlsx, labels such as @ and = stay text.

    Example: coartic export phones --out phones.parquet

    Example: coartic export textgrids --out grids

    Example: coartic export clips "from outliers limit 20" --out doubtful
    """
    kind = what.lower()
    if (kind == "clips") != (tokens is not None):
        raise CoarticError('put the query in quotes; clips need one, as in coartic export clips "from vowels limit 9"')
    _refuse_misplaced(kind, recordings=recordings, tier=tier, margin=margin, corpus=corpus)
    if kind == "textgrids":
        count = warehouse.export_textgrids(out, recordings=recordings, tier=tier, overwrite=overwrite, **options)
        say(f"Wrote {counted(count, 'TextGrid')} under {out}")
    elif tokens is not None:
        count = warehouse.export_clips(tokens, out, margin=margin, corpus=corpus, overwrite=overwrite, **options)
        say(f"Wrote {counted(count, 'clip')}, each with a TextGrid, under {out}")
    else:
        count = warehouse.export_table(what, out, overwrite=overwrite, **options)
        say(f"Wrote {counted(count, 'row')} to {out}")


def _refuse_misplaced(kind: str, **options: Any) -> None:
    for name, value in options.items():
        if value is not None and kind not in _KINDS_OF[name]:
            commands = " and ".join(f"`coartic export {each}`" for each in _KINDS_OF[name])
            raise CoarticError(f"{flag_of(name)} is only for {commands}; leave it out")
