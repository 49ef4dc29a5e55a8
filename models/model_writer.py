"""Writes model files, for training and for importing. docs/model-files.md describes them."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import save

Stored = NDArray[np.float16 | np.float32]


def write_file(path: Path, tensors: Mapping[str, Stored], metadata: dict[str, str]) -> None:
    # safetensors takes an array's memory as it lies, whatever its strides.
    packed = {name: np.ascontiguousarray(tensor) for name, tensor in tensors.items()}
    path.write_bytes(save(packed, metadata))


def numbered_tensors(layers: Sequence[tuple[Stored, Stored]]) -> dict[str, Stored]:
    tensors: dict[str, Stored] = {}
    for number, (weight, bias) in enumerate(layers, start=1):
        tensors |= {f"conv{number}.weight": weight, f"conv{number}.bias": bias}
    return tensors


def write_chain(
    path: Path, layers: Sequence[tuple[Stored, Stored]], settings: dict[str, str]
) -> None:
    """A srcnn/1 file, whose settings are scale, upsample and luma."""
    write_file(path, numbered_tensors(layers), {"format": "srcnn/1"} | settings)


def write_graph(
    path: Path,
    nodes: Sequence[Mapping[str, object]],
    tensors: Mapping[str, Stored],
    settings: dict[str, str],
) -> None:
    """A srcnn/2 file, whose settings are scale, input, reads, border, base and any about."""
    graph = json.dumps(nodes, separators=(",", ":"), allow_nan=False)
    write_file(path, tensors, {"format": "srcnn/2", "graph": graph} | settings)
