"""Pairs canonical phones with surface phones, and names the rule behind each difference."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from coartic.ingest.errors import CoarticError
from coartic.ingest.phonology.lexicon import Phones
from coartic.ingest.phonology.rules.rewriting import EDGE, RewriteRule, RuleSet
from coartic.warehouse.experiments.variants.kernels import INSERTION, JOIN, UNKNOWN_WORD, cheapest_pairs

MAX_CELLS = 100_000_000
_BARRIER = "?"  # stands for an unknown word, which no context matches or passes
# Against kernels.INSERTION, which is also the cost of a deletion.
_PREDICTED_SUBSTITUTION, _PREDICTED_DELETION, _SUBSTITUTION, _EVERY_FEATURE, _NEVER = 12, 17, 14, 16, 100

_Step = tuple[int, str, str, int | None]  # a pair whose phones are still encoded


class Pair(NamedTuple):
    """Phones by name, with None for the missing side. `word` and `heard` index the words and surface phones given."""

    word: int
    canonical: str | None
    surface: str | None
    heard: int | None
    rule: RewriteRule | None = None


class Comparer:
    def __init__(self, rules: RuleSet) -> None:
        self.inventory = inventory = rules.inventory
        self._numbers = {label: n for n, label in enumerate(inventory.labels)}
        self._names = {inventory.encode([label]): inventory.name(label) for label in inventory.labels} | {"": ""}
        self._candidates: dict[tuple[str, str], list[RewriteRule]] = {}
        for rule in rules.rules:
            for old, new in rule.changes.items():
                self._candidates.setdefault((old, self._names[new]), []).append(rule)
        codes = list(self._names)[:-1]
        self._substitution = np.array([[self._cost(old, new) for new in codes] for old in codes], np.int32)
        deletable = np.array([(code, "") in self._candidates for code in codes])
        self._deletion = np.where(deletable, _PREDICTED_DELETION, INSERTION).astype(np.int32)

    def compare(self, words: Sequence[Sequence[Phones]], surface: Sequence[str]) -> list[Pair]:
        """Compare a stretch of speech with the closest base form of each word. A word with none gives an empty pair."""
        if not words:
            return []
        nodes = [(JOIN, 0, 0)]
        for word, bases in enumerate(words):
            entry = len(nodes) - 1
            for n, base in enumerate(bases):
                others, source = len(nodes) - 1, entry
                for label in base:
                    if label not in self.inventory.ignored:
                        nodes.append((self._numbers[label], source, word))
                        source = len(nodes) - 1
                if n:
                    nodes.append((JOIN, others, word))
            if not bases:
                nodes.append((UNKNOWN_WORD, entry, word))
        if len(nodes) * len(surface) > MAX_CELLS:
            raise CoarticError(f"{len(words)} words without a pause are too many to compare; split them into sentences")
        kept = [n for n, label in enumerate(surface) if label not in self.inventory.ignored]
        symbols, sources, _ = np.array(nodes, np.int64).T.copy()
        heard = np.array([self._numbers[surface[n]] for n in kept], np.int64)
        steps: list[_Step] = []
        labels, encode = self.inventory.labels, self.inventory.encode
        for node, j, inserted in cheapest_pairs(symbols, sources, heard, self._substitution, self._deletion).tolist():
            symbol, _, word = nodes[node]
            if symbol == UNKNOWN_WORD:
                steps.append((word, _BARRIER, _BARRIER, None))
            else:
                old = "" if inserted else encode([labels[symbol]])
                steps.append((word, old, encode([surface[kept[j]]]), kept[j]) if j >= 0 else (word, old, "", None))
        return self._classify(steps)

    def _classify(self, steps: list[_Step]) -> list[Pair]:
        """A rule's context may hold in the canonical phones, or in the surface ones, where another change made it."""
        canonical, surface, places, current = "", "", [], -1
        for word, old, new, _ in steps:
            if word != current:
                canonical, surface, current = canonical + EDGE, surface.removesuffix(EDGE) + EDGE, word
            places.append((len(canonical), len(surface)))
            canonical, surface = canonical + old, surface + new
        canonical, surface = canonical + EDGE, surface + EDGE
        pairs: list[Pair] = []
        for (word, old, new, heard), (i, j) in zip(steps, places, strict=True):
            if old == _BARRIER:
                if not pairs or pairs[-1].word != word:
                    pairs.append(Pair(word, None, None, None))
                continue
            rules = self._candidates.get((old, self._names[new]), []) if self._names[old] != self._names[new] else []
            rule = _fitting(rules, [(canonical, i, i + len(old)), (surface, j, j + len(new))])
            # A phone inserted between two words counts with the first, unless a rule puts it in the second.
            at_edge = not (rule or old) and canonical[i] == EDGE and word < current
            if at_edge and (rule := _fitting(rules, [(canonical, i + 1, i + 1)])):
                word += 1
            pairs.append(Pair(word, self._names[old] or None, self._names[new] or None, heard, rule))
        return pairs

    def _cost(self, old: str, new: str) -> int:
        if self._names[old] == self._names[new]:
            return 0
        if (old, self._names[new]) in self._candidates:
            return _PREDICTED_SUBSTITUTION
        one, other = (self.inventory.features.get(self._names[code]) for code in (old, new))
        if not one or not other:
            return _SUBSTITUTION + _EVERY_FEATURE // 2
        if "vowel" in one ^ other and "glide" not in one | other:
            return _NEVER
        return _SUBSTITUTION + round(_EVERY_FEATURE * len(one ^ other) / len(one | other))


def _fitting(rules: list[RewriteRule], places: list[tuple[str, int, int]]) -> RewriteRule | None:
    """Return the first rule of which each context holds around one of these spans of text."""
    for rule in rules:
        if any(rule.before.match(text[start - 1 :: -1]) for text, start, _ in places) and any(
            rule.after.match(text, end) for text, _, end in places
        ):
            return rule
    return None
