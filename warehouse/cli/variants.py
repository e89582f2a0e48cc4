"""`coartic lexicon expand` and `coartic variants`."""

from typing import Any

from coartic import warehouse
from coartic.warehouse.cli.adapter import options_of
from coartic.warehouse.cli.formats import Format, RowFormat, print_frame
from coartic.warehouse.runtime.progress import say


@options_of("expand_lexicon")
def expand(**options: Any) -> None:
    """Write a lexicon with the variants that rules give each word.

    Example: coartic lexicon expand french.tsv --rules french --out expanded.dict
    """
    done = warehouse.expand_lexicon(**options)
    say(
        f"Wrote {options['out']}: {done.n_variants:,} pronunciations of {done.n_words:,} words, "
        f"{done.n_variants / done.n_words:.2f} a word, from {done.n_base_forms / done.n_words:.2f}. "
        f"The cap of {options['cap']} cut {done.n_capped:,} words short."
    )


@options_of("compare_pronunciations")
def variants(form: RowFormat = Format.TABLE, **options: Any) -> None:
    """Compare what was said with the lexicon, and classify each difference by rule.

    Example: coartic variants interviews/ --lexicon french.tsv --rules french
    """
    print_frame(warehouse.compare_pronunciations(**options), form)
