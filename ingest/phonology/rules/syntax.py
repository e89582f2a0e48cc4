"""Turns the words of one line of a rule file into sets of phones, patterns and rules."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import cycle
from typing import NamedTuple

from coartic.ingest.phonology.rules.inventory import Inventory
from coartic.ingest.phonology.rules.rewriting import EDGE, RewriteRule

OPTIONAL_ARROW = "~>"
ARROWS = {"->", "→", OPTIONAL_ARROW}
NOTHING = {"0", "∅", "Ø"}
# These bound the backtracking of a context such as `C* C* C*`, and the growth of sets made of sets.
MAX_REPEATS = 8
MAX_STARS = 3
MAX_CONTEXT = 12
MAX_SYMBOLS = 500
_TOKEN = re.compile(r'"[^\s"]+"|[][{}()*/]|[^\s\][{}()*/]+')
_CLOSERS = {"{": "}", "[": "]", "(": ")"}
_FORM = "write a rule as `class: A ~> B / left _ right`, with spaces between its parts"


class RuleError(Exception):
    """The reason why a line is wrong."""


class Features(NamedTuple):
    present: set[str]
    absent: set[str]


def split_line(line: str) -> list[str]:
    tokens = _TOKEN.findall(line)
    if len(tokens) > MAX_SYMBOLS:
        raise RuleError(f"a line may have at most {MAX_SYMBOLS} symbols")
    return tokens


def unquoted(token: str) -> str:
    return token[1:-1] if len(token) > 2 and token[0] == token[-1] == '"' else token


@dataclass
class Scope:
    """The phones and named sets that a line may use."""

    inventory: Inventory
    sets: dict[str, list[str]] = field(default_factory=dict)

    def define(self, name: str, tokens: list[str]) -> None:
        if name in self.sets or name in self.inventory.labels:
            raise RuleError(f"{name} is already a phone or a set; give this set another name")
        self.sets[name] = self._members(tokens)

    def rule(self, variant_class: str, tokens: list[str], line: int) -> RewriteRule:
        arrows = [index for index, token in enumerate(tokens) if token in ARROWS]
        if len(arrows) != 1:
            raise RuleError(f"a rule needs one arrow, ~> (optional) or -> (always); {_FORM}")
        [arrow] = arrows
        slash = tokens.index("/") if "/" in tokens[arrow:] else len(tokens)
        context = tokens[slash + 1 :] if slash < len(tokens) else ["_"]
        if context.count("_") != 1:
            raise RuleError(f"the context needs one _ to mark the target's place; {_FORM}")
        changes = self._changes(tokens[:arrow], tokens[arrow + 1 : slash])
        gap = context.index("_")
        before = "".join(reversed(self._pattern(context[:gap])))
        after = "".join(self._pattern(context[gap + 1 :]))
        target = "" if "" in changes else _one_of("".join(changes))
        return RewriteRule(
            variant_class=variant_class,
            line=line,
            optional=tokens[arrow] == OPTIONAL_ARROW,
            changes=changes,
            before=re.compile(before),
            after=re.compile(after),
            target_and_after=re.compile(f"{target}(?={after})"),
        )

    def _changes(self, target: list[str], result: list[str]) -> dict[str, str]:
        """Return what each encoded label of the target becomes, where "" is no phone."""
        inventory = self.inventory
        changes = {}
        for source, outcome in self._changed_phones(target, result):
            for label in inventory.matching(source) if source else [""]:
                old = inventory.encode([label]) if label else ""
                changes[old] = inventory.encode([inventory.spell(outcome, label)]) if outcome else ""
        return {old: new for old, new in changes.items() if old != new}

    def _changed_phones(self, target: list[str], result: list[str]) -> list[tuple[str, str]]:
        """Pair the phones on the two sides of the arrow, leaving out those that stay as they are."""
        for side, tokens in (("before", target), ("after", result)):
            if len(list(_groups(tokens))) != 1:
                raise RuleError(f"write one phone, one set or 0 {side} the arrow; a rule changes one phone at a time")
        sources = [""] if target[0] in NOTHING else self._members(target)
        outcomes: list[str | None]
        if result[0] == "[":
            outcomes = [self.inventory.altered(source, *self._features(result[1:-1])) for source in sources]
        else:
            outcomes = [""] if result[0] in NOTHING else [*self._members(result)]
        if EDGE in sources or EDGE in outcomes:
            raise RuleError("a word edge (#) belongs in the context, after the /")
        if len(outcomes) not in {1, len(sources)}:
            raise RuleError(f"{len(sources)} phones cannot become {len(outcomes)}; give one result, or one for each")
        pairs = zip(sources, cycle(outcomes))
        changed = [(source, outcome) for source, outcome in pairs if outcome is not None and outcome != source]
        if not changed:
            raise RuleError("this rule changes no phone; check its result against the phones that there are")
        return changed

    def _pattern(self, tokens: list[str]) -> list[str]:
        """Return a regular expression for each part of one side of a context."""
        parts: list[str] = []
        for group in _groups(tokens):
            if group == ["*"]:
                if not parts or not parts[-1].endswith("]"):
                    raise RuleError("* must follow a phone or a set, and means any number of them")
                parts[-1] += f"{{0,{MAX_REPEATS}}}"
            elif group[0] == "(":
                optional = self._any_member(group[1:-1])
                if len(list(_groups(group[1:-1]))) != 1:
                    raise RuleError("parentheses hold one optional phone, set or #; write (a) (b) for two")
                parts.append(f"{optional}?")
            else:
                parts.append(self._any_member(group))
        if len(parts) > MAX_CONTEXT or tokens.count("*") > MAX_STARS:
            raise RuleError(f"a context may have at most {MAX_CONTEXT} parts on each side, {MAX_STARS} with a *")
        return parts

    def _any_member(self, tokens: list[str]) -> str:
        inventory = self.inventory
        members = self._members(tokens)
        codes = (EDGE if member == EDGE else inventory.encode(inventory.matching(member)) for member in members)
        return _one_of("".join(codes))

    def _members(self, tokens: list[str]) -> list[str]:
        members: list[str] = []
        for first, *rest in _groups(tokens):
            if first == "{":
                members += self._members(rest[:-1])
            elif first == "[":
                members += self.inventory.having(*self._features(rest[:-1]))
            elif first in self.sets:
                members += self.sets[first]
            elif first == EDGE or (not rest and self.inventory.knows(unquoted(first))):
                members.append(unquoted(first))
            else:
                raise RuleError(
                    f"{first} is not a set defined above, nor a phone of the lexicon; "
                    "check its spelling, or add it to a `phones` line"
                )
        if not 0 < len(members) <= MAX_SYMBOLS:
            amount = f"over {MAX_SYMBOLS} phones" if members else "no phone"
            raise RuleError(f"`{' '.join(tokens)}` holds {amount}")
        return members

    def _features(self, tokens: list[str]) -> Features:
        known = set().union(*self.inventory.features.values())
        names = [token.strip(",") for token in tokens if token != ","]
        for name in names:
            if name.lstrip("+-") not in known:
                choices = f"choose from {', '.join(sorted(known))}" if known else "list the phones in {braces} instead"
                raise RuleError(f"no phone has the feature {name.lstrip('+-')}; {choices}")
        present = {name.lstrip("+") for name in names if not name.startswith("-")}
        absent = {name.removeprefix("-") for name in names if name.startswith("-")}
        return Features(present, absent)


def _one_of(codes: str) -> str:
    """Return a pattern for any one of these characters, which never matches if there are none."""
    return f"[{codes}]" if codes else r"[^\s\S]"


def _groups(tokens: list[str]) -> Iterator[list[str]]:
    """Yield each token, or each bracketed run of tokens with its brackets."""
    start = 0
    waiting = []  # the closing brackets that are due
    for end, token in enumerate(tokens, 1):
        if token in _CLOSERS:
            waiting.append(_CLOSERS[token])
        elif token in _CLOSERS.values() and (not waiting or waiting.pop() != token):
            raise RuleError(f'{token} closes no bracket; if it is a phone, write it in quotes, as "{token}"')
        if not waiting:
            yield tokens[start:end]
            start = end
    if waiting:
        raise RuleError(f"a closing {waiting[-1]} is missing; a phone that is a bracket goes in quotes")
