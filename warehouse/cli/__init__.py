"""The command line. `menu` lists the commands; each prints what one function of `coartic.warehouse` returns."""

import atexit
import gc
import os
import signal
import sys
from collections.abc import Sequence
from typing import Annotated

import typer

from coartic.ingest.errors import CoarticError
from coartic.warehouse.cli.menu import MAIN, MenuGroup
from coartic.warehouse.runtime.release import RELEASE


def main() -> None:
    """Run the command line as a program of its own, which may tune the whole process."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # our own threads own the cores
    gc.set_threshold(100_000)  # imports and labels make many objects and few cycles
    atexit.register(gc.freeze)  # spares a last collection of all that Numba made
    interrupts: list[int] = []

    def interrupt(number: int, _: object) -> None:
        interrupts.append(number)
        raise KeyboardInterrupt

    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, interrupt)
    run(sys.argv[1:], interrupts)


def run(arguments: list[str], interrupts: Sequence[int] = ()) -> None:
    """Run one command and exit. A fault that the user can remedy gives a message, and no traceback."""
    try:
        make_app()(arguments, prog_name="coartic")
    except Exception as error:
        if interrupts:  # DuckDB turns Ctrl-C into errors of several kinds
            sys.exit(128 + signal.SIGINT)
        if not isinstance(error, CoarticError | OSError) and not _is_from_duckdb(error):
            raise
        print(f"error: {error}", file=sys.stderr)
        sys.exit(1)


def make_app() -> typer.Typer:
    app = typer.Typer(no_args_is_help=True, pretty_exceptions_enable=False, rich_markup_mode=None)

    @app.callback(cls=MenuGroup, help=MAIN.help)
    def root(
        version: Annotated[
            bool, typer.Option("--version", callback=_show_release, is_eager=True, help="Print the release.")
        ] = False,
    ) -> None:
        pass

    return app


def _is_from_duckdb(error: Exception) -> bool:
    import duckdb

    return isinstance(error, duckdb.Error)


def _show_release(asked: bool) -> None:
    if asked:
        print(RELEASE)
        raise typer.Exit
