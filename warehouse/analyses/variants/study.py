"""Compares a corpus's surface phones with its lexicon, and stores the pairs."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, NamedTuple, Self, Unpack

from duckdb import DuckDBPyConnection

from coartic.ingest.corpus.finding import find_corpus
from coartic.ingest.corpus.options import CorpusOptions
from coartic.ingest.corpus.reading import map_recordings, read_recordings
from coartic.ingest.corpus.sources import Source
from coartic.ingest.errors import CoarticError, InputError, Problems
from coartic.ingest.files import StrPath
from coartic.ingest.phonology.labels import parse_phones
from coartic.ingest.phonology.lexicon import Lexicon, read_lexicon
from coartic.ingest.phonology.rules.reader import rules_for
from coartic.ingest.phonology.rules.rewriting import RuleSet
from coartic.ingest.records import Interval, Recording
from coartic.warehouse.alignment.missing_words import warn_of_missing
from coartic.warehouse.alignment.options import AlignOptions, Automatic, RequiredRules
from coartic.warehouse.analyses.provenance import CorpusFinder, Provenance
from coartic.warehouse.analyses.variants.comparison import Comparer
from coartic.warehouse.analyses.variants.stretches import Transcription, table_stretches, tier_stretches
from coartic.warehouse.runtime.options import Db, MemoryLimit, PhoneSetName, ReadingKeywords, Threads
from coartic.warehouse.runtime.parallel import batches, in_parallel, thread_count
from coartic.warehouse.runtime.progress import say, warn, warn_of
from coartic.warehouse.runtime.release import DEFAULT_DB
from coartic.warehouse.runtime.signatures import Argument, Option, chosen, flag_of, public
from coartic.warehouse.store.arrow import insert, rows_table
from coartic.warehouse.store.database import check_writable, result_transaction
from coartic.warehouse.store.queries import report_rows
from coartic.warehouse.store.results import VARIANTS

if TYPE_CHECKING:
    import polars as pl

_COLUMNS = (
    "recording", "speaker", "stretch", "pair_number", "word_number", "word", "canonical", "surface", "variant_class",
    "rule_line", "start_tick", "end_tick",
)  # fmt: skip
_BATCH_ROWS = 200_000
_WORDS_COLUMN = "words"
_SURFACE_COLUMN = "surface"


class PairRequest(NamedTuple):
    """The options of `compare_pronunciations` that decide its result."""

    corpus: StrPath
    lexicon: StrPath
    rules: StrPath
    reading: CorpusOptions
    automatic: bool = False
    phone_set: StrPath | None = None
    words_column: str = _WORDS_COLUMN
    surface_column: str = _SURFACE_COLUMN

    @classmethod
    def of(cls, keywords: Mapping[str, Any]) -> Self:
        return cls(reading=CorpusOptions.of(keywords), **chosen(keywords, cls._fields))


class PendingPairs(NamedTuple):
    corpus: StrPath
    surface_source: str
    rows: Iterator[tuple]


@public
def compare_pronunciations(
    corpus: Annotated[StrPath, Argument("A corpus's folder, or a table of transcriptions.")],
    db: Db = DEFAULT_DB,
    *,
    lexicon: Annotated[StrPath, Option("The canonical pronunciations.", "FILE")],
    rules: RequiredRules,
    automatic: Automatic = False,
    phone_set: PhoneSetName = None,
    words_column: Annotated[str, Option("A table's column of words.", "NAME")] = _WORDS_COLUMN,
    surface_column: Annotated[str, Option("A table's column of phones.", "NAME")] = _SURFACE_COLUMN,
    threads: Threads = None,
    memory_limit: MemoryLimit = None,
    **keywords: Unpack[ReadingKeywords],
) -> "pl.DataFrame":
    """Compare what was said with the lexicon, classify each difference by rule, and return the report `variants`.

    The surface phones are a table's column, a corpus's phone tier, or with `automatic` the aligner's choices. The
    pairs of canonical and surface phones replace those that the warehouse had. When the inputs change, a build
    compares them again; with `automatic` it marks the pairs stale.
    """
    options = {
        "corpus": corpus, "lexicon": lexicon, "rules": rules, "automatic": bool(automatic), "phone_set": phone_set,
        "words_column": words_column, "surface_column": surface_column, **keywords,
    }  # fmt: skip
    request = PairRequest.of(options)
    is_table = Path(corpus).is_file()
    _refuse_misplaced(request, is_table)
    check_writable(db, threads=threads, memory_limit=memory_limit)
    found = None if is_table else find_corpus(corpus, request.reading, needs_audio=automatic)
    provenance = Provenance.of(VARIANTS, compare_pronunciations, options, found)
    problems = Problems()
    pairs = read_pairs(request, problems, (lambda *_: found) if found else find_corpus, thread_count(threads))

    with result_transaction(db, threads=threads, memory_limit=memory_limit) as con:
        store_pairs(con, pairs, problems)
        # The corpus may have been edited during the training.
        (provenance.checked() if automatic else provenance).store(con, None)
        warn_of(problems)
        _tell_summary(con, automatic)
        return report_rows(con, "variants").pl()


def read_pairs(request: PairRequest, problems: Problems, find: CorpusFinder, threads: int = 1) -> PendingPairs:
    """Read the lexicon and the rules, and do any training. The speech is compared as the rows are asked for."""
    reading = request.reading
    rules = request.rules
    entries = read_lexicon(request.lexicon, reading.encoding)
    rule_set = rules_for(rules, entries)
    corpus = Path(request.corpus)
    if corpus.is_file():
        surface_source = "table"
        columns = request.words_column, request.surface_column
        stretches = table_stretches(corpus, *columns, entries, rule_set.inventory, problems, reading.encoding)
    else:
        found = find(str(corpus), reading, request.automatic)
        problems += found.problems
        if request.automatic:
            surface_source = "automatic"
            spelling = {"lexicon": request.lexicon, "rules": rules, "phone_set": request.phone_set}
            options = AlignOptions.of(vars(reading) | spelling)
            recordings = _aligned(found.sources, reading, options, problems, threads)
            surface_labels = aligned_labels(rule_set)
        else:
            surface_source = "tier"
            recordings = _labelled(found.sources, reading, problems)
            surface_labels = _tier_labels(found.sources, reading, problems)
        rule_set = rules_for(rules, entries, surface_labels)
        stretches = (stretch for recording in recordings for stretch in tier_stretches(recording, entries))
    return PendingPairs(request.corpus, surface_source, _pair_rows(stretches, entries, Comparer(rule_set)))


def store_pairs(con: DuckDBPyConnection, pairs: PendingPairs, problems: Problems) -> None:
    """Store pairs in place of the warehouse's, and raise an error if there are none."""
    con.execute("delete from stored_pronunciation_pairs")
    for batch in batches(pairs.rows, lambda row: 1, _BATCH_ROWS):
        insert(con, "stored_pronunciation_pairs", rows_table(_COLUMNS, batch), surface_source=pairs.surface_source)
    if not con.execute("select 1 from pronunciation_pairs limit 1").fetchall():
        errors = problems.errors()
        cause = f"{errors[0].path}: {errors[0].message}" if errors else "no word of it is in the lexicon"
        raise CoarticError(
            f"{pairs.corpus} has nothing to compare ({cause}). It needs words and phones, or audio and --automatic"
        )


def aligned_labels(rules: RuleSet) -> list[str]:
    """Return the phones that an aligner can give: the lexicon's and the rules', without stress or position."""
    return [phone.phone for phone in parse_phones([Interval(0, 0, label) for label in rules.inventory.labels])]


def _refuse_misplaced(request: PairRequest, is_table: bool) -> None:
    """Refuse the options that this kind of corpus would ignore."""
    corpus = request.corpus
    if is_table:
        if request.automatic:
            raise CoarticError(f"--automatic needs audio, and {corpus} is a table; give a corpus's folder")
        for name, value in vars(request.reading).items():
            if value is not None and name != "encoding":
                raise CoarticError(f"{corpus} is a table, and not a corpus's folder; leave out {flag_of(name)}")
    elif Path(corpus).is_dir():
        for name, default in (("words_column", _WORDS_COLUMN), ("surface_column", _SURFACE_COLUMN)):
            if getattr(request, name) != default:
                raise CoarticError(f"{corpus} is a folder, and not a table; leave out {flag_of(name)}")


def _tier_labels(sources: Sequence[Source], reading: CorpusOptions, problems: Problems) -> list[str]:
    voices = (voice for recording in _labelled(sources, reading, problems) for voice in recording.voices)
    return sorted({phone.phone for voice in voices for phone in voice.phones if phone.kind == "speech"})


def _labelled(sources: Sequence[Source], reading: CorpusOptions, problems: Problems) -> Iterator[Recording]:
    return (recording for _, recording in read_recordings(_with_words, sources, reading, problems, needs="phones"))


def _with_words(source: Source, recording: Recording) -> Recording:
    if not any(voice.words or voice.utterances for voice in recording.voices):
        raise InputError(source.labels[0].path, "has no words; add them, or name the tier with --word-tier")
    return recording


def _aligned(
    sources: Sequence[Source], reading: CorpusOptions, options: AlignOptions, problems: Problems, threads: int
) -> Iterator[Recording]:
    """Train an aligner now, before the warehouse is locked, and align each recording when it is asked for."""
    # The aligner is slow to import, and tables and tiers do without it.
    from coartic.warehouse.alignment.hmm_aligner import HmmAligner
    from coartic.warehouse.alignment.training import check_inputs, train_on_corpus

    check_inputs(options)
    aligner = HmmAligner(train_on_corpus(sources, reading, options, problems, threads=threads), reading, options)

    def recordings() -> Iterator[Recording]:
        missing_words: Counter[str] = Counter()
        mapper = in_parallel(threads, "Aligning with the rules' variants")
        for _, aligned in map_recordings(aligner.align, sources, problems, mapper):
            problems.extend(aligned.recording.problems)
            missing_words.update(aligned.missing_words)
            yield aligned.recording
        warn_of_missing(missing_words)

    return recordings()


def _pair_rows(stretches: Iterable[Transcription], lexicon: Lexicon, comparer: Comparer) -> Iterator[tuple]:
    for number, stretch in enumerate(stretches, 1):
        bases = [[entry.phones for entry in lexicon.lookup(word)] for word in stretch.words]
        for pair_number, pair in enumerate(comparer.compare(bases, stretch.surface, stretch.owners), 1):
            place = (stretch.recording, stretch.speaker, number, pair_number, pair.word + 1)
            cause = (pair.rule.variant_class, pair.rule.line) if pair.rule else (None, None)
            yield *place, stretch.words[pair.word], pair.canonical, pair.surface, *cause, *stretch.span_of(pair.heard)


def _tell_summary(con: DuckDBPyConnection, automatic: bool) -> None:
    [(n_words, n_unknown, n_phones, n_differences, n_explained)] = con.execute(
        "select n_words, n_unknown_words, n_phones, n_differences, n_explained from variant_summary"
    ).fetchall()
    tell = warn if n_unknown else say
    tell(f"Compared {n_words:,} words of {n_phones:,} phones; {n_unknown:,} more are not in the lexicon.")
    chosen_by = ", which an aligner chose among the rules' own variants" if automatic else ""
    say(f"The rules explain {n_explained:,} of {n_differences:,} differences{chosen_by}.")
