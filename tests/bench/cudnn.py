#!/usr/bin/env python3
"""srcnn on the GPU beside PyTorch with cuDNN.

Data starts and ends on the card. srcnn goes from RGB to RGB; the peer runs the layers alone.
"""

import argparse
from pathlib import Path

import torch
from peers import MEGAPIXELS, Model, bench, fastest, read_model

MODES = {"fp32": torch.float32, "tf32": torch.float32, "fp16": torch.float16}


def seconds_in_layout(model: Model, dtype: torch.dtype, layout: torch.memory_format) -> float:
    def on_card(array: object) -> torch.Tensor:
        tensor = torch.as_tensor(array).to("cuda", dtype)
        return tensor.to(memory_format=layout) if tensor.ndim == 4 else tensor

    plane = on_card(model.input_plane())
    layers = [(on_card(weight), on_card(bias)) for weight, bias in model.layers]

    def run() -> None:
        maps = plane
        for weight, bias in layers[:-1]:
            maps = torch.conv2d(maps, weight, bias).relu_()
        torch.conv2d(maps, *layers[-1])
        torch.cuda.synchronize()

    return fastest(run, repeats=10)


def cudnn_speed(model: Model, mode: str) -> float:
    """Mpx/s, in the better of the two memory layouts."""
    torch.backends.cudnn.benchmark = True
    torch.backends.cudnn.allow_tf32 = mode == "tf32"
    layouts = (torch.contiguous_format, torch.channels_last)
    return MEGAPIXELS / min(seconds_in_layout(model, MODES[mode], layout) for layout in layouts)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("srcnn", help="the program")
    parser.add_argument("models", type=Path, nargs="+")
    arguments = parser.parse_args()
    print(torch.cuda.get_device_name(), "with PyTorch", torch.__version__)
    for model in map(read_model, arguments.models):
        ours = MEGAPIXELS / bench(arguments.srcnn, model, "--gpu")["kernels"]
        print(f"{model.path.stem}: srcnn {ours:.0f} Mpx/s")
        for mode in MODES:
            theirs = cudnn_speed(model, mode)
            print(f"  cuDNN {mode} {theirs:.0f} Mpx/s, ratio {ours / theirs:.2f}", flush=True)


if __name__ == "__main__":
    main()
