"""`coartic lexicon expand` and `coartic variants`."""

from pathlib import Path
from typing import Annotated

import typer

from coartic.warehouse.cli.formats import Format, print_relation
from coartic.warehouse.cli.options import DB, Db, RowFormat
from coartic.warehouse.cli.reading import Labels, Pattern, PhoneTier, Speaker, WordTier
from coartic.warehouse.runtime.progress import say

app, lexicons = typer.Typer(), typer.Typer(no_args_is_help=True, help="Work on pronunciation lexicons.")
app.add_typer(lexicons, name="lexicon")

Rules = Annotated[str, typer.Option(metavar="FILE", help="Rewrite rules: a file, or `french` or `english`.")]
Cap = Annotated[int, typer.Option(min=1, max=10_000, help="The most pronunciations that a word gets.")]
Automatic = Annotated[
    bool, typer.Option("--automatic", help="Let the aligner choose the surface phones among the rules' variants.")
]
_PROBLEMS_SHOWN = 5


@lexicons.command()
def expand(
    lexicon: Annotated[Path, typer.Argument(help="The base forms.")],
    rules: Rules,
    out: Annotated[Path, typer.Option(metavar="FILE", help="The expanded lexicon.")],
    cap: Cap = 32,
    notes: Annotated[bool, typer.Option(help="End each variant's line with the rules behind it.")] = True,
) -> None:
    """Write a lexicon with the variants that rules give each word.

    Example: coartic lexicon expand french.tsv --rules french --out expanded.dict
    """
    from coartic.ingest.phonology.rules.lexicons import expand_lexicon

    done = expand_lexicon(lexicon, rules, out, cap, notes)
    say(
        f"Wrote {out}: {done.n_variants:,} pronunciations of {done.n_words:,} words, "
        f"{done.n_variants / done.n_words:.2f} a word, from {done.n_base_forms / done.n_words:.2f}. "
        f"The cap of {cap} cut {done.n_capped:,} words short."
    )


@app.command()
def variants(
    corpus: Annotated[Path, typer.Argument(help="A corpus's folder, or a table of transcriptions.")],
    lexicon: Annotated[Path, typer.Option(metavar="FILE", help="The canonical pronunciations.")],
    rules: Rules,
    automatic: Automatic = False,
    words_column: Annotated[str, typer.Option(metavar="NAME", help="A table's column of words.")] = "words",
    surface_column: Annotated[str, typer.Option(metavar="NAME", help="A table's column of phones.")] = "surface",
    phone_tier: PhoneTier = None,
    word_tier: WordTier = None,
    speaker: Speaker = None,
    pattern: Pattern = None,
    labels: Labels = None,
    db: Db = DB,
    form: RowFormat = Format.TABLE,
) -> None:
    """Compare what was said with the lexicon, and classify each difference by rule.

    Example: coartic variants interviews/ --lexicon french.tsv --rules french
    """
    from coartic.ingest.corpus.options import CorpusOptions
    from coartic.ingest.errors import InputError
    from coartic.warehouse.experiments.variants.study import compare_pronunciations
    from coartic.warehouse.store.database import open_warehouse
    from coartic.warehouse.store.queries import report_rows

    reading = CorpusOptions(phone_tier=phone_tier, word_tier=word_tier, speaker=speaker, pattern=pattern, labels=labels)
    problems = compare_pronunciations(
        corpus,
        lexicon,
        rules,
        db,
        reading,
        automatic=automatic,
        words_column=words_column,
        surface_column=surface_column,
    )
    if problems:
        say(f"Left out {len(problems):,}:")
        for path, line, _, message in problems[:_PROBLEMS_SHOWN]:
            say(f"  {InputError(path, message, line)}")
    with open_warehouse(db) as con:
        [(n_words, n_unknown, n_phones, n_differences, n_explained)] = con.execute(
            "select n_words, n_unknown_words, n_phones, n_differences, n_explained from variant_summary"
        ).fetchall()
        say(
            f"Compared {n_words:,} words of {n_phones:,} phones; {n_unknown:,} more are not in the lexicon. "
            f"The rules explain {n_explained:,} of {n_differences:,} differences"
            + (", which an aligner chose among the rules' own variants." if automatic else ".")
        )
        print_relation(report_rows(con, "variants", None), form)
