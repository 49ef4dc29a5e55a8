"""A model in the words of a model file, and within its limits."""

from collections import Counter
from pathlib import Path

import numpy as np
from model_writer import Stored, write_chain, write_graph
from nodes import (
    MAX_CHANNELS,
    MAX_INPUTS,
    MAX_JOINED_CHANNELS,
    MAX_LIVE_CHANNELS,
    MAX_NODES,
    MAX_REACH,
    Ending,
    Floats,
    Node,
)
from problems import UnsupportedError

from model import STUDIO, Model

LARGEST = float(np.finfo(np.float32).max)


def stored(numbers: Floats) -> Stored:
    """In F16 where that loses nothing, as for weights that came in it."""
    single, half = numbers.astype(np.float32), numbers.astype(np.float16)
    if not np.isfinite(single).all():
        raise UnsupportedError("some of its weights are not finite")
    return half if np.array_equal(half, single) else single


def check_limits(nodes: list[Node], count: int) -> None:
    last_reader = {operand: node for node in nodes for operand in node.inputs}
    reaches: dict[Node, int] = {}
    alive: set[Node] = set()
    most_alive = 0
    for node in nodes:
        reaches[node] = node.reach() + max((reaches[each] for each in node.inputs), default=0)
        alive.add(node)
        most_alive = max(most_alive, sum(each.channels for each in alive))
        alive -= {operand for operand in node.inputs if last_reader[operand] is node}
    joins = [node.inputs for node in nodes]
    figures = {
        "nodes": (count, MAX_NODES),
        "channels in a value": (max(node.channels for node in nodes), MAX_CHANNELS),
        "values in a join": (max(map(len, joins)), MAX_INPUTS),
        "channels in a join": (max(sum(n.channels for n in j) for j in joins), MAX_JOINED_CHANNELS),
        "channels alive at once": (most_alive, MAX_LIVE_CHANNELS),
        "pixels of reach": (reaches[nodes[-1]], MAX_REACH),
    }
    past = [f"{n} {what}; the limit is {most}" for what, (n, most) in figures.items() if n > most]
    if past:
        raise UnsupportedError(*past)


class GraphSpelling:
    """The nodes and tensors of a srcnn/2 file."""

    def __init__(self, nodes: list[Node]) -> None:
        self.nodes: list[dict[str, object]] = []
        self.tensors: dict[str, Stored] = {}
        self.counts = Counter[str]()
        source, first, *later = nodes
        names = {source: "input"}
        others_read = any(source in node.inputs for node in later)
        if later and first.op == "affine" and first.ending.kind == "none" and not others_read:
            self.tensors |= {"input.gain": stored(first.weight), "input.offset": stored(first.bias)}
            names[first] = "input"
        for node in nodes:
            if node not in names:
                names[node] = self.spell(node, [names[operand] for operand in node.inputs])
                self.end_with(node.ending, names[node])

    def add(self, op: str, inputs: list[str], **tensors: Floats) -> str:
        self.counts[op] += 1
        name = f"{op}{self.counts[op]}"
        self.nodes.append({"name": name, "op": op, "inputs": inputs})
        self.tensors |= {f"{name}.{kind}": stored(numbers) for kind, numbers in tensors.items()}
        return name

    def spell(self, node: Node, inputs: list[str]) -> str:
        if node.op == "conv":
            return self.add("conv", inputs, weight=node.weight, bias=node.bias)
        if node.op != "affine":
            return self.add(node.op, inputs)
        if (node.weight != 1).any():
            inputs = [self.add("multiply", inputs, constant=node.weight)]
            if not node.bias.any():
                return inputs[0]
        return self.add("add", inputs, constant=node.bias)

    def end_with(self, ending: Ending, name: str) -> None:
        node = self.nodes[-1]
        if ending.is_relu():
            node["ending"] = "relu"
        elif ending.kind == "prelu" and np.ptp(ending.slopes) == 0:
            node |= {"ending": "leaky_relu", "slope": float(stored(ending.slopes)[0])}
        elif ending.kind == "prelu":
            node["ending"] = "prelu"
            self.tensors[f"{name}.slope"] = stored(ending.slopes)
        elif ending.kind == "clip":
            low, high = np.clip([ending.low, ending.high], -LARGEST, LARGEST).tolist()
            node |= {"ending": "clip", "low": low, "high": high}
        elif ending.kind != "none":
            node["ending"] = ending.kind


def write_model(path: Path, model: Model, about: str) -> str:
    """As srcnn/1 where that is enough, since every release reads it. Returns a summary."""
    settings = {"scale": str(model.scale)}
    if upsample := model.upsample():
        layers = model.nodes()[1:]
        check_limits(model.nodes(), len(layers))
        settings |= {"upsample": upsample, "luma": "studio" if model.levels == STUDIO else "full"}
        write_chain(path, [(stored(node.weight), stored(node.bias)) for node in layers], settings)
        return f"{len(layers)} layers, { {'format': 'srcnn/1'} | settings }"

    nodes = model.at_full_levels().nodes()
    graph = GraphSpelling(nodes)
    check_limits(nodes, len(graph.nodes))
    settings["input"] = "luma" if nodes[0].channels == 1 else "rgb"
    settings |= {"reads": model.reads, "border": model.border, "base": model.base}
    write_graph(path, graph.nodes, graph.tensors, settings | {"about": about})
    return f"{len(graph.nodes)} nodes, { {'format': 'srcnn/2'} | settings }"
