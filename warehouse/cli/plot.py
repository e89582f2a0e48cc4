"""`coartic plot`. Each plot has options of its own, and so a command of its own."""

from typing import Annotated, Any

from coartic import warehouse
from coartic.ingest.files import StrPath
from coartic.warehouse.cli.adapter import make_command, options_of, parameters_of_command
from coartic.warehouse.cli.formats import Format, RowFormat, print_rows
from coartic.warehouse.plots.catalogue import PLOTS, describe_plot, plot_parameters
from coartic.warehouse.runtime.progress import say
from coartic.warehouse.runtime.signatures import Option, flag_of


@options_of("plot")
def plot(
    out: Annotated[StrPath | None, Option("A .png, .svg or .pdf file; by default NAME.png.", "FILE")] = None,
    form: RowFormat = Format.TABLE,
    **options: Any,
) -> None:
    """Draw a plot, or list the plots. `coartic plot NAME --help` gives a plot's own options.

    Example: coartic plot diphone --first m --second aa --out m-aa.pdf
    """
    print_rows(["plot", "description"], PLOTS.items(), form)  # with a name, `plot_command` runs in its place


def plot_command(name: str) -> Any:
    """Return the command `coartic plot NAME`."""

    def draw(out: str | None, **options: Any) -> None:
        out = out or f"{name}.png"
        warehouse.plot(name, out=out, **options)
        say(f"Wrote {out}")

    shared = [parameter for parameter in parameters_of_command(plot) if parameter.name not in ("name", "form")]
    return make_command(name, draw, [*plot_parameters(name), *shared], describe_plot(name))


def take_name(arguments: list[str]) -> tuple[str | None, list[str]]:
    """Return the plot's name, if one is given, and the other arguments. Options may come before the name."""
    previous = ""
    for position, argument in enumerate(arguments):
        if not argument.startswith("-") and not _is_value_of(previous, argument):
            return argument, arguments[:position] + arguments[position + 1 :]
        previous = argument
    return None, arguments


def _is_value_of(previous: str, argument: str) -> bool:
    """Tell whether an argument belongs to the one before it: `tree` does in `--level tree`, but not after a switch."""
    if not previous.startswith("--") or "=" in previous or previous in ("--", "--help", "--quiet", "--overwrite"):
        return False
    parameters = plot_parameters(argument) if argument.replace("_", "-") in PLOTS else []
    return previous not in [flag_of(parameter.name) for parameter in parameters if parameter.type is bool]
