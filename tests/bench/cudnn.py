#!/usr/bin/env python3
"""srcnn on the GPU beside PyTorch with cuDNN, in the fastest way that PyTorch has to run a model.

Data starts and ends on the card. srcnn goes from RGB to RGB; the peer runs the layers alone.
Its layers pad with zeros, which is a little less work, and leaves it few shapes to tune for.
As a program, this prints the speed of each way in fp16, for the model files that it is given.
"""

import argparse
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from peers import (
    MEGAPIXELS,
    Floats,
    Layer,
    Model,
    Row,
    bench,
    beside,
    built_in_models,
    fastest,
    find_published,
    imported,
    read_model,
)

MODES = {"fp32": torch.float32, "fp16": torch.float16}
REPLAYS = 10  # for each wait, so that waiting costs the peer next to nothing

Step = Callable[[torch.Tensor], torch.Tensor]


@dataclass(frozen=True)
class Way:
    fused: bool = False  # convolution, bias and ReLU in one call
    channels_last: bool = True
    multiple: int = 8  # that channels are padded to; tensor cores want at least 8
    input_multiple: int = 1  # the same for the first layer's input
    compiled: bool = False


WAYS = (
    *(Way(fused=True, input_multiple=count) for count in (1, 4, 8)),
    *(Way(fused=True, multiple=count) for count in (1, 16, 32)),
    Way(fused=True, multiple=32, input_multiple=8),
    Way(fused=True, multiple=1, channels_last=False),
    Way(multiple=1, channels_last=False),
    Way(),
    Way(compiled=True),
    *(Way(compiled=True, fused=True, multiple=count) for count in (8, 32)),
)


def on_card(
    array: Floats, multiples: tuple[int, ...], dtype: torch.dtype, way: Way
) -> torch.Tensor:
    """Pads each axis with zeros, to its multiple."""
    padding = [(0, -side % multiple) for side, multiple in zip(array.shape, multiples, strict=True)]
    tensor = torch.as_tensor(np.pad(array, padding)).to("cuda", dtype)
    if tensor.ndim == 4 and way.channels_last:
        return tensor.to(memory_format=torch.channels_last)
    return tensor


def step_for(layer: Layer, input_multiple: int, dtype: torch.dtype, way: Way) -> Step:
    weight = on_card(layer.weight, (way.multiple, input_multiple, 1, 1), dtype, way)
    bias = on_card(layer.bias, (way.multiple,), dtype, way)
    padding, ones = [weight.shape[2] // 2] * 2, [1, 1]
    if layer.slopes is not None:
        slopes = on_card(layer.slopes, (way.multiple,), dtype, way)
        return lambda maps: torch.prelu(torch.conv2d(maps, weight, bias, padding=padding), slopes)
    if layer.ending == "none":  # the last bias could join the base, which the peer is spared too
        return lambda maps: torch.conv2d(maps, weight, padding=padding)
    if way.fused:
        return lambda maps: torch.cudnn_convolution_relu(maps, weight, bias, ones, padding, ones, 1)
    return lambda maps: torch.conv2d(maps, weight, bias, padding=padding).relu_()


def network_for(model: Model, dtype: torch.dtype, way: Way) -> Step:
    steps = [
        step_for(layer, way.multiple if index else way.input_multiple, dtype, way)
        for index, layer in enumerate(model.layers)
    ]

    def network(maps: torch.Tensor) -> torch.Tensor:
        for step in steps:
            maps = step(maps)
        return maps

    if not way.compiled:
        return network
    torch.compiler.reset()
    return torch.compile(network, mode="max-autotune-no-cudagraphs", dynamic=False)


@torch.inference_mode()
def speed_of(model: Model, mode: str, way: Way) -> float:
    """Mpx/s, as a CUDA graph."""
    torch.backends.cudnn.benchmark = True
    torch.backends.cudnn.allow_tf32 = torch.backends.cuda.matmul.allow_tf32 = False
    maps = on_card(
        model.input_maps(with_margin=False), (1, way.input_multiple, 1, 1), MODES[mode], way
    )
    network = network_for(model, MODES[mode], way)
    network(maps)  # searching and compiling cannot be captured
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        network(maps)

    def run() -> None:
        for _ in range(REPLAYS):
            graph.replay()
        torch.cuda.synchronize()

    return MEGAPIXELS * REPLAYS / fastest(run, repeats=3)


def our_speed(srcnn: str, model: Model, backend: str) -> float:
    figures = bench(srcnn, model, "--backend", backend)
    if figures["backend"] != backend:
        print(f"{backend} left {model.path.name} to {figures['backend']}", file=sys.stderr)
    return MEGAPIXELS / float(figures["kernels"])


def row_for(srcnn: str, name: str, model: Model) -> Row:
    """Each of the peer's precisions is set beside the engine that has the like."""
    full, half = (our_speed(srcnn, model, backend) for backend in ("compute", "vulkan"))
    theirs = {mode: max(speed_of(model, mode, way) for way in WAYS) for mode in MODES}
    ratios = (beside(full if mode == "fp32" else half, theirs[mode]) for mode in MODES)
    return [name, f"{full:.0f}", f"{half:.0f}", *ratios]


def table(srcnn: str) -> Iterator[Row]:
    peers = ("cuDNN fp32, beside `compute`", "cuDNN fp16, beside `vulkan`")
    yield [f"{torch.cuda.get_device_name()}, Mpx/s", "`compute`", "`vulkan`", *peers]
    for name, model in built_in_models():
        yield row_for(srcnn, name, model)
    if published := find_published("realesr-animevideov3-x4.param"):
        with imported(published) as path:
            yield row_for(srcnn, "animevideov3 x4", read_model(path))
    ours = our_speed(srcnn, built_in_models()[0][1], "fragment")
    yield ["`srcnn` on `fragment`", f"{ours:.0f}", *[""] * (1 + len(MODES))]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="+", type=Path)
    models = [read_model(path) for path in parser.parse_args().models]
    for way in WAYS:  # compiling takes longest, and comes last
        for model in models:
            print(f"{speed_of(model, 'fp16', way):8.0f} {model.path.stem} {way}", flush=True)


if __name__ == "__main__":
    main()
