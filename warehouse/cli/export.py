"""`coartic export`. Its first argument chooses among tables, TextGrids, clips and tracks."""

from typing import Annotated, Any

from coartic import warehouse
from coartic.ingest.errors import CoarticError
from coartic.ingest.files import StrPath
from coartic.warehouse.cli.adapter import options_of
from coartic.warehouse.export.options import AddedTiers, Channels, Margin, MovedCorpus, Points, Recordings, TrackedSet
from coartic.warehouse.runtime.options import Overwrite
from coartic.warehouse.runtime.progress import counted, say
from coartic.warehouse.runtime.signatures import Argument, Option, flag_of

# The kind of export that each option applies to. A table takes none of these.
_KIND_OF = {
    "recordings": "textgrids",
    "tier": "textgrids",
    "margin": "clips",
    "corpus": "clips",
    "channel": "tracks",
    "points": "tracks",
    "feature_set": "tracks",
}


@options_of("export_table")
def export(
    what: Annotated[str, Argument("A view, a table or a query; or the word textgrids, clips or tracks.")],
    out: Annotated[StrPath, Option("A .csv, .tsv, .parquet or .xlsx file; for TextGrids or clips, a folder.", "PATH")],
    tokens: Annotated[str | None, Argument("After clips or tracks: the query that returns the tokens.")] = None,
    overwrite: Overwrite = False,
    recordings: Recordings = None,
    tier: AddedTiers = None,
    margin: Margin = None,
    corpus: MovedCorpus = None,
    channel: Channels = None,
    points: Points = None,
    feature_set: TrackedSet = None,
    **options: Any,
) -> None:
    """Write rows or tracks to a file, tiers to TextGrids, or tokens to clips. In .xlsx, labels such as @ stay text.

    Example: coartic export phones --out phones.parquet

    Example: coartic export textgrids --out grids

    Example: coartic export clips "from outliers limit 20" --out doubtful

    Example: coartic export tracks vowels --channel f1,f2 --out tracks.csv
    """
    kind = what.lower()
    if kind != "tracks" and (kind == "clips") != (tokens is not None):
        raise CoarticError('put the query in quotes; clips need one, as in coartic export clips "from vowels limit 9"')
    for_tracks: dict[str, Any] = {"channel": channel, "points": points, "feature_set": feature_set}
    _refuse_misplaced(kind, recordings=recordings, tier=tier, margin=margin, corpus=corpus, **for_tracks)
    if kind == "textgrids":
        count = warehouse.export_textgrids(out, recordings=recordings, tier=tier, overwrite=overwrite, **options)
        say(f"Wrote {counted(count, 'TextGrid')} under {out}")
    elif kind == "tracks":
        count = warehouse.export_tracks(tokens or "vowels", out, overwrite=overwrite, **for_tracks, **options)
        say(f"Wrote {counted(count, 'row')} to {out}")
    elif tokens is not None:
        count = warehouse.export_clips(tokens, out, margin=margin, corpus=corpus, overwrite=overwrite, **options)
        say(f"Wrote {counted(count, 'clip')}, each with a TextGrid, under {out}")
    else:
        count = warehouse.export_table(what, out, overwrite=overwrite, **options)
        say(f"Wrote {counted(count, 'row')} to {out}")


def _refuse_misplaced(kind: str, **options: Any) -> None:
    for name, value in options.items():
        if value is not None and kind != _KIND_OF[name]:
            raise CoarticError(f"{flag_of(name)} is only for `coartic export {_KIND_OF[name]}`; leave it out")
