"""`coartic recognise`: applies a saved recogniser to sound files that have no transcripts."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, NamedTuple

import numpy as np

from coartic.ingest.audio import TELEPHONE_RATE, read_info, read_samples
from coartic.ingest.corpus.sources import Source
from coartic.ingest.errors import CoarticError, InputError
from coartic.ingest.files import StrPath
from coartic.warehouse.experiments.word_models.files import load_recogniser
from coartic.warehouse.experiments.word_models.frames import MAX_SECONDS, may_be_speech, measure, normalised
from coartic.warehouse.experiments.word_models.options import NBest, Paths, paths_in
from coartic.warehouse.experiments.word_models.recogniser import Recogniser
from coartic.warehouse.experiments.word_models.word_hmms import ADAPTED
from coartic.warehouse.runtime.options import Threads
from coartic.warehouse.runtime.parallel import parallel_map
from coartic.warehouse.runtime.signatures import Argument, Option, public

if TYPE_CHECKING:
    import polars as pl

MAX_TOGETHER = 200  # files of one speaker that are normalised together
_MIN_SECONDS = 0.03


class Recognised(NamedTuple):
    """A row of the result. `confidence` is the string's posterior among its rivals."""

    file: str
    rank: int
    words: str
    confidence: float


@public
def recognise(
    model: Annotated[StrPath, Argument("A file from `coartic experiment digits --model`.")],
    audio: Annotated[Paths, Argument("Sound files, each of one utterance.")],
    *,
    n_best: NBest = 1,
    system: Annotated[
        str | None, Option("The models and search; by default the best that the file has.", "NAME")
    ] = None,
    reject: Annotated[float | None, Option("Mark results of lower confidence as rejected.", "P", min=0, max=1)] = None,
    alone: Annotated[bool, Option("Do not take a folder's files for one speaker's.")] = False,
    threads: Threads = None,
) -> "pl.DataFrame":
    """Return the best word strings of each sound file, by a saved recogniser: `file`, `rank`, `words`, `confidence`.

    A folder's files are taken for one speaker's, and come together. `reject` adds the column `rejected`.
    """
    import polars as pl

    recogniser = load_recogniser(model)
    kind, search = _chosen_system(recogniser, system)
    groups = _speaker_groups(paths_in(audio), recogniser.models.rate, alone)
    rows = list(_recognised(recogniser, groups, kind=kind, search=search, n_best=n_best, threads=threads))
    frame = pl.DataFrame(rows, schema=Recognised.__annotations__, orient="row")
    return frame if reject is None else frame.with_columns(rejected=pl.col("confidence") < reject)


def _chosen_system(recogniser: Recogniser, system: str | None) -> tuple[str, str]:
    kinds = recogniser.tuned
    if system is None:
        return ADAPTED if ADAPTED in kinds else "uniphone", "posterior"
    kind, _, search = system.partition("/")
    searches = kinds["uniphone"].weights
    if kind not in kinds or search not in searches:
        older = "" if ADAPTED in kinds else "; for adapted or ranks, train this older model again"
        raise CoarticError(f"--system must be {' or '.join(kinds)}, a slash, and one of {', '.join(searches)}{older}")
    return kind, search


def _speaker_groups(paths: Sequence[Path], rate: int, alone: bool) -> list[list[Source]]:
    """Group the files that are normalised together: those of a folder, in equal parts if there are many."""
    by_speaker = defaultdict(list)
    for path in paths:
        speaker = path.absolute() if alone else path.parent.resolve()
        by_speaker[speaker].append(_checked_source(path, rate))
    return [
        part.tolist()
        for sources in by_speaker.values()
        for part in np.array_split(np.array(sources), math.ceil(len(sources) / MAX_TOGETHER))
    ]


def _checked_source(path: Path, rate: int) -> Source:
    if not path.is_file():
        raise InputError(path, "there is no audio file here; name files, such as calls/*.wav")
    source = Source(name=str(path), root=".", audio_file=str(path))
    info = read_info(source)
    if not _MIN_SECONDS <= info.seconds <= MAX_SECONDS:
        raise InputError(path, f"a file must hold one utterance of 30 ms to {MAX_SECONDS} s; cut longer ones")
    if info.rate < rate and rate > TELEPHONE_RATE:
        message = f"its rate is {info.rate} Hz, and the model listens at {rate} Hz; train one on audio like it"
        raise InputError(path, message)
    return source


def _recognised(
    recogniser: Recogniser, groups: Sequence[list[Source]], *, kind: str, search: str, n_best: int, threads: int | None
) -> Iterator[Recognised]:
    models = recogniser.models
    tuned = recogniser.tuned[kind]
    loop = models.first_pass(kind, tuned.penalty)
    all_sources = [source for group in groups for source in group]
    all_frames = parallel_map(partial(_frames_of_speech, rate=models.rate), all_sources, threads)

    def rows_of(group: list[tuple[Source, np.ndarray | None]]) -> list[Recognised]:
        speaker = models.observe(kind, [frames for _, frames in group if frames is not None])
        graphs = iter(models.decode(loop, speaker, tuned.weights[search]))
        rows = []
        for source, frames in group:
            if frames is None:
                rows.append(Recognised(source.name, rank=1, words="", confidence=1.0))
                continue
            for rank, (heard, confidence) in enumerate(recogniser.rank(next(graphs), kind, search, n_best), 1):
                rows.append(Recognised(source.name, rank, " ".join(heard.words), confidence))
        return rows

    framed = ([(source, next(all_frames)) for source in group] for group in groups)
    return chain.from_iterable(parallel_map(rows_of, framed, threads, ahead=1))


def _frames_of_speech(source: Source, rate: int) -> np.ndarray | None:
    """Return a file's normalised frames, or None if it holds only silence or steady noise."""
    measured = measure(read_samples(source, rate), rate)
    return normalised(measured) if may_be_speech(measured) else None
