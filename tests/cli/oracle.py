"""srcnn/2 files in numpy and float64, written from docs/model-files.md and apart from the C code.

Pictures and values are (height, width, channels), and samples run from 0 to 1.
"""

import json
import struct
from pathlib import Path

import numpy as np

LUMA = np.array([0.299, 0.587, 0.114])


def read_model(path):
    """The tensors, as stored, and the metadata."""
    data = Path(path).read_bytes()
    (size,) = struct.unpack_from("<Q", data)
    header = json.loads(data[8 : 8 + size])
    metadata = header.pop("__metadata__")
    tensors = {}
    for name, entry in header.items():
        start, end = (8 + size + offset for offset in entry["data_offsets"])
        dtype = {"F16": "<f2", "F32": "<f4"}[entry["dtype"]]
        tensors[name] = np.frombuffer(data[start:end], dtype).reshape(entry["shape"])
    return tensors, metadata


def filter_weight(kind, distance):
    x = np.abs(distance)
    if kind == "bicubic":
        near, far = 1.5 * x**3 - 2.5 * x**2 + 1, -0.5 * x**3 + 2.5 * x**2 - 4 * x + 2
        return np.select([x < 1, x < 2], [near, far])
    return {"nearest": 1.0 * (x < 0.5), "bilinear": np.maximum(1 - x, 0)}[kind]


def resize(picture, height, width, kind="bicubic"):
    """On pixel centres, with edge pixels repeated, and a filter that widens to shrink."""
    for size in (height, width):
        step = len(picture) / size
        stretch = max(step, 1)
        centres = (np.arange(size)[:, None] + 0.5) * step - 0.5
        taps = np.floor(centres - 2 * stretch).astype(int) + np.arange(int(4 * stretch) + 2)
        weights = filter_weight(kind, (taps - centres) / stretch)
        weights /= weights.sum(axis=1, keepdims=True)
        picture = np.einsum("yt,ytxc->xyc", weights, picture.take(taps, axis=0, mode="clip"))
    return picture


def enlarge(picture, scale, kind):
    if kind == "none":
        return 0
    return resize(picture, picture.shape[0] * scale, picture.shape[1] * scale, kind)


def extend(value, margin, mode):
    return np.pad(value, [(margin, margin), (margin, margin), (0, 0)], mode)


def middle(value, height, width):
    top, left = (value.shape[0] - height) // 2, (value.shape[1] - width) // 2
    return value[top : top + height, left : left + width]


def convolve(value, weight):
    side = weight.shape[2]
    height, width = value.shape[0] - side + 1, value.shape[1] - side + 1
    return sum(
        value[y : y + height, x : x + width] @ weight[:, :, y, x].T.astype(float)
        for y, x in np.ndindex(side, side)
    )


def sigmoid(x):
    return 0.5 + 0.5 * np.tanh(x / 2)


def operands_of(names, values):
    """Where no layer pads, values shrink, and those that meet are cut to the smallest."""
    smallest = min(values[name].shape[:2] for name in names)
    return [middle(values[name], *smallest) for name in names]


def run_node(node, values, tensors, border):
    name, operands = node["name"], operands_of(node["inputs"], values)
    if node["op"] == "conv":
        weight, joined = tensors[f"{name}.weight"], np.dstack(operands)
        if border == "zero":
            joined = extend(joined, weight.shape[2] // 2, "constant")
        x = convolve(joined, weight) + tensors[f"{name}.bias"]
    else:
        other = operands[1] if len(operands) == 2 else tensors[f"{name}.constant"]
        x = {"add": np.add, "multiply": np.multiply}[node["op"]](operands[0], other)
    return {
        "none": lambda: x,
        "relu": lambda: np.maximum(x, 0),
        "leaky_relu": lambda: np.where(x < 0, x * node["slope"], x),
        "prelu": lambda: np.where(x < 0, x * tensors[f"{name}.slope"], x),
        "sigmoid": lambda: sigmoid(x),
        "silu": lambda: x * sigmoid(x),
        "tanh": lambda: np.tanh(x),
        "clip": lambda: np.clip(x, node["low"], node["high"]),
    }[node.get("ending", "none")]()


def run_network(source, tensors, metadata):
    """Output plus base, for a source that has the network's own channels."""
    scale, nodes = int(metadata["scale"]), json.loads(metadata["graph"])
    cell = scale if metadata["reads"] == "source" else 1
    seen = source if metadata["reads"] == "source" else enlarge(source, scale, "bicubic")
    height, width, channels = seen.shape
    seen = seen * tensors.get("input.gain", 1) + tensors.get("input.offset", 0)
    if metadata["border"] == "repeat":
        reach = sum(tensor.shape[2] // 2 for tensor in tensors.values() if tensor.ndim == 4)
        seen = extend(seen, reach, "edge")
    values = {"input": seen}
    for node in nodes:
        values[node["name"]] = run_node(node, values, tensors, metadata["border"])
    cells = middle(values[nodes[-1]["name"]], height, width).reshape(height, width, -1, cell, cell)
    output = cells.transpose(0, 3, 1, 4, 2).reshape(height * cell, width * cell, channels)
    return output + enlarge(source, scale, metadata["base"])


def run_model(picture, tensors, metadata):
    """The unclamped result for a grey or RGB picture."""
    grey = picture.shape[2] == 1
    if grey == (metadata["input"] == "luma"):
        return run_network(picture, tensors, metadata)
    if grey:
        return run_network(picture.repeat(3, axis=2), tensors, metadata) @ LUMA[:, None]
    luma = run_network(picture @ LUMA[:, None], tensors, metadata)
    bicubic = enlarge(picture, int(metadata["scale"]), "bicubic")
    return bicubic + luma - bicubic @ LUMA[:, None]


def expected_levels(samples, model, white=255):
    """What the program should write for these samples with this file, before it rounds."""
    result = run_model(np.atleast_3d(samples) / white, *read_model(model)).clip(0, 1) * white
    return result[..., 0] if np.ndim(samples) == 2 else result
