import gc
import os
import shutil
from types import SimpleNamespace

import pytest
from hypothesis import settings

import coartic.warehouse
from coartic.warehouse.cli import run as run_command
from tests.shared import ROOT

os.environ.setdefault("XDG_CACHE_HOME", str(ROOT / ".cache"))  # the tests leave the user's own cache alone
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")
gc.set_threshold(100_000)  # as the command line does: imports and Numba make many objects and few cycles

# The workers end together if the long files come first, and the many short ones of `ingest` last.
FIRST = (
    "tests/test_packaging.py",  # it compiles kernels of its own, while another worker compiles the shared ones
    "tests/released/",
    "tests/warehouse/store/",  # it needs none of the kernels that the one before is compiling
    "tests/test_docs.py",
    "tests/sql/",
    "tests/warehouse/building/",
    "tests/warehouse/alignment/",
    "tests/warehouse/",
)


@pytest.fixture(scope="session")
def demo_corpus(tmp_path_factory):
    """The synthetic demo's folder. Do not change it."""
    from coartic.ingest.demo import write_demo

    root = tmp_path_factory.mktemp("corpus") / "demo"
    write_demo(root)
    return root


@pytest.fixture(scope="session")
def demo_db(demo_corpus, tmp_path_factory):
    """The default build of the demo. Do not change it; `own_db` is a copy."""
    path = tmp_path_factory.mktemp("warehouse") / "demo.duckdb"
    coartic.warehouse.build(demo_corpus, path)
    return path


@pytest.fixture
def own_db(demo_db, tmp_path):
    return shutil.copy(demo_db, tmp_path / "own.duckdb")


@pytest.fixture
def con(demo_db):
    with coartic.warehouse.connect(demo_db) as connection:
        yield connection


@pytest.fixture
def quick_check(monkeypatch):
    """Spares `check` the test of every view's key, which takes most of its time."""
    from coartic.warehouse.checks import rules, suite

    result = rules.CheckResult("states", "one row at most", True, [])
    monkeypatch.setattr(suite, "check_definitions", lambda con: [result])


@pytest.fixture
def cli(capsys):
    """Runs the command line in this process, and returns its exit code and both outputs."""

    def run(*arguments):
        capsys.readouterr()
        with pytest.raises(SystemExit) as stop:
            run_command(list(map(str, arguments)))
        out, err = capsys.readouterr()
        return SimpleNamespace(code=stop.value.code or 0, out=out, err=err)

    return run


def pytest_addoption(parser):
    parser.addoption(
        "--no-skips", action="store_true", help="Fail a test that skips, where all that it needs is there."
    )


def pytest_collection_modifyitems(items):
    def place(item):
        return next((number for number, start in enumerate(FIRST) if item.nodeid.startswith(start)), len(FIRST))

    items.sort(key=place)


def pytest_collection_finish():
    gc.freeze()  # all that the tests import stays to the end, so no collection need search it


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    return _failed_if_skipped((yield), item.config)


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report(collector):
    return _failed_if_skipped((yield), collector.config)


def _failed_if_skipped(report, config):
    if report.skipped and config.getoption("--no-skips"):
        report.outcome = "failed"
        report.longrepr = f"{report.longrepr[2]}, and --no-skips is on"
    return report
