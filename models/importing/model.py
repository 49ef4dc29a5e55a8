"""A source network's output, settled into what a model file states: scale, base, border, levels."""

import math
from dataclasses import dataclass, replace

import numpy as np
from nodes import Floats, Node, affine, needed_for, selection
from problems import UnsupportedError
from simplify import simplify
from values import Value

MAX_CHAIN_LAYERS = 64


@dataclass(frozen=True)
class Levels:
    """What a network takes and gives for black and white."""

    black: float = 0
    white: float = 1


FULL, STUDIO = Levels(), Levels(16 / 255, 235 / 255)


@dataclass(frozen=True)
class Model:
    output: Node
    scale: int
    reads: str
    border: str
    base: str
    levels: Levels

    def nodes(self) -> list[Node]:
        return needed_for(self.output)

    def is_luma_chain(self) -> bool:
        source, *layers = nodes = self.nodes()
        return (
            source.channels == 1
            and all(
                layer.op == "conv" and layer.inputs == [before]
                for before, layer in zip(nodes, layers, strict=False)
            )
            and all(layer.ending.is_relu() for layer in layers[:-1])
            and self.output.ending.kind == "none"
        )

    def upsample(self) -> str | None:
        """Its kind as a srcnn/1 file, if that format can hold it."""
        kinds = {
            ("enlarged", "none"): "bicubic",
            ("source", "bicubic"): "shuffle",
            ("source", "none"): "subpixel",
        }
        fits = self.scale > 1 and self.border == "repeat" and self.levels in (FULL, STUDIO)
        short = len(self.nodes()) - 1 <= MAX_CHAIN_LAYERS
        return (
            kinds.get((self.reads, self.base)) if fits and short and self.is_luma_chain() else None
        )

    def at_full_levels(self) -> "Model":
        """The same model, with its levels in the graph. This one is used up."""
        if self.levels == FULL:
            return self
        black, span = self.levels.black, self.levels.white - self.levels.black
        source = self.nodes()[0]
        full = Node("input", [], source.channels, serial=-1)
        source.become(affine(full, span, black))
        output = affine(self.output, 1 / span, -black / span if self.base == "none" else 0)
        simplify(output)
        return replace(self, output=output, levels=FULL)

    def response_to_flat(self, level: float) -> Floats:
        """The result's colours for a flat grey source, away from the edges."""
        black, span = self.levels.black, self.levels.white - self.levels.black
        source, *nodes = self.nodes()
        seen = black + span * level
        values = {source: np.full(source.channels, seen)}
        for node in nodes:
            values[node] = flat_value(node, [values[operand] for operand in node.inputs])
        cells = values[self.output].reshape(source.channels, -1) + seen * (self.base != "none")
        return np.asarray((cells.mean(axis=1) - black) / span)


def flat_value(node: Node, operands: list[Floats]) -> Floats:
    x: Floats = {
        "conv": lambda: node.weight.sum((2, 3)) @ np.concatenate(operands) + node.bias,
        "affine": lambda: node.weight * operands[0] + node.bias,
        "add": lambda: operands[0] + operands[1],
        "multiply": lambda: operands[0] * operands[1],
    }[node.op]()
    if node.ending.kind == "prelu":
        return np.where(x < 0, x * node.ending.slopes, x)
    sigmoid = 0.5 + 0.5 * np.tanh(x / 2)
    curves = {"sigmoid": sigmoid, "silu": x * sigmoid, "tanh": np.tanh(x)}
    return curves.get(node.ending.kind, x.clip(node.ending.low, node.ending.high))


def without_final_clip(output: Node, levels: Levels) -> Node:
    """srcnn clamps every result anyway."""
    ending = output.ending
    if ending.kind == "clip" and ending.low <= levels.black and ending.high >= levels.white:
        return without_final_clip(output.inputs[0], levels)
    return output


def split_base(output: Node, reads: str) -> tuple[Node, str]:
    """The rest of the output, and the enlargement of the source that it is added to."""
    if output.op == "add":
        for rest, term in (output.inputs, output.inputs[::-1]):
            if term.op == "enlarge":
                return rest, term.filter
            if term.op == "input":
                return rest, "bicubic" if reads == "enlarged" else "nearest"
    return output, "none"


def lower_enlargements(output: Node) -> None:
    for node in needed_for(output):
        if node.op == "enlarge":
            if node.filter != "nearest":
                raise UnsupportedError(f"a {node.filter} enlargement that is not added at the end")
            colours = node.inputs[0].channels
            node.become(selection(node.inputs, np.arange(colours).repeat(node.channels // colours)))


def shuffled_to_fit(value: Value) -> Value:
    """For formats that hold weights alone: only the last layer's width shows a pixel shuffle."""
    colours = needed_for(*value.parts)[0].channels
    zoom = math.isqrt(value.channels // colours)
    return value.shuffled(zoom) if colours * zoom**2 == value.channels else value


def settle(value: Value, scale: int | None, levels: Levels, *, residual: bool) -> Model:
    output = without_final_clip(value.node(), levels)
    colours = needed_for(output)[0].channels
    if value.channels != colours:
        raise UnsupportedError(
            f"it takes {colours} and yields {value.channels} channels; is a pixel shuffle missing?"
        )
    scale = scale or value.cell
    if value.cell not in (1, scale):
        raise UnsupportedError(f"its last layer is for scale {value.cell}, not {scale}")
    reads = "source" if value.cell == scale else "enlarged"
    output, base = split_base(output, reads)
    if residual and (value.cell == 1 or base != "none"):
        raise UnsupportedError("--residual is for networks that end in a pixel shuffle")
    lower_enlargements(output)
    if output.op == "input":  # a file needs a node
        output = affine(output)
    simplify(output)
    return Model(
        output, scale, reads, value.edges.border(), "bicubic" if residual else base, levels
    )
