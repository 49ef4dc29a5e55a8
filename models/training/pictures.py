"""A folder of pictures, split for validation."""

import hashlib
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from PIL import Image
from torch import Tensor

VALIDATION_SHARE = 0.05
CREDITS = "CREDITS.tsv"


@dataclass(frozen=True)
class Pictures:
    """Each is (height, width, 3), in bytes."""

    training: list[Tensor]
    validation: list[Tensor]


def read_picture(path: Path) -> Tensor:
    try:
        with Image.open(path) as image:
            if image.mode.startswith("I"):  # Pillow would clip 16 bits, not scale them
                grey = (np.asarray(image) / 257).round().clip(0, 255).astype(np.uint8)
                return torch.from_numpy(np.dstack([grey] * 3))
            return torch.from_numpy(np.array(image.convert("RGB")))
    except OSError as error:
        raise SystemExit(f"{path}: {error}") from error


def find_pictures(folder: Path) -> list[Path]:
    suffixes = {s for s, kind in Image.registered_extensions().items() if kind in Image.OPEN}
    return sorted(
        path
        for path in folder.rglob("*")
        if path.suffix.lower() in suffixes and path.is_file() and not path.name.startswith(".")
    )


def origins(folder: Path, paths: list[Path]) -> dict[Path, bytes]:
    """What each file was cut from: the rest of its line in the credits, or else its own name."""
    credits = folder / CREDITS
    lines = credits.read_bytes().splitlines() if credits.exists() else []
    credited = {name: origin for name, _, origin in (line.partition(b"\t") for line in lines)}
    names = {path: bytes(path.relative_to(folder)) for path in paths}
    return {path: credited.get(name, name) for path, name in names.items()}


def split(folder: Path) -> tuple[list[Path], list[Path]]:
    """Files for training and for validation, by a hash that no seed or file system changes."""
    origin_of = origins(folder, find_pictures(folder))
    shuffled = sorted(set(origin_of.values()), key=lambda origin: hashlib.sha256(origin).digest())
    if len(shuffled) < 2:
        raise SystemExit(f"{folder}: found {len(shuffled)} pictures; training needs at least 2")
    held_out = set(shuffled[: max(1, round(len(shuffled) * VALIDATION_SHARE))])
    return (
        [path for path, origin in origin_of.items() if origin not in held_out],
        [path for path, origin in origin_of.items() if origin in held_out],
    )


def load_pictures(folder: Path) -> Pictures:
    with ThreadPoolExecutor() as readers:
        return Pictures(*(list(readers.map(read_picture, paths)) for paths in split(folder)))
