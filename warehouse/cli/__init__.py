"""The command line. `menu` lists the commands; each prints what one function of `coartic.warehouse` returns."""

import atexit
import gc
import io
import os
import signal
import sys
from collections.abc import Sequence
from typing import Annotated

import typer

from coartic.ingest.errors import CoarticError
from coartic.warehouse.cli.menu import MAIN, MenuGroup
from coartic.warehouse.runtime.cores import BLAS_THREADS, NEW_OBJECTS
from coartic.warehouse.runtime.progress import warn
from coartic.warehouse.runtime.release import RELEASE


def main() -> None:
    """Run the command line as a program of its own, which may tune the whole process."""
    os.environ.setdefault(BLAS_THREADS, "1")
    gc.set_threshold(NEW_OBJECTS)
    atexit.register(gc.freeze)  # spares a last collection of all that Numba made
    interrupts: list[int] = []

    def interrupt(number: int, _: object) -> None:
        interrupts.append(number)
        raise KeyboardInterrupt

    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, interrupt)
    _use_utf8()
    try:
        run(sys.argv[1:], interrupts)
    finally:
        _drop_unwritten_output()


def run(arguments: list[str], interrupts: Sequence[int] = ()) -> None:
    """Run one command and exit. A fault that the user can remedy gives a message, and no traceback."""
    try:
        try:
            make_app()(arguments, prog_name="coartic")
        finally:
            sys.stdout.flush()  # here, where a full disk is reported
    except BrokenPipeError:  # the reader, such as `head`, has had enough
        sys.exit(1)
    except UnicodeError as error:
        warn(f"error: some text is not UTF-8 ({error}); save or name it in UTF-8, and use a UTF-8 locale")
        sys.exit(1)
    except Exception as error:
        if interrupts:  # DuckDB turns Ctrl-C into errors of several kinds
            sys.exit(128 + signal.SIGINT)
        if not isinstance(error, CoarticError | OSError) and not _is_from_duckdb(error):
            raise
        warn(f"error: {error}")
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


def _use_utf8() -> None:
    """Read and write UTF-8 whatever the locale, since no other encoding of a pipe or terminal holds every label."""
    for name, errors in (("stdin", "strict"), ("stdout", "surrogateescape"), ("stderr", "backslashreplace")):
        stream = getattr(sys, name)
        if stream is None:  # it was closed before the program began
            setattr(sys, name, open(os.devnull, "r+", encoding="utf-8", errors=errors))  # noqa: PTH123, SIM115
        elif isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors=errors)


def _drop_unwritten_output() -> None:
    """Python would try again to write it as it exits, and complain."""
    for stream in (sys.stdout, sys.stderr):
        try:
            stream.flush()
        except OSError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def _is_from_duckdb(error: Exception) -> bool:
    import duckdb

    return isinstance(error, duckdb.Error)


def _show_release(asked: bool) -> None:
    if asked:
        print(RELEASE)
        raise typer.Exit
