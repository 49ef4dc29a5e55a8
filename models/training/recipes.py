"""What each built-in model is, and how it is trained."""

from dataclasses import dataclass

from network import Architecture

JPEG_QUALITIES = (30, 90)


@dataclass(frozen=True)
class Recipe:
    architecture: Architecture
    steps: int
    peak_rate: float
    batch: int
    crop: int  # a training crop's side, in source pixels
    qualities: tuple[int, int] | None = None  # of the JPEG that sources go through


def hourglass(scale: int) -> Architecture:
    """Wide at the ends, where kernels are cheap, and narrow between, after FSRCNN."""
    waist = [8 * scale] * 4
    channels = (min(24 * scale, 64), *waist, 16 * scale)
    return Architecture("shuffle", kernels=(5, 1, 3, 3, 3, 1, 3), channels=channels)


def chain(depth: int) -> Architecture:
    return Architecture("shuffle", kernels=(3,) * (depth + 1), channels=(64,) * depth)


def recipes(scale: int) -> dict[str, Recipe]:
    return {
        "srcnn": Recipe(
            Architecture("bicubic", kernels=(9, 1, 5), channels=(64, 32)),
            steps=30_000,
            peak_rate=0.005,
            batch=64,
            crop=72 // scale,
        ),
        "fast": Recipe(
            hourglass(scale),
            steps=36_000 if scale == 2 else 18_000,
            peak_rate=0.008 if scale == 2 else 0.006,
            batch=64,
            crop=48,
        ),
        "best": Recipe(
            chain(depth=11 if scale == 2 else 16),
            steps=26_000,
            peak_rate=0.002,
            batch=24,
            crop=64,
        ),
    }
