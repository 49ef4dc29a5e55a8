"""ONNX graphs. What does not depend on the picture is worked out here, by onnx's own evaluator."""

import inspect
from pathlib import Path

import numpy as np
import onnx
from onnx import helper, inliner, numpy_helper
from onnx.reference import ReferenceEvaluator
from onnx_operations import FLOAT_TYPES, OPERATIONS, Regrouped, Shape, Site
from problems import MisfitError, Problems, UnsupportedError
from values import Value, picture

# For sides that a file leaves open. They are primes, so that no ratio is whole by chance.
TRIAL_SHAPE = (1, 0, 509, 499)
TAKING_SIZES = ("Reshape", "Resize", "Slice", "Split")
RANDOM = ("Random", "Bernoulli", "Multinomial")


def attributes_of(node: onnx.NodeProto) -> dict[str, object]:
    found = {each.name: helper.get_attribute_value(each) for each in node.attribute}
    return {k: v.decode(errors="replace") if isinstance(v, bytes) else v for k, v in found.items()}


def is_pictorial(operand: object) -> bool:
    return isinstance(operand, Value | Regrouped)


def live_nodes(graph: onnx.GraphProto) -> list[onnx.NodeProto]:
    needed, nodes = {value.name for value in graph.output}, []
    for node in reversed(graph.node):
        if needed.intersection(node.output):
            needed.update(filter(None, node.input))
            nodes.append(node)
    return nodes[::-1]


def source_shape(graph: onnx.GraphProto, source: onnx.ValueInfoProto) -> Shape:
    tensor = source.type.tensor_type
    if tensor.elem_type not in FLOAT_TYPES:
        raise UnsupportedError(f"an input of {onnx.TensorProto.DataType.Name(tensor.elem_type)}")
    sides = [max(side.dim_value, 0) for side in tensor.shape.dim] or [0] * 4
    if len(sides) != 4 or (sides[1] not in (1, 3) and sides[3] in (1, 3)):
        raise UnsupportedError("an input that is not (batch, channels, height, width)")
    if not sides[1]:
        tensors = {each.name: each for each in graph.initializer}
        tensors |= {n.output[0]: n.attribute[0].t for n in graph.node if n.op_type == "Constant"}
        first = next((node for node in graph.node if node.op_type == "Conv"), None)
        if first is None or first.input[1] not in tensors:
            raise UnsupportedError("an input that does not say how many channels it has")
        sides[1] = tensors[first.input[1]].dims[1]
    return tuple(side or trial for side, trial in zip(sides, TRIAL_SHAPE, strict=True))


class Reader:
    def __init__(self, model: onnx.ModelProto) -> None:
        self.opsets = {opset.domain: opset.version for opset in model.opset_import}
        self.known: dict[str, object] = {
            tensor.name: numpy_helper.to_array(tensor) for tensor in model.graph.initializer
        }
        inputs = [value for value in model.graph.input if value.name not in self.known]
        if (len(inputs), len(model.graph.output)) != (1, 1):
            raise UnsupportedError(f"{len(inputs)} inputs and {len(model.graph.output)} outputs")
        self.shape = source_shape(model.graph, inputs[0])
        self.source = self.known[inputs[0].name] = Value.source(self.shape[1])
        self.problems = Problems()
        self.sized: set[str] = set()  # constants that would change with the picture's size
        self.doubtful: set[str] = set()  # what follows a refused node

    def shape_of(self, operand: object) -> Shape:
        if isinstance(operand, Regrouped):
            return tuple(operand.shape[axis] for axis in operand.order)
        value = picture(operand)
        return (self.shape[0], value.channels, *value.size(*self.shape[2:]))

    def evaluate(self, node: onnx.NodeProto, operands: list[object]) -> list[object]:
        if node.op_type.startswith(RANDOM):
            raise UnsupportedError(f"the operation {node.op_type}")
        feeds = {name: x for name, x in zip(node.input, operands, strict=True) if name}
        graph = helper.make_graph(
            [node],
            "constant",
            [helper.make_empty_tensor_value_info(name) for name in feeds],
            [helper.make_empty_tensor_value_info(name) for name in node.output],
        )
        try:
            return list(ReferenceEvaluator(graph, opsets=self.opsets).run(None, feeds))
        except Exception as error:  # it has no kind of its own
            raise MisfitError(f"a {node.op_type} of constants that fails") from error

    def apply(self, node: onnx.NodeProto, operands: list[object]) -> list[object]:
        name = node.op_type if node.domain in ("", "ai.onnx") else f"{node.domain}.{node.op_type}"
        if name not in OPERATIONS:
            raise UnsupportedError(f"the operation {name}")
        operation, attributes = OPERATIONS[name], attributes_of(node)
        signature = inspect.signature(operation.run)
        honoured = {key for key, p in signature.parameters.items() if p.kind == p.KEYWORD_ONLY}
        refused = [
            f"{name} with {key} {value}"
            for key, value in attributes.items()
            if key not in honoured - {"site"} and value not in operation.choices.get(key, ())
        ]
        if name not in TAKING_SIZES and self.sized.intersection(node.input):
            refused.append(f"{name} with an operand that depends on the picture's size")
        if refused:
            raise UnsupportedError(*refused)
        keywords = {key: value for key, value in attributes.items() if key in honoured}
        if "site" in honoured:
            keywords["site"] = Site(self.shape_of(operands[0]), len(node.output))
        try:
            signature.bind(*operands, **keywords)
        except TypeError as error:
            raise UnsupportedError(f"{name} with {len(operands)} inputs") from error
        result = operation.run(*operands, **keywords)
        return result if isinstance(result, list) else [result]

    def results_of(self, node: onnx.NodeProto) -> list[object]:
        if missing := [name for name in node.input if name and name not in self.known]:
            raise MisfitError(f"nothing that can be imported makes {missing[0]}")
        operands = [self.known.get(name) for name in node.input]
        if not any(map(is_pictorial, operands)):
            if self.sized.intersection(node.input):
                self.sized.update(node.output)
            return self.evaluate(node, operands)
        if node.op_type == "Shape":
            self.sized.update(node.output)
            return self.evaluate(node, [np.broadcast_to(0, self.shape_of(operands[0]))])
        return self.apply(node, operands)

    def read_node(self, node: onnx.NodeProto) -> None:
        doubtful = not self.doubtful.isdisjoint(node.input)
        results: list[object] = []
        with self.problems.at(node.name or node.output[0], doubtful=doubtful):
            results = self.results_of(node)
        if doubtful or not results:
            self.doubtful.update(filter(None, node.output))
        # A stand-in lets the nodes after a refused one be checked too.
        if not results and any(is_pictorial(self.known.get(name)) for name in node.input):
            results = [self.source] * len(node.output)
        self.known |= {name: x for name, x in zip(node.output, results, strict=False) if name}


def read(path: Path) -> Value:
    model = onnx.load(path)
    if model.functions:
        model = inliner.inline_local_functions(model)
    reader = Reader(model)
    for node in live_nodes(model.graph):
        reader.read_node(node)
    reader.problems.raise_any()
    return picture(reader.known.get(model.graph.output[0].name))
