"""The multilayer perceptron, and its training."""

import copy
import math
from collections.abc import Iterable, Iterator
from itertools import islice, pairwise
from typing import NamedTuple

import numpy as np

from coartic.ingest.errors import CoarticError
from coartic.warehouse.models.windows import PaddedFrames
from coartic.warehouse.runtime.progress import step

try:
    import torch
    from torch import Tensor, nn

    from coartic.warehouse.models.device import best_device
except ModuleNotFoundError:
    raise CoarticError(
        "the hybrid models need PyTorch; install it from the clone with: pip install '.[hybrid]'"
    ) from None

HIDDEN_LAYERS = 3
# Chosen on the training part of festvox-ru.
BATCH = 2048
PEAK_RATE = 0.01
WARM_UP = 0.05  # the share of the steps over which the rate rises; it then falls to 0
MOMENTUM = 0.9
WEIGHT_DECAY = 0.15
GAIN_NOISE = 0.15
OFFSET_NOISE = 0.2
FRAME_NOISE = 0.2
MAX_BLEND = 0.5
# For training that a validation set stops.
MAX_EPOCHS = 18
AVERAGED_SHARE = 1 / 8  # of the steps so far: about so many of the latest make up the averaged weights
PATIENCE = 3  # epochs with no gain

_MIN_STEPS_PER_EPOCH = 50
_SCORING_BATCH = 4096

Batch = tuple[Tensor, Tensor]


class Shape(NamedTuple):
    inputs: int
    hidden: int
    outputs: int

    @classmethod
    def with_weights(cls, inputs: int, outputs: int, weights: int) -> "Shape":
        """Return the shape nearest to a number of weights, so that nets with any window or outputs are of one size."""
        # Layers of h units have square * h² + linear * h + outputs weights.
        square = HIDDEN_LAYERS - 1
        linear = inputs + outputs + HIDDEN_LAYERS
        root = math.sqrt(linear**2 + 4 * square * max(weights - outputs, 0))
        return cls(inputs, max(round((root - linear) / (2 * square)), 1), outputs)


class Net:
    """Estimates the posterior of each unit from a window of frames. It runs on a GPU where there is one."""

    def __init__(self, width: int, channels: int, outputs: int, weights: int) -> None:
        self.width = width
        self.shape = Shape.with_weights(width * channels, outputs, weights)
        self.device = best_device()
        self.precision = torch.bfloat16 if _has_fast_bfloat16(self.device) else torch.float32
        sizes = [self.shape.inputs, *[self.shape.hidden] * HIDDEN_LAYERS]
        with torch.random.fork_rng(devices=[]):
            torch.default_generator.manual_seed(0)
            hidden = [part for pair in pairwise(sizes) for part in (nn.Linear(*pair), nn.ReLU(inplace=True))]
            self.layers = nn.Sequential(*hidden, nn.Linear(sizes[-1], outputs)).to(self.device)

    @property
    def n_weights(self) -> int:
        return sum(weights.numel() for weights in self.layers.parameters())

    def train(self, frames: PaddedFrames, targets: np.ndarray, epochs: float, name: str = "a net") -> None:
        """Train on the rows of `frames` whose target is not negative."""
        n_rows = int(np.count_nonzero(targets >= 0))
        size = _batch_size(n_rows)
        steps = math.ceil(epochs * n_rows / size)
        with step(self._training(name, n_rows), steps) as advance:
            for _ in self.descend(self.batches(frames, targets, size), falling_rates(steps)):
                advance(1)

    def train_while_it_helps(
        self, frames: PaddedFrames, targets: np.ndarray, validation: np.ndarray, name: str = "a net"
    ) -> int:
        """Train until the error on the targets in `validation` stops falling, and return the number of epochs kept.

        Cross-entropy would stop too soon: it turns upwards while the net still gains in accuracy. Training may end
        while the rate is high, so it is a running average of the weights that is validated and kept.
        """
        n_rows = int(np.count_nonzero(targets >= 0))
        size = _batch_size(n_rows)
        steps_per_epoch = n_rows // size
        rates = falling_rates(MAX_EPOCHS * steps_per_epoch)
        steps = enumerate(self.descend(self.batches(frames, targets, size), rates))
        averaged = copy.deepcopy(self)
        best = self.layers
        best_error = math.inf
        best_epoch = 0
        with step(self._training(name, n_rows), MAX_EPOCHS * steps_per_epoch) as advance:
            for epoch in range(1, MAX_EPOCHS + 1):
                for n, _ in islice(steps, steps_per_epoch):
                    averaged._move_towards(self, 1 / (1 + AVERAGED_SHARE * n))
                    advance(1)
                error = averaged.frame_error(frames, validation)
                if error < best_error:
                    best = copy.deepcopy(averaged.layers)
                    best_error = error
                    best_epoch = epoch
                elif epoch - best_epoch >= PATIENCE:
                    break
        self.layers = best
        return best_epoch

    def batches(self, frames: PaddedFrames, targets: np.ndarray, size: int) -> Iterator[Batch]:
        """Yield shuffled windows and their targets without end. Only the current batch's windows ever exist."""
        random = np.random.default_rng(0)
        rows = np.flatnonzero(targets >= 0).astype(np.int32)
        while True:
            random.shuffle(rows)
            for start in range(0, len(rows) - size + 1, size):
                chosen = rows[start : start + size]
                windows = self._tensor(frames.windows(chosen, self.width, random))
                yield windows, torch.from_numpy(targets[chosen]).to(self.device, torch.long)

    def descend(self, batches: Iterable[Batch], rates: Iterable[float]) -> Iterator[None]:
        """Take a step at each rate: Muon for the hidden layers' matrices, and AdamW for the rest."""
        *hidden, output = (layer for layer in self.layers if isinstance(layer, nn.Linear))
        momenta = [torch.zeros_like(layer.weight) for layer in hidden]
        others = [*(layer.bias for layer in hidden), *output.parameters()]
        adam = torch.optim.AdamW(others, weight_decay=WEIGHT_DECAY, fused=True)
        random = torch.Generator(self.device).manual_seed(0)
        for rate, (windows, targets) in zip(rates, batches, strict=False):
            adam.param_groups[0]["lr"] = rate
            self.layers.zero_grad()
            nn.functional.cross_entropy(self._logits(_disturbed(windows, random)), targets).backward()
            adam.step()
            for layer, momentum in zip(hidden, momenta, strict=True):
                _muon_step(layer.weight, momentum, rate, self.precision)
            yield

    @torch.inference_mode()
    def posteriors(self, frames: PaddedFrames, rows: np.ndarray) -> np.ndarray:
        result = np.empty((len(rows), self.shape.outputs), np.float32)
        for start in range(0, len(rows), _SCORING_BATCH):
            span = slice(start, start + _SCORING_BATCH)
            windows = self._tensor(frames.windows(rows[span], self.width))
            result[span] = self._logits(windows).softmax(1).cpu().numpy()
        return result

    def frame_error(self, frames: PaddedFrames, targets: np.ndarray) -> float:
        """Return the share of the rows with a target for which another output is the likeliest."""
        rows = np.flatnonzero(targets >= 0)
        batches = np.array_split(rows, math.ceil(len(rows) / _SCORING_BATCH))
        likeliest = np.concatenate([self.posteriors(frames, chosen).argmax(axis=1) for chosen in batches])
        return float(np.mean(likeliest != targets[rows]))

    @torch.no_grad()
    def _move_towards(self, other: "Net", share: float) -> None:
        for own, others in zip(self.layers.parameters(), other.layers.parameters(), strict=True):
            own.lerp_(others, share)

    def _training(self, name: str, n_rows: int) -> str:
        return f"Training {name}: {self.n_weights:,} weights, {n_rows:,} frames"

    def _tensor(self, windows: np.ndarray) -> Tensor:
        return torch.from_numpy(windows).to(self.device, torch.float32)

    def _logits(self, windows: Tensor) -> Tensor:
        with torch.autocast(self.device.type, torch.bfloat16, enabled=self.precision == torch.bfloat16):
            return self.layers(windows.flatten(1)).float()


def use_threads(threads: int) -> None:
    torch.set_num_threads(threads)


def falling_rates(steps: int) -> Iterator[float]:
    for n in range(steps):
        done = (n + 0.5) / steps
        yield PEAK_RATE * min(done / WARM_UP, (1 - done) / (1 - WARM_UP))


def _batch_size(n_rows: int) -> int:
    return min(BATCH, math.ceil(n_rows / _MIN_STEPS_PER_EPOCH))


def _disturbed(windows: Tensor, random: torch.Generator) -> Tensor:
    """Rescale and shift each window, add noise and blend in another window, so that the net cannot memorise it."""
    size, width, channels = windows.shape
    gain, offset = torch.randn((2, size, 1, channels), generator=random, device=windows.device)
    # Drawing a number for every value would cost a tenth of the step, so windows overlap in one run of noise.
    noise = torch.randn((size + width - 1, channels), generator=random, device=windows.device)
    windows = torch.addcmul(OFFSET_NOISE * offset, windows, 1 + GAIN_NOISE * gain)
    windows.add_(noise.unfold(0, width, 1).transpose(1, 2), alpha=FRAME_NOISE)
    blend = MAX_BLEND * torch.rand((size, 1, 1), generator=random, device=windows.device) ** 2
    return windows.lerp_(windows.roll(1, 0), blend)


@torch.no_grad()
def _muon_step(weights: Tensor, momentum: Tensor, rate: float, precision: torch.dtype) -> None:
    """Move along the momentum with its singular values brought near 1, by five Newton-Schulz iterations.

    PyTorch's own Muon always works in bfloat16, which most processors must emulate.
    """
    assert weights.grad is not None
    momentum.lerp_(weights.grad, 1 - MOMENTUM)
    is_tall = weights.shape[0] > weights.shape[1]
    update = weights.grad.lerp(momentum, MOMENTUM)
    update = (update / update.norm().clamp(min=1e-7)).to(precision)
    update = update.T if is_tall else update
    for _ in range(5):
        gram = update @ update.T
        update = torch.addmm(update, torch.addmm(gram, gram, gram, beta=-4.775, alpha=2.0315), update, beta=3.4445)
    weights.mul_(1 - rate * WEIGHT_DECAY)
    weights.add_(update.T if is_tall else update, alpha=-rate * 0.2 * math.sqrt(max(weights.shape)))


def _has_fast_bfloat16(device: torch.device) -> bool:
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    # PyTorch has no public test of this, and any release may drop its private one.
    is_supported = getattr(torch.cpu, "_is_avx512_bf16_supported", None)
    return is_supported is not None and is_supported()
