"""Tokens as sound with TextGrids, in one ZIP file."""

import io
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZipFile

import polars as pl

from coartic.ingest.corpus.layouts.exports import CLIP_INDEX
from coartic.ingest.errors import CoarticError
from coartic.warehouse.export.clips import plan_clips, write_clips
from coartic.warehouse.export.options import DEFAULT_MARGIN
from coartic.warehouse.page.browser.session import BrowserSession
from coartic.warehouse.store.arrow import lent

MAX_CLIPS = 2000


def zip_of_clips(session: BrowserSession, phone_ids: Sequence[int]) -> tuple[str, io.BytesIO]:
    """Return a file's name and content. The clips are those of `coartic export clips`."""
    if len(phone_ids) > MAX_CLIPS:
        raise CoarticError(f"at most {MAX_CLIPS:,} tokens download at once; for more, use `coartic export clips`")
    snapshot = session.snapshot()
    asked = pl.DataFrame({"phone_id": phone_ids}, {"phone_id": pl.Int64})
    tokens = asked.join(snapshot.tokens, on="phone_id", maintain_order="left")
    tokens = tokens.select("phone_id", "recording", "speaker", "phone", "start_time", "end_time")
    content = io.BytesIO()
    with TemporaryDirectory() as folder, ZipFile(content, "w") as archive:
        with session.gate.reading() as con, lent(con, "downloaded", tokens.to_arrow()):
            planned = plan_clips(con, "from downloaded", snapshot.source, DEFAULT_MARGIN)
            write_clips(con, planned, Path(folder).joinpath)
        for file in sorted(Path(folder).iterdir()):
            archive.write(file, file.name)
        index = tokens.select(pl.Series("clip", [clip.name for clip in planned]), pl.all())
        archive.writestr(CLIP_INDEX, index.write_csv())
    content.seek(0)
    name = planned[0].name if len(planned) == 1 else f"{len(planned)}-clips"
    return f"{name}.zip", content
