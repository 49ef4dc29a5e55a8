#!/usr/bin/env python3
"""The peer for folders: pytorch_folder.py MODEL SOURCES RESULTS.

A thread for each core decodes, runs the picture in fp16 on a stream of its own, and encodes.
"""

import os
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import torch
from peers import read_model
from PIL import Image
from torch.nn import functional


class Upscaler:
    def __init__(self, path: Path) -> None:
        model = read_model(path)
        self.scale = model.scale
        self.layers = [
            (
                torch.tensor(layer.weight).cuda().half().to(memory_format=torch.channels_last),
                torch.tensor(layer.bias).cuda().half(),
            )
            for layer in model.layers
        ]
        self.reach = model.margin // 2
        self.to_luma = torch.tensor([0.299, 0.587, 0.114]).cuda().half().view(1, 3, 1, 1)
        self.own = threading.local()

    def enlarge(self, pixels: torch.Tensor) -> torch.Tensor:
        source = pixels.cuda().permute(2, 0, 1)[None].half() / 255
        colour = functional.interpolate(source, scale_factor=self.scale, mode="bicubic")
        luma = (colour * self.to_luma).sum(1, keepdim=True)
        maps = functional.pad(luma, [self.reach] * 4, "replicate")
        for weight, bias in self.layers[:-1]:
            maps = torch.conv2d(maps, weight, bias).relu_()
        result = (colour + (torch.conv2d(maps, *self.layers[-1]) - luma)).clamp_(0, 1)
        # Four bytes a pixel are what Pillow can encode without a copy.
        return functional.pad((255 * result[0] + 0.5).byte().permute(1, 2, 0), (0, 1))

    def convert(self, source: Path, result: Path) -> None:
        if not hasattr(self.own, "stream"):
            self.own.stream = torch.cuda.Stream()  # type: ignore[no-untyped-call]
        with Image.open(source) as image, torch.cuda.stream(self.own.stream):
            on_card = self.enlarge(torch.from_numpy(np.array(image)))
            pinned = torch.empty(on_card.shape, dtype=torch.uint8, pin_memory=True).copy_(on_card)
        size = (pinned.shape[1], pinned.shape[0])
        picture = Image.frombuffer("RGBX", size, pinned.numpy(), "raw", "RGBX", 0, 1)
        picture.save(result, quality=95, subsampling=0)


def main() -> None:
    model, sources, results = map(Path, sys.argv[1:])
    upscaler = Upscaler(model)
    torch.set_num_threads(1)
    with ThreadPoolExecutor(os.cpu_count()) as threads:
        list(
            threads.map(lambda path: upscaler.convert(path, results / path.name), sources.iterdir())
        )


if __name__ == "__main__":
    main()
