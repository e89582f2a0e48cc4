"""Makes a Typer command of a function whose parameters are described by `runtime.signatures`."""

import inspect
from collections.abc import Callable, Iterable, Sequence
from enum import Enum
from operator import attrgetter
from typing import Annotated, Any, Literal, TypeVar, get_origin

import typer
from typer.core import TyperCommand

import coartic.warehouse
from coartic.warehouse.runtime.options import RUNNING
from coartic.warehouse.runtime.progress import set_quiet
from coartic.warehouse.runtime.signatures import (
    REQUIRED,
    Argument,
    Described,
    Option,
    flag_of,
    members_of,
    parameters_of,
)

Function = TypeVar("Function", bound=Callable[..., None])

_QUIET = Described("quiet", bool, False, Option("Show only results and warnings.", group=RUNNING))
_FLAT_FUNCTIONS: dict[Callable[..., None], tuple[str, tuple[str, ...]]] = {}


def options_of(name: str, *, leave_out: tuple[str, ...] = ()) -> Callable[[Function], Function]:
    """Give a command, as `**options`, the parameters of the function of this name in `coartic.warehouse`.

    A parameter of the command's own replaces one of the same name. The function is imported only when it is needed.
    """

    def mark(command: Function) -> Function:
        _FLAT_FUNCTIONS[command] = name, leave_out
        return command

    return mark


def parameters_of_command(command: Callable[..., None]) -> list[Described]:
    name, left_out = _FLAT_FUNCTIONS[command]
    shared = parameters_of(attrgetter(name)(coartic.warehouse))
    by_name = {parameter.name: parameter for parameter in (*shared, *parameters_of(command))}
    return [parameter for parameter in by_name.values() if parameter.name not in left_out]


def make_command(name: str, run: Callable[..., None], parameters: Iterable[Described], help_text: str) -> Any:
    """Return a command that calls `run` with a keyword for each parameter. Every command also takes --quiet."""
    described = [*parameters, _QUIET]
    default_lists = {parameter.name: parameter.default for parameter in described if _is_list(parameter)}

    def call(quiet: bool, **options: Any) -> None:
        options |= {name: default for name, default in default_lists.items() if not options[name]}
        was_quiet = set_quiet(quiet)
        try:
            run(**options)
        finally:
            set_quiet(was_quiet)

    # Typer reads a command's options from its signature.
    signature = [_for_typer(parameter) for parameter in described]
    call.__signature__ = inspect.Signature(signature)  # type: ignore[attr-defined]
    call.__annotations__ = {parameter.name: parameter.annotation for parameter in signature}
    app = typer.Typer(add_completion=False, rich_markup_mode=None)
    app.command(name, help=inspect.cleandoc(help_text), cls=CommandWithGroups)(call)
    return typer.main.get_command(app)


class CommandWithGroups(TyperCommand):
    """Lists its options under their groups' headings."""

    def format_options(self, ctx: Any, formatter: Any) -> None:
        sections: dict[str, list[tuple[str, str]]] = {"Arguments": [], "Options": []}
        for parameter in self.get_params(ctx):
            heading = getattr(parameter, "rich_help_panel", None) or "Options"
            if record := parameter.get_help_record(ctx):
                sections.setdefault(heading, []).append(record)
        for heading in sorted(sections, key=lambda heading: heading == RUNNING):
            if sections[heading]:
                with formatter.section(heading):
                    formatter.write_dl(sections[heading])


def _for_typer(parameter: Described) -> inspect.Parameter:
    option = parameter.option
    default = parameter.default
    shared: dict[str, Any] = {"help": option.help, "metavar": option.metavar, "min": option.min, "max": option.max}
    if _is_list(parameter) and default not in (None, REQUIRED):
        shared["show_default"] = ",".join(f"{item:g}" if isinstance(item, float) else str(item) for item in default)
        default = None
    if isinstance(option, Argument):
        info = typer.Argument(rich_help_panel="Arguments", **shared)
    else:
        info = typer.Option(*_flags(parameter), rich_help_panel=option.group, **shared)
    kind = _typed_as(parameter)
    annotation: Any = Annotated[kind | None if default is None else kind, info]
    return inspect.Parameter(parameter.name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=annotation)


def _flags(parameter: Described) -> tuple[str, ...]:
    if parameter.option.flags:
        return parameter.option.flags
    flag = flag_of(parameter.name)
    has_opposite = members_of(parameter.type) == [bool] and parameter.default is not False
    return (f"{flag}/--no-{flag[2:]}",) if has_opposite else (flag,)


def _is_list(parameter: Described) -> bool:
    return any(get_origin(member) in (list, Sequence) for member in members_of(parameter.type))


def _typed_as(parameter: Described) -> Any:
    """Return the type that Typer should read. A list may be repeated, and a path or a mixture stays text."""
    if _is_list(parameter):
        return list[str]
    first, *others = members_of(parameter.type)
    is_choice = get_origin(first) is Literal or (isinstance(first, type) and issubclass(first, Enum))
    return first if not others and (is_choice or first in (bool, int, float)) else str
