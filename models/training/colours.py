"""Arithmetic on crops (count, colours, side, side), whose samples run from 0 to 1."""

import torch
from torch import Tensor


def luma(crops: Tensor) -> Tensor:
    red, green, blue = torch.split(crops, 1, dim=1)
    return 0.299 * red + 0.587 * green + 0.114 * blue


def whole_levels(crops: Tensor) -> Tensor:
    return (crops.clamp(0, 1) * 255).round() / 255


def uniform(crops: Tensor, low: float = 0, high: float = 1) -> Tensor:
    """A random number for each crop."""
    return low + (high - low) * torch.rand(len(crops), 1, 1, 1, device=crops.device)


def sometimes(share: float, changed: Tensor, crops: Tensor) -> Tensor:
    return torch.where(uniform(crops) < share, changed, crops)


def recoloured(crops: Tensor) -> Tensor:
    """The same shapes in other colours, and at times one picture showing through another."""
    order = torch.rand(len(crops), 3, 1, 1, device=crops.device).argsort(1)
    crops = sometimes(0.4, crops.take_along_dim(order, 1), crops)
    crops = sometimes(0.1, crops.lerp(crops.roll(1, 0), uniform(crops)), crops)
    crops = crops.clamp(0, 1) ** uniform(crops, 0.7, 1.4) * uniform(crops, 0.75, 1.15)
    return sometimes(0.1, 1 - crops, crops)
