"""Seeded random srcnn/2 files."""

import json

import numpy as np
import oracle
from support import photo, write_safetensors

ENDINGS = ("none", "relu", "leaky_relu", "prelu", "sigmoid", "silu", "tanh", "clip")
BASES = ("none", "nearest", "bilinear", "bicubic")


def graph_metadata(nodes, **settings):
    usual = {"scale": 2, "input": "rgb", "reads": "source", "border": "zero", "base": "none"}
    texts = {key: str(value) for key, value in (usual | settings).items()}
    return {"format": "srcnn/2", "graph": json.dumps(nodes)} | texts


class RandomGraph:
    """Each layer is tried on a photograph and scaled, so that values neither fade nor clamp."""

    def __init__(self, seed, **settings):
        self.random = np.random.default_rng(seed)
        self.seed, self.settings = seed, settings
        self.nodes, self.tensors = [], {}
        self.dtype = np.float16 if seed % 3 == 1 else np.float32
        self.colours = 3 if settings["input"] == "rgb" else 1
        if seed % 4 in (0, 1):
            self.store("input.gain", self.random.uniform(0.5, 2, self.colours))
        if seed % 4 in (0, 3):
            self.store("input.offset", self.random.uniform(-0.6, -0.2, self.colours))
        sample = np.atleast_3d(photo(97, 61, "RGB" if self.colours == 3 else "L")) / 255
        gain, offset = self.tensors.get("input.gain", 1), self.tensors.get("input.offset", 0)
        self.values = {"input": sample * gain + offset}

    def store(self, name, values):
        self.tensors[name] = np.asarray(values, self.dtype)

    def channels(self, name):
        return self.values[name].shape[2]

    def next_name(self):
        return f"n{len(self.nodes)}"

    def add_node(self, op, inputs, outputs, ending=None):
        name = self.next_name()
        ending = ending or ENDINGS[(self.seed + 3 * len(self.nodes)) % len(ENDINGS)]
        node = {"name": name, "op": op, "inputs": inputs}
        if ending != "none" or self.seed % 2:
            node["ending"] = ending
        node |= {"leaky_relu": {"slope": 0.2}, "clip": {"low": -0.25, "high": 0.75}}.get(ending, {})
        if ending == "prelu":
            self.store(f"{name}.slope", self.random.uniform(-0.5, 1.5, outputs))
        self.nodes.append(node)
        self.values[name] = oracle.run_node(
            node, self.values, self.tensors, self.settings["border"]
        )
        return name

    def conv(self, inputs, outputs, kernel, spread=0.7, mean=0.2, ending=None):
        joined = np.dstack(oracle.operands_of(inputs, self.values))
        weight = self.random.normal(0, 1, (outputs, joined.shape[2], kernel, kernel))
        response = oracle.convolve(joined, weight)
        gain = spread / response.std((0, 1))
        means = mean + self.random.uniform(-spread, spread, outputs) / 3
        self.store(f"{self.next_name()}.weight", weight * gain[:, None, None, None])
        self.store(f"{self.next_name()}.bias", means - gain * response.mean((0, 1)))
        return self.add_node("conv", inputs, outputs, ending)

    def elementwise(self, op, inputs, low=-0.5, high=1.5, ending=None):
        channels = self.channels(inputs[0])
        if len(inputs) == 1:
            self.store(f"{self.next_name()}.constant", self.random.uniform(low, high, channels))
        return self.add_node(op, inputs, channels, ending)

    def pick(self, choices):
        return choices[self.random.integers(len(choices))]

    def grow(self, kind):
        """Adds a node that reads the latest value, and perhaps older ones."""
        *older, latest = self.values
        if kind == "wide":
            self.conv([latest], self.channels(latest), 3)
        elif kind == "single":
            self.conv([latest], 1, self.pick([3, 5]))
        elif kind == "join":
            inputs = [self.pick(older), latest, *self.pick([[], ["input"], [latest]])]
            self.conv(inputs, self.pick([2, 5, 8]), self.pick([1, 3]))
        elif kind == "branch":
            self.conv([self.pick(older)], self.channels(latest), self.pick([1, 5]))
        elif kind.endswith("constant"):
            self.elementwise(kind.split()[0], [latest])
        else:
            alike = [name for name in older if self.channels(name) == self.channels(latest)]
            self.elementwise(kind, [latest, self.pick(alike or [latest])][:: self.pick([1, -1])])

    def finish(self):
        """The output joins whatever has no reader yet."""
        read = {name for node in self.nodes for name in node["inputs"]}
        unread = [name for name in self.values if name not in read]
        cell = self.settings["scale"] if self.settings["reads"] == "source" else 1
        mean = 0.5 if self.settings["base"] == "none" else 0.05
        ending = self.pick(["none", "none", "tanh", "prelu"])
        last = self.conv(unread, self.colours * cell**2, self.pick([1, 3, 3]), 0.1, mean, ending)
        if self.seed % 4 == 2:
            self.elementwise("multiply", [last], 0.8, 1.2, "none")

    def write(self, path):
        return write_safetensors(path, self.tensors, graph_metadata(self.nodes, **self.settings))


BODIES = (
    ("wide", "add", "join"),
    ("single", "multiply constant", "join"),
    ("branch", "multiply", "add constant", "single"),
    ("wide", "multiply", "single"),
    ("join", "add", "branch"),
)
KINDS = sorted({kind for body in BODIES for kind in body})


def settings_for(seed):
    """Any eight seeds in a row have each base with each input kind."""
    return {
        "input": ("rgb", "luma")[seed // 4 % 2],
        "base": BASES[seed % 4],
        "border": ("zero", "repeat")[(seed + seed // 4 + seed // 8) % 2],
        "reads": "enlarged" if seed % 5 in (1, 4) else "source",
        "scale": (2, 2, 4, 1, 3, 3, 1, 2, 5)[seed % 9],
    }


def random_graph(seed, **settings):
    """The first seeds are small, since software OpenGL is slow to compile each layer."""
    graph = RandomGraph(seed, **settings_for(seed) | settings)
    graph.conv(["input"], graph.pick([8, 9, 13, 18]), graph.pick([3, 3, 5]))
    extra = graph.random.choice(KINDS, 5) if seed >= 8 else []
    for kind in [*BODIES[seed % len(BODIES)], *extra]:
        graph.grow(kind)
    graph.finish()
    return graph
