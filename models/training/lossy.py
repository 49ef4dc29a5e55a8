"""What befalls a picture when it is saved, by the real encoders."""

import io
import random
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np
import torch
from PIL import Image
from torch import Tensor

STRIP = 8  # crops that are saved as one picture, since a call costs more than so few pixels
MACROBLOCK = 16


@dataclass(frozen=True)
class Saving:
    options: dict[str, object]  # for Pillow
    shift: tuple[int, int]  # of the crops, against the grid of blocks


def any_shift() -> tuple[int, int]:
    return random.randrange(MACROBLOCK), random.randrange(MACROBLOCK)


def any_jpeg(lowest: int) -> dict[str, object]:
    quality = lowest + round((98 - lowest) * random.random() ** 0.8)
    subsampling = random.choices(["4:2:0", "4:2:2", "4:4:4"], [78, 5, 17])[0]
    return {"format": "JPEG", "quality": quality, "subsampling": subsampling}


def any_webp() -> dict[str, object]:
    """A key frame of VP8, whose prediction and smoothing are those of video codecs."""
    return {"format": "WEBP", "quality": random.randint(30, 92), "method": random.randint(1, 3)}


def any_history() -> list[Saving]:
    (first,) = random.choices([None, any_jpeg(lowest=30), any_webp()], [30, 50, 20])
    if not first:
        return []
    history = [Saving(first, any_shift())]
    if random.random() < 0.22:  # saved again, whole or cropped
        history.append(Saving(any_jpeg(lowest=65), random.choice([history[0].shift, any_shift()])))
    return history


def saved(crops: Tensor, history: list[Saving]) -> Tensor:
    """Of crops (count, side, side, 3) in bytes."""
    pixels, side = crops.numpy(), crops.shape[1]
    for saving in history:
        top, left = saving.shift
        margins = [(0, 0), (top, MACROBLOCK - top), (left, MACROBLOCK - left), (0, 0)]
        padded = np.pad(pixels, margins, "reflect")
        file = io.BytesIO()
        Image.fromarray(np.vstack(list(padded))).save(file, **saving.options)  # type: ignore[arg-type]
        with Image.open(file) as image:
            decoded = np.array(image).reshape(padded.shape)
        pixels = decoded[:, top : top + side, left : left + side]
    return torch.from_numpy(pixels)


def compressed(crops: Tensor) -> Tensor:
    """Most of the crops go through JPEG or WebP, and some through JPEG again."""
    pixels = (crops * 255).round().byte().permute(0, 2, 3, 1).contiguous().cpu()
    strips = torch.split(pixels, STRIP)
    with ThreadPoolExecutor() as encoders:
        results = list(encoders.map(saved, strips, [any_history() for _ in strips]))
    return torch.cat(results).to(crops.device).permute(0, 3, 1, 2).contiguous() / 255
