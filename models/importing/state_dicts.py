"""State dicts hold weights and no operations, so their keys must tell the architecture."""

import itertools
import re
from collections.abc import Mapping

import numpy as np
from kernels import Axis
from nodes import Ending, Floats
from problems import MisfitError, UnsupportedError, some_of
from values import Value, joined

from model import shuffled_to_fit

SPAN_MEAN, SPAN_GAIN = np.reshape([0.4488, 0.4371, 0.4040], (3, 1, 1)), 255
ADVICE = "it is no SRVGGNetCompact, SPAN or plain chain of convolutions; export it as ONNX"


class State:
    """Remembers which tensors were used, so that none is passed over."""

    def __init__(self, tensors: Mapping[str, Floats]) -> None:
        self.tensors = {key.removeprefix("module."): value for key, value in tensors.items()}
        self.unused = dict.fromkeys(self.tensors)

    def __contains__(self, key: str) -> bool:
        return key in self.tensors

    def take(self, key: str) -> Floats:
        if key not in self:
            raise UnsupportedError(f"it has no {key}")
        self.unused.pop(key, None)
        return self.tensors[key]

    def layer(self, name: str) -> tuple[Floats, Floats]:
        weight = self.take(f"{name}.weight")
        if weight.ndim != 4:
            raise UnsupportedError(f"{name} has shape {weight.shape}, and so is no 2-D convolution")
        if f"{name}.bias" not in self:
            return weight, np.zeros(len(weight))
        return weight, self.take(f"{name}.bias")

    def source_for(self, name: str) -> Value:
        return Value.source(self.layer(name)[0].shape[1])

    def conv(self, name: str, x: Value, *, padded: bool = True) -> Value:
        return convolved(x, *self.layer(name), name=name, padded=padded)

    def check_all_used(self) -> None:
        if self.unused:
            raise UnsupportedError(
                f"nothing is known to use {some_of(list(self.unused), 8)}", ADVICE
            )


def convolved(x: Value, weight: Floats, bias: Floats, *, name: str, padded: bool = True) -> Value:
    rows, columns = (Axis(side).same() if padded else Axis(side) for side in weight.shape[2:])
    try:
        return x.convolved(weight, bias, rows, columns)
    except UnsupportedError as error:
        raise type(error)(*(f"{problem} (at {name})" for problem in error.args)) from error


def plain_chain(state: State) -> Value:
    """A ReLU between each two layers is taken on trust. Luma is not padded, as in srcnn/1."""
    shapes = {
        key.removesuffix(".weight"): tensor.shape
        for key, tensor in state.tensors.items()
        if key.endswith(".weight")
    }
    names = [name for name, shape in shapes.items() if len(shape) == 4]
    for name in names:
        state.layer(name)
    state.check_all_used()
    if not names:
        raise UnsupportedError("it has no convolution")
    x = state.source_for(names[0])
    padded = x.channels == 3
    try:
        for name in names[:-1]:
            x = state.conv(name, x, padded=padded).rectified()
        return shuffled_to_fit(state.conv(names[-1], x, padded=padded))
    except MisfitError as error:
        raise UnsupportedError(*error.args, ADVICE) from error


def compact(state: State) -> Value:
    """Real-ESRGAN's SRVGGNetCompact: convolutions and PReLUs in turn, over a nearest base."""
    source = state.source_for("body.0")
    x = state.conv("body.0", source)
    for index in itertools.count(1, 2):
        if f"body.{index}.weight" not in state:
            break
        x = x.rectified(state.take(f"body.{index}.weight").reshape(-1, 1, 1))
        x = state.conv(f"body.{index + 1}", x)
    state.check_all_used()
    x = shuffled_to_fit(x)
    return x.combined("add", source.enlarged(x.cell, "nearest"))


def conv3xc(state: State, name: str, x: Value) -> Value:
    """SPAN trains a 3x3 layer as 1x1, 3x3 and 1x1 beside a 1x1. eval_conv is a copy of their sum,
    which can be stale, so it serves only where they were left out."""
    if f"{name}.sk.weight" not in state:
        return state.conv(f"{name}.eval_conv", x)
    for kind in ("weight", "bias"):
        state.unused.pop(f"{name}.eval_conv.{kind}", None)
    layers = [state.layer(f"{name}.{part}") for part in ("conv.0", "conv.1", "conv.2", "sk")]
    if [weight.shape[2:] for weight, _ in layers] != [(1, 1), (3, 3), (1, 1), (1, 1)]:
        raise UnsupportedError(f"the kernels of {name} are not SPAN's")
    (widen, widen_bias), (inner, inner_bias), (narrow, narrow_bias), (skip, skip_bias) = layers
    outer = np.tensordot(narrow[..., 0, 0], inner, axes=1)
    weight = np.einsum("omyx,mi->oiyx", outer, widen[..., 0, 0])
    weight[..., 1, 1] += skip[..., 0, 0]
    bias = outer.sum((2, 3)) @ widen_bias + narrow[..., 0, 0] @ inner_bias + narrow_bias + skip_bias
    return convolved(x, weight, bias, name=name)


def span_block(state: State, name: str, x: Value) -> tuple[Value, Value]:
    """The block's result, and its first layer's after the SiLU, which SPAN does in place."""
    first = conv3xc(state, f"{name}.c1_r", x).ended(Ending("silu"))
    second = conv3xc(state, f"{name}.c2_r", first).ended(Ending("silu"))
    third = conv3xc(state, f"{name}.c3_r", second)
    attention = third.ended(Ending("sigmoid")).affine(offset=-0.5)
    return third.combined("add", x).combined("multiply", attention), first


def span(state: State) -> Value:
    x = state.source_for("conv_1.sk" if "conv_1.sk.weight" in state else "conv_1.eval_conv")
    if "no_norm" in state:
        state.take("no_norm")
    else:
        x = x.affine(SPAN_GAIN, -SPAN_GAIN * SPAN_MEAN)
    results = [conv3xc(state, "conv_1", x)]
    for number in range(1, 7):
        result, inner = span_block(state, f"block_{number}", results[-1])
        results.append(result)
    last = conv3xc(state, "conv_2", results[-1])
    x = state.conv("conv_cat", joined([results[0], last, results[1], inner]))
    x = state.conv("upsampler.0", x)
    state.check_all_used()
    return shuffled_to_fit(x)


def known_architecture(state: State) -> Value | None:
    if any(key.startswith("block_1.c1_r.") for key in state.tensors):
        return span(state)
    numbered = all(re.fullmatch(r"body\.\d+\.(weight|bias)", key) for key in state.tensors)
    if not numbered or "body.0.weight" not in state:
        return None
    if "body.1.weight" in state:
        return compact(state) if state.tensors["body.1.weight"].ndim == 1 else None
    if state.tensors["body.0.weight"].shape[1:] == (3, 3, 3):
        raise UnsupportedError(
            "an SRVGGNetCompact without PReLU does not record its activation; export it as ONNX"
        )
    return None
