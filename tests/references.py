"""Writes the generated references and the list of checksums: `make docs`."""

import inspect
import json
import re
import sys
from itertools import groupby

import duckdb
import typer.main

from coartic import warehouse
from coartic.warehouse import Warehouse, plots
from coartic.warehouse.cli import make_app
from coartic.warehouse.runtime.signatures import REQUIRED, members_of, parameters_of
from coartic.warehouse.store import schema
from coartic.warehouse.store.definitions import definitions
from coartic.warehouse.store.queries import report_list
from tests.shared import ROOT

CHECKSUMS = ROOT / "tests" / "sql" / "checksums.json"


def table(names, rows):
    cells = [names, ["---"] * len(names), *([cell.replace("|", "\\|") for cell in row] for row in rows)]
    return "\n".join(f"| {' | '.join(row)} |" for row in cells)


def views_page():
    parts = [
        "# Views and macros",
        "`make docs` writes this page from the SQL files. In a warehouse, `coartic report views` lists the same, and "
        "`duckdb_columns()` holds each column's meaning.",
        "A view's *key* is the columns that tell its rows apart: no two rows agree in all of them, so they are what to "
        "join on. `coartic check` tests every key.",
    ]
    with duckdb.connect() as con:
        schema.upgrade(con, 0)
        ordered = sorted(definitions().values(), key=lambda each: (each.topic, each.kind != "view", each.name))
        for topic, members in groupby(ordered, lambda each: each.topic):
            parts.append(f"## {topic.capitalize()}")
            for each in members:
                if each.kind == "view":
                    columns = [(f"`{name}`", each.meaning_of(name) or "") for name in con.view(each.name).columns]
                    parts += [f"### `{each.name}`", f"{each.description} Version {each.version}."]
                    if each.key:
                        parts.append(f"Key: {', '.join(f'`{name}`' for name in each.key)}.")
                    parts.append(table(["Column", "Meaning"], columns))
                else:
                    call = " ".join(each.body.split()).split("macro ", 1)[1].split(") as ")[0]
                    parts += [
                        f"### `{call.replace('( ', '(').strip()})`",
                        f"{each.description} Version {each.version}.",
                    ]
                    if each.fields:
                        parts.append(
                            table(["Name", "Meaning"], [(f"`{key}`", text) for key, text in each.fields.items()])
                        )
    return "\n\n".join(parts) + "\n"


def commands(command=None, path="coartic"):
    """Yield each command that takes no further subcommand, with its full name."""
    command = command or typer.main.get_command(make_app())
    context = command.context_class(command)
    if not hasattr(command, "list_commands"):
        yield path, command
        return
    for name in command.list_commands(context):
        yield from commands(command.get_command(context, name), f"{path} {name}")


def commands_page():
    parts = [
        "# Commands",
        "`make docs` writes this page from the commands' help. Rows go to standard output, all else to standard error.",
    ]
    for path, command in commands():
        context = command.context_class(command, info_name=path)
        summary, *examples = command.help.split("Example:")
        parts += [f"## `{path}`", " ".join(summary.split())]
        parts.append("\n".join(f"    {' '.join(example.split())}" for example in examples))
        records = filter(None, (parameter.get_help_record(context) for parameter in command.params))
        parts.append(table(["Option", "Meaning"], [(f"`{name}`", " ".join(text.split())) for name, text in records]))
        if path == "coartic plot":
            parts.append(
                table(["Plot", "Content"], [(f"`{name}`", plots.describe_plot(name)) for name in plots.plot_names()])
            )
        if path == "coartic report":
            parts.append(table(["Report", "Content"], [(f"`{name}`", text) for name, text in report_list()]))
    return "\n\n".join(parts) + "\n"


def type_name(annotation):
    """Name a type as a user would: without modules, and with `path` for text or a path."""
    members = [
        member if isinstance(member, str) else inspect.formatannotation(member) for member in members_of(annotation)
    ]
    text = re.sub(r"\b(?:\w+\.)+", "", " | ".join(members))
    return text.replace("str | PathLike[str]", "path")


def function_entry(name, function):
    signature = inspect.signature(function)
    positional = [each for each in signature.parameters.values() if each.kind == each.POSITIONAL_OR_KEYWORD]
    shown = [each.name for each in positional if each.name != "self"]
    takes_keywords = len(positional) < len(signature.parameters)
    parts = [f"### `{name}({', '.join(shown + ['...'] * takes_keywords)})`", inspect.getdoc(function)]
    parts += parameter_table(parameters_of(function))
    if signature.return_annotation is not None:
        parts.append(f"Returns `{type_name(signature.return_annotation)}`.")
    return parts


def parameter_table(parameters):
    rows = [
        (f"`{each.name}`", f"`{type_name(each.type)}`", default_text(each.default), each.option.help)
        for each in parameters
    ]
    return [table(["Parameter", "Type", "Default", "Meaning"], rows)] if rows else []


def default_text(default):
    return "required" if default is REQUIRED else "" if default is None else f"`{default!r}`"


def api_page():
    parts = [
        "# Python reference",
        "`make docs` writes this page from the functions. All are in `coartic.warehouse`, and [Python](python.md) "
        "shows them at work. Parameters after `...` are keywords, and any that is not required may be left out. "
        "A `path` is text or a `pathlib.Path`, and a `DataFrame` is Polars's.",
        "## `Warehouse`",
        inspect.getdoc(Warehouse),
        *function_entry("Warehouse", Warehouse.__init__),
    ]
    for name, method in vars(Warehouse).items():
        if not name.startswith("_"):
            parts += function_entry(f"Warehouse.{name}", method)
    for heading, package, prefix in [
        ("Functions", warehouse, ""),
        ("Experiments", warehouse.experiments, "experiments."),
    ]:
        parts.append(f"## {heading}")
        for name in package.__all__:
            if inspect.isfunction(function := getattr(package, name)):
                parts += function_entry(prefix + name, function)
    parts += ["## Plots", "Each plot's options are further keywords of `plot`."]
    for name in plots.plot_names():
        parts += [f"### `{name}`", plots.describe_plot(name), *parameter_table(plots.plot_parameters(name))]
    return "\n\n".join(parts) + "\n"


PAGES = {
    ROOT / "docs" / "views.md": views_page,
    ROOT / "docs" / "commands.md": commands_page,
    ROOT / "docs" / "api.md": api_page,
}


def write_checksums():
    recorded = json.loads(CHECKSUMS.read_text()) if CHECKSUMS.exists() else {}
    current = {name: [each.version, each.checksum[:16]] for name, each in sorted(definitions().items())}
    for name, (version, checksum) in recorded.items():
        if name in current and current[name] != [version, checksum] and current[name][0] <= version:
            sys.exit(f"{name} has changed; raise its version above {version}")
    CHECKSUMS.write_text(
        "{\n" + ",\n".join(f' "{name}": {json.dumps(pair)}' for name, pair in current.items()) + "\n}\n"
    )


if __name__ == "__main__":
    write_checksums()
    for page, text in PAGES.items():
        page.write_text(text(), encoding="utf-8")
