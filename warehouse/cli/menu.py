"""Every command, by the task that it serves."""

from collections.abc import Callable, Mapping
from difflib import get_close_matches
from typing import Any, NamedTuple

from typer.core import TyperGroup

from coartic.warehouse.cli import (
    agreement,
    align,
    browse,
    build,
    check,
    classes,
    clusters,
    corrections,
    export,
    plot,
    query,
    recognise,
    trajectories,
    variants,
)
from coartic.warehouse.cli.adapter import make_command, parameters_of_command
from coartic.warehouse.cli.experiment import digits, hybrid, phones


class Menu(NamedTuple):
    """A command that takes subcommands, which are listed under headings."""

    help: str
    sections: Mapping[str, Mapping[str, Any]]


MAIN = Menu(
    "A DuckDB warehouse for speech corpora. Start with: coartic build CORPUS",
    {
        "Make a warehouse": {"build": build.build, "check": check.check, "upgrade": build.upgrade},
        "Ask it": {"sql": query.sql, "report": query.report, "plot": plot.plot, "export": export.export},
        "Correct it": {
            "browse": browse.browse,
            "corrections": Menu(
                "Correct or exclude tokens in a spreadsheet.",
                {
                    "Commands": {
                        "export": corrections.export,
                        "import": corrections.import_,
                        "confirm": corrections.confirm,
                    }
                },
            ),
        },
        "Add analyses": {
            "classes": classes.classes,
            "trajectories": trajectories.trajectories,
            "clusters": Menu(
                "Grow, import and choose clusterings of triphone states.",
                {
                    "Commands": {
                        "grow": clusters.grow,
                        "import": clusters.import_,
                        "use": clusters.use,
                        "drop": clusters.drop,
                    }
                },
            ),
        },
        "Align transcripts, and study pronunciations": {
            "align": align.align,
            "agreement": agreement.agreement,
            "lexicon": Menu("Work on pronunciation lexicons.", {"Commands": {"expand": variants.expand}}),
            "variants": variants.variants,
        },
        "Recognise speech": {
            "experiment": Menu(
                "Train and test recognisers, and store their results.",
                {
                    "Phones, by Gaussian HMMs": {"phones": phones.phones, "scarcity": phones.scarcity},
                    "A small vocabulary, by trajectory models": {"ptm": digits.ptm, "digits": digits.digits},
                    "Phones and words, by neural nets": {"context": hybrid.context, "words": hybrid.words},
                },
            ),
            "recognise": recognise.recognise,
            "graphs": Menu(
                "Search stored word graphs, and exchange them as HTK lattices.",
                {"Commands": {"best": recognise.best, "export": recognise.export, "import": recognise.import_}},
            ),
            "synthesise": recognise.synthesise,
        },
    },
)


class MenuGroup(TyperGroup):
    """Makes each command only when it is asked for, since that imports the code behind it."""

    menu: Menu = MAIN

    def list_commands(self, ctx: Any) -> list[str]:
        return list(self._entries())

    def get_command(self, ctx: Any, cmd_name: str) -> Any:
        entry = self._entries().get(cmd_name)
        if entry is None:
            return None
        if isinstance(entry, Menu):
            group = MenuGroup(name=cmd_name, help=entry.help, no_args_is_help=True, rich_markup_mode=None)
            group.menu = entry
            return group
        return make_command(cmd_name, entry, parameters_of_command(entry), entry.__doc__)

    def resolve_command(self, ctx: Any, args: list[str]) -> Any:
        if args[0] not in self._entries() and not args[0].startswith("-") and not ctx.resilient_parsing:
            near = "".join(f" Did you mean '{name}'?" for name in get_close_matches(args[0], self._entries(), 1))
            ctx.fail(f"No such command '{args[0]}'.{near}")
        if self._entries().get(args[0]) is plot.plot and not ctx.resilient_parsing:
            name, options = plot.take_name(args[1:])
            if name is not None:
                return f"plot {name}", plot.plot_command(name), options
        return super().resolve_command(ctx, args)

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        for heading, entries in self.menu.sections.items():
            with formatter.section(heading):
                formatter.write_dl([(name, _first_sentence(entry)) for name, entry in entries.items()])

    def _entries(self) -> dict[str, Any]:
        return {name: entry for entries in self.menu.sections.values() for name, entry in entries.items()}


def _first_sentence(entry: Menu | Callable[..., None]) -> str:
    text = entry.help if isinstance(entry, Menu) else entry.__doc__ or ""
    return " ".join(text.split()).partition(". ")[0].removesuffix(".") + "."
