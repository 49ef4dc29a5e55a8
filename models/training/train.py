#!/usr/bin/env python3
"""Trains srcnn models on a folder of pictures, and writes OUTPUT/MODEL-xSCALE.safetensors."""

import argparse
import dataclasses
import random
import sys
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[1]))  # for model_writer

import torch
from model_file import network_from, write_model
from network import Network
from pairs import PairMaker
from pictures import Pictures, load_pictures
from recipes import RECIPES, Recipe
from trainer import train

VALIDATION_BATCHES = 32


def positive(text: str) -> int:
    if int(text) < 1:
        raise ValueError(text)
    return int(text)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pictures", type=Path, help="a folder, searched with its subfolders")
    parser.add_argument("output", type=Path, help="the folder for the model files")
    parser.add_argument("--model", choices=RECIPES, default="srcnn")
    parser.add_argument("--scale", type=int, nargs="+", choices=(2, 3, 4), default=[2, 3, 4])
    parser.add_argument("--steps", type=positive, help="default: the model's recipe")
    parser.add_argument("--batch", type=positive, help="crops a step; default: the model's recipe")
    parser.add_argument("--rate", type=float, help="the peak rate; default: the model's recipe")
    parser.add_argument(
        "--worn", "--jpeg", action="store_true", help="train MODEL-jpeg, for worn pictures"
    )
    parser.add_argument("--start", help="a model file to fine-tune; {} stands for the scale")
    parser.add_argument("--seed", type=int, default=0)
    return parser.parse_args()


def chosen_recipe(arguments: argparse.Namespace, scale: int) -> Recipe:
    usual = RECIPES[arguments.model](scale, arguments.worn)
    return dataclasses.replace(
        usual,
        steps=arguments.steps or usual.steps,
        batch=arguments.batch or usual.batch,
        peak_rate=arguments.rate or usual.peak_rate,
    )


def name_of(arguments: argparse.Namespace, scale: int) -> str:
    return f"{arguments.model}{'-jpeg' * arguments.worn}-x{scale}"


def seed(number: int) -> None:
    random.seed(number)
    torch.manual_seed(number)


def trained_network(
    arguments: argparse.Namespace, pictures: Pictures, scale: int, device: torch.device
) -> Network:
    recipe = chosen_recipe(arguments, scale)
    seed(arguments.seed)
    if arguments.start:
        start = Path(arguments.start.replace("{}", str(scale)))
        network = network_from(start, recipe.architecture.upsample, scale, device)
        recipe = dataclasses.replace(recipe, architecture=network.architecture)
    else:
        network = Network(recipe.architecture, scale, device)

    seed(0)  # so that the scores of different runs compare
    plain = dataclasses.replace(recipe, varied=False)
    validation = PairMaker(pictures.validation, plain, scale, device).make(
        VALIDATION_BATCHES * recipe.batch
    )
    seed(arguments.seed)
    maker = PairMaker(pictures.training, recipe, scale, device)
    train(name_of(arguments, scale), network, maker, validation)
    return network


def main() -> None:
    arguments = parse_arguments()
    device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
    arguments.output.mkdir(parents=True, exist_ok=True)
    pictures = load_pictures(arguments.pictures)
    for scale in arguments.scale:
        path = arguments.output / f"{name_of(arguments, scale)}.safetensors"
        print(f"{path}, on {device}", flush=True)
        write_model(path, trained_network(arguments, pictures, scale, device))


if __name__ == "__main__":
    main()
