#!/usr/bin/env python3
"""Trains srcnn models on a folder of pictures, and writes OUTPUT/MODEL-xSCALE.safetensors."""

import argparse
import dataclasses
from pathlib import Path

import torch
from network import Network
from pictures import load_pictures
from recipes import recipes
from safetensors.torch import save
from trainer import train


def write_model(path: Path, network: Network) -> None:
    tensors = {}
    for number, (weight, bias) in enumerate(network.plain_layers(), start=1):
        tensors[f"conv{number}.weight"] = weight.float().contiguous()
        tensors[f"conv{number}.bias"] = bias.float().contiguous()
    metadata = {
        "format": "srcnn/1",
        "scale": str(network.scale),
        "upsample": network.architecture.upsample,
        "luma": "full",
    }
    path.write_bytes(save(tensors, metadata))


def positive(text: str) -> int:
    if int(text) < 1:
        raise ValueError(text)
    return int(text)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pictures", type=Path, help="a folder, searched with its subfolders")
    parser.add_argument("output", type=Path, help="the folder for the model files")
    parser.add_argument("--model", choices=recipes(2), default="srcnn")
    parser.add_argument("--scale", type=int, nargs="+", choices=(2, 3, 4), default=[2, 3, 4])
    parser.add_argument("--steps", type=positive, help="default: the model's recipe")
    parser.add_argument("--batch", type=positive, help="crops a step; default: the model's recipe")
    parser.add_argument("--seed", type=int, default=0)
    return parser.parse_args()


def main() -> None:
    arguments = parse_arguments()
    device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
    arguments.output.mkdir(parents=True, exist_ok=True)
    pictures = load_pictures(arguments.pictures, device)
    torch.set_float32_matmul_precision("high")
    changes = {name: value for name in ("steps", "batch") if (value := getattr(arguments, name))}
    for scale in arguments.scale:
        path = arguments.output / f"{arguments.model}-x{scale}.safetensors"
        print(f"{path}, on {device}", flush=True)
        recipe = dataclasses.replace(recipes(scale)[arguments.model], **changes)
        torch.manual_seed(arguments.seed)
        network = Network(recipe.architecture, scale, device)
        train(network, recipe, pictures)
        write_model(path, network)


if __name__ == "__main__":
    main()
