"""Resampling as matrices. The bicubic is the product's, so training enlarges as srcnn does."""

from collections.abc import Callable

import torch
from torch import Tensor

Kernel = Callable[[Tensor], Tensor]  # weights, by their distance from the centre

WIDEST_RADIUS = 4


def keys_cubic(distance: Tensor) -> Tensor:
    near = 1.5 * distance**3 - 2.5 * distance**2 + 1
    far = -0.5 * distance**3 + 2.5 * distance**2 - 4 * distance + 2
    return torch.where(distance <= 1, near, far) * (distance < 2)


def lanczos(distance: Tensor) -> Tensor:
    return distance.sinc() * (distance / 3).sinc() * (distance < 3)


def tent(distance: Tensor) -> Tensor:
    return (1 - distance).clamp(min=0)


def box(distance: Tensor) -> Tensor:
    return (distance <= 0.5).to(distance.dtype)


def gaussian(distance: Tensor) -> Tensor:
    return torch.exp(-distance.square() / 2)


def filter_matrix(source: int, target: int, kernel: Kernel, widening: float) -> Tensor:
    """Row i holds the share of each of `source` samples in sample i of `target`."""
    margin = int(WIDEST_RADIUS * widening) + 1
    positions = torch.arange(-margin, source + margin)
    centres = (torch.arange(target, dtype=torch.float64) + 0.5) * source / target - 0.5
    shares = kernel((positions - centres[:, None]).abs() / widening)
    shares /= shares.sum(1, keepdim=True)
    matrix = shares.new_zeros(target, source)
    return matrix.index_add_(1, positions.clamp(0, source - 1), shares).float()


def bicubic_matrix(source: int, target: int) -> Tensor:
    return filter_matrix(source, target, keys_cubic, widening=max(source / target, 1))


def resampled(squares: Tensor, matrix: Tensor) -> Tensor:
    return matrix @ squares @ matrix.mT
