"""Compares a corpus's surface phones with its lexicon, and stores the pairs."""

from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

from coartic.ingest.corpus.finding import find_corpus
from coartic.ingest.corpus.options import CorpusOptions
from coartic.ingest.corpus.sources import Source
from coartic.ingest.corpus.voices import read_recording
from coartic.ingest.errors import CoarticError, InputError, Problem
from coartic.ingest.phonology.labels import parse_phones
from coartic.ingest.phonology.lexicon import Lexicon, read_lexicon
from coartic.ingest.phonology.rules.reader import rules_for
from coartic.ingest.phonology.rules.rewriting import RuleSet
from coartic.ingest.records import Interval, Recording
from coartic.warehouse.experiments.variants.comparison import Comparer
from coartic.warehouse.experiments.variants.stretches import Transcription, table_stretches, tier_stretches
from coartic.warehouse.runtime import progress
from coartic.warehouse.runtime.parallel import thread_count
from coartic.warehouse.runtime.release import DEFAULT_DB
from coartic.warehouse.store.arrow import insert, rows_table
from coartic.warehouse.store.database import transaction

_COLUMNS = (
    "recording", "speaker", "stretch", "pair_number", "word_number", "word", "canonical", "surface", "variant_class",
    "rule_line", "start_tick", "end_tick",
)  # fmt: skip
_BATCH_ROWS = 200_000


def compare_pronunciations(
    corpus: str | Path,
    lexicon: str | Path,
    rules: str | Path,
    db: str | Path = DEFAULT_DB,
    reading: CorpusOptions | None = None,
    *,
    automatic: bool = False,
    words_column: str = "words",
    surface_column: str = "surface",
) -> list[Problem]:
    """Replace the warehouse's pairs with those of a corpus or a table, and return what had to be left out.

    The surface phones are a table's column, a corpus's phone tier, or with `automatic` the aligner's choices.
    """
    entries, reading = read_lexicon(lexicon), reading or CorpusOptions()
    rule_set = rules_for(rules, entries)
    problems: list[Problem] = []
    with transaction(db) as con:
        if Path(corpus).is_file():
            if automatic:
                raise CoarticError(f"--automatic needs audio, and {corpus} is a table; give a corpus's folder")
            source = "table"
            stretches = table_stretches(
                Path(corpus), words_column, surface_column, entries, rule_set.inventory, problems
            )
        else:
            found = find_corpus(corpus, reading, needs_audio=automatic)
            problems += found.problems
            if automatic:
                source, recordings = "automatic", _aligned(found.sources, reading, lexicon, rules, problems)
            else:
                source, recordings = "tier", _labelled(found.sources, reading, problems)
            heard = aligned_labels(rule_set) if automatic else tier_labels(found.sources, reading)
            rule_set = rules_for(rules, entries, heard)
            stretches = (s for one in recordings for v in one.voices for s in tier_stretches(one.name, v, entries))
        con.execute("delete from stored_pronunciation_pairs")
        rows = _rows(stretches, entries, Comparer(rule_set))
        while batch := list(islice(rows, _BATCH_ROWS)):
            insert(con, "stored_pronunciation_pairs", rows_table(_COLUMNS, batch), surface_source=source)
        if not con.execute("select 1 from pronunciation_pairs limit 1").fetchall():
            cause = f"{problems[0].path}: {problems[0].message}" if problems else "no word of it is in the lexicon"
            raise CoarticError(
                f"{corpus} has nothing to compare ({cause}). It needs words and phones, or audio and --automatic"
            )
    return problems


def aligned_labels(rules: RuleSet) -> list[str]:
    """Return the phones that an aligner can give: the lexicon's and the rules', without stress or position."""
    return [phone.phone for phone in parse_phones([Interval(0, 0, label) for label in rules.inventory.labels])]


def tier_labels(sources: Iterable[Source], reading: CorpusOptions) -> list[str]:
    voices = (voice for recording in _labelled(sources, reading, []) for voice in recording.voices)
    return sorted({phone.phone for voice in voices for phone in voice.phones if phone.kind == "speech"})


def _labelled(sources: Iterable[Source], reading: CorpusOptions, problems: list[Problem]) -> Iterator[Recording]:
    for source in sources:
        try:
            recording = read_recording(source, reading, "phones")
            if not any(voice.words or voice.utterances for voice in recording.voices):
                raise InputError(source.labels[0].path, "has no words; add them, or name the tier with --word-tier")
            yield recording
        except InputError as error:
            problems.append(error.as_problem())


def _aligned(
    sources: list[Source], reading: CorpusOptions, lexicon: str | Path, rules: str | Path, problems: list[Problem]
) -> Iterator[Recording]:
    from coartic.warehouse.alignment.aligner import Aligner, obtain_model
    from coartic.warehouse.alignment.options import AlignOptions

    options = AlignOptions(lexicon=str(lexicon), rules=str(rules))
    aligner = Aligner(obtain_model(sources, reading, options, threads=thread_count()), reading, options)
    with progress.step("Aligning with the rules' variants", len(sources)) as advance:
        for source in sources:
            try:
                recording = aligner.align(source).recording
                problems += [problem for problem in recording.problems if problem.severity == "error"]
                yield recording
            except InputError as error:
                problems.append(error.as_problem())
            advance(1)


def _rows(stretches: Iterable[Transcription], lexicon: Lexicon, comparer: Comparer) -> Iterator[tuple]:
    for number, (recording, speaker, words, surface, spans) in enumerate(stretches, 1):
        bases = [[entry.phones for entry in lexicon.lookup(word)] for word in words]
        for place, (word, canonical, said, heard, rule) in enumerate(comparer.compare(bases, surface), 1):
            cause = (rule.variant_class, rule.line) if rule else (None, None)
            span = spans[heard] if spans and heard is not None else (None, None)
            yield recording, speaker, number, place, word + 1, words[word], canonical, said, *cause, *span
