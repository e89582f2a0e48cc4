import base64
import re
import shutil

import pytest

from coartic.ingest.errors import CoarticError
from coartic.warehouse import build, plot, query, report
from coartic.warehouse.page.study import write_page
from coartic.warehouse.plots import render_plot

ODD_LABELS = {"AA1": "ɑ̃ː", "M": r"$\mathrm{m$", "N": "<i>n</i>&"}


@pytest.fixture(scope="module")
def odd_db(demo_corpus, tmp_path_factory):
    """One speaker of the demo, with labels in IPA, broken mathtext and HTML."""
    corpus = shutil.copytree(demo_corpus / "synth_f1", tmp_path_factory.mktemp("odd") / "<b>corpus")
    for path in corpus.glob("*.TextGrid"):
        path.write_text(re.sub(r'"(AA1|M|N)"', lambda found: f'"{ODD_LABELS[found[1]]}"', path.read_text()))
    build(corpus, corpus.parent / "odd.duckdb")
    return corpus.parent / "odd.duckdb"


@pytest.mark.filterwarnings("error:Glyph")
@pytest.mark.parametrize(("suffix", "magic"), [("png", b"\x89PNG"), ("svg", b"<?xml"), ("pdf", b"%PDF")])
def test_labels_are_drawn_as_text_in_each_format(cli, odd_db, tmp_path, suffix, magic):
    label = ODD_LABELS["M" if suffix == "png" else "AA1"]
    out = tmp_path / f"new/tree.{suffix}"
    assert cli("plot", "tree", "--phone", label, "--db", odd_db, "--out", out).code == 0
    assert out.read_bytes().startswith(magic)


def test_the_scatter_shows_the_reported_diphones(heldout_db):
    axes = plot("scatter", heldout_db, figure=4).axes[0]
    expected = report("biphone-wins", heldout_db)["biphone", "tree"].sort("biphone").to_numpy()
    assert sorted(axes.collections[0].get_offsets().tolist()) == pytest.approx(expected)


def test_learning_curves_show_the_reported_errors(heldout_db):
    lines = {line.get_label(): line.get_ydata() for line in plot("learning-curves", heldout_db).axes[0].lines}
    expected = report("heldout", heldout_db).filter(level="tree").sort("train_share")["mse_mean"]
    assert lines["tree"] == pytest.approx(expected.to_numpy())


def test_a_diphones_fitted_line_follows_its_mean(heldout_db):
    *_, mean, fitted = plot("diphone", heldout_db, first="S", channels="c1").axes[0].lines
    assert fitted.get_ydata()[[0, -1]] == pytest.approx(mean.get_ydata()[[0, -1]], abs=0.2)
    assert mean.get_ydata()[-1] - mean.get_ydata()[0] > 1


@pytest.mark.parametrize(
    ("name", "options", "result"),
    [
        ("learning_curves", {}, "held-out study"),
        ("trajectory", {}, "held-out study"),
        ("tree", {}, "trees"),
        ("scatter", {}, "trees"),
        ("class-errors", {"level": "tree"}, "trees"),
    ],
)
def test_a_plot_warns_of_what_an_exclusion_has_outdated(heldout_db, tmp_path, capsys, name, options, result):
    db = shutil.copy(heldout_db, tmp_path / "excluded.duckdb")
    query("insert into corrections select min(phone_id), 'excluded', 1, null from tokens", db, write=True)
    capsys.readouterr()
    plot(name, db, **options)
    assert f"since the last build made the {result}" in capsys.readouterr().err


def test_time_is_named_under_the_lowest_panel_of_each_column(demo_db):
    panels = plot("diphone", demo_db, channels="c1,c2,c3,c4").axes
    assert [bool(axes.get_xlabel()) for axes in panels] == [False, False, True, True]


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("nothing", {}, "choose from"),
        ("diphone", {"first": "QQ"}, 'no phone "QQ"'),
        ("diphone", {"channels": "c99"}, 'no channel "c99"'),
        ("tree", {"state": 5}, "no tree for state 5"),
        ("class-errors", {"level": "x'y"}, "--level cannot be"),
        ("learning-curves", {}, "--heldout"),
        ("trajectory", {}, "--heldout"),
    ],
)
def test_what_cannot_be_drawn_is_explained(con, name, options, message):
    with pytest.raises(CoarticError, match=message):
        render_plot(con, name, **options)


def test_labels_stay_text_on_the_page(cli, odd_db, tmp_path):
    assert cli("report", "--html", tmp_path / "odd.html", "--db", odd_db).code == 0
    page = (tmp_path / "odd.html").read_text(encoding="utf-8")
    assert "&lt;i&gt;n&lt;/i&gt;&amp;" in page
    assert "ɑ̃ː" in page
    assert not re.search("<[ib]>", page)
    assert "--heldout" in page
    assert all(b"<i>" not in base64.b64decode(image) for image in re.findall('base64,([^"]+)', page))


def test_the_page_in_a_browser(heldout_db, tmp_path):
    playwright = pytest.importorskip("playwright.sync_api")
    program = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
    if program is None:
        pytest.skip("needs Chromium or Chrome on the PATH")
    address = write_page(tmp_path / "study.html", heldout_db).as_uri()
    with playwright.sync_playwright() as driver:
        page = driver.chromium.launch(executable_path=program).new_page(viewport={"width": 400, "height": 800})
        fetched, faults = [], []
        page.on("request", lambda request: fetched.append(request.url))
        page.on("console", lambda message: faults.append(message.text))
        page.goto(address)
        assert (fetched, faults) == ([address], [])
        assert page.title() == "Coarticulation in demo"
        assert page.evaluate("[...document.images].map(image => image.naturalWidth > 300)") == [True] * 8
        assert page.locator("table").count() == 17
        assert page.evaluate("document.documentElement.scrollWidth") <= 400
        error = report("levels", heldout_db).filter(level="tree")["heldout_mse"].item()
        assert f"{error:.4f}" in page.locator("#levels tr", has_text="tree").inner_text()
        whole = report("coarticulation", heldout_db).row(0, named=True)
        assert f"{100 * whole['carry_over']:.1f}% (" in page.locator("li").first.inner_text()
        assert "too small" in page.locator("li").first.inner_text()
        assert "1,113 phone tokens" in page.locator("#methods").inner_text()
        assert page.evaluate("[...document.links].every(link => document.querySelector(link.hash))")
        page.click("nav >> text=Trees")
        assert page.evaluate("scrollY") > 2000
