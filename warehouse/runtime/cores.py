"""Gives a call in the user's Python process the settings that the command line has for its whole life."""

import gc
import os
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

BLAS_THREADS = "OPENBLAS_NUM_THREADS"  # our own threads own the cores, and idle ones of BLAS would spin on them
NEW_OBJECTS = 100_000  # between two collections of garbage: imports and labels make many objects and few cycles

_lock = threading.Lock()
_undo = ExitStack()
_n_calls = 0  # they may overlap, and the last to end restores the user's settings


@contextmanager
def owning_cores() -> Iterator[None]:
    global _n_calls
    with _lock:
        if not _n_calls:
            _change_settings()
        _n_calls += 1
    try:
        yield
    finally:
        with _lock:
            _n_calls -= 1
            if not _n_calls:
                _undo.close()


def _change_settings() -> None:
    _undo.callback(gc.set_threshold, *gc.get_threshold())
    gc.set_threshold(NEW_OBJECTS)
    if BLAS_THREADS not in os.environ:
        import numpy  # noqa: F401  # only a library that is loaded can be limited
        from threadpoolctl import ThreadpoolController

        _undo.enter_context(ThreadpoolController().select(internal_api="openblas").limit(limits=1))
