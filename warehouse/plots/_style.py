"""The look that every plot shares."""

import io
from collections.abc import Callable
from typing import Any

from matplotlib import font_manager, rc_context
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler
from matplotlib.ticker import LogFormatterMathtext, NullFormatter
from matplotlib.transforms import Bbox

# Okabe and Ito's palette, which stays distinct under colour blindness.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000", "#999999")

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
UNDATED: dict[str, dict[str, None]] = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}


def render(draw: Callable[[Figure], object], file_format: str, footnote: str = "") -> bytes:
    installed = set(font_manager.get_font_names())
    fonts = ["DejaVu Sans", *(name for name in FALLBACK_FONTS if name in installed)]
    with rc_context(STYLE | {"font.family": fonts}):
        figure = Figure(figsize=(7, 5), layout="constrained")
        draw(figure)
        if footnote:  # beneath the layout, where it can cover nothing
            figure.text(0.99, 0, footnote, ha="right", va="top", fontsize=7, color="#555555", in_layout=False)
        for axis in (axis for axes in figure.axes for axis in (axes.xaxis, axes.yaxis)):
            if isinstance(axis.get_major_formatter(), LogFormatterMathtext):  # its powers of ten are mathtext
                axis.set_major_formatter("{x:g}")
            if isinstance(axis.get_minor_formatter(), LogFormatterMathtext):
                axis.set_minor_formatter(NullFormatter())
        width, height = figure.get_size_inches()
        bounds = Bbox([[0, -0.16], [width, height]]) if footnote else None
        content = io.BytesIO()
        figure.savefig(content, format=file_format, dpi=150, bbox_inches=bounds, metadata=UNDATED.get(file_format))
    return content.getvalue()
