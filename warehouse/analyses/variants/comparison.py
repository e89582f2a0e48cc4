"""Pairs canonical phones with surface phones, and names the rule behind each difference.

Canonical phones are those that the lexicon gives, and surface phones those that were heard.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from coartic.ingest.errors import CoarticError
from coartic.ingest.phonology.lexicon import Phones
from coartic.ingest.phonology.rules.allophones import GLOTTAL_STOP
from coartic.ingest.phonology.rules.rewriting import EDGE, RewriteRule, RuleSet
from coartic.warehouse.analyses.variants.kernels import INSERTION, JOIN, NOT_HEARD, UNKNOWN_WORD, cheapest_pairs
from coartic.warehouse.analyses.variants.narrow import heard_phones

MAX_CELLS = 100_000_000
_BARRIER = "?"  # stands for an unknown word, which no context matches or passes
# Costs, on the scale of INSERTION, which is also the cost of a deletion. A change is predicted if a rule makes it.
_PREDICTED_SUBSTITUTION = 12
_PREDICTED_DELETION = 17
_SUBSTITUTION = 14
_NO_FEATURE_SHARED = 16  # added to a substitution, in proportion to the features that differ
_GLOTTAL_FOR_T = 1  # so that in `tcl q` the closure is the /t/
_NEVER = 100  # more than a deletion and an insertion

# Plain tuples, since one is made for every phone.
_Node = tuple[int, int, int]  # a symbol, the node that it follows, and its word
_Step = tuple[int, str, str, range | None]  # the first four fields of a Pair, with its phones still encoded


class Pair(NamedTuple):
    """Phones by name, with None for the missing side. `word` and `heard` index the words and surface phones given."""

    word: int
    canonical: str | None
    surface: str | None
    heard: range | None
    rule: RewriteRule | None = None


class Comparer:
    """Compares speech with a lexicon, preferring the differences that a set of rules predicts."""

    def __init__(self, rules: RuleSet) -> None:
        self.inventory = inventory = rules.inventory
        self._numbers = {label: number for number, label in enumerate(inventory.labels)}
        codes = inventory.encode(inventory.labels)
        self._names = dict(zip(codes, map(inventory.name, inventory.labels), strict=True)) | {"": ""}
        self._allophones = {inventory.encode([label]): names for label, names in inventory.allophones.items()}
        self._glottal_stops = inventory.encode(one for one in inventory.allophones if one.upper() == GLOTTAL_STOP)
        # The rules that turn an encoded label into a named phone, where "" is no phone.
        self._candidates: dict[tuple[str, str], list[RewriteRule]] = {}
        for rule in rules.rules:
            for old, new in rule.changes.items():
                self._candidates.setdefault((old, self._names[new]), []).append(rule)
        self._substitution = np.array([[self._cost(old, new) for new in codes] for old in codes], np.int32)
        deletable = np.array([(code, "") in self._candidates for code in codes])
        self._deletion = np.where(deletable, _PREDICTED_DELETION, INSERTION).astype(np.int32)

    def compare(
        self, words: Sequence[Sequence[Phones]], surface: Sequence[str], owners: Sequence[int] | None = None
    ) -> list[Pair]:
        """Compare a stretch of speech with the closest base form of each word. A word with none gives an empty pair.

        `owners` has the word that each surface phone lies in, where that is known.
        """
        if not words:
            return []
        nodes = self._network(words)
        if len(nodes) * len(surface) > MAX_CELLS:
            raise CoarticError(f"{len(words)} words without a pause are too many to compare; split them into sentences")
        phones = heard_phones(surface, self.inventory, owners)
        symbols, sources, _ = np.array(nodes, np.int64).T.copy()
        heard = np.array([self._numbers[phone.label] for phone in phones], np.int64)
        path = cheapest_pairs(symbols, sources, heard, self._substitution, self._deletion)
        encode = self.inventory.encode
        steps: list[_Step] = []
        for node, place, is_inserted in path.tolist():
            symbol, _, word = nodes[node]
            if symbol == UNKNOWN_WORD:
                steps.append((word, _BARRIER, _BARRIER, None))
                continue
            old = "" if is_inserted else encode([self.inventory.labels[symbol]])
            if place == NOT_HEARD:
                steps.append((word, old, "", None))
                continue
            new = encode([phones[place].label])
            if old or new not in self._glottal_stops:
                steps.append((word, old, new, phones[place].places))
        if owners:
            _give_insertions_to_owners(steps, owners)
        return self._classify(steps)

    def _network(self, words: Sequence[Sequence[Phones]]) -> list[_Node]:
        """Return the words in a row, with a branch for each base form, as `cheapest_pairs` takes them."""
        nodes = [(JOIN, 0, 0)]
        for word, bases in enumerate(words):
            entry = len(nodes) - 1
            for number, base in enumerate(bases):
                end_of_earlier_bases = len(nodes) - 1
                source = entry
                for label in base:
                    if label not in self.inventory.ignored:
                        nodes.append((self._numbers[label], source, word))
                        source = len(nodes) - 1
                if number:
                    nodes.append((JOIN, end_of_earlier_bases, word))
            if not bases:
                nodes.append((UNKNOWN_WORD, entry, word))
        return nodes

    def _classify(self, steps: list[_Step]) -> list[Pair]:
        """A rule's context may hold in the canonical phones, or in the surface ones, where another change made it."""
        canonical, surface, places = _spelt_out(steps)
        pairs: list[Pair] = []
        for (word, old, new, heard), (in_canonical, in_surface) in zip(steps, places, strict=True):
            if old == _BARRIER:
                if not pairs or pairs[-1].word != word:
                    pairs.append(Pair(word, None, None, None))
                continue
            old_name = self._names[old]
            new_name = self._names[new]
            if self._is_same(old, new):
                pairs.append(Pair(word, old_name, old_name, heard))
                continue
            rules = self._candidates.get((old, new_name), [])
            spans = [(canonical, in_canonical, in_canonical + len(old)), (surface, in_surface, in_surface + len(new))]
            rule = _fitting(rules, spans)
            # A phone inserted between two words counts with the first, unless a rule puts it in the second.
            if not rule and not old and canonical[in_canonical] == EDGE and word < steps[-1][0]:
                rule = _fitting(rules, [(canonical, in_canonical + 1, in_canonical + 1)])
                if rule:
                    word += 1
            pairs.append(Pair(word, old_name or None, new_name or None, heard, rule))
        return pairs

    def _is_same(self, old: str, new: str) -> bool:
        return self._names[old] in self._allophones.get(new, [self._names[new]])

    def _cost(self, old: str, new: str) -> int:
        if new in self._glottal_stops:
            return _GLOTTAL_FOR_T if self._is_same(old, new) else _NEVER
        if self._is_same(old, new):
            return 0
        if (old, self._names[new]) in self._candidates:
            return _PREDICTED_SUBSTITUTION
        one, other = (self.inventory.features.get(self._names[code]) for code in (old, new))
        if not one or not other:
            return _SUBSTITUTION + _NO_FEATURE_SHARED // 2
        if "vowel" in one ^ other and "glide" not in one | other:
            return _NEVER
        return _SUBSTITUTION + round(_NO_FEATURE_SHARED * len(one ^ other) / len(one | other))


def _spelt_out(steps: list[_Step]) -> tuple[str, str, list[tuple[int, int]]]:
    """Return the canonical and the surface phones as text with word edges, and each step's place in the two."""
    canonical = surface = ""
    places = []
    previous_word = None
    for word, old, new, _ in steps:
        if word != previous_word:
            canonical += EDGE
            surface = surface.removesuffix(EDGE) + EDGE  # a word of which nothing was heard leaves one edge
            previous_word = word
        places.append((len(canonical), len(surface)))
        canonical += old
        surface += new
    return canonical + EDGE, surface + EDGE, places


def _fitting(rules: list[RewriteRule], spans: list[tuple[str, int, int]]) -> RewriteRule | None:
    """Return the first rule whose left context holds before one of the spans of text, and its right after one."""
    for rule in rules:
        fits_left = any(rule.before.match(text[start - 1 :: -1]) for text, start, _ in spans)
        if fits_left and any(rule.after.match(text, end) for text, _, end in spans):
            return rule
    return None


def _give_insertions_to_owners(steps: list[_Step], owners: Sequence[int]) -> None:
    """The pairing counts a phone between two words with the first. Move those that lie in the second."""
    for index in reversed(range(len(steps) - 1)):
        word, old, new, heard = steps[index]
        next_word = steps[index + 1][0]
        if not old and heard and word < next_word == owners[heard[0]]:
            steps[index] = (next_word, old, new, heard)
