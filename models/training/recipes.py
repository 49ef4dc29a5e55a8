"""What each built-in model is, and how it is trained."""

from dataclasses import dataclass

from network import Architecture


@dataclass(frozen=True)
class Recipe:
    architecture: Architecture
    worn: bool
    steps: int
    peak_rate: float
    weight_decay: float
    batch: int
    crop: int  # a training crop's side, in source pixels
    varied: bool = False  # turned and recoloured crops, which keep a large network from overfitting


def hourglass(scale: int) -> Architecture:
    """On luma. Wide at the ends, where kernels are cheap, and narrow between, after FSRCNN."""
    first, waist = min(24 * scale, 64), [8 * scale] * 4
    return Architecture(
        "shuffle",
        colours=1,
        kernels=(5, 1, 3, 3, 3, 1, 3),
        channels=(first, *waist, 16 * scale),
        level_filters=first // 3,
    )


def colour_chain(channels: int, depth: int) -> Architecture:
    return Architecture(
        "shuffle",
        colours=3,
        kernels=(3,) * (depth + 1),
        channels=(channels,) * depth,
        level_filters=channels // 2,
    )


def srcnn(scale: int, worn: bool) -> Recipe:
    # Decay keeps the first layer from magnifying the rounding of its input. At x4, enough of it
    # for half precision costs 0.17 dB.
    clean = {2: (20_000, 0.06), 3: (20_000, 0.135), 4: (25_000, 0.02)}
    steps, weight_decay = (15_000, 0.02) if worn else clean[scale]
    return Recipe(
        Architecture("bicubic", colours=1, kernels=(9, 1, 5), channels=(64, 32), level_filters=20),
        worn,
        steps=steps,
        peak_rate=0.008,
        weight_decay=weight_decay,
        batch=48,
        crop=96 // scale,
    )


def fast(scale: int, worn: bool) -> Recipe:
    in_colour = {2: colour_chain(24, 6), 3: colour_chain(32, 7), 4: colour_chain(32, 10)}
    return Recipe(
        in_colour[scale] if worn else hourglass(scale),
        worn,
        steps=13_000 if worn else 18_000,
        peak_rate=0.008,
        weight_decay=0.01,
        batch=96,
        crop=48,
    )


def best(_scale: int, worn: bool) -> Recipe:
    return Recipe(
        colour_chain(64, 17),
        worn,
        steps=38_000 if worn else 44_000,
        peak_rate=0.0025,
        weight_decay=0.1,
        batch=32,
        crop=64,
        varied=True,
    )


RECIPES = {"srcnn": srcnn, "fast": fast, "best": best}
