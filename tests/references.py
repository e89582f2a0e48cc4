"""Writes the generated references and the list of checksums: `make docs`."""

import json
import sys
from itertools import groupby

import duckdb
import typer.main

from coartic.warehouse.cli import make_app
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
    for name in sorted(command.list_commands(context)):
        yield from commands(command.get_command(context, name), f"{path} {name}")


def commands_page():
    parts = [
        "# Commands",
        "`make docs` writes this page from the commands' help. Rows go to standard output, all else to standard error.",
    ]
    for path, command in commands():
        context = command.context_class(command, info_name=path)
        summary, _, example = command.help.partition("Example:")
        parts += [f"## `{path}`", " ".join(summary.split())]
        if example:
            parts.append(f"    {' '.join(example.split())}")
        records = filter(None, (parameter.get_help_record(context) for parameter in command.params))
        parts.append(table(["Option", "Meaning"], [(f"`{name}`", " ".join(text.split())) for name, text in records]))
        if path == "coartic report":
            parts.append(table(["Report", "Content"], [(f"`{name}`", text) for name, text in report_list()]))
    return "\n\n".join(parts) + "\n"


PAGES = {ROOT / "docs" / "views.md": views_page, ROOT / "docs" / "commands.md": commands_page}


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
