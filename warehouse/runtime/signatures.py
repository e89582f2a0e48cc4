"""Describes the parameters of public functions once, for Python, the command line and the generated references.

A parameter is written `name: Annotated[type, Option("What it means.")] = default`. Groups of them that several
functions take are `TypedDict`s, given as `**keywords: Unpack[Group]`.
"""

import inspect
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from difflib import get_close_matches
from functools import wraps
from typing import Any, Literal, NamedTuple, ParamSpec, TypeVar, get_args, get_origin, get_type_hints

from coartic.ingest.errors import CoarticError
from coartic.warehouse.runtime.cores import owning_cores

Parameters = ParamSpec("Parameters")
Result = TypeVar("Result")

REQUIRED = inspect.Parameter.empty


@dataclass(frozen=True)
class Option:
    """What a parameter means. `flags` are its spellings on the command line, where it has more than its own name."""

    help: str
    metavar: str | None = None
    flags: tuple[str, ...] = ()
    min: float | None = None
    max: float | None = None
    group: str = "Options"


class Argument(Option):
    """A parameter that the command line takes by its position."""


class Described(NamedTuple):
    name: str
    type: Any
    default: Any
    option: Option


def parameters_of(function: Callable[..., Any]) -> list[Described]:
    """Return the parameters that have an `Option`, with each group's keywords in place of the group."""
    described = []
    for parameter in _flat_signature(function).parameters.values():
        for option in getattr(parameter.annotation, "__metadata__", ()):
            if isinstance(option, Option):
                described.append(Described(parameter.name, parameter.annotation.__origin__, parameter.default, option))
    return described


def public(function: Callable[Parameters, Result]) -> Callable[Parameters, Result]:
    """Give a function the command line's checks and settings, and show `help` and notebooks each of its keywords."""
    signature = _flat_signature(function)

    @wraps(function)
    def checked(*arguments: Parameters.args, **keywords: Parameters.kwargs) -> Result:
        check_values(function, dict(zip(signature.parameters, arguments, strict=False)) | keywords)
        with owning_cores():
            return function(*arguments, **keywords)

    bare = [parameter.replace(annotation=_bare(parameter.annotation)) for parameter in signature.parameters.values()]
    checked.__signature__ = signature.replace(parameters=bare)  # type: ignore[attr-defined]
    return checked


def check_values(function: Callable[..., Any], given: Mapping[str, Any]) -> None:
    """Refuse a keyword that the function lacks, and a value outside its range or its choices."""
    accepted = _flat_signature(function).parameters
    described = {parameter.name: parameter for parameter in parameters_of(function)}
    takes_any = any(parameter.kind == parameter.VAR_KEYWORD for parameter in accepted.values())
    for name, value in given.items():
        if name not in accepted and not takes_any:
            near = "".join(f"did you mean {match}? " for match in get_close_matches(name, described, 1))
            raise CoarticError(f"unknown option {name}; {near}choose among {', '.join(described)}")
        if name in described and value is not None:
            _check_value(described[name], value)


def chosen(keywords: Mapping[str, Any], names: Iterable[str]) -> dict[str, Any]:
    """Return those of the keywords that have one of these names and a value."""
    return {name: keywords[name] for name in names if keywords.get(name) is not None}


def flag_of(name: str) -> str:
    return "--" + name.rstrip("_").replace("_", "-")


def members_of(annotation: Any) -> list[Any]:
    """Return the types that a union allows besides None; for any other type, just that."""
    is_union = get_origin(annotation) in (get_origin(int | None), get_origin(Literal[0] | None))
    return [member for member in get_args(annotation) if member is not type(None)] if is_union else [annotation]


def _check_value(parameter: Described, value: Any) -> None:
    option = parameter.option
    flag = option.flags[0] if option.flags else flag_of(parameter.name)
    members = members_of(parameter.type)
    if get_origin(members[0]) is Literal and value not in get_args(members[0]):
        raise CoarticError(f'{flag} cannot be "{value}"; choose among {", ".join(get_args(members[0]))}')
    if members == [str] and not isinstance(value, str):
        raise CoarticError(f"{flag} must be one piece of text, not {value!r}")
    if members == [int] and not hasattr(value, "__index__"):
        raise CoarticError(f"{flag} must be a whole number, not {value!r}")
    if members == [float] and not hasattr(value, "__float__"):
        raise CoarticError(f"{flag} must be a number, not {value!r}")
    if members == [bool] and value not in (True, False):
        raise CoarticError(f"{flag} must be True or False, not {value!r}")
    if option.min is not None and option.max is not None and not option.min <= value <= option.max:
        raise CoarticError(f"{flag} must be from {option.min:,} to {option.max:,}")
    if option.min is not None and not value >= option.min:
        raise CoarticError(f"{flag} must be {option.min:,} or more")


def _flat_signature(function: Callable[..., Any]) -> inspect.Signature:
    signature = inspect.signature(inspect.unwrap(function))
    parameters = []
    for parameter in signature.parameters.values():
        if parameter.kind == parameter.VAR_KEYWORD and get_args(parameter.annotation):
            [group] = get_args(parameter.annotation)
            parameters += [
                inspect.Parameter(name, parameter.KEYWORD_ONLY, default=None, annotation=annotation)
                for name, annotation in get_type_hints(group, include_extras=True).items()
            ]
        else:
            parameters.append(parameter)
    return signature.replace(parameters=parameters)


def _bare(annotation: Any) -> Any:
    return annotation.__origin__ if hasattr(annotation, "__metadata__") else annotation
