"""A plain chain of convolutions, as every source format is read into."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]

MAX_LAYERS, MAX_CHANNELS, MAX_KERNEL = 64, 256, 15


class UnsupportedError(Exception):
    """Names what keeps a network from becoming a model file."""


@dataclass(frozen=True)
class Layer:
    name: str
    weight: Floats  # (out, in, k, k)
    bias: Floats


@dataclass(frozen=True)
class Chain:
    layers: list[Layer]
    luma: str = "full"

    def cell(self) -> int:
        """The side of the square of result pixels that the last layer yields."""
        last = self.layers[-1]
        side = math.isqrt(len(last.weight))
        if side * side != len(last.weight):
            raise UnsupportedError(
                f"{last.name} yields {len(last.weight)} channels, not 1 or a scale squared"
            )
        return side

    def check(self) -> None:
        if not 0 < len(self.layers) <= MAX_LAYERS:
            raise UnsupportedError(
                f"it has {len(self.layers)} convolutions; 1 to {MAX_LAYERS} work"
            )
        channels = 1
        for layer in self.layers:
            outputs, inputs, height, width = layer.weight.shape
            problems = {
                f"takes {inputs} channels, but is given {channels}": inputs != channels,
                f"has {outputs} channels; the limit is {MAX_CHANNELS}": outputs > MAX_CHANNELS,
                f"has a {width}x{height} kernel; it must be square, odd and at most {MAX_KERNEL}": (
                    width != height or width % 2 == 0 or width > MAX_KERNEL
                ),
                f"has a bias of shape {layer.bias.shape}": layer.bias.shape != (outputs,),
                "is not finite": not np.isfinite([layer.weight.sum(), layer.bias.sum()]).all(),
            }
            for problem, found in problems.items():
                if found:
                    raise UnsupportedError(f"{layer.name} {problem}")
            channels = outputs


def make_layer(name: str, weight: object, bias: object | None) -> Layer:
    weights = np.ascontiguousarray(weight, np.float32)
    if weights.ndim != 4:
        raise UnsupportedError(f"{name} has shape {weights.shape}, and so is no 2-D convolution")
    biases = np.zeros(len(weights)) if bias is None else bias
    return Layer(name, weights, np.ascontiguousarray(biases, np.float32))
