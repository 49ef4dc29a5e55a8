"""State dicts in safetensors files, where a wrapper is a prefix of the keys."""

import re
from pathlib import Path

import numpy as np
from nodes import Floats
from problems import UnsupportedError
from safetensors import deserialize, safe_open
from state_dicts import State, known_architecture, plain_chain
from values import Value

TYPES = {"F16": "<f2", "F32": "<f4", "F64": "<f8", "I64": "<i8"}


def numbers(data: bytes, dtype: str) -> Floats:
    if dtype == "BF16":  # the upper half of an F32, and unknown to numpy
        return (np.frombuffer(data, "<u2").astype(np.uint32) << 16).view(np.float32).astype(float)
    if dtype not in TYPES:
        raise UnsupportedError(f"it has tensors of type {dtype}")
    return np.frombuffer(data, TYPES[dtype]).astype(float)


def in_counting_order(key: str) -> str:
    """The file does not keep the layers' order, so conv2 must come before conv10 by name."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(9), key)


def read(path: Path) -> Value:
    with safe_open(path, "np") as file:
        if (file.metadata() or {}).get("format", "").startswith("srcnn/"):
            raise UnsupportedError("it is a model file already")
    entries = dict(deserialize(path.read_bytes()))
    wrappers = [w for w in ("params_ema.", "params.") if any(k.startswith(w) for k in entries)]
    prefix = wrappers[0] if wrappers else ""
    tensors = {}
    for key in sorted(entries, key=in_counting_order):
        if key.startswith(prefix):
            flat = numbers(entries[key]["data"], entries[key]["dtype"])
            tensors[key.removeprefix(prefix)] = flat.reshape(entries[key]["shape"])
    return known_architecture(State(tensors)) or plain_chain(State(tensors))
