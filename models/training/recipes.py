"""What each built-in model is, and how it is trained."""

from dataclasses import dataclass

from network import Architecture


@dataclass(frozen=True)
class Recipe:
    architecture: Architecture
    steps: int
    peak_rate: float
    batch: int
    crop: int  # a training crop's side, in source pixels


def recipes(scale: int) -> dict[str, Recipe]:
    return {
        "srcnn": Recipe(
            Architecture("bicubic", kernels=(9, 1, 5), channels=(64, 32)),
            steps=30_000,
            peak_rate=0.005,
            batch=64,
            crop=72 // scale,
        ),
    }
