"""The steps that analyse what has been stored: the phone set, syllables, trees, held-out study and trajectories."""

from coartic.ingest.text import first_few, quoted
from coartic.warehouse.analyses.heldout.limits import check_phone_count
from coartic.warehouse.analyses.phone_set import speech_phones, store_phone_set
from coartic.warehouse.building.state import Build
from coartic.warehouse.runtime.progress import step
from coartic.warehouse.store.connections import limited, memory_limit_of
from coartic.warehouse.store.feature_sets import feature_set_names
from coartic.warehouse.store.halves import has_phones
from coartic.warehouse.store.tables import HELDOUT_TABLES, clear

PROSODY_TABLES = ("stored_places", "stored_syllables", "stored_phrases", "stored_word_places")
_NUCLEI_SHOWN = 8
_LEAST_BYTES = 1_000_000_000  # that the held-out study leaves to DuckDB

# Each analysis is imported by its own step, which an unchanged rebuild skips.


def describe_phones(build: Build) -> None:
    if build.settings.heldout:  # refused here, before any frame is computed
        check_phone_count(speech_phones(build.con))
    build.phone_set = store_phone_set(build.con, build.settings.phone_set, build.settings.encoding)


def find_syllables(build: Build) -> None:
    from coartic.warehouse.analyses.prosody import inferred_nuclei, store_prosody

    clear(build.con, PROSODY_TABLES)
    store_prosody(build.con, build.phone_set, build.settings.aligning.language)
    if nuclei := inferred_nuclei(build.con):
        shown = first_few([quoted(nucleus) for nucleus in nuclei], _NUCLEI_SHOWN)
        build.changes.append(f"took as one syllable's nucleus: {shown}")


def grow_trees(build: Build) -> None:
    from coartic.warehouse.analyses.clusterings.catalogue import refresh_clusterings, set_aligner_tree
    from coartic.warehouse.analyses.clusterings.statistics import load_tokens
    from coartic.warehouse.analyses.clusterings.tree_level import settle_tree_level

    with step("Growing trees"):
        refresh_clusterings(build.con, load_tokens(build.con), build.workers.threads, build.settings.preset)
        own = build.aligner_model.own if build.aligner_model else None
        set_aligner_tree(build.con, own.hmm.tree if own else None)
    if has_phones(build.con):
        build.note_redone("grew the trees again")
    if stand_in := settle_tree_level(build.con):
        build.changes.append(stand_in)


def study_heldout(build: Build) -> None:
    con = build.con
    clear(con, HELDOUT_TABLES)
    if not build.settings.heldout:
        if build.last and build.last.settings["heldout"]:
            build.changes.append("dropped the held-out study")
        return
    build.note_redone("redid the held-out study")
    from coartic.warehouse.analyses.clusterings.statistics import load_tokens
    from coartic.warehouse.analyses.heldout.study import store_heldout

    tokens = load_tokens(con)
    # The study's arrays need room that DuckDB would fill with cached frames.
    limit = memory_limit_of(con)
    with limited(con, memory_limit=f"{max(limit // 2, min(limit, _LEAST_BYTES))}B"):
        for feature_set in feature_set_names(con):
            store_heldout(con, feature_set, tokens, build.phone_set, build.workers.threads)


def refit_trajectories(build: Build) -> None:
    from coartic.warehouse.analyses.trajectories import fit_requested

    if n_fits := fit_requested(build.con):
        build.note_redone(f"fitted {n_fits:,} trajectories again")
