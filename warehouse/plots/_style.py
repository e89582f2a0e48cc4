"""The look that every plot shares."""

import io
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import Any

from matplotlib import font_manager, rc_context
from matplotlib.axis import Axis
from matplotlib.backend_bases import RendererBase
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler
from matplotlib.ticker import LogFormatterMathtext, NullFormatter
from matplotlib.transforms import Bbox

# Okabe and Ito's palette, which stays distinct under colour blindness.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000", "#999999")

DIRECTION_COLOURS = {"carry_over": "C0", "anticipation": "C1", "both": "C2"}
DIRECTION_NAMES = {"carry_over": "phone before", "anticipation": "phone after", "both": "both neighbours"}

# DejaVu Sans ships with Matplotlib and covers IPA; the others serve for scripts that it lacks.
FALLBACK_FONTS = (
    "Noto Sans", "Noto Sans CJK SC", "Noto Sans CJK JP", "WenQuanYi Zen Hei", "PingFang SC", "Microsoft YaHei",
    "Arial Unicode MS",
)  # fmt: skip

STYLE: dict[Any, Any] = {
    "text.parse_math": False,  # a label such as $a_1$ is the user's text
    "text.usetex": False,
    "font.size": 9,
    "axes.titlesize": 10,
    "axes.prop_cycle": cycler(color=COLOURS),
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "grid.color": "#e5e5e5",
    "legend.frameon": False,
    "pdf.fonttype": 42,
    "svg.fonttype": "path",
    "svg.hashsalt": "coartic",
}
DOTS_PER_INCH = 150
_FOOTNOTE_INCHES = 0.16
# Without a date, the same plot gives the same file.
_UNDATED: dict[str, dict[str, None]] = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}


class PlotFigure(Figure):
    """A figure that keeps its look whenever it is shown or saved, and leaves Matplotlib's own settings alone.

    Matplotlib makes tick labels, and looks up colours such as "C1", only as it draws; so the style must hold then too.
    """

    has_footnote = False

    def add_footnote(self, text: str) -> None:
        """Write a note beneath the figure, where it can cover nothing."""
        self.text(0.99, 0, text, ha="right", va="top", fontsize=7, color="#555555")
        self.has_footnote = True

    def draw(self, renderer: RendererBase) -> None:
        with _styled():
            super().draw(renderer)

    def savefig(self, fname: Any, **keywords: Any) -> None:
        keywords.setdefault("dpi", DOTS_PER_INCH)
        if self.has_footnote:
            width, height = self.get_size_inches()
            keywords.setdefault("bbox_inches", Bbox([[0, -_FOOTNOTE_INCHES], [width, height]]))
        with _styled(), self._layout_undone_afterwards():
            super().savefig(fname, **keywords)

    def to_bytes(self, file_format: str) -> bytes:
        """Return the content of a PNG, SVG or PDF file."""
        content = io.BytesIO()
        self.savefig(content, format=file_format, metadata=_UNDATED.get(file_format))
        return content.getvalue()

    def _repr_png_(self) -> bytes:
        """A notebook calls this. Without it, a figure is shown only once pyplot has been used."""
        return self.to_bytes("png")

    @contextmanager
    def _layout_undone_afterwards(self) -> Iterator[None]:
        """The layout starts from where the panels are, so each saving would otherwise move them a little further."""
        positions = {axes: axes.get_position(original=True) for axes in self.axes if axes.get_in_layout()}
        try:
            yield
        finally:
            for axes, position in positions.items():
                axes.set_position(position)
                axes.set_in_layout(True)  # setting a position takes a panel out of the layout


@contextmanager
def new_figure(footnote: str = "") -> Iterator[PlotFigure]:
    """Yield a figure to fill. All that is drawn in the block takes the style."""
    with _styled():
        figure = PlotFigure(figsize=(7, 5), layout="constrained")
        yield figure
        if footnote:
            figure.add_footnote(footnote)
        for axes in figure.axes:
            _write_numbers_plainly(axes.xaxis)
            _write_numbers_plainly(axes.yaxis)


def _styled() -> AbstractContextManager[None]:
    installed = set(font_manager.get_font_names())
    fonts = ["DejaVu Sans", *(name for name in FALLBACK_FONTS if name in installed)]
    return rc_context(STYLE | {"font.family": fonts})


def _write_numbers_plainly(axis: Axis) -> None:
    """A logarithmic axis writes its powers of ten as mathematics, which the style would show as its source."""
    if isinstance(axis.get_major_formatter(), LogFormatterMathtext):
        axis.set_major_formatter("{x:g}")
    if isinstance(axis.get_minor_formatter(), LogFormatterMathtext):
        axis.set_minor_formatter(NullFormatter())
