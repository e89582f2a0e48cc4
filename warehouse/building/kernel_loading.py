"""Loads Numba while the build is still busy with SQL, and says so when it has to compile."""

from functools import cache

import numpy as np

from coartic.warehouse.runtime.progress import say


@cache
def load_kernels() -> None:
    from numba.core import event

    from coartic.ingest.compiling import is_kept
    from coartic.warehouse.models.sums import add_spans

    outlook = (
        "later runs reuse them" if is_kept(add_spans) else "to keep them, set NUMBA_CACHE_DIR to a writable folder"
    )

    class Notice(event.Listener):
        is_given = False

        def on_start(self, _: event.Event) -> None:
            if not self.is_given:
                self.is_given = True
                say(f"Compiling kernels for this machine; {outlook}")

        def on_end(self, _: event.Event) -> None:
            pass

    event.register("numba:compile", Notice())
    # The first call of any kernel loads the rest of Numba.
    add_spans(np.zeros((0, 1), np.float32), np.zeros(0, np.int64), np.zeros(0, np.int64), np.zeros((3, 0, 1)))
