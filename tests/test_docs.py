import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from coartic.ingest.demo import write_demo
from coartic.warehouse import query
from tests.references import PAGES, commands
from tests.shared import ROOT, shared_data

DOCS = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text(encoding="utf-8"), re.DOTALL)


def run_in(folder, *command):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    options = {
        "cwd": folder,
        "env": os.environ | {"PATH": path},
        "check": True,
        "stdout": subprocess.PIPE,
        "text": True,
    }
    return subprocess.run(command, **options).stdout


def test_the_readmes_commands_run_in_order_on_the_users_corpus(tmp_path):
    """The install is the one that runs the tests, and `make test` only says what it would run."""
    write_demo(tmp_path / "my-corpus", recordings_per_speaker=3, seed=1)
    (tmp_path / ".venv").symlink_to(sys.prefix)
    installed = "-o .venv/installed -o .venv/installed-dev -o .cache/duckdb-1.5"
    make = f"""make() {{
        if [ "$1" = test ]; then set -- -n -C "{ROOT}" "$@"; else set -- -f "{ROOT}/Makefile" "$@"; fi
        command make {installed} "$@"
    }}
    """
    printed = run_in(tmp_path, "bash", "-ec", make + "".join(blocks("README.md", "sh")))
    assert printed.index("triphone") < printed.index("To try next") < printed.index("pytest -q")
    held = query("select count(*), count(distinct feature_set) from recordings, channels", tmp_path / "coartic.duckdb")
    assert held.row(0) == (12 * (13 + 2 + 8), 3)


def test_the_tutorial_runs_on_real_recordings_and_typed_transcripts(tmp_path):
    arctic = shared_data("arctic-slt")
    (folder := tmp_path / "my-corpus" / "ann").mkdir(parents=True)
    prompts = re.findall(r'\( (\S+) "(.*)" \)', (arctic / "etc" / "txt.done.data").read_text())
    for number, (name, text) in enumerate(prompts[:20], 1):
        shutil.copy(arctic / "flac" / f"{name}.flac", folder / f"s{number:02}.flac")
        (folder / f"s{number:02}.txt").write_text(text)
    run_in(tmp_path, "bash", "-euc", "".join(blocks("docs/tutorial.md", "sh")))
    aligned = query("select distinct recording from phone_scores", tmp_path / "coartic.duckdb")["recording"]
    assert len(aligned) == 19 and "ann/s01" not in aligned  # whose TextGrid was put beside it
    assert {"vowels.png", "vowels.csv", "study.html"} <= {path.name for path in tmp_path.iterdir()}
    f2 = dict(query("select phone, median(f2) from vowels group by phone", tmp_path / "coartic.duckdb").rows())
    assert f2["IY"] > f2["EH"] > f2["AO"]


def test_the_python_of_the_manual_runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_demo("my-corpus", recordings_per_speaker=3)
    names = {"samples": np.sin(2 * np.pi * 100 * np.arange(16000) / 16000) * 8000}
    for page in ("docs/python.md", "docs/alignment.md"):
        exec("".join(blocks(page, "python")), names)
    assert query("select distinct experiment from experiment_runs", "mine.duckdb").rows() == [("phones",)]
    assert np.nanmedian(names["f0"][:, 0]) == pytest.approx(100, rel=0.01)
    assert len(list(Path("aligned").rglob("*.TextGrid"))) == 12


def test_the_queries_of_the_methods_page_give_rows(con):
    assert [bool(con.execute(sql).fetchall()) for sql in blocks("docs/methods/context-sizes.md", "sql")] == [True, True]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_generated_reference_is_current(page):
    assert page.read_text(encoding="utf-8") == PAGES[page](), "run `make docs`"


def test_every_command_shows_an_example():
    assert [name for name, command in commands() if "Example: coartic" not in " ".join(command.help.split())] == []


@pytest.mark.parametrize("page", DOCS, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_somewhere(page):
    for target, heading in re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", page.read_text(encoding="utf-8")):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        if heading:
            titles = re.findall(r"(?m)^#+ (.*)", linked.read_text(encoding="utf-8"))
            assert heading in [re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles]
