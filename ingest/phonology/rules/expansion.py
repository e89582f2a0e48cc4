"""Expands pronunciations by rule: a word alone, or the words of a sentence.

A base form is one of a word's pronunciations in the lexicon. A variant is what the rules make of it, changed or not.
"""

from collections.abc import Iterator, Sequence
from itertools import chain, combinations, islice, product

from coartic.ingest.phonology.lexicon import Phones, Pronunciation
from coartic.ingest.phonology.rules.rewriting import EDGE, RewriteRule, RuleSet

MAX_VARIANTS = 32

# A variant in the making: its encoded phones, the number of its base form, and the rules applied so far.
_Draft = tuple[str, int, tuple[RewriteRule, ...]]
# For each base form of the previous word, those of the next word with which a variant occurs. None is a pause.
_Neighbours = dict[int | None, set[int | None]]


def expand_word(
    bases: Sequence[Pronunciation], rules: RuleSet, cap: int = MAX_VARIANTS, left: Phones = (), right: Phones = ()
) -> list[Pronunciation]:
    """Return a word's distinct variants between two neighbours, those with the fewest optional changes first.

    Each has the probability of its base form. The cap never drops a base form.
    """
    encode = rules.inventory.encode
    cap = max(cap, len(bases))
    head = EDGE + encode(left) + EDGE if left else EDGE
    tail = EDGE + encode(right) + EDGE if right else EDGE
    drafts: list[_Draft] = [(encode(base.phones), number, ()) for number, base in enumerate(bases)]
    for rule in rules.rules:
        if len(drafts) == 1 and not rule.target_and_after.search(head + drafts[0][0] + tail, len(head)):
            continue  # by far the commonest case: a word with one form, in which the rule has no target
        rewritten = [
            (changed, base, applied + (rule,) * n_changes)
            for form, base, applied in drafts
            for changed, n_changes in _rewrite(rule, head, form, tail, cap)
        ]
        drafts = rewritten if len(rewritten) == len(drafts) else _least_changed(rewritten, cap)
    return [
        Pronunciation(rules.inventory.decode(form), bases[base].probability, base, applied)
        for form, base, applied in _least_changed(drafts, cap)
    ]


def expand_sentence(words: Sequence[Sequence[Pronunciation]], rules: RuleSet) -> list[list[Pronunciation]]:
    """Return each word's variants, with the neighbours that each needs. A neighbour is seen in its base forms."""
    as_neighbours = [_as_neighbour(bases) for bases in [(), *words, ()]]
    sentence = []
    for lefts, bases, rights in zip(as_neighbours, words, as_neighbours[2:], strict=False):
        found: dict[tuple[Phones, int | None], tuple[Pronunciation, _Neighbours]] = {}
        for left, right in product(lefts, rights):
            for variant in expand_word(bases, rules, left=lefts[left], right=rights[right]):
                _, neighbours = found.setdefault((variant.phones, variant.base), (variant, {}))
                neighbours.setdefault(left, set()).add(right)
        sentence.append([placed for variant, neighbours in found.values() for placed in _place(variant, neighbours)])
    return sentence


def _as_neighbour(bases: Sequence[Pronunciation]) -> dict[int | None, Phones]:
    """Return the phones of each base form by its number, and no phones for a pause."""
    return {None: (), **{number: base.phones for number, base in enumerate(bases)}}


def _place(variant: Pronunciation, neighbours: _Neighbours) -> Iterator[Pronunciation]:
    # A graph tests one neighbour at a time, so pairs of neighbours are split into products of two sets.
    for rights in dict.fromkeys(map(frozenset, neighbours.values())):
        lefts = frozenset(left for left in neighbours if neighbours[left] == rights)
        yield Pronunciation(variant.phones, variant.probability, variant.base, variant.rules, lefts, rights)


def _rewrite(rule: RewriteRule, head: str, form: str, tail: str, cap: int) -> list[tuple[str, int]]:
    """Return each result of one rule on the form between `head` and `tail`, with the number of changes in it."""
    text = head + form + tail
    start = len(head)
    if not rule.target_and_after.search(text, start):
        return [(form, 0)]
    end = start + len(form)
    sites = list(rule.sites(text, start, end))
    sizes = range(len(sites) + 1) if rule.optional else [len(sites)]
    results = []
    for chosen in islice(chain.from_iterable(combinations(sites, size) for size in sizes), cap):
        changed = ""
        copied_to = start
        for site in chosen:
            changed += text[copied_to : site.start()] + rule.changes[site.group()]
            copied_to = site.end()
        changed += text[copied_to:end]
        if changed:  # no rule deletes a word's only phone
            results.append((changed, len(chosen)))
    return results or [(form, 0)]


def _least_changed(drafts: list[_Draft], cap: int) -> list[_Draft]:
    """Keep up to `cap` distinct forms, each as it is reached with the fewest optional changes."""
    by_form: dict[str, _Draft] = {}
    for draft in sorted(drafts, key=_n_choices):
        by_form.setdefault(draft[0], draft)
    return list(by_form.values())[:cap]


def _n_choices(draft: _Draft) -> int:
    _, _, applied = draft
    return sum(rule.optional for rule in applied)
