"""Where PyTorch runs. Import this only once PyTorch is known to be installed."""

import torch


def best_device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")
