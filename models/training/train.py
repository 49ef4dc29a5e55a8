#!/usr/bin/env python3
"""Trains srcnn models on a folder of pictures, and writes OUTPUT/MODEL-xSCALE.safetensors."""

import argparse
import dataclasses
import sys
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[1]))  # for model_writer

import torch
from model_file import start_from, write_model
from network import Network
from pictures import load_pictures
from recipes import JPEG_QUALITIES, Recipe, recipes
from trainer import train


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
    parser.add_argument("--rate", type=float, help="the peak rate; default: the model's recipe")
    parser.add_argument("--jpeg", action="store_true", help="train MODEL-jpeg, for JPEG sources")
    parser.add_argument("--start", help="a model file to fine-tune; {} stands for the scale")
    parser.add_argument("--seed", type=int, default=0)
    return parser.parse_args()


def chosen_recipe(arguments: argparse.Namespace, scale: int) -> Recipe:
    usual = recipes(scale)[arguments.model]
    return dataclasses.replace(
        usual,
        steps=arguments.steps or usual.steps,
        batch=arguments.batch or usual.batch,
        peak_rate=arguments.rate or usual.peak_rate,
        qualities=JPEG_QUALITIES if arguments.jpeg else None,
    )


def main() -> None:
    arguments = parse_arguments()
    device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
    arguments.output.mkdir(parents=True, exist_ok=True)
    pictures = load_pictures(arguments.pictures, device)
    torch.set_float32_matmul_precision("high")
    name = arguments.model + "-jpeg" * arguments.jpeg
    for scale in arguments.scale:
        path = arguments.output / f"{name}-x{scale}.safetensors"
        print(f"{path}, on {device}", flush=True)
        recipe = chosen_recipe(arguments, scale)
        torch.manual_seed(arguments.seed)
        network = Network(recipe.architecture, scale, device)
        if arguments.start:
            start_from(Path(arguments.start.replace("{}", str(scale))), network)
        train(network, recipe, pictures)
        write_model(path, network)


if __name__ == "__main__":
    main()
