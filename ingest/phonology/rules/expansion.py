"""Expands pronunciations by rule: a word alone, a whole lexicon, or the words of a sentence."""

from collections.abc import Iterator, Sequence
from itertools import chain, combinations, islice, product
from typing import NamedTuple

from coartic.ingest.phonology.rules.rewriting import EDGE, RewriteRule, RuleSet

Phones = tuple[str, ...]
MAX_VARIANTS = 32


class Variant(NamedTuple):
    """A pronunciation, the index of the base form that it comes from, and a rule for each change made."""

    phones: Phones
    base: int
    rules: tuple[RewriteRule, ...]

    @property
    def n_choices(self) -> int:
        return _n_choices(self.rules)


class PlacedVariant(NamedTuple):
    """A variant, and the base forms of the neighbouring words beside which it occurs; None is a pause."""

    variant: Variant
    after: frozenset[int | None]
    before: frozenset[int | None]


def expand_word(
    bases: Sequence[Phones], rules: RuleSet, cap: int = MAX_VARIANTS, left: Phones = (), right: Phones = ()
) -> list[Variant]:
    """Return a word's distinct pronunciations between two neighbours, those with the fewest optional changes first.

    The cap never drops a base form.
    """
    encode, cap = rules.inventory.encode, max(cap, len(bases))
    head = EDGE + encode(left) + EDGE if left else EDGE
    tail = EDGE + encode(right) + EDGE if right else EDGE
    forms: list[tuple[str, int, tuple[RewriteRule, ...]]] = [(encode(base), n, ()) for n, base in enumerate(bases)]
    for rule in rules.rules:
        rewritten = [
            (changed, base, trail + (rule,) * n_changes)
            for form, base, trail in forms
            for changed, n_changes in _rewrite(rule, head, form, tail, cap)
        ]
        forms = rewritten if len(rewritten) == len(forms) else _plainest(rewritten, cap)
    return [Variant(rules.inventory.decode(form), base, trail) for form, base, trail in _plainest(forms, cap)]


def expand_sentence(
    words: Sequence[Sequence[Phones]], rules: RuleSet, cap: int = MAX_VARIANTS
) -> list[list[PlacedVariant]]:
    """Return each word's variants, with the neighbours that each needs. A neighbour is seen in its base forms."""
    sides: list[dict[int | None, Phones]] = [{None: (), **dict(enumerate(bases))} for bases in [(), *words, ()]]
    sentence = []
    for lefts, bases, rights in zip(sides, words, sides[2:], strict=False):
        found: dict[tuple[Phones, int], tuple[Variant, dict[int | None, set[int | None]]]] = {}
        for left, right in product(lefts, rights):
            for variant in expand_word(bases, rules, cap, lefts[left], rights[right]):
                _, contexts = found.setdefault((variant.phones, variant.base), (variant, {}))
                contexts.setdefault(left, set()).add(right)
        sentence.append([placed for variant, contexts in found.values() for placed in _place(variant, contexts)])
    return sentence


def _place(variant: Variant, contexts: dict[int | None, set[int | None]]) -> Iterator[PlacedVariant]:
    # A graph tests one neighbour at a time, so pairs of neighbours are split into products of two sets.
    for rights in dict.fromkeys(map(frozenset, contexts.values())):
        yield PlacedVariant(variant, frozenset(left for left in contexts if contexts[left] == rights), rights)


def _rewrite(rule: RewriteRule, head: str, form: str, tail: str, cap: int) -> list[tuple[str, int]]:
    text, end = head + form + tail, len(head) + len(form)
    if not rule.target_and_after.search(text, len(head)):
        return [(form, 0)]
    sites = list(rule.sites(text, len(head), end))
    sizes = range(len(sites) + 1) if rule.optional else [len(sites)]
    results = []
    for chosen in islice(chain.from_iterable(combinations(sites, size) for size in sizes), cap):
        changed, done = "", len(head)
        for site in chosen:
            changed += text[done : site.start()] + rule.changes[site.group()]
            done = site.end()
        changed += text[done:end]
        if changed:  # no rule deletes a word's only phone
            results.append((changed, len(chosen)))
    return results or [(form, 0)]


def _n_choices(trail: tuple[RewriteRule, ...]) -> int:
    return sum(rule.optional for rule in trail)


def _plainest(
    forms: list[tuple[str, int, tuple[RewriteRule, ...]]], cap: int
) -> list[tuple[str, int, tuple[RewriteRule, ...]]]:
    distinct: dict[str, tuple[str, int, tuple[RewriteRule, ...]]] = {}
    for form in sorted(forms, key=lambda form: _n_choices(form[2])):
        distinct.setdefault(form[0], form)
    return list(distinct.values())[:cap]
