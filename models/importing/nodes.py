"""The graph that every source format is read into: a model file's, with two more operations.

An "affine" node is a gain and an offset for each channel, and stands for lone activations too.
An "enlarge" node is what may become the base. Numbers are doubles, so folding adds no rounding.
"""

import itertools
import math
from dataclasses import dataclass, field
from typing import Literal

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

MAX_SCALE, MAX_KERNEL, MAX_REACH = 16, 15, 128
MAX_NODES, MAX_INPUTS = 256, 8
MAX_CHANNELS, MAX_JOINED_CHANNELS, MAX_LIVE_CHANNELS = 256, 1024, 2048

SERIALS = itertools.count()


def no_numbers() -> Floats:
    return np.zeros(0)


@dataclass(frozen=True, eq=False)
class Ending:
    kind: Literal["none", "prelu", "sigmoid", "silu", "tanh", "clip"]
    slopes: Floats = field(default_factory=no_numbers)  # zeros for a ReLU
    low: float = -math.inf
    high: float = math.inf

    def is_relu(self) -> bool:
        return self.kind == "prelu" and not self.slopes.any()


@dataclass(eq=False)
class Node:
    op: Literal["input", "conv", "affine", "add", "multiply", "enlarge"]
    inputs: list["Node"]
    channels: int
    weight: Floats = field(default_factory=no_numbers)  # (out, in, k, k), or an affine's gains
    bias: Floats = field(default_factory=no_numbers)
    ending: Ending = field(default_factory=lambda: Ending("none"))
    filter: str = ""  # of an enlargement
    serial: int = field(default_factory=SERIALS.__next__)

    def reach(self) -> int:
        return self.weight.shape[2] // 2 if self.op == "conv" else 0

    def only_ends(self) -> bool:
        """Whether this is a lone activation."""
        return self.op == "affine" and bool((self.weight == 1).all()) and not self.bias.any()

    def become(self, other: "Node") -> None:
        """Keeps its readers, and its place in the order."""
        vars(self).update(vars(other), serial=self.serial)


def affine(node: Node, gain: Floats | float = 1, offset: Floats | float = 0) -> Node:
    ones = np.ones(node.channels)
    return Node("affine", [node], node.channels, weight=ones * gain, bias=ones * offset)


def convolution(inputs: list[Node], weight: Floats, bias: Floats) -> Node:
    if len(inputs) > MAX_INPUTS:  # some networks join a copy of the source for each pixel of a cell
        starts = np.cumsum([node.channels for node in inputs[:-1]])
        shares: dict[Node, Floats] = {}
        for node, share in zip(inputs, np.split(weight, starts, axis=1), strict=True):
            shares[node] = shares.get(node, 0) + share
        inputs, weight = list(shares), np.concatenate(list(shares.values()), axis=1)
    return Node("conv", inputs, len(weight), weight=weight, bias=bias)


def selection(inputs: list[Node], channels: NDArray[np.intp]) -> Node:
    """Picks channels of joined inputs, by a convolution that a neighbour can usually absorb."""
    picks = channels[:, None] == np.arange(sum(node.channels for node in inputs))
    return convolution(inputs, picks[..., None, None].astype(float), np.zeros(len(channels)))


def needed_for(*outputs: Node) -> list[Node]:
    """In the source's own order, so the input is first. Dead nodes are not among them."""
    found, waiting = set(outputs), list(outputs)
    while waiting:
        new = set(waiting.pop().inputs) - found
        found |= new
        waiting += new
    return sorted(found, key=lambda node: node.serial)
