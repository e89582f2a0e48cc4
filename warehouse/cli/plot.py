"""`coartic plot`."""

import inspect
from pathlib import Path
from typing import Annotated, Any

import typer

from coartic.warehouse import plots
from coartic.warehouse.cli.formats import print_rows
from coartic.warehouse.cli.options import DB, Db
from coartic.warehouse.runtime.progress import say

app = typer.Typer()
Out = Annotated[
    Path | None, typer.Option("--out", metavar="FILE", help="A .png, .svg or .pdf file.  [default: NAME.png]")
]


@app.command(add_help_option=False, context_settings={"allow_extra_args": True, "ignore_unknown_options": True})
def plot(
    context: typer.Context,
    name: Annotated[str | None, typer.Argument(help="The plot; leave it out to list them.")] = None,
    db: Db = DB,
    out: Out = None,
    show_help: Annotated[bool, typer.Option("--help", help="Show this message, or after NAME its options.")] = False,
) -> None:
    """Draw a plot, or list the plots.

    Example: coartic plot diphone --first m --second aa --out m-aa.pdf
    """
    if name is None and show_help:
        print(context.get_help())
    elif name is None:
        print_rows(["plot", "description"], [(name, plots.describe_plot(name)) for name in plots.plot_names()])
    else:
        arguments = ["--help"] if show_help else context.args
        _plot_command(name, db, out or Path(f"{name}.png"))(arguments, prog_name=f"coartic plot {name}")


def _plot_command(name: str, db: Path, out: Path) -> typer.Typer:
    """Make a command whose options are the parameters of the plot's `draw`."""

    def run(**options: Any) -> None:
        from coartic.warehouse.store.database import open_warehouse

        with open_warehouse(db) as con:
            say(f"Wrote {plots.plot(con, name, out, **options)}")

    module = plots.find_plot(name)
    signature = inspect.signature(module.draw, eval_str=True)
    parameters = list(signature.parameters.values())[2:]
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    run.__signature__ = signature.replace(parameters=parameters)  # type: ignore[attr-defined]
    command = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
    command.command(help=module.__doc__, epilog="--db and --out are as for `coartic plot`.")(run)
    return command
