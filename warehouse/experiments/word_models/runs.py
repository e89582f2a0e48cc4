"""How both experiments on word models start."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict
from typing import Any

from coartic.ingest.corpus.options import CorpusOptions
from coartic.ingest.files import StrPath
from coartic.warehouse.experiments.run import Run
from coartic.warehouse.experiments.splits import Split
from coartic.warehouse.experiments.word_models.options import WordKeywords
from coartic.warehouse.experiments.word_models.speech import Speech, read_speech
from coartic.warehouse.runtime.options import ReadingKeywords


def start_run(
    experiment: Callable[..., Any],
    db: StrPath,
    settings: Mapping[str, Any],
    split: Split,
    keywords: WordKeywords,
    metrics: Sequence[str] = ("accuracy",),
) -> tuple[Run, Speech]:
    """Start a run, and read the speech that the `corpus`, `vocabulary` and `lexicon` of its own settings name."""
    # Every reading keyword is stored, given or not, so that all runs have the same names.
    reading = {name: keywords.get(name) for name in ReadingKeywords.__annotations__}
    run = Run(
        db,
        experiment.__name__,
        {**settings, **asdict(split), **reading},
        metrics,
        threads=keywords.get("threads"),
        memory_limit=keywords.get("memory_limit"),
    )
    run.note_inputs(experiment)
    speech = read_speech(
        settings["corpus"],
        CorpusOptions.of(keywords),
        run.problems,
        vocabulary=settings["vocabulary"],
        lexicon=settings["lexicon"],
        threads=run.threads,
    )
    return run, speech
