"""The layers and settings of ncnn that no published model has, against their formulas."""

import struct
from pathlib import Path

import numpy as np
import oracle
import pytest
from imports import IMPORT, MODEL, assert_gives, refusal, source_picture

pytestmark = pytest.mark.slow


def write_ncnn(layers, weights=b""):
    lines = ["Input in 0 1 x", *layers.strip().splitlines()]
    Path("n.param").write_text("\n".join(["7767517", f"{len(lines)} 0", *lines]))
    Path("n.bin").write_bytes(weights)
    return "n.param"


def plain(*arrays):
    return b"".join(np.asarray(array, "<f4").tobytes() for array in arrays)


def halved(array):
    return struct.pack("<I", 0x01306B47) + array.astype("<f2").tobytes() + bytes(array.size % 2 * 2)


def convolved(value, weight, top, left, bottom, right):
    padded = np.pad(value, [(top, bottom), (left, right), (0, 0)])
    windows = np.lib.stride_tricks.sliding_window_view(padded, weight.shape[2:], (0, 1))
    return np.einsum("hwiyx,oiyx->hwo", windows, weight)


def test_layers_follow_their_formulas(torch_python):
    random = np.random.default_rng(0)
    first = random.normal(0, 0.3, (5, 3, 3, 1)).astype(np.float16)
    depthwise, last = random.normal(0, 0.5, (5, 1, 2, 2)), random.normal(0, 0.04, (12, 8, 3, 3))
    bias, gain, mean, variance, offset, factor, shift, stored = random.uniform(0.3, 1, (8, 5))
    layers = """
        Split s 1 3 x x1 x2 x3
        Convolution c1 1 1 x1 a 0=5 1=1 11=3 4=0 14=2 16=0 5=1 6=45 9=3 -23310=2,0.1,0.9
        BatchNorm bn 1 1 a b 0=5 1=1.0e-1
        Swish sw 1 1 b c -23330=4,3,37,29,5
        Split s2 1 2 c c1 c2
        ConvolutionDepthWise dw 1 1 c1 d 0=5 1=2 4=-233 6=20 7=5 9=4
        Scale sc 1 1 d e 0=5 1=1
        Eltwise sum 2 1 e c2 f 0=1 -23301=2,0.5,-2.0
        MemoryData m 0 1 k 0=1 1=1 2=5
        BinaryOp div 2 1 k f g 0=8
        TanH th 1 1 g h
        BinaryOp rsub 1 1 h i 0=7 1=1 2=0.25
        ReLU re 1 1 i j 0=0.2
        Concat cat 2 1 j x2 l 0=0
        Padding pad 1 1 l n 0=1 1=1 2=1 3=1
        Convolution c2 1 1 n o 0=12 1=3 6=864
        PixelShuffle ps 1 1 o p 0=2 1=1
        Interp up 1 1 x3 q 0=2 1=2.0 2=2.0
        BinaryOp add 2 1 p q y
    """
    weights = halved(first) + plain(bias, gain, mean, variance, offset)
    weights += plain([0], depthwise, factor, shift, stored, [0], last)
    torch_python(IMPORT, write_ncnn(layers, weights), "-o", MODEL)

    x = source_picture() / 255
    a = np.clip(convolved(x, first, 2, 0, 0, 0) + bias, 0.1, 0.9)
    b = (a - mean) / np.sqrt(variance + 0.1) * gain + offset
    c = b * oracle.sigmoid(b)
    d = oracle.sigmoid(convolved(c, depthwise * np.eye(5)[..., None, None], 0, 0, 1, 1))
    i = 0.25 - np.tanh((0.5 * (d * factor + shift) - 2 * c) / stored)
    o = convolved(np.dstack([np.maximum(i, 0.2 * i), x]), last, 1, 1, 1, 1)
    p = o.reshape(29, 37, 2, 2, 3).swapaxes(1, 2).reshape(58, 74, 3)
    assert_gives(p + oracle.enlarge(x, 2, "bilinear"))


def test_all_that_cannot_be_imported_is_named(torch_python):
    layers = """
        Convolution c1 1 1 x a 0=3 1=1 3=2 6=9 9=5
        Pooling \x1b[2J 1 1 a b 0=1
        Convolution c2 1 1 b c 0=3 1=1 6=9
        PReLU p 1 1 c d 0=3 17=4
        Interp up 1 1 d y 0=3 1=2.0 2=2.0 6=1
    """
    _, *said = refusal(torch_python, write_ncnn(layers)).splitlines()
    causes = ["stride 2", "activation 5", r"Pooling (at \x1b[2J)", "17", "type 3", "align_corner"]
    assert all(cause in line for cause, line in zip(causes, said, strict=True)), said


@pytest.mark.parametrize(
    ("weights", "cause"),
    [(bytes(39), "too short"), (bytes(44), "4 bytes too many"), (None, "n.bin")],
    ids=["short", "long", "missing"],
)
def test_weights_that_do_not_belong(torch_python, weights, cause):
    source = write_ncnn("Convolution c 1 1 x y 0=3 1=1 6=9", weights or b"")
    if weights is None:
        Path("n.bin").unlink()
    assert cause in refusal(torch_python, source)
