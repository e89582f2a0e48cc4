"""Finds and describes the models that `--features` names, before any long work."""

from dataclasses import astuple, fields
from importlib.util import find_spec

from coartic.ingest.features.neural.description import SpeechModel, describe_model, download, layers_of, local_folder
from coartic.ingest.features.neural.model_files import needs_extra
from coartic.ingest.features.neural.names import model_requests, short_name
from coartic.warehouse.building.state import Build
from coartic.warehouse.runtime.progress import say
from coartic.warehouse.store.tables import clear

_COLUMNS = [field.name for field in fields(SpeechModel)]  # in the table's order


def find_models(build: Build) -> None:
    con = build.con
    rows = con.execute("from stored_speech_models").fetchall()
    stored = {row[0]: SpeechModel(**dict(zip(_COLUMNS, row, strict=True))) for row in rows}
    requests = model_requests(build.settings.features)
    names = dict.fromkeys(request.model for request in requests)
    models = {name: _describe(name, stored.get(name)) for name in names}
    build.layers = [
        (models[request.model], layer)
        for request in requests
        for layer in layers_of(request, models[request.model].depth)
    ]
    if models == stored:
        return
    clear(con, ["stored_speech_models"])
    for name, model in models.items():
        con.execute(f"insert into stored_speech_models values ({', '.join('?' * len(_COLUMNS))})", astuple(model))
        if name in stored and stored[name].digest != model.digest:
            build.changes.append(f"the model {short_name(name)} has changed")


def _describe(name: str, stored: SpeechModel | None) -> SpeechModel:
    if stored is None and not all(map(find_spec, ("torch", "transformers"))):
        raise needs_extra()
    folder = local_folder(name)
    if folder is None:
        if stored:  # its commit is downloaded only if there are frames to compute
            return stored
        say(f"Downloading {name} from Hugging Face")
        folder = download(name)
    return describe_model(name, folder, stored)
