"""Every command that writes keeps a person's files, survives a full disk, and makes pages that load nothing."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from coartic.warehouse import check, plot, write_page
from coartic.warehouse.checks.data_docs import write_site
from coartic.warehouse.checks.rules import CheckResult

# Each command, with one of the files that it writes.
COMMANDS = {
    "speakers.csv": ["export", "speakers", "--out", "speakers.csv"],
    "new/p.csv": ["export", "phones", "--out", "new/p.csv"],
    "new/p.xlsx": ["export", "phones", "--out", "new/p.xlsx"],
    "grids/synth_m1": ["export", "textgrids", "--out", "grids"],
    "clips/clips.csv": ["export", "clips", "from phones order by phone_id limit 2", "--out", "clips"],
    "p.png": ["plot", "scatter", "--out", "p.png"],
    "index.html": ["report", "--html", "index.html"],
    "site/validations/phones.html": ["check", "--data-docs", "site"],
    "x.dict": ["lexicon", "expand", "lexicon.dict", "--rules", "english", "--out", "x.dict"],
}


@pytest.fixture
def here(demo_corpus, demo_db, tmp_path, monkeypatch):
    shutil.copy(demo_db, tmp_path / "coartic.duckdb")
    shutil.copy(demo_corpus / "lexicon.dict", tmp_path)
    monkeypatch.chdir(tmp_path)
    return tmp_path


def snapshot(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


@pytest.mark.parametrize("name", COMMANDS)
def test_a_command_replaces_its_own_output_but_no_edited_one(cli, here, quick_check, name):
    command = COMMANDS[name]
    assert [cli(*command).code, cli(*command).code] == [0, 0]
    path = max(Path(name).glob("*.TextGrid"), default=Path(name))
    path.write_text("mine")
    before = snapshot(here)
    assert "--overwrite" in cli(*command).err
    assert snapshot(here) == before
    assert cli(*command, "--overwrite").code == 0
    assert path.read_bytes() != b"mine"


def test_clips_are_not_mixed_with_others_unasked(cli, here):
    assert cli("export", "clips", "from phones where phone = 'IY' limit 2", "--out", "clips").code == 0
    assert "other clips" in cli("export", "clips", "from phones where phone = 'AA' limit 2", "--out", "clips").err


def test_data_docs_leave_a_person_s_site_and_notes(cli, here, quick_check):
    Path("mine/static/styles").mkdir(parents=True)
    Path("mine/index.html").write_text("mine")
    assert cli("check", "--data-docs", "mine").code == 1
    assert cli("check", "--data-docs", "site").code == 0
    Path("site/validations/listening.html").write_text("mine")
    assert cli("check", "--data-docs", "site").code == 0
    assert Path("mine/index.html").read_text() == Path("site/validations/listening.html").read_text() == "mine"


@pytest.mark.parametrize("name", ["new/p.csv", "new/p.xlsx", "grids/synth_m1", "clips/clips.csv", "x.dict"])
def test_a_full_disk_gives_one_message_and_leaves_nothing(here, name):
    pytest.importorskip("resource")
    program = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (300, 300)); "
    program += "from coartic.warehouse.cli import main; main()"
    before = snapshot(here)
    command = [sys.executable, "-B", "-c", program, *COMMANDS[name], "--quiet"]
    run = subprocess.run(command, capture_output=True, text=True, check=False)
    [message] = run.stderr.splitlines()
    assert message.startswith("error: ") and name.partition("/")[0] in message and "partial" not in message
    assert snapshot(here) == before


def test_no_page_or_plot_contacts_anyone(here, quick_check):
    playwright = pytest.importorskip("playwright.sync_api")
    program = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
    if program is None:
        pytest.skip("needs Chromium or Chrome on the PATH")
    markup = '<img src="https://example.invalid/a.png">'
    results = check(data_docs="site")
    write_site("failed", [CheckResult("phones", "ids are unique", False, [markup])], "w.duckdb", overwrite=False)
    write_page("study.html")
    plot("scatter", out="scatter.svg")
    outside = []

    def only_files(route):
        if route.request.url.startswith("file:"):
            route.continue_()
        else:
            outside.append(route.request.url)
            route.abort()

    with playwright.sync_playwright() as driver:
        page = driver.chromium.launch(executable_path=program).new_page()
        page.route("**/*", only_files)
        for path in [*here.rglob("*.html"), here / "scatter.svg"]:
            page.goto(path.as_uri())
        page.goto((here / "site/index.html").as_uri())
        assert page.locator("tbody tr", has_text="passed").count() == len(results)
        page.goto((here / "failed/index.html").as_uri())
        page.click("text=phones")
        assert page.locator("tbody td").all_inner_texts() == ["phones: ids are unique", "FAILED", markup]
    assert outside == []
