"""The words among which an isolated word is recognised, and their spellings in a net's phones."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import islice

from coartic.ingest.errors import CoarticError
from coartic.ingest.phonology.lexicon import Lexicon
from coartic.ingest.phonology.rules.expansion import Phones, expand_word
from coartic.ingest.phonology.rules.rewriting import RuleSet
from coartic.ingest.phonology.words import plain_word
from coartic.ingest.stamps import content_stamp
from coartic.warehouse.alignment.respelling import bind_rules
from coartic.warehouse.alignment.spelling import Speller
from coartic.warehouse.models.search.network import Spelling

# In log likelihood, for each optional change: a variant must not displace the word whose base form it equals.
CHANGE_COST = 5.0


@dataclass(frozen=True)
class WordList:
    """`numbers` gives the net's phone for each label that has one."""

    words: list[str]
    lexicon: Lexicon
    rules: RuleSet
    numbers: dict[str, int]

    @classmethod
    def draw(
        cls, speller: Speller, rules: str, phones: Sequence[str], needed: Collection[str], size: int
    ) -> "WordList":
        """Take the needed words, then others in their hashes' order. Another hash orders all, and so breaks ties."""
        assert speller.lexicon is not None
        if len(needed) > size:
            raise CoarticError(
                f"the held-out part has {len(needed):,} different words; give --vocabulary at least that"
            )
        rule_set, parsed = bind_rules(speller, rules)
        numbers = {label: phones.index(found.phone) for label, found in parsed.items() if found.phone in phones[1:]}
        drawn = cls([], speller.lexicon, rule_set, numbers)
        others = sorted(set(map(plain_word, speller.lexicon.entries)) - set(needed), key=content_stamp)
        chosen = islice(filter(drawn._base_units, others), size - len(needed))
        drawn.words.extend(sorted([*needed, *chosen], key=lambda word: content_stamp(word, "ties")))
        return drawn

    def spellings(self, cap: int | None) -> list[Spelling]:
        """Return the base forms, or with a cap the rules' variants, labelled with their words' places."""
        spellings = []
        for label, word in enumerate(self.words):
            bases = [entry.phones for entry in self.lexicon.lookup(word)]
            forms = (
                [(v.phones, v.n_choices) for v in expand_word(bases, self.rules, cap)]
                if cap
                else [(b, 0) for b in bases]
            )
            plainest = {units: n for phones, n in reversed(forms) if (units := self._units(phones))}
            spellings += [Spelling(units, label, -CHANGE_COST * n) for units, n in plainest.items()]
        return spellings

    def heard_as(self, label: int | None, said: str) -> list[str]:
        """Return the recognised word, or the word said where they share a base form: sound cannot tell those apart."""
        if label is None:
            return []
        return [said if self._base_units(said) & self._base_units(self.words[label]) else self.words[label]]

    def _base_units(self, word: str) -> set[tuple[int, ...]]:
        return {units for entry in self.lexicon.lookup(word) if (units := self._units(entry.phones))}

    def _units(self, phones: Phones) -> tuple[int, ...]:
        """Return nothing where the net lacks one of the phones."""
        units = [self.numbers.get(label) for label in phones if label not in self.rules.inventory.ignored]
        return () if None in units else tuple(filter(None, units))
