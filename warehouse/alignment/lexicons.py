"""`expand_lexicon`, which adds to a lexicon the variants that rules give."""

from typing import Annotated

from coartic.ingest.files import StrPath
from coartic.ingest.phonology.rules.expansion import MAX_VARIANTS
from coartic.ingest.phonology.rules.lexicons import Expanded, write_expanded
from coartic.warehouse.alignment.options import Cap, RequiredRules
from coartic.warehouse.runtime.options import Encoding, Overwrite
from coartic.warehouse.runtime.parallel import in_parallel
from coartic.warehouse.runtime.signatures import Argument, Option, public


@public
def expand_lexicon(
    lexicon: Annotated[StrPath, Argument("The base forms.")],
    rules: RequiredRules,
    out: Annotated[StrPath, Option("The expanded lexicon.", "FILE")],
    *,
    cap: Cap = MAX_VARIANTS,
    notes: Annotated[bool, Option("End each variant's line with the rules behind it.")] = True,
    encoding: Encoding = None,
    overwrite: Overwrite = False,
) -> Expanded:
    """Write a lexicon with the variants that rules give each word.

    The result has the counts `n_words`, `n_base_forms`, `n_variants` and `n_capped`, the words that the cap cut short.
    """
    # Rules are applied in Python, which more threads would not speed up.
    mapper = in_parallel(1, "Expanding the lexicon")
    return write_expanded(
        lexicon, rules, out, cap=cap, notes=notes, encoding=encoding, overwrite=overwrite, mapper=mapper
    )
