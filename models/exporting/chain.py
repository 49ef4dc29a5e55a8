"""Reads a srcnn/1 file: a chain of convolutions on luma. docs/model-files.md describes it."""

import itertools
from collections.abc import Container
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from safetensors import safe_open

Floats = NDArray[np.float32]

SCALES = [str(scale) for scale in range(2, 17)]


@dataclass(frozen=True)
class Layer:
    weight: Floats  # (outputs, inputs, kernel, kernel)
    bias: Floats


@dataclass(frozen=True)
class Chain:
    layers: list[Layer]
    scale: int
    upsample: str
    luma: str


def setting(metadata: dict[str, str], key: str, known: Container[str]) -> str:
    if metadata.get(key, "") not in known:
        raise ValueError(f"its {key} cannot be {metadata.get(key)!r}")
    return metadata[key]


def checked_layer(name: str, weight: Floats, bias: Floats, inputs: int) -> Layer:
    kernel = weight.shape[-1] if weight.ndim == 4 else 0
    shape = (bias.size, inputs, kernel, kernel)
    if kernel % 2 == 0 or weight.shape != shape or bias.ndim != 1 or bias.size == 0:
        raise ValueError(f"the shapes of {name} do not fit: {weight.shape} and {bias.shape}")
    if not (np.isfinite(weight).all() and np.isfinite(bias).all()):
        raise ValueError(f"{name} holds numbers that are not finite")
    return Layer(weight, bias)


def read_layers(tensors: dict[str, Floats]) -> list[Layer]:
    """Takes what it uses out of `tensors`."""
    layers: list[Layer] = []
    for name in (f"conv{number}" for number in itertools.count(1)):
        if f"{name}.weight" not in tensors or f"{name}.bias" not in tensors:
            break
        weight, bias = tensors.pop(f"{name}.weight"), tensors.pop(f"{name}.bias")
        layers.append(checked_layer(name, weight, bias, layers[-1].bias.size if layers else 1))
    return layers


def read_chain(path: Path) -> Chain:
    with safe_open(path, "numpy") as file:
        metadata = file.metadata() or {}
        if metadata.get("format") == "srcnn/2":
            raise ValueError("it is a srcnn/2 graph, and only a srcnn/1 chain on luma is exported")
        if metadata.get("format") != "srcnn/1":
            raise ValueError("it is not a srcnn/1 model file; import it first")
        names = file.keys()
        tensors = {name: file.get_tensor(name).astype(np.float32) for name in names}
    chain = Chain(
        layers=read_layers(tensors),
        scale=int(setting(metadata, "scale", SCALES)),
        upsample=setting(metadata, "upsample", ("bicubic", "shuffle", "subpixel")),
        luma=setting(metadata, "luma", ("full", "studio")),
    )
    if tensors:
        raise ValueError(f"the tensor {min(tensors)!r} is no part of the chain")
    outputs = 1 if chain.upsample == "bicubic" else chain.scale**2
    if not chain.layers or chain.layers[-1].bias.size != outputs:
        raise ValueError(f"it lacks a last layer of {outputs} channels")
    return chain
