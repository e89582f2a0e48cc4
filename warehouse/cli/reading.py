"""Options that say how a corpus is read, for every command that takes one."""

from pathlib import Path
from typing import Annotated

import typer

PhoneTier = Annotated[str | None, typer.Option(metavar="NAME", help="The phone tier, where its name does not tell.")]
WordTier = Annotated[str | None, typer.Option(metavar="NAME", help="The word tier, where its name does not tell.")]
Speaker = Annotated[
    str | None,
    typer.Option(
        metavar="RULE", help='Who speaks: auto, folder, tier, recording, one, or a pattern like "{speaker}_*".'
    ),
]
Pattern = Annotated[
    str | None, typer.Option(metavar="TEXT", help='What file names hold, such as "{text}_{speaker}_{index}".')
]
Labels = Annotated[
    str | None, typer.Option(metavar="WHICH", help="The folder, file or suffix whose phones count, among several.")
]
AudioChannel = Annotated[
    str | None, typer.Option(metavar="N", help='The audio channel: 2, or "Ann=1,Bob=2". By default they are mixed.')
]
SpeakerTable = Annotated[Path | None, typer.Option(metavar="FILE", help="A table of speaker attributes.")]
