"""`coartic synthesise`: a corpus for the experiments on words, where no real one is to be had."""

from pathlib import Path
from typing import Annotated

from coartic.ingest.demo.mandarin import VOICES, write_mandarin
from coartic.ingest.files import StrPath
from coartic.warehouse.experiments.word_models.vocabulary import load_vocabulary
from coartic.warehouse.runtime.options import Threads
from coartic.warehouse.runtime.parallel import in_parallel
from coartic.warehouse.runtime.signatures import Argument, Option, public


@public
def synthesise(
    out: Annotated[StrPath, Argument("A new or empty folder.")],
    *,
    speakers: Annotated[int, Option("How many voices.", "N", min=2, max=len(VOICES))] = 55,
    strings: Annotated[int, Option("Strings for each voice.", "N", min=1, max=1000)] = 80,
    snr: Annotated[float, Option("The mean signal-to-noise ratio.", "DB", min=-20, max=100)] = 10,
    seed: Annotated[int, Option("Another seed gives another corpus.", "N", min=0)] = 0,
    threads: Threads = None,
) -> Path:
    """Make a corpus of Mandarin digit strings with espeak-ng, in the folders `train` and `test`, and return it."""
    digits = load_vocabulary("mandarin").words
    mapper = in_parallel(threads, "Synthesising")
    write_mandarin(out, digits, speakers=speakers, strings=strings, snr=snr, seed=seed, mapper=mapper)
    return Path(out)
