"""The multilayer perceptron, and its training. PyTorch is imported here and nowhere else."""

import math
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from coartic.ingest.errors import CoarticError
from coartic.warehouse.hybrid.windows import Frames
from coartic.warehouse.progress import step

try:
    import torch
    from torch import Tensor, nn
except ModuleNotFoundError:
    raise CoarticError("the hybrid models need PyTorch; install it with `pip install 'coartic[hybrid]'`") from None

HIDDEN_LAYERS = 3
BATCH = 512
PEAK_RATE = 3e-3
WEIGHT_DECAY = 0.1
INPUT_NOISE = 0.0
SMOOTHING = 0.0
_SCORING_BATCH = 4096


class Shape(NamedTuple):
    inputs: int
    hidden: int
    outputs: int

    @classmethod
    def with_weights(cls, inputs: int, outputs: int, weights: int) -> "Shape":
        """Return the shape nearest to a number of weights, so that nets with any window or outputs are of one size."""
        square, linear = HIDDEN_LAYERS - 1, inputs + outputs + HIDDEN_LAYERS
        root = math.sqrt(linear**2 + 4 * square * max(weights - outputs, 0))
        return cls(inputs, max(round((root - linear) / (2 * square)), 1), outputs)


class Net:
    """Estimates the posterior of each unit from a window of frames. It runs on a GPU where there is one."""

    def __init__(self, width: int, channels: int, outputs: int, weights: int, seed: int = 0) -> None:
        self.width, self.shape = width, Shape.with_weights(width * channels, outputs, weights)
        self.device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
        sizes = [self.shape.inputs, *[self.shape.hidden] * HIDDEN_LAYERS]
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(seed)
            hidden = [part for pair in zip(sizes, sizes[1:]) for part in (nn.Linear(*pair), nn.ReLU(inplace=True))]
            self.layers = nn.Sequential(*hidden, nn.Linear(sizes[-1], outputs)).to(self.device)

    @property
    def n_weights(self) -> int:
        return sum(weights.numel() for weights in self.layers.parameters())

    def train(self, frames: Frames, targets: np.ndarray, epochs: float, name: str = "net", seed: int = 0) -> None:
        """Train on the rows of `frames` whose target is not negative."""
        rows = np.flatnonzero(targets >= 0).astype(np.int32)
        steps = math.ceil(epochs * len(rows) / BATCH)
        with step(f"Training {name}: {self.n_weights:,} weights, {len(rows):,} frames", steps) as advance:
            for _ in self.descend(self.batches(frames, targets, rows, seed), steps):
                advance(1)

    def batches(self, frames: Frames, targets: np.ndarray, rows: np.ndarray, seed: int) -> Iterator[tuple[Tensor, ...]]:
        """Yield shuffled windows and their targets without end. Only the current batch's windows ever exist."""
        random = np.random.default_rng(seed)
        while True:
            random.shuffle(rows)
            for start in range(0, max(len(rows) - BATCH, 0) + 1, BATCH):
                chosen = rows[start : start + BATCH]
                yield self._gather(frames, chosen), torch.from_numpy(targets[chosen]).to(self.device, torch.long)

    def descend(self, batches: Iterable[tuple[Tensor, ...]], steps: int) -> Iterator[None]:
        """Take a step of AdamW for each batch. The rate rises over the first tenth of the steps, then falls to zero."""
        optimiser = torch.optim.AdamW(self.layers.parameters(), weight_decay=WEIGHT_DECAY, fused=True)
        for n, (windows, targets) in zip(range(steps), batches, strict=False):
            done = (n + 0.5) / steps
            optimiser.param_groups[0]["lr"] = PEAK_RATE * min(done / 0.1, (1 - done) / 0.9)
            optimiser.zero_grad()
            if INPUT_NOISE:
                windows = windows + INPUT_NOISE * torch.randn_like(windows)
            nn.functional.cross_entropy(self._logits(windows), targets, label_smoothing=SMOOTHING).backward()
            optimiser.step()
            yield

    @torch.inference_mode()
    def posteriors(self, frames: Frames, rows: np.ndarray) -> np.ndarray:
        result = np.empty((len(rows), self.shape.outputs), np.float32)
        for start in range(0, len(rows), _SCORING_BATCH):
            span = slice(start, start + _SCORING_BATCH)
            result[span] = self._logits(self._gather(frames, rows[span])).softmax(1).cpu().numpy()
        return result

    def _gather(self, frames: Frames, rows: np.ndarray) -> Tensor:
        return torch.from_numpy(frames.windows(rows, self.width)).to(self.device, torch.float32)

    def _logits(self, windows: Tensor) -> Tensor:
        with torch.autocast(self.device.type, torch.bfloat16, enabled=_has_fast_bfloat16(self.device.type)):
            return self.layers(windows).float()


def use_threads(threads: int) -> None:
    torch.set_num_threads(threads)


def _has_fast_bfloat16(device: str) -> bool:
    """Where the hardware lacks it, bfloat16 is emulated and far slower than float32."""
    if device == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return torch.cpu._is_avx512_bf16_supported()
