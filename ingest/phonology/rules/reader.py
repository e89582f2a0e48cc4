"""Reads a rule file, or the rules shipped for a language."""

import re
import unicodedata
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from coartic.ingest.errors import CoarticError, InputError
from coartic.ingest.files import StrPath
from coartic.ingest.phonology.lexicon import Lexicon
from coartic.ingest.phonology.rules.inventory import Inventory
from coartic.ingest.phonology.rules.rewriting import RuleSet
from coartic.ingest.phonology.rules.syntax import RuleError, Scope, split_line, unquoted
from coartic.ingest.text import read_text

LANGUAGES = Path(__file__).parent / "languages"
MIN_SHARE_DECLARED = 0.5
_RULE = re.compile(r"([^\W\d][\w -]*?)\s*:\s(.*)")
_SET = re.compile(r"([^\W\d]\w*)\s*=\s*(.*)")


def read_rules(
    source: StrPath, written: Iterable[str], heard: Iterable[str] = (), encoding: str | None = None
) -> RuleSet:
    """Read rules for a lexicon. `written` yields every phone token of the lexicon, and `heard` any other labels."""
    path = find_rules(source)
    written = list(written)
    lines = _statements(read_text(path, encoding))
    declared = [_spellings(word) for word in _listed("phones", lines)]
    scope = Scope(Inventory(declared, _listed("ignore", lines), written, heard))
    if path.parent == LANGUAGES:
        _check_alphabet(str(source), declared, written, scope.inventory)
    rules = []
    for number, line in lines:
        try:
            if found := _RULE.fullmatch(line):
                rules.append(scope.rule(found[1], split_line(found[2]), number))
            elif found := _SET.fullmatch(line):
                scope.define(found[1], split_line(found[2]))
            elif line.split()[0] not in {"phones", "ignore"}:
                raise RuleError(
                    "expected `class: A ~> B / left _ right`, `Name = phones`, `phones ...` or `ignore ...`; "
                    "a comment starts with //"
                )
        except RuleError as error:
            raise InputError(path, str(error), number) from None
    if not rules:
        raise InputError(path, "there is no rule in it; write one as `devoicing: d ~> t / _ s`")
    return RuleSet(path.stem, rules, scope.inventory)


def rules_for(source: StrPath, lexicon: Lexicon, heard: Iterable[str] = ()) -> RuleSet:
    written = (phone for entries in lexicon.entries.values() for entry in entries for phone in entry.phones)
    return read_rules(source, written, heard, lexicon.encoding)


def find_rules(source: StrPath) -> Path:
    """Return a rule file, given its path or the name of a language whose rules are shipped."""
    if Path(source).is_file():
        return Path(source)
    shipped = _shipped()
    if str(source) in shipped:
        return shipped[str(source)]
    raise CoarticError(f"{source} is neither a rule file nor a language with rules; choose from {', '.join(shipped)}")


@cache
def _shipped() -> dict[str, Path]:
    return {path.stem: path for path in sorted(LANGUAGES.glob("*.rules"))}


def _statements(text: str) -> list[tuple[int, str]]:
    """Return the lines that are not blank without their comments, each with its number."""
    lines = (line.partition("//")[0].strip() for line in unicodedata.normalize("NFC", text).splitlines())
    return [(number, line) for number, line in enumerate(lines, 1) if line]


def _spellings(word: str) -> list[str]:
    """Split `a~=ɑ̃` into the spellings of one phone."""
    return [unquoted(spelling) for spelling in word.split("=") if spelling] or [word]


def _listed(keyword: str, lines: list[tuple[int, str]]) -> list[str]:
    return [word for _, line in lines if line.split()[0] == keyword for word in line.split()[1:]]


def _check_alphabet(language: str, declared: list[list[str]], written: list[str], inventory: Inventory) -> None:
    names = {group[0] for group in declared}
    used = {inventory.name(label) for label in set(written) - inventory.ignored}
    if len(used & names) < MIN_SHARE_DECLARED * len(used):
        raise CoarticError(
            f"the {language} rules do not know most of this lexicon's phones, such as "
            f"{' '.join(sorted(used - names)[:8])}; copy {LANGUAGES / language}.rules and adapt its `phones` lines"
        )
