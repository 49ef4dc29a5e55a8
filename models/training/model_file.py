"""A network in training, to and from the plain layers of a model file."""

import itertools
from pathlib import Path

import torch
from layers import Layer
from model_writer import numbered_tensors, write_chain, write_graph
from network import Architecture, Network, Upsample, flat_response, highest_flat_sum
from safetensors import SafetensorError, safe_open
from torch import Tensor
from torch.nn import functional

HALF_DIGITS = 11  # binary digits of an F16
ROUNDING_OF_SUMS = 1e-3  # older files have filters in F32, which sum to nearly zero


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


def halved_first_layer(layer: Layer, sees_levels: Tensor) -> Layer:
    """Rounds each filter to steps that F16 holds, so that it sums to exactly what it should."""
    weight, bias = layer
    largest = weight.abs().amax((1, 2, 3), keepdim=True)
    step = 2 ** ((1.1 * largest).log2().ceil() - HALF_DIGITS).clamp(min=-24)
    # Rounding the running sums hands each tap's error on to the next, and none is left over.
    sums = ((weight / step).flatten(2).cumsum(2)).round()
    weight = sums.diff(prepend=torch.zeros_like(sums[..., :1])).view_as(weight) * step
    capped = bias.minimum(-highest_flat_sum(weight))
    return weight, torch.where(sees_levels, capped, bias)


def finished_layers(network: Network) -> list[Layer]:
    """With weights that F16 holds exactly, and biases that leave flat pictures as they are."""
    first, *later = [
        (w.detach().cpu().double(), b.detach().cpu().double()) for w, b in network.layers()
    ]
    layers = [
        halved_first_layer(first, network.sees_levels.cpu()),
        *((w.half().double(), b) for w, b in later),
    ]
    weight, bias = layers[-1]
    layers[-1] = (weight, bias - flat_response(layers))
    return with_input_carried(layers) if network.architecture.upsample == "bicubic" else layers


def write_model(path: Path, network: Network) -> None:
    layers = [(w.half().numpy(), b.float().numpy()) for w, b in finished_layers(network)]
    scale = {"scale": str(network.scale)}
    if network.architecture.colours == 1:
        write_chain(
            path, layers, scale | {"upsample": network.architecture.upsample, "luma": "full"}
        )
        return
    names = ["input", *(f"conv{number + 1}" for number in range(len(layers)))]
    nodes = [
        {"name": name, "op": "conv", "inputs": [before], "ending": "relu"}
        for before, name in itertools.pairwise(names)
    ]
    del nodes[-1]["ending"]
    settings = {"input": "rgb", "reads": "source", "border": "repeat", "base": "bicubic"}
    write_graph(path, nodes, numbered_tensors(layers), scale | settings)


def read_layers(path: Path, upsample: Upsample) -> list[Layer]:
    with safe_open(path, "pt") as file:
        metadata = file.metadata() or {}
        in_colour = (metadata.get("input"), metadata.get("base")) == ("rgb", "bicubic")
        if ("shuffle" if in_colour else metadata.get("upsample")) != upsample:
            raise ValueError(f'this model needs a file whose upsample is "{upsample}"')
        layers = [
            (file.get_tensor(f"conv{n}.weight").float(), file.get_tensor(f"conv{n}.bias").float())
            for n in range(1, len(file.keys()) // 2 + 1)
        ]
    if len(layers) < 2:
        raise ValueError("it was not made by this script")
    return layers


def architecture_of(layers: list[Layer], upsample: Upsample) -> Architecture:
    first = layers[0][0][1:] if upsample == "bicubic" else layers[0][0]  # less the carrier
    sees_levels = first.sum((2, 3)).abs().amax(1) > ROUNDING_OF_SUMS
    return Architecture(
        upsample,
        colours=first.shape[1],
        kernels=tuple(weight.shape[2] for weight, _ in layers),
        channels=tuple(len(bias) for _, bias in layers[:-1]),
        level_filters=int(sees_levels.cummax(0).values.sum()),
    )


def network_from(path: Path, upsample: Upsample, scale: int, device: torch.device) -> Network:
    """With the file's layers, whatever their sizes. For another scale the last may be new."""
    try:
        layers = read_layers(path, upsample)
        network = Network(architecture_of(layers, upsample), scale, device)
        taken = network.adopt(without_input_carried(layers) if upsample == "bicubic" else layers)
    except (OSError, SafetensorError, ValueError) as error:
        raise SystemExit(f"{path}: {error}") from error
    print(f"  {taken} of {len(layers)} layers start from {path}")
    return network
