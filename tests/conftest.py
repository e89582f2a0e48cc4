import shutil
from types import SimpleNamespace

import pytest
from hypothesis import settings

import coartic.warehouse
from coartic.warehouse.cli import main

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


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
def cli(monkeypatch, capsys):
    """Runs the command line in this process, and returns its exit code and both outputs."""

    def run(*arguments):
        capsys.readouterr()
        monkeypatch.setattr("sys.argv", ["coartic", *map(str, arguments)])
        with pytest.raises(SystemExit) as stop:
            main()
        out, err = capsys.readouterr()
        return SimpleNamespace(code=stop.value.code or 0, out=out, err=err)

    return run
