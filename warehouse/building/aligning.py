"""Alignment as a step of the build: the model that a warehouse keeps, and its tree."""

from pathlib import Path
from typing import TYPE_CHECKING

from coartic.ingest.errors import InputError, Problems
from coartic.ingest.stamps import content_stamp
from coartic.warehouse.building.state import Build
from coartic.warehouse.runtime.progress import warn, warn_of
from coartic.warehouse.runtime.release import RELEASE
from coartic.warehouse.store.tables import clear

if TYPE_CHECKING:
    from coartic.warehouse.alignment.phone_models import PhoneModel

# The aligner is imported inside each function: it loads Numba, which a build that aligns nothing may never need.


def prepare_aligner(build: Build) -> None:
    """Give the build an aligner, if it is to align: with the model file named, or else a model of this corpus."""
    options = build.settings.aligning
    if not options.is_on:
        build.aligner = None
        clear(build.con, ["stored_aligner"])
        return
    from coartic.warehouse.alignment.aligner import Aligner
    from coartic.warehouse.alignment.phone_models import load_phone_model
    from coartic.warehouse.alignment.training import check_inputs

    check_inputs(options)
    is_given = options.model and Path(options.model).exists()
    model = load_phone_model(str(options.model)) if is_given else _own_model(build)
    build.aligner = Aligner(model, build.settings.reading, options)


def stamp(build: Build) -> str:
    return build.aligner.stamp if build.aligner else ""


def _own_model(build: Build) -> "PhoneModel":
    """Return the model that the warehouse keeps, trained again if anything that it was trained on has changed."""
    from coartic.warehouse.alignment.phone_models import phone_model_bytes, phone_model_of_bytes, save_phone_model
    from coartic.warehouse.alignment.training import obtain_model, training_stamp

    con = build.con
    settings = build.settings
    sources = build.corpus.sources
    inputs = content_stamp(RELEASE, settings.analysis_rate, training_stamp(sources, settings.aligning))
    for (content,) in con.execute("select arrays from stored_aligner where inputs = ?", [inputs]).fetchall():
        try:
            model = phone_model_of_bytes(content)
        except InputError as error:
            warn(f"warning: {error}, so it is trained again")
        else:
            if settings.model:
                save_phone_model(settings.model, model)
            return model
    too_long = Problems()
    model = obtain_model(
        sources,
        settings.reading,
        settings.aligning,
        too_long,
        rate=settings.analysis_rate,
        threads=build.workers.threads,
    )
    warn_of(too_long)
    clear(con, ["stored_aligner"])
    con.execute("insert into stored_aligner values (?, ?)", [inputs, phone_model_bytes(model)])
    return model
