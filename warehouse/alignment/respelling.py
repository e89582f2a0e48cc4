"""Gives the aligner each word's variants by rule, with the neighbours that they need."""

from collections.abc import Container, Sequence
from functools import lru_cache

from coartic.ingest.phonology.lexicon import Pronunciation
from coartic.ingest.phonology.rules.expansion import expand_sentence
from coartic.ingest.phonology.rules.reader import find_rules, rules_for
from coartic.ingest.phonology.rules.rewriting import RuleSet
from coartic.ingest.records import Phone
from coartic.ingest.text import read_bytes
from coartic.warehouse.alignment.spelling import Speller, SpokenForm, Word

# Before the audio is heard, each optional change makes a variant this much less likely.
CHANGE_PROBABILITY = 0.1


def respell(words: Sequence[Word], speller: Speller, rules: str, trained: Container[str]) -> list[Word]:
    """Expand an utterance's words. An optional variant is left out if it needs a phone that has no model."""
    rule_set, phone_by_label = bind_rules(speller, rules)
    known = rule_set.inventory.ignored.union(phone_by_label)
    bases = [_base_forms(word, known) for word in words]
    respelt = []
    for word, variants in zip(words, expand_sentence(bases, rule_set), strict=True):
        forms = []
        for variant in variants:
            phones = tuple(phone_by_label[label] for label in variant.phones)
            if not variant.n_choices or all(phone.phone in trained for phone in phones):
                probability = variant.probability * CHANGE_PROBABILITY**variant.n_choices
                forms.append(SpokenForm(phones, probability, variant.base, variant.after, variant.before))
        respelt.append(word._replace(variants=forms) if variants else word)
    return respelt


def bind_rules(speller: Speller, rules: str) -> tuple[RuleSet, dict[str, Phone]]:
    """Return the rules for a speller's lexicon, and each label as a phone. Called early, it finds a bad rule early."""
    return _bind(speller, rules, read_bytes(find_rules(rules)))


@lru_cache(maxsize=1)
def _bind(speller: Speller, rules: str, content: bytes) -> tuple[RuleSet, dict[str, Phone]]:
    """`content` is only part of the cache's key, so that rules are parsed again once their file is edited."""
    assert speller.lexicon is not None  # the options refuse rules without one
    extra = speller.phones(speller.extra.labels) if speller.extra else []
    rule_set = rules_for(rules, speller.lexicon, [phone.label for phone in extra if phone.kind == "speech"])
    labels = rule_set.inventory.labels
    return rule_set, dict(zip(labels, speller.phones(labels), strict=True))


def _base_forms(word: Word, known: Container[str]) -> list[Pronunciation]:
    """A word has none if it holds a noise that the lexicon never writes. To its neighbours it is then missing."""
    bases = [Pronunciation(tuple(phone.label for phone in form.phones), form.probability) for form in word.variants]
    return bases if all(label in known for base in bases for label in base.phones) else []
