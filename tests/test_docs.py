import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.references import PAGES, commands
from tests.shared import ROOT

DOCS = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text(encoding="utf-8"), re.DOTALL)


@pytest.mark.parametrize("page", ["README.md", "docs/tutorial.md"])
def test_the_commands_of_a_page_run(page, tmp_path):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    options = {
        "cwd": tmp_path,
        "env": os.environ | {"PATH": path},
        "check": True,
        "stdout": subprocess.PIPE,
        "text": True,
    }
    script = "".join(blocks(page, "sh"))
    if page == "README.md":  # its make lines are what runs this test
        script = subprocess.run(
            ["make", "-C", ROOT, "-nso", ".venv/installed", "build", "COARTIC=coartic"], **options
        ).stdout
        script += "".join(block for block in blocks(page, "sh") if "make " not in block)
    assert "triphone" in subprocess.run(["bash", "-euc", script], **options).stdout
    for code in blocks(page, "python"):
        subprocess.run([sys.executable, "-c", code], **options)


def test_the_queries_of_the_methods_page_give_rows(con):
    assert [bool(con.execute(sql).fetchall()) for sql in blocks("docs/methods.md", "sql")] == [True, True]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_generated_reference_is_current(page):
    assert page.read_text(encoding="utf-8") == PAGES[page](), "run `make docs`"


def test_every_command_shows_an_example():
    assert [name for name, command in commands() if "Example: coartic" not in " ".join(command.help.split())] == []


@pytest.mark.parametrize("page", DOCS, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, heading in re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", page.read_text(encoding="utf-8")):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        if heading:
            titles = re.findall(r"(?m)^#+ (.*)", linked.read_text(encoding="utf-8"))
            assert heading in [re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles]
