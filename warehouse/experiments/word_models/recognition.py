"""Recognise new audio with a saved model."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from coartic.ingest.audio import read_info, read_samples
from coartic.ingest.corpus.sources import Source
from coartic.ingest.errors import CoarticError, InputError
from coartic.warehouse.experiments.word_models.costs import SYSTEM_TERMS
from coartic.warehouse.experiments.word_models.files import load_recogniser
from coartic.warehouse.experiments.word_models.frames import may_be_speech, measure
from coartic.warehouse.experiments.word_models.speech import MAX_SECONDS, RATES
from coartic.warehouse.experiments.word_models.word_hmms import KINDS

DEFAULT_SYSTEM = "uniphone/posterior"
MAX_TOGETHER = 200  # files of one speaker that are normalised together


class Recognised(NamedTuple):
    """`confidence` is the string's posterior among its rivals."""

    file: str
    rank: int
    words: str
    confidence: float


def recognise(
    model: str | Path, audio: Sequence[str | Path], n_best: int = 1, system: str = DEFAULT_SYSTEM, alone: bool = False
) -> Iterator[Recognised]:
    """Yield the best strings of each file, folder by folder. A folder's files are one speaker's, unless `alone`."""
    kind, _, search = system.partition("/")
    if kind not in KINDS or search not in SYSTEM_TERMS:
        raise CoarticError(f"--system must be {' or '.join(KINDS)}, a slash, and one of {', '.join(SYSTEM_TERMS)}")
    recogniser = load_recogniser(model)
    models, speakers = recogniser.models, defaultdict(list)
    for path in audio:
        speakers[Path(path).absolute() if alone else Path(path).absolute().parent].append(_source(path, models.rate))
    loop, weights = models.first_pass(kind, recogniser.tuned[kind].penalty), recogniser.tuned[kind].weights[search]
    for sources in speakers.values():
        for batch in np.array_split(np.array(sources), -(-len(sources) // MAX_TOGETHER)):
            measured = [measure(read_samples(source, models.rate), models.rate) for source in batch]
            spoken = [index for index, frames in enumerate(measured) if may_be_speech(frames)]
            graphs = dict(zip(spoken, models.decode(loop, [measured[index] for index in spoken], weights), strict=True))
            for index, source in enumerate(batch):
                if index not in graphs:
                    yield Recognised(source.name, 1, "", 1.0)
                    continue
                for rank, (heard, confidence) in enumerate(recogniser.rank(graphs[index], kind, search, n_best), 1):
                    yield Recognised(source.name, rank, " ".join(heard.words), confidence)


def _source(path: str | Path, rate: int) -> Source:
    if not Path(path).is_file():
        raise InputError(path, "there is no audio file here; name files, such as calls/*.wav")
    info = read_info(source := Source(str(path), ".", str(path)))
    if not 0.03 <= info.samples / info.rate <= MAX_SECONDS:
        raise InputError(path, f"a file must hold one utterance of 30 ms to {MAX_SECONDS} s; cut longer ones")
    if info.rate < rate and rate > min(RATES):
        message = f"its rate is {info.rate} Hz, and the model listens at {rate} Hz; train one on audio like it"
        raise InputError(path, message)
    return source
