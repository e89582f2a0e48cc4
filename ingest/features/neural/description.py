"""Describes a speech model from its files alone: its layers, its frame times and which weights it has."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from coartic.ingest import limits
from coartic.ingest.errors import CoarticError
from coartic.ingest.features.neural import hub, model_files
from coartic.ingest.features.neural.names import ModelRequest, is_folder, short_name
from coartic.ingest.text import quoted
from coartic.ingest.timing import TICKS_PER_MS, TICKS_PER_SECOND, FrameGrid, samples_to_ticks

# Whisper is left out: its layers code each frame's place in the input, and their principal components follow that.
MODEL_TYPES = ("wav2vec2", "hubert", "wavlm", "data2vec-audio")


@dataclass(frozen=True, kw_only=True)
class SpeechModel:
    """Frame `n` is made from `window` samples, starting at `n * hop`. Its layers are numbered from 0 to `depth`."""

    name: str  # a folder's absolute path, or a name on the hub
    commit: str | None  # on the hub
    files_stamp: str
    digest: str
    depth: int
    width: int
    rate: int
    hop: int
    window: int

    @property
    def grid(self) -> FrameGrid:
        return FrameGrid(samples_to_ticks(self.window // 2, self.rate), samples_to_ticks(self.hop, self.rate))

    def frame_count(self, samples: int) -> int:
        return max(0, (samples - self.window) // self.hop + 1)


class LayerSet(NamedTuple):
    """One layer as a feature set. Its `repr` holds no path, so a model that moves keeps its frames."""

    name: str
    channels: tuple[str, ...]
    units: tuple[str, ...]
    grid: FrameGrid
    layer: int
    digest: str
    version: int = 1  # raise it when the values change, and builds will compute them again
    adapts: None = None
    sonorants_only: bool = False


def layer_set(model: SpeechModel, layer: int, components: int) -> LayerSet:
    """Describe a layer that is reduced to so many principal components, or with 0 is kept whole."""
    prefix, count = ("pc", min(components, model.width)) if components else ("dim", model.width)
    channels = tuple(f"{prefix}{number}" for number in range(1, count + 1))
    return LayerSet(f"{short_name(model.name)}:{layer}", channels, ("",) * count, model.grid, layer, model.digest)


def layers_of(request: ModelRequest, depth: int) -> tuple[int, ...]:
    if max(request.layers, default=0) > depth:
        raise CoarticError(f"{request.model} has no layer {max(request.layers)}; choose among 0 to {depth}")
    return request.layers or (depth // 2,)


def local_folder(name: str, commit: str | None = None) -> Path | None:
    """Return where a model lies on this machine, or None if it would have to be downloaded."""
    if not is_folder(name):
        return hub.cached_folder(name, commit)
    if not Path(name).is_dir():
        raise CoarticError(f"the model's folder, {name}, is not there; give --features with its new place")
    return Path(name)


def download(name: str, commit: str | None = None) -> Path:
    folder = hub.download_config(name, commit)
    _speech_config(folder, name)
    hub.download_rest(name, folder)
    return folder


def describe_model(name: str, folder: Path, earlier: SpeechModel | None = None) -> SpeechModel:
    """The weights are read only if their files have been touched since the `earlier` description."""
    config = _speech_config(folder, name)
    model_files.require_files(folder, name)
    inputs = model_files.read_input_config(folder)
    try:
        sizes = _sizes(config, inputs)
        is_sound = all(isinstance(size, int) and size > 0 for size in sizes.values())
    except (KeyError, TypeError, ValueError):
        is_sound = False
    if not is_sound or sizes["rate"] not in limits.SAMPLE_RATES or sizes["width"] > limits.FRAME_CHANNELS:
        raise CoarticError(f"{name} does not state its sizes or its sample rate; save it again with `save_pretrained`")
    step, remainder = divmod(sizes["hop"] * TICKS_PER_SECOND, sizes["rate"])
    if remainder or not TICKS_PER_MS <= step <= 100 * TICKS_PER_MS:
        raise CoarticError(
            f"{name} has frames {step / TICKS_PER_MS:g} ms apart, where a whole number of 100 ns from 1 to 100 ms "
            "is needed; compute them yourself, and import them with --frames"
        )
    stamp = model_files.files_stamp(folder)
    digest = earlier.digest if earlier and earlier.files_stamp == stamp else model_files.files_digest(folder)
    commit = None if is_folder(name) else folder.name
    return SpeechModel(name=name, commit=commit, files_stamp=stamp, digest=digest, **sizes)


def _speech_config(folder: Path, name: str) -> dict[str, Any]:
    config = model_files.read_config(folder)
    kind = config.get("model_type")
    if kind not in MODEL_TYPES:
        raise CoarticError(
            f"{name} is a model of the type {quoted(str(kind))}; choose among {', '.join(MODEL_TYPES)}, "
            "or compute its frames yourself and import them with --frames"
        )
    if config.get("quantization_config"):
        raise CoarticError(f"{name} is quantised; name the model that it was made from")
    return config


def _sizes(config: dict[str, Any], inputs: dict[str, Any]) -> dict[str, int]:
    """No convolution pads, so each widens the window by its kernel, less one, times the step of its input."""
    window = hop = 1
    for kernel, stride in zip(config["conv_kernel"], config["conv_stride"], strict=True):
        window += (int(kernel) - 1) * hop
        hop *= int(stride)
    return {
        "depth": config["num_hidden_layers"],
        "width": config["hidden_size"],
        "rate": inputs["sampling_rate"],
        "hop": hop,
        "window": window,
    }
