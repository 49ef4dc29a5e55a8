#!/usr/bin/env python3
"""Turns another's network into a model file.

It reads the SRCNN paper's .mat files, PyTorch state dicts (.pth, .pt) and .onnx files.
"""

import argparse
import importlib
from pathlib import Path

from chain import Chain, Floats, UnsupportedError
from safetensors.numpy import save

# Imported only when used, so that each format needs only its own library.
READERS = {
    ".mat": "from_matlab",
    ".onnx": "from_onnx",
    ".pt": "from_pytorch",
    ".pth": "from_pytorch",
}


def read_chain(path: Path) -> Chain:
    if path.suffix.lower() not in READERS:
        raise UnsupportedError(f"the extension is none of {', '.join(READERS)}")
    chain: Chain = importlib.import_module(READERS[path.suffix.lower()]).read(path)
    chain.check()
    return chain


def describe(chain: Chain, arguments: argparse.Namespace) -> dict[str, str]:
    cell = chain.cell()
    scale = arguments.scale or cell
    if scale == 1:
        raise UnsupportedError("it does not say what scale it was trained for; give --scale")
    if cell not in (1, scale):
        raise UnsupportedError(f"its last layer is for scale {cell}, not {scale}")
    if arguments.residual and cell == 1:
        raise UnsupportedError("--residual is for networks that end in a pixel shuffle")
    upsample = "bicubic" if cell == 1 else "shuffle" if arguments.residual else "subpixel"
    luma = arguments.luma or chain.luma
    return {"format": "srcnn/1", "scale": str(scale), "upsample": upsample, "luma": luma}


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", type=Path)
    parser.add_argument("output", type=Path, help="the .safetensors file to write")
    parser.add_argument(
        "--scale", type=int, choices=range(2, 17), metavar="N", help="if no pixel shuffle shows it"
    )
    parser.add_argument("--luma", choices=("full", "studio"), help="default: studio for .mat")
    parser.add_argument(
        "--residual", action="store_true", help="it yields a difference from bicubic"
    )
    arguments = parser.parse_args()
    if arguments.output.suffix != ".safetensors":
        parser.error("the output must end in .safetensors")
    return arguments


def main() -> None:
    arguments = parse_arguments()
    try:
        chain = read_chain(arguments.source)
        metadata = describe(chain, arguments)
        tensors: dict[str, Floats] = {}
        for number, layer in enumerate(chain.layers, start=1):
            tensors |= {f"conv{number}.weight": layer.weight, f"conv{number}.bias": layer.bias}
        arguments.output.write_bytes(save(tensors, metadata))
    except Exception as error:  # each library has its own kinds for a damaged file
        raise SystemExit(f"cannot import {arguments.source}: {error}") from error
    print(f"{arguments.output}: {len(chain.layers)} layers, {metadata}")


if __name__ == "__main__":
    main()
