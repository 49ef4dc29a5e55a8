"""ONNX graphs of convolutions with a ReLU between each two, and perhaps a pixel shuffle."""

from pathlib import Path

import onnx
from chain import Chain, Floats, Layer, UnsupportedError, make_layer
from onnx import helper, numpy_helper

SHUFFLES = (["DepthToSpace"], ["Reshape", "Transpose", "Reshape"])
SHUFFLING_ORDER = [0, 1, 4, 2, 5, 3]


def attributes(node: onnx.NodeProto) -> dict[str, object]:
    return {attribute.name: helper.get_attribute_value(attribute) for attribute in node.attribute}


def split_graph(graph: onnx.GraphProto) -> tuple[list[onnx.NodeProto], dict[str, Floats]]:
    """The nodes that the picture passes through, and the constants."""
    constants = {tensor.name: numpy_helper.to_array(tensor) for tensor in graph.initializer}
    inputs = [value.name for value in graph.input if value.name not in constants]
    if len(inputs) != 1:
        raise UnsupportedError(f"it has {len(inputs)} inputs")
    steps, latest = [], inputs[0]
    for node in graph.node:
        if node.op_type == "Constant" and node.attribute[0].name == "value":
            constants[node.output[0]] = numpy_helper.to_array(node.attribute[0].t)
        elif node.op_type == "Identity" and node.input[0] in constants:
            constants[node.output[0]] = constants[node.input[0]]
        elif node.input[:1] == [latest] and node.op_type != "Shape":
            steps += [node] * (node.op_type != "Identity")
            latest = node.output[0]
        elif latest in node.input and node.op_type != "Shape":
            raise UnsupportedError(f"it has the operation {node.op_type}")
    if [value.name for value in graph.output] != [latest]:
        raise UnsupportedError(f"it branches, and ends in {graph.node[-1].op_type}")
    return steps, constants


def read_convolution(node: onnx.NodeProto, constants: dict[str, Floats]) -> Layer:
    name = f"the Conv {node.name or node.input[1]}"
    for key, plain in (("strides", [1, 1]), ("dilations", [1, 1]), ("group", 1)):
        if (value := attributes(node).get(key, plain)) != plain:
            raise UnsupportedError(f"{name} has {key} {value}")
    if any(operand and operand not in constants for operand in node.input[1:]):
        raise UnsupportedError(f"{name} has weights that are computed")
    bias = constants.get(node.input[2]) if len(node.input) > 2 else None
    return make_layer(name, constants[node.input[1]], bias)


def check_ending(chain: Chain, ending: list[onnx.NodeProto]) -> None:
    kinds = [node.op_type for node in ending]
    if chain.cell() == 1 and not ending:
        return
    if kinds not in SHUFFLES:
        found = ", ".join(kinds) or "nothing"
        raise UnsupportedError(f"the last Conv is followed by {found}, and not by a pixel shuffle")
    if len(ending) > 1 and attributes(ending[1]).get("perm") != SHUFFLING_ORDER:
        raise UnsupportedError("its Transpose is not that of a pixel shuffle")


def read(path: Path) -> Chain:
    steps, constants = split_graph(onnx.load(path).graph)
    end = max((i + 1 for i, node in enumerate(steps) if node.op_type == "Conv"), default=0)
    for index, node in enumerate(steps[:end]):
        expected = "Relu" if index % 2 else "Conv"
        if node.op_type != expected:
            raise UnsupportedError(
                f"it has the operation {node.op_type} where a {expected} belongs"
            )
    chain = Chain([read_convolution(node, constants) for node in steps[:end:2]])
    chain.check()
    check_ending(chain, steps[end:])
    return chain
