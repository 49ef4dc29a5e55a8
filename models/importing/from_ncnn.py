"""ncnn's layers. Their settings are numbered, as in its docs/developer-guide/operators.md."""

import functools
import math
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from kernels import Axis, ungrouped
from ncnn_files import Layer, Weights, parse_layers
from nodes import Ending, Floats
from problems import MisfitError, Problems, UnsupportedError
from values import Operand, Value, add, divide, joined, multiply, picture, subtract

SAME_UPPER, SAME_LOWER = -233, -234
HINTS = (30, 31)  # any layer may state its shapes, and which of ncnn's shortcuts it can bear


@dataclass(frozen=True)
class Step:
    """A layer, with what it reads."""

    layer: Layer
    operands: Sequence[Operand]
    weights: Weights

    @property
    def x(self) -> Value:
        if len(self.operands) != 1:
            raise UnsupportedError(f"{self.layer.kind} with {len(self.operands)} inputs")
        return picture(self.operands[0])

    def per_channel(self) -> Floats:
        return self.weights.plain(self.layer.integer(0)).reshape(-1, 1, 1)


def kernel_shape(layer: Layer) -> tuple[int, int, int, int]:
    outputs, width = layer.integer(0), layer.integer(1)
    height = layer.integer(11, width)
    if min(outputs, height, width) < 1 or layer.integer(6) % (outputs * height * width):
        raise UnsupportedError("a count of weights that does not fit the kernel")
    return outputs, layer.integer(6) // (outputs * height * width), height, width


def read_kernel(step: Step) -> tuple[Floats, Floats | None, list[Axis]]:
    layer, shape = step.layer, kernel_shape(step.layer)
    weight = step.weights.tagged(math.prod(shape)).reshape(shape)
    bias = step.weights.plain(shape[0]) if layer.integer(5) else None
    left, dilation = layer.integer(4), layer.integer(2, 1)
    top = layer.integer(14, left)
    rows = Axis(shape[2], layer.integer(12, dilation), top, layer.integer(16, top))
    return weight, bias, [rows, Axis(shape[3], dilation, left, layer.integer(15, left))]


def activated(x: Value, layer: Layer) -> Value:
    kind, numbers = layer.integer(9), layer.settings.get(10, [])
    if len(numbers) < {2: 1, 3: 2}.get(kind, 0):
        raise UnsupportedError(f"activation {kind} without its numbers")
    activations: dict[int, Callable[[], Value]] = {
        0: lambda: x,
        1: x.rectified,
        2: lambda: x.rectified(numbers[0]),
        3: lambda: x.clipped(*numbers[:2]),
        4: lambda: x.ended(Ending("sigmoid")),
    }
    return activations[kind]()


def check_pads(axes: list[Axis]) -> None:
    if (least := min(min(axis.before, axis.after) for axis in axes)) < 0:
        raise UnsupportedError(f"a padding of {least}")


def convolution(step: Step) -> Value:
    weight, bias, axes = read_kernel(step)
    if (rule := step.layer.integer(4)) in (SAME_UPPER, SAME_LOWER):
        axes = [axis.same(lower=rule == SAME_LOWER) for axis in axes]
    check_pads(axes)
    weight = ungrouped(weight, step.layer.integer(7, 1))
    return activated(step.x.convolved(weight, bias, *axes), step.layer)


def deconvolution(step: Step) -> Value:
    weight, bias, (rows, columns) = read_kernel(step)
    check_pads([rows, columns])
    layer = step.layer
    stride, extra = layer.integer(3, 1), layer.integer(18)
    rows = rows.transposed(layer.integer(13, stride), layer.integer(19, extra))
    columns = columns.transposed(stride, extra)
    return activated(step.x.convolved(weight[..., ::-1, ::-1], bias, rows, columns), layer)


def binary(step: Step) -> Operand:
    scalar = [np.array(step.layer.number(2))] * step.layer.integer(1)
    if len(operands := [*step.operands, *scalar]) != 2:
        raise UnsupportedError(f"BinaryOp with {len(operands)} operands")
    kind = step.layer.integer(0)
    operations = {0: add, 1: subtract, 2: multiply, 3: divide, 7: subtract, 8: divide}
    return operations[kind](*(reversed(operands) if kind >= 7 else operands))


def elementwise(step: Step) -> Operand:
    if step.layer.integer(0) == 0:
        return functools.reduce(multiply, step.operands)
    gains = step.layer.settings.get(1) or [1] * len(step.operands)
    terms = [multiply(x, np.array(gain)) for x, gain in zip(step.operands, gains, strict=True)]
    return functools.reduce(add, terms)


def interpolation(step: Step) -> Value:
    down, across = step.layer.number(1, 1), step.layer.number(2, 1)
    if down != across:
        raise UnsupportedError(f"unequal scales of {down:g} and {across:g}")
    if not (kind := step.layer.integer(0)):
        raise UnsupportedError("Interp without a type")
    return step.x.enlarged(down, {1: "nearest", 2: "bilinear"}[kind])


def batch_norm(step: Step) -> Value:
    gain, mean, variance, offset = (step.per_channel() for _ in range(4))
    return step.x.normalised(gain, offset, mean, variance, step.layer.number(1))


def scale(step: Step) -> Value:
    return step.x.affine(step.per_channel(), step.per_channel() if step.layer.integer(1) else 0)


def stored_constant(step: Step) -> Floats:
    width, height, channels = map(step.layer.integer, range(3))
    numbers = step.weights.plain(width * max(height, 1) * max(channels, 1))
    if height and (width, height) != (1, 1):
        raise UnsupportedError("a constant that varies across the picture")
    return numbers.reshape(-1, 1, 1)


def padding(step: Step) -> Value:
    top, bottom, left, right, kind = map(step.layer.integer, range(5))
    mode = ["constant" if step.layer.number(5) else "zero", "edge", "reflect"][kind]
    return step.x.padded((top, left, bottom, right), mode)


@dataclass(frozen=True)
class Kind:
    run: Callable[[Step], Operand]
    honoured: Collection[int] = ()
    # Settings that work only with certain values. Any that is in neither must be zero.
    choices: dict[int, tuple[str, Collection[int]]] = field(default_factory=dict)


KERNEL = (0, 1, 2, 4, 5, 6, 10, 11, 12, 14, 15, 16)
FUSED: dict[int, tuple[str, Collection[int]]] = {9: ("activation", range(5)), 8: ("int8", [0])}
DENSE = FUSED | {3: ("stride", [1]), 13: ("stride", [1]), 18: ("padding value", [0])}
KINDS = {
    "BatchNorm": Kind(batch_norm, (0, 1)),
    "BinaryOp": Kind(binary, (2,), {0: ("type", (0, 1, 2, 3, 7, 8)), 1: ("scalar", (0, 1))}),
    "Clip": Kind(
        lambda s: s.x.clipped(s.layer.number(0, -math.inf), s.layer.number(1, math.inf)), (0, 1)
    ),
    "Concat": Kind(lambda s: joined([picture(x) for x in s.operands]), (), {0: ("axis", (0, -3))}),
    "Convolution": Kind(convolution, KERNEL, DENSE),
    "ConvolutionDepthWise": Kind(convolution, (*KERNEL, 7), DENSE),
    "Deconvolution": Kind(deconvolution, (*KERNEL, 3, 13, 18, 19), FUSED),
    "Dropout": Kind(lambda s: s.x.affine(s.layer.number(0, 1)), (0,)),
    "Eltwise": Kind(elementwise, (1,), {0: ("type", (0, 1))}),
    "Interp": Kind(interpolation, (1, 2), {0: ("type", (1, 2)), 6: ("align_corner", [0])}),
    "MemoryData": Kind(stored_constant, (0, 1, 2), {21: ("load type", [1])}),
    "Noop": Kind(lambda s: s.operands[0]),
    "Padding": Kind(padding, (0, 1, 2, 3, 5), {4: ("type", range(3))}),
    "PixelShuffle": Kind(
        lambda s: s.x.shuffled(s.layer.integer(0, 1), depth_first=s.layer.integer(1) == 1),
        (0,),
        {1: ("mode", (0, 1))},
    ),
    "PReLU": Kind(lambda s: s.x.rectified(s.per_channel()), (0,)),
    "ReLU": Kind(lambda s: s.x.rectified(s.layer.number(0)), (0,)),
    "Scale": Kind(scale, (0, 1)),
    "Sigmoid": Kind(lambda s: s.x.ended(Ending("sigmoid"))),
    "Split": Kind(lambda s: s.operands[0]),
    "Swish": Kind(lambda s: s.x.ended(Ending("silu"))),
    "TanH": Kind(lambda s: s.x.ended(Ending("tanh"))),
}


def run_layer(layer: Layer, blobs: dict[str, Operand], weights: Weights) -> Operand:
    if layer.kind not in KINDS:
        raise UnsupportedError(f"the layer {layer.kind}")
    kind, refused = KINDS[layer.kind], []
    for key, numbers in layer.settings.items():
        name, allowed = kind.choices.get(key, (f"setting {key} of", [0]))
        if key not in (*kind.honoured, *HINTS) and any(n not in allowed for n in numbers):
            refused.append(f"{layer.kind} with {name} {','.join(f'{n:g}' for n in numbers)}")
    if refused:
        raise UnsupportedError(*refused)
    if missing := [name for name in layer.inputs if name not in blobs]:
        raise MisfitError(f"no layer makes {missing[0]}")
    return kind.run(Step(layer, [blobs[name] for name in layer.inputs], weights))


def source_of(layers: list[Layer]) -> Value:
    """An Input layer need not state its channels, but the first kernel shows them."""
    first = next((layer for layer in layers if "onvolution" in layer.kind), None)
    stated = layers[0].integer(2)
    if not stated and first:
        return Value.source(kernel_shape(first)[1] * first.integer(7, 1))
    return Value.source(stated)


def read(path: Path) -> Value:
    layers = parse_layers(path.read_text(errors="replace"))
    read_blobs = {name for layer in layers for name in layer.inputs}
    results = [name for layer in layers for name in layer.outputs if name not in read_blobs]
    if [layer.kind for layer in layers].count("Input") != 1 or layers[0].kind != "Input":
        raise UnsupportedError("it does not begin with its one Input layer")
    if len(results) != 1:
        raise UnsupportedError(f"it has {len(results)} outputs")
    if not (binary_path := path.with_suffix(".bin")).is_file():
        raise UnsupportedError(f"its weights should be beside it, in {binary_path.name}")
    weights, problems, source = Weights(binary_path.read_bytes()), Problems(), source_of(layers)

    blobs: dict[str, Operand] = dict.fromkeys(layers[0].outputs, source)
    for layer in layers[1:]:
        # After a refusal the source stands in, and our place in the weights is in doubt.
        result: Operand = source
        with problems.at(layer.name, doubtful=bool(problems.places)):
            result = run_layer(layer, blobs, weights)
        blobs |= dict.fromkeys(layer.outputs, result)
    problems.raise_any()
    if weights.rest:
        raise UnsupportedError(f"{binary_path.name} has {len(weights.rest)} bytes too many")
    return picture(blobs[results[0]])
