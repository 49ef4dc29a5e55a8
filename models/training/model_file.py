"""A network in training, to and from the plain layers of a model file."""

from pathlib import Path

import torch
from layers import Layer
from model_writer import write_chain
from network import Network, flat_response
from safetensors import SafetensorError, safe_open
from torch.nn import functional

HALVED_ABOVE = 100_000  # weights, from which on the inner layers are stored in 16 bits


def with_input_carried(layers: list[Layer]) -> list[Layer]:
    """Turns layers that yield a difference into a plain SRCNN, which yields luma itself.

    A new channel 0 takes the input through, lifted by 1 so that no ReLU clips its undershoot.
    """
    carried = []
    for index, (weight, bias) in enumerate(layers):
        new_input, new_output = int(index > 0), int(index < len(layers) - 1)
        weight = functional.pad(weight, (0, 0, 0, 0, new_input, 0, new_output, 0))
        bias = functional.pad(bias, (new_output, 0))
        weight[0, 0, weight.shape[2] // 2, weight.shape[3] // 2] = 1
        bias[0] += new_output - new_input
        carried.append((weight, bias))
    return carried


def without_input_carried(layers: list[Layer]) -> list[Layer]:
    if layers[0][0][0].count_nonzero() != 1:
        raise ValueError("it was not made by this script")
    outputs = [*([slice(1, None)] * (len(layers) - 1)), slice(None)]
    return [
        (weight[kept, int(index > 0) :], bias[kept])
        for index, ((weight, bias), kept) in enumerate(zip(layers, outputs, strict=True))
    ]


def write_model(path: Path, network: Network) -> None:
    layers = [(w.detach().cpu().float(), b.detach().cpu().float()) for w, b in network.layers()]
    if sum(weight.numel() for weight, _ in layers) > HALVED_ABOVE:
        layers[1:-1] = [(weight.half(), bias) for weight, bias in layers[1:-1]]
    # Found after the rounding, so that flat pictures still stay exactly flat.
    flat = flat_response([(weight.double(), bias.double()) for weight, bias in layers])
    layers[-1] = (layers[-1][0], (layers[-1][1] - flat).float())
    upsample = network.architecture.upsample
    if upsample == "bicubic":
        layers = with_input_carried(layers)

    settings = {"scale": str(network.scale), "upsample": upsample, "luma": "full"}
    write_chain(path, [(weight.numpy(), bias.numpy()) for weight, bias in layers], settings)


def read_layers(path: Path, upsample: str) -> list[Layer]:
    with safe_open(path, "pt") as file:
        if (file.metadata() or {}).get("upsample") != upsample:
            raise ValueError(f'this model needs a file whose upsample is "{upsample}"')
        layers = [
            (file.get_tensor(f"conv{n}.weight").float(), file.get_tensor(f"conv{n}.bias").float())
            for n in range(1, len(file.keys()) // 2 + 1)
        ]
    return without_input_carried(layers) if upsample == "bicubic" else layers


def start_from(path: Path, network: Network) -> None:
    try:
        with torch.no_grad():
            taken = network.adopt(read_layers(path, network.architecture.upsample))
    except (OSError, SafetensorError, ValueError) as error:
        raise SystemExit(f"{path}: {error}") from error
    if taken == 0:
        raise SystemExit(f"{path}: none of its layers fits this model")
    print(f"  {taken} of {len(network.shapes)} layers start from {path}")
