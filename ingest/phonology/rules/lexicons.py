"""Writes a lexicon with the variants that rules give each word."""

from pathlib import Path
from typing import NamedTuple

from coartic.ingest.errors import CoarticError
from coartic.ingest.phonology.lexicon import read_lexicon
from coartic.ingest.phonology.rules.expansion import MAX_VARIANTS, expand_word
from coartic.ingest.phonology.rules.reader import rules_for
from coartic.warehouse.runtime.progress import step


class Expanded(NamedTuple):
    """`n_capped` counts the words that have more variants than were written."""

    n_words: int
    n_base_forms: int
    n_variants: int
    n_capped: int


def expand_lexicon(
    lexicon: str | Path, rules: str | Path, out: str | Path, cap: int = MAX_VARIANTS, notes: bool = True
) -> Expanded:
    """Write a line for each variant: the word, its phones and, with `notes`, a comment naming the rules behind it."""
    out = Path(out)
    if out.exists() and any(Path(path).exists() and out.samefile(path) for path in (lexicon, rules)):
        raise CoarticError(f"{out} is an input, and would be overwritten; give --out another name")
    if out.suffix.lower() == ".csv":
        raise CoarticError(f"a lexicon is written with tabs; end {out} in .dict or .tsv")
    source = read_lexicon(lexicon)
    rule_set = rules_for(rules, source)
    weighted = any(entry.probability != 1 for entries in source.entries.values() for entry in entries)
    n_bases = n_variants = n_capped = 0
    out.parent.mkdir(parents=True, exist_ok=True)
    with step("Expanding the lexicon", len(source.entries)) as advance, out.open("w", encoding="utf-8") as file:
        for word, entries in source.entries.items():
            limit = max(cap, len(entries))
            variants = expand_word(entries, rule_set, limit + 1)
            for variant in variants[:limit]:
                probability = f"{variant.probability!r}\t" if weighted else ""
                note = f" # {' '.join(rule.name for rule in variant.rules)}" if notes and variant.rules else ""
                file.write(f"{word}\t{probability}{' '.join(variant.phones)}{note}\n")
            n_bases += len(entries)
            n_variants += min(len(variants), limit)
            n_capped += len(variants) > limit
            advance(1)
    return Expanded(len(source.entries), n_bases, n_variants, n_capped)
