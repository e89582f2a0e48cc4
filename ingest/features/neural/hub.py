"""Finds a model of Hugging Face in its cache, and downloads one that is not there. Nothing else uses the network."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from coartic.ingest.errors import CoarticError
from coartic.ingest.features.neural import model_files
from coartic.ingest.features.neural.model_files import CONFIG, INPUT_CONFIGS, WEIGHTS


def cached_folder(model: str, commit: str | None = None) -> Path | None:
    """Return the model's folder, which is named for its commit, if all of it is in the cache."""
    name, _, revision = model.partition("@")
    try:
        from huggingface_hub import try_to_load_from_cache

        config = try_to_load_from_cache(name, CONFIG, revision=commit or revision or None)
    except (ImportError, ValueError):  # a download would say why
        return None
    folder = Path(config).parent if isinstance(config, str) else None
    return folder if folder and model_files.is_complete(folder) else None


def download_config(model: str, commit: str | None = None) -> Path:
    """Return the model's folder with its config alone, by which it can be refused before its weights are fetched."""
    with _asking_for(model):
        return _download(model, CONFIG, commit).parent


def download_rest(model: str, folder: Path) -> None:
    with _asking_for(model):
        _download_first_of(model, INPUT_CONFIGS, folder.name)
        _download_first_of(model, WEIGHTS, folder.name)
        model_files.require_files(folder, model)
        for path in model_files.weight_files(folder):
            if not path.exists():  # a shard
                _download(model, path.name, folder.name)


def _download_first_of(model: str, files: tuple[str, ...], commit: str) -> None:
    from huggingface_hub.errors import RemoteEntryNotFoundError

    for file in files:
        with suppress(RemoteEntryNotFoundError):
            _download(model, file, commit)
            return


def _download(model: str, file: str, commit: str | None) -> Path:
    from huggingface_hub import hf_hub_download

    name, _, revision = model.partition("@")
    return Path(hf_hub_download(name, file, revision=commit or revision or None))


@contextmanager
def _asking_for(model: str) -> Iterator[None]:
    """Switch the client's telemetry off during the block, and give its failures a remedy."""
    try:
        from huggingface_hub import constants
    except ImportError:
        raise model_files.needs_extra() from None
    was_off = constants.HF_HUB_DISABLE_TELEMETRY
    constants.HF_HUB_DISABLE_TELEMETRY = True
    try:
        yield
    except CoarticError:
        raise
    except Exception as error:  # the client passes on those of its network libraries, which share no base
        first_line = str(error.__cause__ or error).strip().partition("\n")[0]
        cause = first_line.partition(". ")[0].rstrip(".") or type(error).__name__
        raise CoarticError(
            f"{model} could not be downloaded from Hugging Face ({cause}); check its name and the network, "
            "run `hf auth login` for a private model, or write a folder as ./FOLDER"
        ) from None
    finally:
        constants.HF_HUB_DISABLE_TELEMETRY = was_off
