import shutil

import pytest

from coartic.warehouse import build


@pytest.fixture(scope="session")
def heldout_db(demo_corpus, demo_db, tmp_path_factory):
    """The demo with its held-out study. Do not change it."""
    path = shutil.copy(demo_db, tmp_path_factory.mktemp("heldout") / "demo.duckdb")
    build(demo_corpus, path, heldout=True)
    return path
