"""A feature set that another program computed, and each recording's frames in it."""

from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from statistics import mode
from typing import NamedTuple

from coartic.ingest.audio import read_info
from coartic.ingest.corpus.finding import Corpus
from coartic.ingest.corpus.layouts.catalogue import Catalogue
from coartic.ingest.corpus.layouts.pairing import closest
from coartic.ingest.corpus.sources import Source
from coartic.ingest.corpus.sox_times import sox_lead
from coartic.ingest.errors import CoarticError, InputError, Problem
from coartic.ingest.matrices.frames import MatrixSource, Part, load
from coartic.ingest.matrices.listing import Listed, list_matrices
from coartic.ingest.matrices.matrix import Matrix
from coartic.ingest.matrices.request import Request, anchored, parse_request
from coartic.ingest.stamps import content_stamp
from coartic.ingest.text import quoted, read_text
from coartic.ingest.timing import TICKS_PER_MS, FrameGrid, tick_of

KALDI_STEP = 10 * TICKS_PER_MS
HALF_WINDOW = 25 * TICKS_PER_MS // 2  # of Kaldi's and HTK's usual window
_ROUNDING_TICKS = 10  # by which times that were stored as floats may miss the grid
_PROBED = 3  # so that one odd file does not set the width for the rest


@dataclass(frozen=True)
class ImportedSet:
    """Stands wherever a built-in `FeatureSet` does, except in computing frames."""

    name: str
    channels: tuple[str, ...]
    units: tuple[str, ...]
    grid: FrameGrid
    version: int = 1
    adapts: None = None
    sonorants_only: bool = False


class Imported(NamedTuple):
    features: ImportedSet
    matrices: dict[str, MatrixSource]  # by recording
    problems: list[Problem]


class _Placed(NamedTuple):
    start: int  # of the matrix's utterance in its recording
    item: Listed


def import_frames(text: str, corpus: Corpus) -> Imported:
    """Find the frames that a `--frames` value names. Only indexes and the first few matrices are read."""
    request = parse_request(anchored(text, corpus.root))
    catalogue = corpus.catalogue.with_new_problems()
    listed = list_matrices(request, catalogue)
    placed = _place(listed, corpus, catalogue)
    probes = _probe([part.item for parts in placed.values() for part in parts], catalogue.problems)
    if not probes:
        cause = "it has no HTK, Kaldi, .npy or Parquet file; name other suffixes like folder/*.ext"
        if catalogue.problems:
            cause = f"{catalogue.problems[0].path}: {catalogue.problems[0].message}"
        raise CoarticError(f"--frames {request.name}: {request.path} gives no recording its frames: {cause}")
    width = mode(matrix.values.shape[1] for _, matrix in probes)
    item, matrix = next((item, matrix) for item, matrix in probes if matrix.values.shape[1] == width)
    channels = request.channels or matrix.channels or tuple(f"c{number}" for number in range(width))
    if len(channels) != width or len(set(channels)) < width:
        raise CoarticError(f"--frames {request.name}: the frames have {width} channels; give each its own name")
    step, step_is_assumed = _step(request, item, matrix, catalogue)
    grid = FrameGrid(_first_tick(request, item, matrix, step), step)
    settings = (request.step, request.first, request.channels, request.transposed)
    matrices = {}
    for source in corpus.sources:
        if source.name not in placed:
            message = f"{source.name} has no frames in {request.name}; add them to {request.path}"
            catalogue.problems.append(Problem(source.path, None, "warning" if source.audio_file else "error", message))
            continue
        parts = placed[source.name]
        is_whole = all(catalogue.is_whole(item.key) for _, item in parts)
        lead = _pipe_lead(source) if item.kind == "kaldi" else 0
        stamps = [(start - lead, item.stamp) for start, item in parts]
        matrices[source.name] = MatrixSource(
            stamp=content_stamp(settings, grid, channels, stamps),
            parts=tuple(Part(None if is_whole else start, item.file.path, item.load) for start, item in parts),
            grid=grid,
            width=width,
            names=matrix.channels,
            step_is_stated=request.step is None,
            step_is_assumed=step_is_assumed,
            has_audio=source.audio_file is not None,
            lead=lead,
        )
    return Imported(ImportedSet(request.name, channels, ("",) * width, grid), matrices, catalogue.problems)


def _pipe_lead(source: Source) -> int:
    """Kaldi computes its frames from the output of the pipe in wav.scp."""
    with suppress(InputError):  # reading the recording will report it
        return sox_lead(read_info(source)) if source.is_sox_mp3 else 0
    return 0


def _place(listed: list[Listed], corpus: Corpus, catalogue: Catalogue) -> dict[str, list[_Placed]]:
    """Return each recording's matrices with their start times. Kaldi has one for each utterance."""
    names = {source.name for source in corpus.sources}
    claims: defaultdict[tuple[str, str | None], list[_Placed]] = defaultdict(list)
    for item in listed:
        with catalogue.reading():
            place = catalogue.find(item.key, item.listing, item.line)
            if place.source.name not in names:
                message = f"has frames for {quoted(item.key, 200)}, which has no labels; add them, or check the name"
                raise InputError(item.listing.path, message, item.line)
            utterance = None if catalogue.is_whole(item.key) else item.key
            claims[place.source.name, utterance].append(_Placed(place.start, item))
    in_time_order = [(name, rivals) for (name, _), rivals in claims.items()]
    in_time_order.sort(key=lambda claim: (claim[0], claim[1][0].start))
    placed: defaultdict[str, list[_Placed]] = defaultdict(list)
    for name, rivals in in_time_order:
        best = closest(name, [rival.item.key for rival in rivals])
        # Two lists may name the same matrix.
        chosen = {(rival.item.file, rival.item.stamp): rival for rival in rivals if rival.item.key in best}
        if len(chosen) == 1:
            placed[name] += chosen.values()
        for _, item in rivals:
            if len(chosen) > 1 or item.key not in best:
                message = f"is one of several with frames for {name}; remove the others, or name one kind like *.mfc"
                catalogue.problems.append(Problem(item.listing.path, item.line, "error", message))
    return placed


def _probe(items: list[Listed], problems: list[Problem]) -> list[tuple[Listed, Matrix]]:
    """Return the first few readable matrices, each cut to one row. If none is readable, the reasons go first."""
    probes = []
    failures = []
    for item in items:
        try:
            matrix = load(Part(None, item.file.path, item.load))
            probes.append((item, matrix._replace(values=matrix.values[:1].copy())))
        except InputError as error:
            failures.append(error.as_problem())
        if len(probes) == _PROBED:
            break
    if not probes:
        problems[:0] = failures
    return probes


def _step(request: Request, item: Listed, matrix: Matrix, catalogue: Catalogue) -> tuple[int, bool]:
    """Return the time between frames, and whether it is only Kaldi's default."""
    step = request.step or matrix.step
    if step is None and item.kind == "kaldi":
        frame_shift = Path(catalogue.locate(item.listing.path)).with_name("frame_shift")
        if not frame_shift.is_file():
            return KALDI_STEP, True
        step = tick_of(read_text(frame_shift, catalogue.encoding).strip(), frame_shift, 1)
    if step is None or step <= 0:
        raise CoarticError(
            f"--frames {request.name}: {item.file.path} does not state the time between frames; "
            f'add it in milliseconds, as in "{request.name}={request.path},step=10"'
        )
    return step, False


def _first_tick(request: Request, item: Listed, matrix: Matrix, step: int) -> int:
    """Return the time of the first frame's centre."""
    if request.first is not None:
        return request.first
    if matrix.ticks is not None:
        phase = round(matrix.ticks[0]) % step
        return phase if _ROUNDING_TICKS < phase < step - _ROUNDING_TICKS else 0
    return HALF_WINDOW if item.kind in ("kaldi", "htk") else step // 2
