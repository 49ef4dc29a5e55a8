"""The syntax of ncnn's two files: a .param of layers as text, and a .bin of their weights."""

from dataclasses import dataclass

import numpy as np
from nodes import Floats
from problems import MisfitError, UnsupportedError

MAGIC = "7767517"
FIRST_ARRAY = -23300  # an array's key counts down from here, and its first number is its length
TYPES_BY_TAG = {0: "<f4", 0x0002C056: "<f4", 0x01306B47: "<f2"}
INT8_TAG = 0x000D4B38


@dataclass(frozen=True)
class Layer:
    kind: str
    name: str
    inputs: list[str]
    outputs: list[str]
    settings: dict[int, list[float]]

    def number(self, key: int, default: float = 0) -> float:
        return self.settings.get(key, [default])[0]

    def integer(self, key: int, default: int = 0) -> int:
        return int(self.number(key, default))


def parse_layer(line: str) -> Layer:
    kind, name, input_count, output_count, *words = line.split()
    inputs, blobs = int(input_count), int(input_count) + int(output_count)
    settings = {}
    for word in words[blobs:]:
        key, text = word.split("=", 1)
        # Text, such as an expression for a size, equals no value that can be honoured.
        numbers = [float(n) if n[:1] in "+-.0123456789" else np.nan for n in text.split(",")]
        if int(key) <= FIRST_ARRAY:
            settings[FIRST_ARRAY - int(key)] = numbers[1:]
        else:
            settings[int(key)] = numbers
    return Layer(kind, name, words[:inputs], words[inputs:blobs], settings)


def parse_layers(text: str) -> list[Layer]:
    lines = [line.strip() for line in text.splitlines() if line.strip()]
    if len(lines) < 3 or lines[0] != MAGIC:
        raise UnsupportedError("it is no .param file of ncnn")
    layers = []
    for line in lines[2:]:
        try:
            layers.append(parse_layer(line))
        except ValueError as error:
            raise UnsupportedError(f"this line is damaged: {line[:80]}") from error
    if (stated := lines[1].split()[0]) != str(len(layers)):
        raise UnsupportedError(f"it states {stated} layers, and has {len(layers)}")
    return layers


class Weights:
    """They have no names: each layer takes the next ones."""

    def __init__(self, data: bytes) -> None:
        self.rest = memoryview(data)

    def plain(self, count: int, dtype: str = "<f4") -> Floats:
        size = count * np.dtype(dtype).itemsize
        if not 0 <= size <= len(self.rest):
            raise MisfitError("the .bin file is too short")
        data, self.rest = self.rest[:size], self.rest[size + -size % 4 :]
        return np.frombuffer(data, dtype).astype(float)

    def tagged(self, count: int) -> Floats:
        tag = int(self.plain(1, "<u4")[0])
        if tag in TYPES_BY_TAG:
            return self.plain(count, TYPES_BY_TAG[tag])
        if tag == INT8_TAG:
            raise MisfitError("weights in int8")
        table = self.plain(256)
        return np.take(table, self.plain(count, "u1").astype(np.intp))
