"""The encoder of a pretrained speech model, which turns samples into the frames of its layers.

Layer 0 is the input of the first transformer block, and layer n is the output of the nth.
"""

import os
import threading
from collections.abc import Collection, Iterator
from contextlib import contextmanager, nullcontext, suppress
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from coartic.ingest.errors import CoarticError
from coartic.ingest.features.neural import model_files
from coartic.ingest.features.neural.description import SpeechModel

# Every clip has another length. PyTorch would keep gigabytes of kernels for lengths that never come again, and fault in
# each pass's arrays a small page at a time. It reads these settings once.
os.environ.setdefault("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "64")
os.environ.setdefault("THP_MEM_ALLOC_ENABLE", "1")

try:
    import torch
    import transformers
    from safetensors.torch import load_file

    from coartic.warehouse.models.device import best_device
except ModuleNotFoundError:
    raise model_files.needs_extra() from None

_UNUSED_WEIGHTS = ("masked_spec_embed", "adapter.")  # for training, or after the encoder


class _DeepEnough(Exception):
    """Ends a forward pass."""


class LayerEncoder:
    """Many threads may share one. Each pass takes one core, since the build's workers own the cores."""

    def __init__(self, model: SpeechModel, folder: Path) -> None:
        self.model = model
        self.device = best_device()
        with _loading(model.name):
            config = _plain_config(model_files.read_config(folder))
            self.extractor = transformers.Wav2Vec2FeatureExtractor.from_dict(model_files.read_input_config(folder))
            self.net = _with_weights(config, folder, model.name).to(self.device).eval()
        # A GPU is kept busy by one pass, and would need the memory of all.
        self._turn = nullcontext() if self.device.type == "cpu" else threading.Lock()
        self._thread = threading.local()
        blocks = self.net.encoder.layers
        blocks[0].register_forward_pre_hook(partial(self._keep, 0))
        for layer, block in enumerate(blocks, 1):
            block.register_forward_hook(partial(self._keep, layer))

    def frames(self, samples: np.ndarray, layers: Collection[int]) -> dict[int, np.ndarray]:
        """Return the frames of each layer, from one pass that stops after the deepest."""
        torch.set_num_threads(1)
        inputs = self.extractor(samples, sampling_rate=self.model.rate, return_tensors="pt")
        found: dict[int, np.ndarray] = {}
        self._thread.request = layers, found
        try:
            with self._turn, torch.inference_mode(), suppress(_DeepEnough):
                self.net(inputs.input_values.to(self.device))
        except torch.OutOfMemoryError:
            raise CoarticError(
                f"the GPU has too little free memory for {self.model.name}; "
                'free some, or run on the processor with CUDA_VISIBLE_DEVICES=""'
            ) from None
        if not all(np.isfinite(frames).all() for frames in found.values()):
            raise CoarticError(f"{self.model.name} gives values that are not numbers; copy or download it again")
        return found

    def _keep(self, layer: int, block: torch.nn.Module, inputs: Any, outputs: Any = None) -> None:
        layers, found = self._thread.request
        if layer in layers:
            states = outputs if layer else inputs
            batch = states[0] if isinstance(states, tuple) else states
            found[layer] = batch[0].to("cpu", copy=True).numpy()
        if len(found) == len(layers):
            raise _DeepEnough


def _plain_config(settings: dict[str, Any]) -> Any:
    """Keep the settings of the architecture alone. Others can name code or files for Transformers to fetch."""
    kind = transformers.CONFIG_MAPPING[settings["model_type"]]
    own = kind().to_dict().keys() - transformers.PreTrainedConfig().to_dict().keys()
    return kind(**{name: value for name, value in settings.items() if name in own})


def _with_weights(config: Any, folder: Path, name: str) -> Any:
    """Build what `AutoModel` would. It is handed the weights, so that it looks for no file of its own choosing."""
    weights = {key: value for path in model_files.weight_files(folder) for key, value in load_file(path).items()}
    net, report = transformers.MODEL_MAPPING[type(config)].from_pretrained(
        None,
        config=config,
        state_dict=weights,
        dtype=torch.float32,
        output_loading_info=True,
        ignore_mismatched_sizes=True,  # so that they are reported
    )
    random = {*report["missing_keys"], *(key for key, *_ in report["mismatched_keys"])}
    if lacking := sorted(key for key in random if not key.startswith(_UNUSED_WEIGHTS)):
        raise CoarticError(
            f"{name} lacks weights that its config.json calls for, such as {lacking[0]}; copy or download it again"
        )
    return net


@contextmanager
def _loading(name: str) -> Iterator[None]:
    """Hide the library's bars and its notes on unused weights, and give its failures a remedy."""
    logging: Any = transformers.utils.logging
    verbosity, has_bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        yield
    except CoarticError:
        raise
    except Exception as error:  # damaged weights and impossible settings raise errors of many kinds
        cause = " ".join(str(error).split())[:200]
        raise CoarticError(f"{name} cannot be loaded ({cause}); copy or download it again") from None
    finally:
        logging.set_verbosity(verbosity)
        if has_bars:
            logging.enable_progress_bar()
