"""The words among which an isolated word is recognised, and their spellings in a net's phones."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from itertools import islice

from coartic.ingest.errors import CoarticError
from coartic.ingest.phonology.lexicon import Lexicon, Phones
from coartic.ingest.phonology.rules.expansion import expand_word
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
    """The words to choose among. `numbers` gives the net's phone for each label of the lexicon that has one."""

    words: list[str]
    lexicon: Lexicon
    rules: RuleSet
    numbers: dict[str, int]

    @classmethod
    def draw(
        cls, speller: Speller, rules: str, phones: Sequence[str], needed: Collection[str], size: int
    ) -> "WordList":
        """Return `size` words: those that are needed, and a repeatable sample of others that the net can spell.

        `phones` are the net's, of which the first is the pause.
        """
        assert speller.lexicon is not None
        if len(needed) > size:
            raise CoarticError(
                f"the held-out part has {len(needed):,} different words; give --vocabulary at least that"
            )
        rule_set, phone_by_label = bind_rules(speller, rules)
        speech = phones[1:]
        numbers = {label: phones.index(found.phone) for label, found in phone_by_label.items() if found.phone in speech}
        empty = cls([], speller.lexicon, rule_set, numbers)
        others = sorted(set(map(plain_word, speller.lexicon.entries)) - set(needed), key=content_stamp)
        sampled = islice(filter(empty._base_units, others), size - len(needed))
        # The search breaks ties by this order, so it must not favour the needed words.
        words = sorted([*needed, *sampled], key=lambda word: content_stamp(word, "ties"))
        return replace(empty, words=words)

    def spellings(self, cap: int | None) -> list[Spelling]:
        """Return the base forms, or with a cap the rules' variants, each labelled with its word's index."""
        spellings = []
        for label, word in enumerate(self.words):
            bases = self.lexicon.lookup(word)
            forms = expand_word(bases, self.rules, cap) if cap else bases
            # Forms may differ only in stress. The least changed comes first, so it is entered last, and stays.
            n_choices = {self._units(form.phones): form.n_choices for form in reversed(forms)}
            spellings += [Spelling(units, label, -CHANGE_COST * count) for units, count in n_choices.items() if units]
        return spellings

    def heard_as(self, label: int | None, said: str) -> list[str]:
        """Return the recognised word, or the word said where they share a base form: sound cannot tell those apart."""
        if label is None:
            return []
        recognised = self.words[label]
        return [said if self._base_units(said) & self._base_units(recognised) else recognised]

    def _base_units(self, word: str) -> set[tuple[int, ...]]:
        return {self._units(entry.phones) for entry in self.lexicon.lookup(word)} - {()}

    def _units(self, phones: Phones) -> tuple[int, ...]:
        """Return the net's numbers of these phones, or nothing if it lacks one."""
        labels = [label for label in phones if label not in self.rules.inventory.ignored]
        if not all(label in self.numbers for label in labels):
            return ()
        return tuple(self.numbers[label] for label in labels)
