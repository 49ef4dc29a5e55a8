"""A folder of pictures as luma planes, split for validation and cut into random crops."""

import hashlib
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from PIL import Image
from resampling import Resizer
from torch import Tensor

VALIDATION_SHARE = 0.05
# Reduced copies show each subject at more sizes than the photographer chose.
ZOOMS = (1.0, 0.8, 0.6)


@dataclass(frozen=True)
class Pictures:
    training: list[Tensor]
    validation: list[Tensor]


def read_luma(path: Path) -> Tensor:
    try:
        with Image.open(path) as image:
            if image.mode.startswith("I"):  # Pillow's "L" would clip 16 bits, not scale them
                return torch.from_numpy(np.asarray(image).astype(np.float32) / 65535)
            return torch.from_numpy(np.asarray(image.convert("L")).astype(np.float32) / 255)
    except OSError as error:
        raise SystemExit(f"{path}: {error}") from error


def find_pictures(folder: Path) -> list[Path]:
    """Orders by a hash of the name: a shuffle that no seed or file system changes."""
    suffixes = {s for s, kind in Image.registered_extensions().items() if kind in Image.OPEN}
    names = [
        path.relative_to(folder)
        for path in folder.rglob("*")
        if path.suffix.lower() in suffixes and path.is_file() and not path.name.startswith(".")
    ]
    names.sort(key=lambda name: hashlib.sha256(bytes(name)).digest())
    return [folder / name for name in names]


def zoomed(plane: Tensor, zoom: float) -> Tensor:
    if zoom == 1:
        return plane
    height, width = plane.shape
    target = (max(1, round(height * zoom)), max(1, round(width * zoom)))
    return Resizer((height, width), target, plane.device)(plane).clamp(0, 1)


def load_pictures(folder: Path, device: torch.device) -> Pictures:
    paths = find_pictures(folder)
    if len(paths) < 2:
        raise SystemExit(f"{folder}: found {len(paths)} pictures; training needs at least 2")
    with ThreadPoolExecutor() as readers:
        planes = [plane.to(device) for plane in readers.map(read_luma, paths)]
    held_out = max(1, round(len(planes) * VALIDATION_SHARE))
    training = [zoomed(plane, zoom) for plane in planes[held_out:] for zoom in ZOOMS]
    return Pictures(training, validation=planes[:held_out])


class CropSampler:
    """Draws square crops, evenly by area and in all eight orientations, on the device alone."""

    def __init__(self, planes: list[Tensor], side: int) -> None:
        planes = [plane for plane in planes if min(plane.shape) >= side]
        if not planes:
            raise SystemExit(f"training needs pictures of at least {side}x{side} pixels")
        device = planes[0].device
        self.samples = torch.cat([plane.flatten() for plane in planes])
        self.sizes = torch.tensor([plane.shape for plane in planes], device=device)
        areas = self.sizes.prod(1)
        self.ends = areas.cumsum(0)
        self.starts = self.ends - areas
        self.steps = torch.arange(side, device=device)

    def draw(self, count: int) -> Tensor:
        side = len(self.steps)
        dice = torch.randint(2**62, (6, count), device=self.steps.device)
        chosen = torch.searchsorted(self.ends, dice[0] % len(self.samples), right=True)
        sizes = self.sizes[chosen].T
        corners = dice[1:3] % (sizes - side + 1)
        mirrored = (dice[3:5] % 2 == 1)[..., None]
        rows, columns = corners[..., None] + torch.where(mirrored, self.steps.flip(0), self.steps)
        row_starts = self.starts[chosen, None] + rows * sizes[1, :, None]
        crops = self.samples[row_starts[:, :, None] + columns[:, None, :]]
        return torch.where((dice[5] % 2 == 1)[:, None, None], crops.mT, crops)
