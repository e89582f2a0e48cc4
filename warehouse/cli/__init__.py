"""The command line. Each module here, and in `experiment/`, adds the commands of its own `app`."""

import atexit
import gc
import os
import pkgutil
import signal
import sys
from collections.abc import Iterable
from importlib import import_module
from typing import Annotated

import typer

from coartic.ingest.errors import CoarticError
from coartic.warehouse.cli import experiment
from coartic.warehouse.runtime.release import RELEASE


def make_app() -> typer.Typer:
    app = typer.Typer(no_args_is_help=True, pretty_exceptions_enable=False, rich_markup_mode=None)

    @app.callback()
    def root(
        version: Annotated[
            bool, typer.Option("--version", callback=_show_release, is_eager=True, help="Print the release.")
        ] = False,
    ) -> None:
        """A DuckDB warehouse for speech corpora. Start with: coartic build CORPUS"""

    experiments = typer.Typer(no_args_is_help=True, help="Train and test recognisers, and store their results.")
    _add_commands(app, __name__, __path__)
    _add_commands(experiments, experiment.__name__, experiment.__path__)
    app.add_typer(experiments, name="experiment")
    return app


def main() -> None:
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # our own threads own the cores
    gc.set_threshold(100_000)  # imports and labels make many objects and few cycles
    atexit.register(gc.freeze)  # spares a last collection of all that Numba made
    interrupts: list[int] = []

    def interrupt(number: int, _: object) -> None:
        interrupts.append(number)
        raise KeyboardInterrupt

    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, interrupt)
    try:
        make_app()(prog_name="coartic")
    except Exception as error:
        if interrupts:  # DuckDB turns Ctrl-C into errors of several kinds
            sys.exit(128 + signal.SIGINT)
        duckdb = sys.modules.get("duckdb")
        if not isinstance(error, (CoarticError, OSError, duckdb.Error if duckdb else CoarticError)):
            raise
        print(f"error: {error}", file=sys.stderr)
        sys.exit(1)


def _add_commands(app: typer.Typer, package: str, folders: Iterable[str]) -> None:
    for module in pkgutil.iter_modules(folders):
        if commands := getattr(import_module(f"{package}.{module.name}"), "app", None):
            app.add_typer(commands)


def _show_release(asked: bool) -> None:
    if asked:
        print(RELEASE)
        raise typer.Exit
