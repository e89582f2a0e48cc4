"""Options that the functions and the command share. The command imports them before it knows what it will write."""

from collections.abc import Mapping
from typing import Annotated

from coartic.ingest.files import StrPath
from coartic.warehouse.runtime.options import Names
from coartic.warehouse.runtime.signatures import Option

TEXTGRIDS = "For TextGrids"
CLIPS = "For clips"
DEFAULT_MARGIN = 0.2

Recordings = Annotated[str | None, Option('Only these recordings, such as "ann/*".', "GLOB", group=TEXTGRIDS)]
AddedTiers = Annotated[
    Mapping[str, str] | Names | None,
    Option("Add a tier from a query's recording, start_time, end_time and label.", "NAME=QUERY", group=TEXTGRIDS),
]
Margin = Annotated[
    float | None,
    Option(f"The sound kept on either side; by default {DEFAULT_MARGIN} s.", "SECONDS", min=0, max=3600, group=CLIPS),
]
MovedCorpus = Annotated[StrPath | None, Option("The corpus, if it has moved.", "FOLDER", group=CLIPS)]
