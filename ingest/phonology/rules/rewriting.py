"""Rewrite rules, and the places where they apply.

A pronunciation is held as a string with one character a phone and `#` at each word edge, so that a rule's context is
a regular expression.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from coartic.ingest.phonology.rules.inventory import Inventory

EDGE = "#"


@dataclass(frozen=True)
class RewriteRule:
    """`changes` maps each target to what replaces it, with "" for nothing. `before` reads leftwards from the target."""

    variant_class: str
    line: int
    optional: bool
    changes: dict[str, str]
    before: re.Pattern[str]
    after: re.Pattern[str]
    target_and_after: re.Pattern[str]

    @property
    def name(self) -> str:
        return f"{self.variant_class}:{self.line}"

    def sites(self, text: str, start: int, end: int) -> Iterator[re.Match[str]]:
        """Yield the rule's targets within `text[start:end]`; its context may lie outside."""
        for site in self.target_and_after.finditer(text, start):
            if site.end() > end:
                return
            if self.before.match(text[site.start() - 1 :: -1]):
                yield site


@dataclass(frozen=True)
class RuleSet:
    """Rules in the order in which they apply, bound to the labels of one lexicon."""

    name: str
    rules: list[RewriteRule]
    inventory: Inventory

    @property
    def classes(self) -> list[str]:
        return list(dict.fromkeys(rule.variant_class for rule in self.rules))
