"""The product's bicubic as a matrix, so that training enlarges exactly as srcnn does."""

import torch
from torch import Tensor


def keys_cubic(distance: Tensor) -> Tensor:
    d = distance.abs()
    near = 1.5 * d**3 - 2.5 * d**2 + 1
    far = -0.5 * d**3 + 2.5 * d**2 - 4 * d + 2
    return torch.where(d <= 1, near, far) * (d < 2)


def bicubic_matrix(source: int, target: int, device: torch.device) -> Tensor:
    """Row i holds the share of each of `source` samples in sample i of `target`."""
    step = source / target
    widening = max(step, 1.0)
    margin = int(2 * widening) + 1
    positions = torch.arange(-margin, source + margin, device=device)
    centres = (torch.arange(target, dtype=torch.float64, device=device) + 0.5) * step - 0.5
    shares = keys_cubic((positions - centres[:, None]) / widening)
    shares /= shares.sum(1, keepdim=True)
    matrix = shares.new_zeros(target, source)
    return matrix.index_add_(1, positions.clamp(0, source - 1), shares).float()


class Resizer:
    """Resizes planes (..., height, width) of one size to another."""

    def __init__(
        self, source: tuple[int, int], target: tuple[int, int], device: torch.device
    ) -> None:
        self.rows = bicubic_matrix(source[0], target[0], device)
        self.columns = bicubic_matrix(source[1], target[1], device).T

    def __call__(self, planes: Tensor) -> Tensor:
        # Matrix units round to 10 bits, which costs least on values near zero.
        level = planes.mean((-2, -1), keepdim=True)
        return self.rows @ (planes - level) @ self.columns + level
