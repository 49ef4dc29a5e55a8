"""What the readers build with: each method does one operation of a source network, as nodes."""

import functools
import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np
from borders import Edges
from kernels import Axis, centred
from nodes import (
    MAX_CHANNELS,
    MAX_SCALE,
    Ending,
    Floats,
    Node,
    affine,
    convolution,
    needed_for,
    selection,
)
from numpy.typing import ArrayLike
from problems import MisfitError, UnsupportedError

Margins = tuple[int, int, int, int]  # top, left, bottom, right
NO_MARGINS: Margins = (0, 0, 0, 0)


def check_zoom(zoom: float) -> int:
    if zoom not in range(1, MAX_SCALE + 1):
        raise UnsupportedError(f"a scale of {zoom:g}, not a whole number from 1 to {MAX_SCALE}")
    return int(zoom)


@dataclass(frozen=True)
class Value:
    """Joins, pixel shuffles and zero padding are no nodes, so they wait here for their reader."""

    parts: list[Node]
    cell: int = 1  # the nodes hold cell x cell channels for each of the value's own
    padding: Margins = NO_MARGINS
    edges: Edges = field(default_factory=Edges)

    @staticmethod
    def source(channels: int) -> "Value":
        if channels not in (1, 3):
            raise UnsupportedError(f"an input of {channels} channels, neither luma nor RGB")
        return Value([Node("input", [], channels)])

    @property
    def channels(self) -> int:
        return sum(part.channels for part in self.parts) // self.cell**2

    def size(self, height: int, width: int) -> tuple[int, int]:
        """The value's own, for a source of this size."""
        (top, left, bottom, right), (rows, columns) = self.padding, self.edges.lost
        return height * self.cell - rows + top + bottom, width * self.cell - columns + left + right

    def unpadded_parts(self) -> list[Node]:
        if any(self.padding):
            raise MisfitError("zero padding for something other than a plain convolution")
        return self.parts

    def node(self) -> Node:
        parts = self.unpadded_parts()
        if len(parts) == 1:
            return parts[0]
        return selection(parts, np.arange(self.channels * self.cell**2))

    def held_in(self, node: Node) -> "Value":
        return replace(self, parts=[node])

    def for_each_channel(self, constant: ArrayLike) -> Floats:
        """Takes a constant that broadcasts against (batch, channels, height, width)."""
        numbers = np.asarray(constant, float)
        shape = (1,) * (4 - numbers.ndim) + numbers.shape
        if shape not in ((1, 1, 1, 1), (1, self.channels, 1, 1)):
            raise MisfitError(f"a constant of shape {numbers.shape} for {self.channels} channels")
        return np.broadcast_to(numbers.ravel(), self.channels).repeat(self.cell**2)

    def affine(self, gain: ArrayLike = 1, offset: ArrayLike = 0) -> "Value":
        node = affine(self.node(), self.for_each_channel(gain), self.for_each_channel(offset))
        return self if node.only_ends() else self.held_in(node)

    def normalised(
        self, gain: Floats, offset: Floats, mean: Floats, variance: Floats, epsilon: float
    ) -> "Value":
        """A batch norm, outside training."""
        gain = gain / np.sqrt(variance + epsilon)
        return self.affine(gain.reshape(-1, 1, 1), (offset - gain * mean).reshape(-1, 1, 1))

    def ended(self, ending: Ending) -> "Value":
        return self.held_in(replace(affine(self.node()), ending=ending))

    def rectified(self, slope: ArrayLike = 0) -> "Value":
        return self.ended(Ending("prelu", slopes=self.for_each_channel(slope)))

    def clipped(self, low: float = -math.inf, high: float = math.inf) -> "Value":
        return self.ended(Ending("clip", low=min(low, high), high=high))

    def convolved(self, weight: Floats, bias: Floats | None, rows: Axis, columns: Axis) -> "Value":
        if rows.zoom != columns.zoom:
            raise UnsupportedError(f"unequal strides of {rows.zoom} and {columns.zoom}")
        if min(rows.dilation, columns.dilation) < 1 or weight.size == 0:
            raise UnsupportedError("an empty kernel")
        parts = self.parts if rows.zoom == 1 else self.unpadded_parts()
        top, left, bottom, right = self.padding
        rows = rows.padded(rows.before + top, rows.after + bottom)
        columns = columns.padded(columns.before + left, columns.after + right)
        cell = check_zoom(self.cell * rows.zoom)
        if (widest := len(weight) * cell**2) > MAX_CHANNELS:
            raise UnsupportedError(f"{widest} channels a source pixel; the limit is {MAX_CHANNELS}")
        dense = centred(weight, rows, columns, self.cell)
        bias = np.zeros(len(weight)) if bias is None else bias
        if weight.shape[1] != self.channels:
            raise MisfitError(f"it takes {weight.shape[1]} channels, but is given {self.channels}")
        if bias.shape != (len(weight),):
            raise MisfitError(f"a bias of shape {bias.shape} for {len(weight)} channels")
        node = convolution(parts, dense, bias.repeat(cell**2))
        return Value([node], cell, edges=self.edges.convolved(rows, columns))

    def padded(self, margins: Margins, mode: str) -> "Value":
        """The mode is "zero", "edge" or any other's name. Negative margins crop."""
        top, left, bottom, right = margins
        parts = self.unpadded_parts()
        if mode == "zero" and min(margins) >= 0:
            return replace(self, padding=margins)
        if (top, left) != (bottom, right):
            raise UnsupportedError(f"uneven margins of {margins}")
        edges = self.edges.losing(-top - bottom, -left - right)
        if max(margins) > 0 and mode != "edge":
            edges = edges.unlike_any(f'pads in the mode "{mode}"')
        elif max(margins) > 0 and (
            self.cell > 1 or max(self.edges.lost) > 0 or any(map(Node.reach, needed_for(*parts)))
        ):
            edges = edges.unlike_any("repeats the edges of inner layers")
        return replace(self, edges=edges)

    def picked(self, channels: ArrayLike) -> "Value":
        stored = np.arange(self.channels * self.cell**2).reshape(self.channels, -1)
        order = stored[np.asarray(channels, int)].ravel()
        if not order.size:
            raise MisfitError("it picks no channel")
        if np.array_equal(order, stored.ravel()):
            return self
        return self.held_in(selection(self.unpadded_parts(), order))

    def shuffled(self, zoom: int, *, depth_first: bool = False) -> "Value":
        """A pixel shuffle, in PyTorch's order or in TensorFlow's, where colours vary fastest."""
        cell = check_zoom(self.cell * zoom)
        if self.channels % zoom**2:
            raise MisfitError(f"a pixel shuffle by {zoom} of {self.channels} channels")
        if depth_first:
            return self.picked(np.arange(self.channels).reshape(zoom**2, -1).T).shuffled(zoom)
        stored = Value(self.unpadded_parts())
        order = np.arange(stored.channels).reshape(-1, zoom, zoom, self.cell, self.cell)
        parts = stored.picked(order.transpose(0, 3, 1, 4, 2)).parts
        return Value(parts, cell, edges=self.edges.zoomed(zoom))

    def enlarged(self, zoom: float, filter_name: str) -> "Value":
        zoom = check_zoom(zoom)
        if zoom == 1:
            return self
        if (node := self.node()).op == "input":
            enlarged = Node("enlarge", [node], node.channels * zoom**2, filter=filter_name)
            return Value([enlarged], zoom, edges=self.edges.zoomed(zoom))
        if filter_name != "nearest":
            raise MisfitError(f"a {filter_name} enlargement of something other than the source")
        return self.picked(np.arange(self.channels).repeat(zoom**2)).shuffled(zoom)

    def combined(self, op: Literal["add", "multiply"], other: "Value") -> "Value":
        narrow, wide = sorted([self, other], key=lambda value: value.channels)
        if narrow.channels == 1:
            narrow = narrow.picked([0] * wide.channels)
        if narrow.channels != wide.channels:
            raise MisfitError(f"operands of {self.channels} and {other.channels} channels")
        node = Node(op, [narrow.node(), wide.node()], wide.channels * wide.cell**2)
        return joined([self, other]).held_in(node)


def joined(values: Sequence[Value]) -> Value:
    if len({(value.cell, value.edges.lost) for value in values}) != 1:
        raise MisfitError("operands of different sizes")
    parts = [part for value in values for part in value.unpadded_parts()]
    edges = functools.reduce(Edges.meeting, (value.edges for value in values))
    return Value(parts, values[0].cell, edges=edges)


Operand = Value | Floats


def add(a: Operand, b: Operand) -> Operand:
    if isinstance(a, Value):
        return a.combined("add", b) if isinstance(b, Value) else a.affine(offset=b)
    return add(b, a) if isinstance(b, Value) else a + b


def multiply(a: Operand, b: Operand) -> Operand:
    if isinstance(a, Value):
        return a.combined("multiply", b) if isinstance(b, Value) else a.affine(gain=b)
    return multiply(b, a) if isinstance(b, Value) else a * b


def subtract(a: Operand, b: Operand) -> Operand:
    return add(a, multiply(b, np.array(-1.0)))


def divide(a: Operand, b: Operand) -> Operand:
    if isinstance(b, Value):
        raise MisfitError("a division by something other than a constant")
    return multiply(a, 1 / np.asarray(b, float))


def picture(operand: object) -> Value:
    if not isinstance(operand, Value):
        raise MisfitError("an operand that is not the picture or a layer of it")
    return operand


def constant(operand: object) -> Floats:
    if not isinstance(operand, np.ndarray | np.generic):
        raise MisfitError("an operand that is computed from the picture, where a constant belongs")
    return np.asarray(operand, float)
