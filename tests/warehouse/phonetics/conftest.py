import shutil

import pytest

from coartic.warehouse import build, connect
from tests.cookbook import FEATURES


@pytest.fixture(scope="session")
def tracks_db(demo_corpus, tmp_path_factory):
    """The demo, with the feature sets that the cookbook needs."""
    path = tmp_path_factory.mktemp("tracks") / "tracks.duckdb"
    build(demo_corpus, path, features=FEATURES)
    return path


@pytest.fixture
def tracked(tracks_db):
    with connect(tracks_db) as con:
        yield con


@pytest.fixture
def changed(tracks_db, tmp_path):
    """A connection to a copy that the test may change."""
    with connect(shutil.copy(tracks_db, tmp_path / "changed.duckdb"), read_only=False) as con:
        yield con
