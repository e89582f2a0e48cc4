"""A feature set that another program computed, and each recording's frames in it."""

from collections import Counter, defaultdict
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from coartic.ingest.corpus.finding import Corpus
from coartic.ingest.corpus.layouts.catalogue import Catalogue
from coartic.ingest.corpus.layouts.pairing import closest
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


def import_frames(text: str, corpus: Corpus) -> Imported:
    """Find the frames that a `--frames` value names. Only indexes and the first few matrices are read."""
    request = parse_request(anchored(text, corpus.root))
    catalogue = corpus.catalogue.with_new_problems()
    listed = list_matrices(request, catalogue)
    placed = _place(listed, corpus, catalogue)
    probes = _probe([item for parts in placed.values() for _, item in parts], catalogue.problems)
    if not probes:
        cause = f"{catalogue.problems[0].path}: {catalogue.problems[0].message}" if catalogue.problems else ""
        cause = cause or "it has no HTK, Kaldi, .npy or Parquet file; name other suffixes like folder/*.ext"
        raise CoarticError(f"--frames {request.name}: {request.path} gives no recording its frames: {cause}")
    usual = Counter(matrix.values.shape[1] for _, matrix in probes).most_common(1)[0][0]
    item, matrix = next(probe for probe in probes if probe[1].values.shape[1] == usual)
    channels = request.channels or matrix.channels or tuple(f"c{number}" for number in range(usual))
    if len(channels) != usual or len(set(channels)) < usual:
        raise CoarticError(f"--frames {request.name}: the frames have {usual} channels; give each its own name")
    grid, is_assumed = _grid(request, item, matrix, catalogue)
    model = MatrixSource("", (), grid, usual, matrix.channels, request.step is None, is_assumed, True)
    matrices = {}
    for source in corpus.sources:
        if source.name not in placed:
            message = f"{source.name} has no frames in {request.name}; add them to {request.path}"
            catalogue.problems.append(Problem(source.path, None, "warning" if source.audio_file else "error", message))
            continue
        parts = placed[source.name]
        stamp = content_stamp(request[2:], grid, channels, [(start, item.stamp) for start, item in parts])
        whole = all(catalogue.is_whole(item.key) for _, item in parts)
        loads = tuple(Part(start if not whole else None, item.file.path, item.load) for start, item in parts)
        matrices[source.name] = replace(model, stamp=stamp, parts=loads, has_audio=source.audio_file is not None)
    return Imported(ImportedSet(request.name, channels, ("",) * usual, grid), matrices, catalogue.problems)


def _place(listed: list[Listed], corpus: Corpus, catalogue: Catalogue) -> dict[str, list[tuple[int, Listed]]]:
    """Return each recording's matrices with their start times. Kaldi has one for each utterance."""
    names = {source.name for source in corpus.sources}
    claims: defaultdict[tuple[str, str | None], list[tuple[int, Listed]]] = defaultdict(list)
    for item in listed:
        with catalogue.reading():
            place = catalogue.find(item.key, item.listing, item.line)
            if place.source.name not in names:
                message = f"has frames for {quoted(item.key, 200)}, which has no labels; add them, or check the name"
                raise InputError(item.listing.path, message, item.line)
            claims[place.source.name, None if catalogue.is_whole(item.key) else item.key].append((place.start, item))
    placed: defaultdict[str, list[tuple[int, Listed]]] = defaultdict(list)
    for (name, _), rivals in sorted(claims.items(), key=lambda claim: (claim[0][0], claim[1][0][0])):
        best = closest(name, [item.key for _, item in rivals])
        chosen = list({(item.file, item.stamp): (start, item) for start, item in rivals if item.key in best}.values())
        if len(chosen) == 1:
            placed[name] += chosen
        for _, item in rivals:
            if len(chosen) > 1 or item.key not in best:
                message = f"is one of several with frames for {name}; remove the others, or name one kind like *.mfc"
                catalogue.problems.append(Problem(item.listing.path, item.line, "error", message))
    return placed


def _probe(items: list[Listed], problems: list[Problem]) -> list[tuple[Listed, Matrix]]:
    probes, failures = [], []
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


def _grid(request: Request, item: Listed, matrix: Matrix, catalogue: Catalogue) -> tuple[FrameGrid, bool]:
    """Return the frames' times, and whether the step is only Kaldi's default."""
    step = request.step or matrix.step
    stated = Path(catalogue.locate(item.listing.path)).with_name("frame_shift")
    if step is None and item.kind == "kaldi" and stated.is_file():
        step = tick_of(read_text(stated).strip(), stated, 1)
    is_assumed = step is None and item.kind == "kaldi"
    if (step := KALDI_STEP if is_assumed else step) is None or step <= 0:
        raise CoarticError(
            f"--frames {request.name}: {item.file.path} does not state the time between frames; "
            f'add it in milliseconds, as in "{request.name}={request.path},step=10"'
        )
    if request.first is not None:
        return FrameGrid(request.first, step), is_assumed
    if matrix.ticks is not None:
        phase = round(matrix.ticks[0]) % step
        return FrameGrid(phase if 10 < phase < step - 10 else 0, step), is_assumed  # float times miss by a tick
    return FrameGrid(HALF_WINDOW if item.kind in ("kaldi", "htk") else step // 2, step), is_assumed
