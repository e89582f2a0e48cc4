import gc

import numpy  # noqa: F401
import pytest
from threadpoolctl import ThreadpoolController

from coartic.warehouse.runtime.cores import BLAS_THREADS, NEW_OBJECTS, owning_cores
from coartic.warehouse.runtime.signatures import public


@pytest.fixture
def settings(monkeypatch):
    """Give BLAS the three threads of a user's own, and yield a reader of the process's settings."""
    monkeypatch.delenv(BLAS_THREADS, raising=False)
    blas = ThreadpoolController().select(internal_api="openblas")
    with blas.limit(limits=3):
        yield lambda: ({library["num_threads"] for library in blas.info()}, gc.get_threshold()[0])


def test_a_call_has_the_commands_settings_and_gives_back_the_users(settings):
    before, seen = settings(), []

    @public
    def failing() -> None:
        seen.append(settings())
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        failing()
    assert seen == [({1}, NEW_OBJECTS)]
    assert settings() == before != seen[0]


def test_the_last_of_overlapping_calls_gives_them_back(settings):
    before, first, second = settings(), owning_cores(), owning_cores()
    first.__enter__()
    with second:
        first.__exit__(None, None, None)
        assert settings() == ({1}, NEW_OBJECTS)
    assert settings() == before


def test_threads_that_the_user_named_are_kept(settings, monkeypatch):
    monkeypatch.setenv(BLAS_THREADS, "3")
    with owning_cores():
        assert settings() == ({3}, NEW_OBJECTS)
