"""What befalls a picture before it is saved: its reduction, blur, sharpening and noise."""

import random

import torch
from colours import sometimes, uniform
from resampling import bicubic_matrix, box, filter_matrix, gaussian, keys_cubic, lanczos, tent
from torch import Tensor
from torch.nn import functional

GAMMA = 2.2


def any_filter(side: int, scale: int) -> Tensor:
    shares = {
        (keys_cubic, scale): 30,
        (lanczos, scale): 24,
        (box, scale): 18,
        (tent, scale): 10,
        (tent, 1): 10,  # aliased, as OpenCV and GPUs shrink by default
        (tent, random.uniform(1, (1 + scale) / 2)): 8,
    }
    ((kernel, widening),) = random.choices(list(shares), list(shares.values()))
    return filter_matrix(side * scale, side, kernel, widening)


def blur(side: int, deviation: float) -> Tensor:
    return filter_matrix(side, side, gaussian, deviation)


def any_reduction(side: int, scale: int) -> Tensor:
    """A matrix that takes an original to `side` pixels, in one of many ways."""
    matrix = any_filter(side, scale)
    (flaw,) = random.choices(["none", "blurred", "enlarged", "sharpened"], [61, 26, 7, 6])
    if flaw == "blurred":
        return matrix @ blur(side * scale, scale * random.uniform(0.15, 0.9))
    if flaw == "enlarged":
        smaller = int(side * random.uniform(0.55, 0.95))
        return bicubic_matrix(smaller, side) @ bicubic_matrix(side, smaller) @ matrix
    if flaw == "sharpened":
        edges = matrix - blur(side, random.uniform(0.6, 1.5)) @ matrix
        return matrix + random.uniform(0.1, 0.5) * edges
    return matrix


def noisy(crops: Tensor) -> Tensor:
    """A sensor's noise, which grows with the light, or the even grain of film and of filters."""
    noise = torch.randn_like(crops)
    noise = noise.lerp(noise[:, :1], uniform(crops, -1, 1).clamp(min=0))  # towards grey
    coarse = 2.5 * functional.avg_pool2d(noise, 3, stride=1, padding=1)
    noise = noise.lerp(coarse, uniform(crops, -1.5, 0.8).clamp(min=0))
    noise *= 0.06 * uniform(crops) ** 1.5

    light = crops.clamp(0, 1) ** GAMMA
    sensed = light + 2 * noise * (light + uniform(crops, 0, 0.02)).sqrt()
    return sometimes(0.5, sensed.clamp(0, 1) ** (1 / GAMMA), crops + noise)
