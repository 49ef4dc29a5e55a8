"""The ONNX operations that a picture may pass through.

Each function takes a node's inputs in order, and the attributes that it honours by keyword.
"""

import functools
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np
import values
from kernels import Axis, ungrouped
from nodes import Ending, Floats
from onnx import TensorProto
from problems import MisfitError, UnsupportedError
from values import Operand, Value, constant, joined, picture

Shape = tuple[int, ...]
Function = TypeVar("Function", bound=Callable[..., object])

FLOAT_TYPES = (TensorProto.FLOAT, TensorProto.FLOAT16, TensorProto.BFLOAT16, TensorProto.DOUBLE)
CENTRED = ("half_pixel", "pytorch_half_pixel", "half_pixel_symmetric")


@dataclass(frozen=True)
class Operation:
    run: Callable[..., object]
    choices: dict[str, Sequence[object]]  # for attributes that work only with certain values


OPERATIONS: dict[str, Operation] = {}


def operation(name: str, **choices: Sequence[object]) -> Callable[[Function], Function]:
    def register(run: Function) -> Function:
        OPERATIONS[name] = Operation(run, choices)
        return run

    return register


@dataclass(frozen=True)
class Site:
    """What some operations need to know beside their attributes, and take as `site`."""

    shape: Shape  # of the first input
    outputs: int


@dataclass(frozen=True)
class Regrouped:
    """A value amid the Reshape, Transpose and Reshape that can spell a pixel shuffle."""

    value: Value
    shape: Shape  # the batch, three factors of the channels, the height and the width
    order: Shape = (0, 1, 2, 3, 4, 5)


def integers(operand: object) -> list[int]:
    return [int(number) for number in constant(operand).ravel()]


def scalar(operand: object) -> float:
    if (numbers := constant(operand)).size != 1:
        raise MisfitError(f"a constant of shape {numbers.shape}, where one number belongs")
    return numbers.item()


def arithmetic(run: Callable[[Operand, Operand], Operand]) -> Callable[..., Operand]:
    return lambda *operands: functools.reduce(
        run, [x if isinstance(x, Value) else constant(x) for x in operands]
    )


operation("Add")(arithmetic(values.add))
operation("Sum")(arithmetic(values.add))
operation("Sub")(arithmetic(values.subtract))
operation("Mul")(arithmetic(values.multiply))
operation("Div")(arithmetic(values.divide))
operation("Neg")(lambda x: picture(x).affine(gain=-1))
operation("Identity")(lambda x: x)
operation("Cast", to=FLOAT_TYPES, saturate=(0, 1))(lambda x: x)
operation("Relu")(lambda x: picture(x).rectified())
operation("LeakyRelu")(lambda x, *, alpha=0.01: picture(x).rectified(alpha))
operation("PRelu")(lambda x, slope: picture(x).rectified(constant(slope)))
operation("Sigmoid")(lambda x: picture(x).ended(Ending("sigmoid")))
operation("Tanh")(lambda x: picture(x).ended(Ending("tanh")))
operation("Max")(lambda x, low: picture(x).clipped(low=scalar(low)))
operation("Min")(lambda x, high: picture(x).clipped(high=scalar(high)))
operation("Concat", axis=(1, -3))(lambda *parts: joined([picture(x) for x in parts]))


@operation("CastLike", saturate=(0, 1))
def cast_like(x: object, like: object) -> object:
    picture(like)  # and so of a float type
    return x


@operation("Clip")
def clip(x: object, low: object = None, high: object = None) -> Value:
    return picture(x).clipped(
        -math.inf if low is None else scalar(low), math.inf if high is None else scalar(high)
    )


@operation("Dropout")
def dropout(
    x: object, _: object = None, training: object = None, *, ratio: float = 0, seed: int = 0
) -> Value:
    del ratio, seed  # they only matter in training
    if training is not None and scalar(training):
        raise UnsupportedError("dropout in training mode")
    return picture(x)


@operation("BatchNormalization", training_mode=(0,))
def batch_norm(x: object, *statistics: object, epsilon: float = 1e-5, momentum: float = 0) -> Value:
    del momentum  # it only matters in training
    gain, offset, mean, variance = map(constant, statistics)
    return picture(x).normalised(gain, offset, mean, variance, epsilon)


def kernel_of(weight: object, kernel_shape: Sequence[int] | None) -> Floats:
    numbers = constant(weight)
    if numbers.ndim != 4 or tuple(kernel_shape or numbers.shape[2:]) != numbers.shape[2:]:
        raise UnsupportedError(f"weights of shape {numbers.shape}, for a 2-D kernel")
    return numbers


def axes_of(weight: Floats, dilations: Sequence[int], pads: Sequence[int]) -> list[Axis]:
    return [Axis(weight.shape[2 + i], dilations[i], pads[i], pads[2 + i]) for i in range(2)]


def check_padding(auto_pad: str, pads: Sequence[int]) -> None:
    if auto_pad not in ("NOTSET", "VALID", "SAME_UPPER", "SAME_LOWER"):
        raise UnsupportedError(f"auto_pad {auto_pad}")
    if auto_pad != "NOTSET" and any(pads):
        raise UnsupportedError("both auto_pad and pads")


@operation("Conv", strides=([1, 1],))
def conv(
    x: object,
    weight: object,
    bias: object = None,
    *,
    auto_pad: str = "NOTSET",
    dilations: Sequence[int] = (1, 1),
    group: int = 1,
    kernel_shape: Sequence[int] | None = None,
    pads: Sequence[int] = (0, 0, 0, 0),
) -> Value:
    check_padding(auto_pad, pads)
    kernel = ungrouped(kernel_of(weight, kernel_shape), group)
    axes = axes_of(kernel, dilations, pads)
    if auto_pad.startswith("SAME"):
        axes = [axis.same(lower=auto_pad == "SAME_LOWER") for axis in axes]
    return picture(x).convolved(kernel, None if bias is None else constant(bias), *axes)


@operation("ConvTranspose")
def conv_transpose(
    x: object,
    weight: object,
    bias: object = None,
    *,
    site: Site,
    auto_pad: str = "NOTSET",
    dilations: Sequence[int] = (1, 1),
    group: int = 1,
    kernel_shape: Sequence[int] | None = None,
    output_padding: Sequence[int] = (0, 0),
    output_shape: Sequence[int] | None = None,
    pads: Sequence[int] = (0, 0, 0, 0),
    strides: Sequence[int] = (1, 1),
) -> Value:
    check_padding(auto_pad, pads)
    kernel = ungrouped(kernel_of(weight, kernel_shape), group).swapaxes(0, 1)[..., ::-1, ::-1]
    axes = []
    for i, axis in enumerate(axes_of(kernel, dilations, pads)):
        if output_shape or auto_pad.startswith("SAME"):
            size = output_shape[i - 2] if output_shape else site.shape[2 + i] * strides[i]
            cut = strides[i] * (site.shape[2 + i] - 1) + output_padding[i] + axis.span() + 1 - size
            if cut < 0:
                raise MisfitError("an output that is larger than its kernel fills")
            before = (cut + (auto_pad != "SAME_UPPER")) // 2
            axis = axis.padded(before, cut - before)
        axes.append(axis.transposed(strides[i], output_padding[i]))
    return picture(x).convolved(kernel, None if bias is None else constant(bias), *axes)


@operation("DepthToSpace")
def depth_to_space(x: object, *, blocksize: int = 0, mode: str = "DCR") -> Value:
    if mode not in ("DCR", "CRD"):
        raise UnsupportedError(f"mode {mode}")
    return picture(x).shuffled(blocksize, depth_first=mode == "DCR")


@operation("Reshape", allowzero=(0, 1))
def reshape(x: object, sides: object, *, site: Site) -> Value | Regrouped:
    wanted = [side or site.shape[axis] for axis, side in enumerate(integers(sides))]
    shape = np.empty(site.shape, dtype=[]).reshape(wanted).shape
    if isinstance(x, Value) and shape == site.shape:
        return x
    if isinstance(x, Value) and (shape[:1], shape[4:]) == (site.shape[:1], site.shape[2:]):
        return Regrouped(x, shape)
    if isinstance(x, Regrouped) and x.order[::2] == (0, 4, 5):
        batch, channels, height, zoom, width, other_zoom = site.shape
        if zoom == other_zoom and shape == (batch, channels, height * zoom, width * zoom):
            order = np.arange(x.value.channels).reshape(x.shape[1:4])
            return x.value.picked(order.transpose(np.array(x.order[1::2]) - 1)).shuffled(zoom)
    raise MisfitError("a Reshape that is no part of a pixel shuffle")


@operation("Transpose")
def transpose(x: object, *, perm: Sequence[int] = ()) -> Regrouped:
    if not isinstance(x, Regrouped) or sorted(perm) != list(range(6)):
        raise MisfitError("a Transpose that is no part of a pixel shuffle")
    return replace(x, order=tuple(x.order[axis] for axis in perm))


def repeats_pixels(zoom: int, coordinates: str, rounding: str) -> bool:
    """Whether each pixel of a cell is taken from the cell's own source pixel."""
    phases = np.arange(zoom)
    positions = dict.fromkeys(CENTRED, (phases + 0.5) / zoom - 0.5)
    positions |= {"asymmetric": phases / zoom, "tf_half_pixel_for_nn": (phases + 0.5) / zoom}
    if coordinates not in positions:
        return False
    x = positions[coordinates]
    rounded = {"floor": np.floor(x), "ceil": np.ceil(x)}
    rounded |= {"round_prefer_floor": np.ceil(x - 0.5), "round_prefer_ceil": np.floor(x + 0.5)}
    return rounding in rounded and not rounded[rounding].any()


def zoom_of(site: Site, axes: Sequence[int], scales: object, sizes: object) -> int:
    zooms = np.ones(4)
    if sizes is not None and constant(sizes).size:
        zooms[list(axes)] = constant(sizes) / np.take(site.shape, axes)
    else:
        zooms[list(axes)] = constant(scales)
    if not np.array_equal(zooms, [1, 1, zooms[3], zooms[3]]):
        raise MisfitError(f"a Resize by {zooms.tolist()}")
    return values.check_zoom(zooms[3])


@operation("Resize", keep_aspect_ratio_policy=("stretch",))
def resize(
    x: object,
    roi: object = None,
    scales: object = None,
    sizes: object = None,
    *,
    site: Site,
    antialias: int = 0,
    axes: Sequence[int] = (0, 1, 2, 3),
    coordinate_transformation_mode: str = "half_pixel",
    cubic_coeff_a: float = -0.75,
    exclude_outside: int = 0,
    extrapolation_value: float = 0,
    mode: str = "nearest",
    nearest_mode: str = "round_prefer_floor",
) -> Value:
    del roi, extrapolation_value  # only tf_crop_and_resize reads them
    if scales is None and sizes is None:
        raise UnsupportedError("a Resize from before opset 11")
    zoom, coordinates = zoom_of(site, axes, scales, sizes), coordinate_transformation_mode
    filters = {"nearest": "nearest", "linear": "bilinear", "cubic": "bicubic"}
    shifts = not repeats_pixels(zoom, coordinates, nearest_mode)
    faults = {
        f"mode {mode}": mode not in filters,
        f"{coordinates} and {nearest_mode}": mode == "nearest" and shifts,
        coordinates: mode != "nearest" and coordinates not in CENTRED,
        f"cubic_coeff_a {cubic_coeff_a:g}, not -0.5": mode == "cubic" and cubic_coeff_a != -0.5,
        "antialias": mode == "cubic" and antialias,
        "exclude_outside": mode == "cubic" and exclude_outside,
    }
    if zoom == 1 and coordinates != "tf_crop_and_resize":
        return picture(x)
    if found := [f"Resize with {fault}" for fault, present in faults.items() if present]:
        raise UnsupportedError(*found)
    return picture(x).enlarged(zoom, filters[mode])


@operation("Pad")
def pad(
    x: object, pads: object, fill: object = None, axes: object = None, *, mode: str = "constant"
) -> Value:
    margins = np.zeros((2, 4), int)
    margins[:, range(4) if axes is None else integers(axes)] = np.reshape(integers(pads), (2, -1))
    if margins[:, :2].any():
        raise UnsupportedError("a Pad of the batch or the channels")
    if mode == "constant" and (fill is None or scalar(fill) == 0):
        mode = "zero"
    top, left, bottom, right = margins[:, 2:].ravel().tolist()
    return picture(x).padded((top, left, bottom, right), mode)


@operation("Slice")
def slice_of(
    x: object,
    starts: object,
    ends: object,
    axes: object = None,
    steps: object = None,
    *,
    site: Site,
) -> Value:
    kept = [range(side) for side in site.shape]
    for i, (start, end) in enumerate(zip(integers(starts), integers(ends), strict=True)):
        axis = i if axes is None else integers(axes)[i]
        kept[axis] = kept[axis][start : end : 1 if steps is None else integers(steps)[i]]
    value = picture(x)
    batch, channels, rows, columns = kept
    if len(batch) != site.shape[0] or (rows.step, columns.step) != (1, 1):
        raise MisfitError("a Slice that neither picks channels nor crops")
    margins = (-rows.start, -columns.start, rows.stop - site.shape[2], columns.stop - site.shape[3])
    return value.picked(channels).padded(margins, "zero")


@operation("Split")
def split(
    x: object,
    sizes: object = None,
    *,
    site: Site,
    axis: int = 0,
    num_outputs: int = 0,
    split: Sequence[int] = (),
) -> list[Value]:
    if axis not in (1, -3):
        raise UnsupportedError(f"a Split along axis {axis}")
    value, count = picture(x), num_outputs or site.outputs
    widths = integers(sizes) if sizes is not None else split
    starts = np.cumsum(widths or [math.ceil(value.channels / count)] * count)[:-1]
    return [value.picked(channels) for channels in np.split(np.arange(value.channels), starts)]
