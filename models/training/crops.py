"""Random square crops of pictures, drawn on the device."""

import math
import random

import torch
from colours import uniform
from resampling import bicubic_matrix, resampled
from torch import Tensor
from torch.nn import functional

# Reduced crops show each subject at more sizes than the photographer chose.
ZOOMS = (1.0, 1.0, 1.0, 1.0, 0.85, 0.8, 0.75, 0.7, 0.65, 0.6)
# A crop may overhang its picture by this share. Otherwise the edges would hardly be seen.
OVERHANG = 0.25


def mirrored_into(sizes: Tensor, positions: Tensor) -> Tensor:
    phases = positions % (2 * sizes)
    return torch.minimum(phases, 2 * sizes - 1 - phases)


def turned(crops: Tensor) -> Tensor:
    angles = uniform(crops, 0, 2 * math.pi).flatten()
    cos, sin, zero = angles.cos(), angles.sin(), torch.zeros_like(angles)
    rotations = torch.stack([cos, -sin, zero, sin, cos, zero], 1).view(-1, 2, 3)
    grid = functional.affine_grid(rotations, list(crops.shape), align_corners=False)
    return functional.grid_sample(crops, grid, "bicubic", "reflection", align_corners=False)


class CropSampler:
    """Draws evenly by area. Preferring busy crops gains nothing."""

    def __init__(self, pictures: list[Tensor], side: int, device: torch.device) -> None:
        self.pixels = torch.cat([picture.view(-1, 3) for picture in pictures]).to(device)
        self.sizes = torch.tensor([picture.shape[:2] for picture in pictures], device=device)
        areas = self.sizes.prod(1)
        self.ends = areas.cumsum(0)
        self.starts = self.ends - areas
        self.side = side
        self.zooms = [bicubic_matrix(round(side / zoom), side).to(device) for zoom in ZOOMS]

    def cut(self, count: int, side: int) -> Tensor:
        device = self.pixels.device
        places = torch.randint(len(self.pixels), (count,), device=device)
        chosen = torch.searchsorted(self.ends, places, right=True)
        sizes = self.sizes[chosen].T[..., None]
        room = sizes - side * (1 - 2 * OVERHANG)
        corners = (torch.rand(2, count, 1, device=device) * room - side * OVERHANG).long()
        rows, columns = mirrored_into(sizes, corners + torch.arange(side, device=device))
        row_starts = self.starts[chosen, None] + rows * sizes[1]
        crops = self.pixels[row_starts[:, :, None] + columns[:, None, :]]
        return crops.permute(0, 3, 1, 2).contiguous() / 255

    def draw(self, count: int, turned_share: float) -> Tensor:
        """Crops (count, 3, side, side). Only reduced ones are turned, since that hides its blur."""
        zoom = random.choice(self.zooms)
        crops = self.cut(count, zoom.shape[1])
        if zoom.shape[1] == self.side:
            return crops
        return resampled(turned(crops) if random.random() < turned_share else crops, zoom)
