import shutil
import subprocess
import sys
from pathlib import Path

import matplotlib
import numpy as np
import pytest
from matplotlib.image import imread

from coartic.ingest.errors import CoarticError
from coartic.warehouse import Warehouse, plot, plots, query
from coartic.warehouse.cli.plot import take_name


@pytest.fixture(scope="module")
def marked_db(demo_db, tmp_path_factory):
    """A warehouse whose plots have the demo's footnote, and a channel whose name is broken mathtext."""
    db = shutil.copy(demo_db, tmp_path_factory.mktemp("marked") / "marked.duckdb")
    query("update stored_builds set corpus = null", db, write=True)
    query(r"update stored_channels set channel = '$\frac{$' where channel = 'c1'", db, write=True)
    return db


def test_every_plot_is_listed(cli):
    modules = [path for path in Path(plots.__file__).parent.glob("*.py") if "\ndef draw(" in path.read_text("utf-8")]
    names = sorted(path.stem.replace("_", "-") for path in modules)
    assert plot()["plot"].to_list() == names
    assert [line.split(",")[0] for line in cli("plot", "--format", "csv").out.splitlines()] == ["plot", *names]


def test_the_list_needs_no_matplotlib():
    code = "import sys; from coartic.warehouse.cli import run\ntry: run(['plot'])\nfinally: print(sorted(sys.modules))"
    printed = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert "vowel-space" in printed
    assert "'matplotlib'" not in printed


def test_a_figure_looks_the_same_however_it_is_saved(cli, marked_db, tmp_path):
    settings = dict(matplotlib.rcParams.copy())
    assert cli("plot", "diphone", "--db", marked_db, "--out", tmp_path / "command.png").code == 0
    figure = plot("diphone", marked_db)
    (tmp_path / "notebook.png").write_bytes(figure._repr_png_())
    figure.savefig(tmp_path / "later.png")
    expected = imread(tmp_path / "command.png")
    assert expected[-20:, -200:, :3].min() < 0.5  # the footnote
    assert np.array_equal(imread(tmp_path / "notebook.png"), expected)
    assert np.array_equal(imread(tmp_path / "later.png"), expected)
    assert dict(matplotlib.rcParams.copy()) == settings


def test_a_figure_keeps_its_colours_and_footnote_as_pyplots_notebook_prints_it(marked_db, tmp_path):
    plot("diphone", marked_db).canvas.print_figure(tmp_path / "inline.png", bbox_inches="tight")
    pixels = np.round(255 * imread(tmp_path / "inline.png")[..., :3])
    assert (pixels == [0xD5, 0x5E, 0x00]).all(axis=2).any()
    assert pixels[-22:, -100:].min() < 128


def test_options_may_come_before_the_name(cli, demo_db, tmp_path):
    before = cli("plot", "--db", demo_db, "--level", "tree", "--quiet", "class-errors", "--out", tmp_path / "a.png")
    assert (before.code, before.err) == (0, "")
    with Warehouse(demo_db) as warehouse:
        figure = warehouse.plot("class_errors", level="tree", out=tmp_path / "b.png")
    assert figure.axes[0].get_title() == "Error at the tree level (transitions)"
    assert (tmp_path / "a.png").read_bytes() == (tmp_path / "b.png").read_bytes()
    assert take_name(["--words", "tracks", "--top=3"]) == ("tracks", ["--words", "--top=3"])
    assert take_name(["--db", "tree"]) == (None, ["--db", "tree"])


def test_the_command_explains_itself(cli, demo_db):
    assert "--depth" in cli("plot", "tree", "--help").out
    assert "--memory-limit" in cli("plot", "--help", "tree").out
    assert "Example: coartic plot" in cli("plot", "--help").out
    assert "no plot named diphon;" in cli("plot", "diphon", "--first", "m").err
    assert ".png, .svg or .pdf" in cli("plot", "tree", "--db", demo_db, "--out", "tree.duckdb").err


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("tree", {"dept": 2}, "did you mean depth"),
        ("tree", {"con": None}, "unknown option con"),
        ("tree", {"depth": 9}, "--depth must be from 1 to 8"),
        ("tree", {"depth": "2"}, "whole number"),
        ("vowel-space", {"scale": "erb"}, "choose among hz, bark"),
        ("time-context", {"top": 1}, "has no options"),
        (None, {"depth": 2}, "name the plot"),
    ],
)
def test_keywords_are_checked_as_options_are(demo_db, name, options, message):
    with pytest.raises(CoarticError, match=message):
        plot(name, demo_db, **options)


def test_a_plot_is_written_from_a_connection(con, demo_db, tmp_path):
    assert plots.plot(con, "scatter", str(tmp_path / "a.svg"), number=2) == tmp_path / "a.svg"
    assert (tmp_path / "a.svg").read_bytes() == plot("scatter", demo_db, figure=2).to_bytes("svg")
    assert [parameter.name for parameter in plots.plot_parameters("scatter")] == [
        "figure",
        "x",
        "y",
        "feature_set",
        "channels",
    ]
