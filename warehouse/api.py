"""`Warehouse`: an open warehouse, for scripts and notebooks."""

from numbers import Integral
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, NamedTuple, Self, Unpack, overload

import numpy as np

from coartic.ingest.audio import FULL_SCALE, read_span
from coartic.ingest.errors import CoarticError
from coartic.ingest.files import StrPath
from coartic.ingest.timing import TICKS_PER_SECOND
from coartic.warehouse.plots.catalogue import plot_parameters
from coartic.warehouse.plots.drawing import PlotFile, PlotName, draw_plot, plot_list
from coartic.warehouse.runtime.options import FeatureSetName, Limits, Overwrite, StudiedChannels
from coartic.warehouse.runtime.release import DEFAULT_DB
from coartic.warehouse.runtime.signatures import Argument, Option, public
from coartic.warehouse.store import queries
from coartic.warehouse.store.audio import audio_source, corpus_folder
from coartic.warehouse.store.database import connect, explained
from coartic.warehouse.store.feature_sets import choose_feature_set
from coartic.warehouse.store.frames import StoredFrames, channels_of, grid_of
from coartic.warehouse.store.queries import ReportName, Sql, SqlParameters, Write
from coartic.warehouse.store.spans import StoredSpan, recording_span, token_span

if TYPE_CHECKING:
    import polars as pl

    from coartic.warehouse.plots._style import PlotFigure

What = Annotated[str | int, Argument("A recording's name, or a `phone_id`, `word_id` or `transition_id`.")]
FramesOf = Annotated[str | None, Option("The feature set; by default mfcc, or else the first.")]
Start = Annotated[float | None, Option("With a recording: where to start, in seconds.")]
End = Annotated[float | None, Option("With a recording: where to end, in seconds.")]
Speaker = Annotated[str | None, Option("With a recording whose speakers have a channel each: whose.")]


class Audio(NamedTuple):
    """Samples from -1 to 1, and their rate in Hz."""

    samples: np.ndarray
    rate: int


class Warehouse:
    """An open warehouse. Use it in a `with` block, or close it: other programs cannot write to the file until then.

    This process can: the commands' functions, `build` among them, work while it is open, and it sees their results.
    """

    @public
    def __init__(
        self,
        path: Annotated[StrPath, Argument("The warehouse's file.")] = DEFAULT_DB,
        *,
        corpus: Annotated[StrPath | None, Option("For sound: the corpus's folder, if it has moved.")] = None,
        **limits: Unpack[Limits],
    ) -> None:
        """Open a warehouse that `build` has made."""
        self._con = connect(path, **limits)
        self._corpus = Path(corpus).absolute() if corpus else None
        self.path = Path(path).absolute()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"Warehouse({str(self.path)!r})"

    def close(self) -> None:
        """Release the file."""
        self._con.close()

    @public
    def query(self, sql: Sql, parameters: SqlParameters = None, *, write: Write = False) -> "pl.DataFrame":
        """Run SQL and return the last statement's rows. Temporary tables and views last until it is closed."""
        return queries.run_query(self._con, self.path, sql, parameters, write)

    @public
    def report(
        self, name: ReportName = None, *, feature_set: FeatureSetName = None, channels: StudiedChannels = None
    ) -> "pl.DataFrame":
        """Return a report's rows, or with no name the list of reports."""
        if name is None:
            return queries.report()
        with queries.narrowed_report(self._con, name, feature_set, channels) as sql:
            return self._con.sql(sql).pl()

    @overload
    def plot(self, name: None = None) -> "pl.DataFrame": ...
    @overload
    def plot(
        self, name: str, *, out: StrPath | None = None, overwrite: bool = False, **options: Any
    ) -> "PlotFigure": ...
    @public
    def plot(
        self, name: PlotName = None, *, out: PlotFile = None, overwrite: Overwrite = False, **options: Any
    ) -> "PlotFigure | pl.DataFrame":
        """Return a plot as a Matplotlib figure, or with no name the list of plots. Further keywords are its options."""
        if name is None:
            return plot_list(out, options)
        if any(parameter.name == "corpus" for parameter in plot_parameters(name)):
            options.setdefault("corpus", self._corpus)
        with explained(self.path):
            return draw_plot(self._con, name, options, out, overwrite)

    @public
    def frames(
        self, what: What, feature_set: FramesOf = None, *, start: Start = None, end: End = None, speaker: Speaker = None
    ) -> np.ndarray:
        """Return raw values, with a row for each frame whose centre lies in the span and a column for each channel.

        NaN is undefined. `channels` names the columns, and `times` gives the rows' times.
        """
        name = choose_feature_set(self._con, feature_set)
        return self._frames_in(self._span(what, start, end, speaker), name)[1]

    @public
    def times(
        self, what: What, feature_set: FramesOf = None, *, start: Start = None, end: End = None, speaker: Speaker = None
    ) -> np.ndarray:
        """Return the centre of each row of `frames`, in seconds from the start of the recording."""
        name = choose_feature_set(self._con, feature_set)
        first, frames = self._frames_in(self._span(what, start, end, speaker), name)
        return grid_of(self._con, name).tick_of(first + np.arange(len(frames))) / TICKS_PER_SECOND

    @public
    def channels(self, feature_set: FramesOf = None) -> list[str]:
        """Return the names of the columns of `frames`."""
        return channels_of(self._con, choose_feature_set(self._con, feature_set))

    @public
    def audio(
        self,
        what: What,
        *,
        start: Start = None,
        end: End = None,
        speaker: Speaker = None,
        margin: Annotated[float, Option("Seconds to add on either side, where the recording has them.", min=0)] = 0,
    ) -> Audio:
        """Return `(samples, rate)` from the corpus's own file: the speaker's channel, or the mix, from -1 to 1."""
        span = self._span(what, start, end, speaker)
        folder = corpus_folder(self._con, self._corpus)
        source = audio_source(self._con, folder, span.recording)
        extra = round(min(margin * TICKS_PER_SECOND, span.recording_duration))
        samples, rate = read_span(source, max(span.start - extra, 0), span.end + extra, span.audio_channel)
        return Audio(samples / FULL_SCALE, rate)

    def _span(self, what: Any, start: float | None, end: float | None, speaker: str | None) -> StoredSpan:
        if isinstance(what, str):
            return recording_span(self._con, what, speaker, start, end)
        if not isinstance(what, Integral):
            raise CoarticError(f"give a recording's name or a token's id, not {what!r}; an id must stay a whole number")
        if (start, end, speaker) != (None, None, None):
            raise CoarticError("start, end and speaker go with a recording's name; a token has its own")
        return token_span(self._con, int(what))

    def _frames_in(self, span: StoredSpan, feature_set: str) -> tuple[int, np.ndarray]:
        """Return the number of a span's first frame, and its frames."""
        stored = StoredFrames(self._con, feature_set, span.recording_id)
        stream = span.recording_id, span.audio_channel
        if stream not in stored.extents:
            raise CoarticError(f"{span.recording} has no frames of {feature_set}; the view `ingest_problems` says why")
        grid = grid_of(self._con, feature_set)
        first = max(grid.frame_from(span.start), 0)
        # Imported frames may reach past the end of a recording.
        end = None if span.end == span.recording_duration else max(grid.frame_from(span.end), 0)
        [frames] = stored.load([stream])
        return first, frames[first:end].copy()
