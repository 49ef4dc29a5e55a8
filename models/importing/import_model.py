#!/usr/bin/env python3
"""Turns another's network into a model file.

It reads .onnx files, ncnn's .param with its .bin, PyTorch state dicts (.pth, .pt, .safetensors),
and the SRCNN paper's .mat files.
"""

import argparse
import importlib
import math
import sys
from dataclasses import replace
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[1]))  # for model_writer

import numpy as np
from nodes import MAX_SCALE
from problems import UnsupportedError
from spelling import write_model
from values import Value

from model import FULL, STUDIO, Levels, Model, settle

# Imported only when used, so that each format needs only its own library.
READERS = {
    ".mat": "from_matlab",
    ".onnx": "from_onnx",
    ".param": "from_ncnn",
    ".pt": "from_pytorch",
    ".pth": "from_pytorch",
    ".safetensors": "from_safetensors",
}

GREYS, GREY_TOLERANCE = (0.25, 0.75), 0.1


def printable(text: str) -> str:
    """Names come from the file, and must not steer the terminal."""
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)


def read_network(path: Path) -> Value:
    if path.suffix.lower() not in READERS:
        raise UnsupportedError(f"the extension is none of {', '.join(READERS)}")
    try:
        reader = importlib.import_module(READERS[path.suffix.lower()])
    except ModuleNotFoundError as error:
        raise UnsupportedError(
            f"this format needs the Python package {error.name}, which comes with srcnn[import]"
        ) from error
    output: Value = reader.read(path)
    return output


def chosen_levels(arguments: argparse.Namespace) -> Levels:
    usual = "studio" if arguments.source.suffix.lower() == ".mat" else "full"
    levels = STUDIO if (arguments.luma or usual) == "studio" else FULL
    return Levels(levels.black * arguments.white, levels.white * arguments.white)


def make_model(arguments: argparse.Namespace) -> tuple[Model, list[str]]:
    """With warnings of what had to be guessed."""
    output = read_network(arguments.source)
    model = settle(output, arguments.scale, chosen_levels(arguments), residual=arguments.residual)
    refusals, warnings = [], []

    if model.scale == 1 and not arguments.scale:
        if model.is_luma_chain() and model.base == "none":
            refusals.append("it does not say what scale it was trained for; give --scale")
        warnings.append("it keeps the size; if it is for enlarged pictures, give --scale")

    if arguments.border:
        model = replace(model, border=arguments.border)
    elif differences := " and ".join(output.edges.differences()):
        if not model.is_luma_chain():  # which the first release imported, however it padded
            refusals.append(f"it {differences}; --border accepts another result near the edges")
        warnings.append(f"it {differences}, so results differ near the edges")

    if refusals:
        raise UnsupportedError(*refusals)
    if any(abs(model.response_to_flat(grey) - grey).max() > GREY_TOLERANCE for grey in GREYS):
        warnings.append("flat grey does not stay as it is; see --white, --luma and --residual")
    return model, warnings


def positive(text: str) -> float:
    if not 0 < float(text) < math.inf:
        raise ValueError(text)
    return float(text)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", type=Path)
    parser.add_argument("plain_output", type=Path, nargs="?", metavar="output", help="as -o")
    parser.add_argument("-o", "--output", type=Path, help="the .safetensors file to write")
    parser.add_argument(
        "--scale",
        type=int,
        choices=range(1, MAX_SCALE + 1),
        metavar="N",
        help="for a network that reads a bicubic enlargement",
    )
    parser.add_argument("--luma", choices=("full", "studio"), help="default: studio for .mat")
    parser.add_argument(
        "--white", type=positive, default=1, metavar="N", help="255, if it works from 0 to 255"
    )
    parser.add_argument(
        "--residual", action="store_true", help="it yields a difference from bicubic"
    )
    parser.add_argument("--border", choices=("repeat", "zero"), help="in place of its own padding")
    arguments = parser.parse_intermixed_args()
    if bool(arguments.output) == bool(arguments.plain_output):
        parser.error("name one output, as in -o model.safetensors")
    arguments.output = arguments.output or arguments.plain_output
    if arguments.output.suffix != ".safetensors":
        parser.error("the output must end in .safetensors")
    files = (arguments.source, arguments.output)
    if all(map(Path.exists, files)) and Path.samefile(*files):
        parser.error("the output would replace the source")
    return arguments


def main() -> None:
    arguments = parse_arguments()
    np.seterr(all="ignore")  # numbers that are not finite are refused when they are stored
    try:
        model, warnings = make_model(arguments)
        about = printable(f"Imported from {arguments.source.name}")
        summary = write_model(arguments.output, model, about)
    except Exception as error:  # each library has its own kinds for a damaged file
        causes = error.args if isinstance(error, UnsupportedError) else [str(error) or repr(error)]
        lines = map(printable, [f"cannot import {arguments.source}:", *causes])
        raise SystemExit((" " if len(causes) == 1 else "\n  ").join(lines)) from error
    for warning in warnings:
        print(f"warning: {warning}", file=sys.stderr)
    print(printable(f"{arguments.output}: {summary}"))


if __name__ == "__main__":
    main()
