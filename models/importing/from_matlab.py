"""The files of the SRCNN paper's MATLAB code."""

import math
from pathlib import Path

from problems import UnsupportedError
from scipy.io import loadmat
from state_dicts import State, plain_chain
from values import Value


def read(path: Path) -> Value:
    arrays = loadmat(path)
    names = [f"{kind}_conv{number}" for number in (1, 2, 3) for kind in ("weights", "biases")]
    if missing := [name for name in names if name not in arrays]:
        raise UnsupportedError(f"it has no {missing[0]}, as the SRCNN paper's files do")
    # Each as (in, taps, out). MATLAB drops axes of size 1, and counts taps down the columns.
    weights = [
        arrays["weights_conv1"][None],
        arrays["weights_conv2"],
        arrays["weights_conv3"][..., None],
    ]
    layers = {}
    for number, weight in enumerate(weights, start=1):
        name = f"weights_conv{number}"
        kernel = math.isqrt(weight.shape[1])
        if weight.ndim != 3 or kernel * kernel != weight.shape[1]:
            raise UnsupportedError(f"{name} has shape {arrays[name].shape}")
        square = weight.reshape(len(weight), kernel, kernel, -1).transpose(3, 0, 2, 1)
        layers[f"conv{number}.weight"] = square.astype(float)
        layers[f"conv{number}.bias"] = arrays[f"biases_conv{number}"].ravel().astype(float)
    return plain_chain(State(layers))
