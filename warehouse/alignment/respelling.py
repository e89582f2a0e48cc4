"""Gives the aligner each word's variants, with the neighbours that they need."""

from collections.abc import Container, Sequence
from functools import lru_cache

from coartic.ingest.phonology.labels import parse_phones
from coartic.ingest.phonology.rules.expansion import expand_sentence
from coartic.ingest.phonology.rules.reader import rules_for
from coartic.ingest.phonology.rules.rewriting import RuleSet
from coartic.ingest.records import Interval, Phone
from coartic.warehouse.alignment.spelling import Speller, SpokenForm, Word

# Before the audio is heard, each optional change makes a variant this much less likely.
CHANGE_PROBABILITY = 0.1


def respell(words: Sequence[Word], speller: Speller, rules: str, trained: Container[str]) -> list[Word]:
    """Expand an utterance's words. An optional variant is left out if it needs a phone that has no model."""
    rule_set, phones = bind_rules(speller, rules)
    bases = [[tuple(phone.label for phone in variant.phones) for variant in word.variants] for word in words]
    return [
        word._replace(
            variants=[
                SpokenForm(
                    tuple(phones[label] for label in variant.phones),
                    word.variants[variant.base].probability * CHANGE_PROBABILITY**variant.n_choices,
                    variant.base,
                    after,
                    before,
                )
                for variant, after, before in placed
                if not variant.n_choices or all(phones[label].phone in trained for label in variant.phones)
            ]
        )
        for word, placed in zip(words, expand_sentence(bases, rule_set), strict=True)
    ]


@lru_cache(maxsize=1)
def bind_rules(speller: Speller, rules: str) -> tuple[RuleSet, dict[str, Phone]]:
    """Return the rules for a speller's lexicon, and each label as a phone. Called early, it finds a bad rule early."""
    assert speller.lexicon is not None  # the options refuse rules without one
    rule_set = rules_for(rules, speller.lexicon)
    labels = rule_set.inventory.labels
    return rule_set, dict(zip(labels, parse_phones([Interval(0, 0, label) for label in labels]), strict=True))
