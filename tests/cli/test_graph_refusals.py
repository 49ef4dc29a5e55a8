"""What is wrong with a model file is named, and nothing in it is passed over."""

import itertools
from pathlib import Path

import numpy as np
import pytest
from graphs import graph_metadata
from support import (
    difference,
    model_metadata,
    photo,
    random_tensors,
    save,
    srcnn,
    upscale,
    write_safetensors,
)


def zeros(*shape):
    return np.zeros(shape, np.float32)


def node(name, op, *inputs, **members):
    return {"name": name, "op": op, "inputs": inputs, **members}


def layer(name, outputs, inputs, kernel=1):
    return {
        f"{name}.weight": zeros(outputs, inputs, kernel, kernel),
        f"{name}.bias": zeros(outputs),
    }


def without_nones(mapping):
    return {key: value for key, value in mapping.items() if value is not None}


def small(conv1=(), skip=(), tensors=(), metadata=(), extra=()):
    """A sound file, but for the changes. A change to None removes the entry."""
    nodes = [
        without_nones(node("conv1", "conv", "input", ending="relu") | dict(conv1)),
        without_nones(node("skip", "add", "conv1", "conv1") | dict(skip)),
        *extra,
        node("conv2", "conv", "skip"),
    ]
    return (
        without_nones(layer("conv1", 5, 3, 3) | layer("conv2", 12, 5) | dict(tensors)),
        without_nones(graph_metadata(nodes) | dict(metadata)),
    )


def chain(*kernels):
    names = ["input", *(f"c{index}" for index in range(len(kernels)))]
    nodes = [node(name, "conv", before) for before, name in itertools.pairwise(names)]
    tensors = {}
    for name, kernel in zip(names[1:], kernels, strict=True):
        tensors |= layer(name, 1, 1, kernel)
    return tensors, graph_metadata(nodes, input="luma", scale=1)


def joined(*widths):
    names = [f"c{index}" for index in range(len(widths))]
    nodes = [*(node(name, "conv", "input") for name in names), node("join", "conv", *names)]
    tensors = layer("join", 12, sum(widths))
    for name, width in zip(names, widths, strict=True):
        tensors |= layer(name, width, 3)
    return tensors, graph_metadata(nodes)


def summed(count):
    """Values of 256 channels, all made before the first of them is added to another."""
    nodes = [node("c0", "conv", "input")]
    nodes += [node(f"c{i}", "add", f"c{i - 1}", f"c{i - 1}") for i in range(1, count)]
    for index in reversed(range(count - 1)):
        nodes.append(node(f"s{index}", "add", nodes[-1]["name"], f"c{index}"))
    nodes.append(node("last", "conv", "s0"))
    return layer("c0", 256, 3) | layer("last", 12, 256), graph_metadata(nodes)


KEYS = ("format", "scale", "input", "reads", "border", "base", "graph")
ACCEPTED = {
    "as it is": small(),
    "free text": small(metadata={"about": "A test", "about.licence": "MIT"}),
    "a long name": small(
        conv1={"name": "n" * 48},
        skip={"inputs": ["n" * 48] * 2},
        tensors=layer("n" * 48, 5, 3) | {"conv1.weight": None, "conv1.bias": None},
    ),
    "a clip to one value": small(conv1={"ending": "clip", "low": 1, "high": 1}),
    "256 nodes": chain(*[1] * 256),
    "a reach of 128": chain(*[15] * 18, 5),
    "8 inputs": joined(*[2] * 8),
    "1,024 joined channels": joined(*[256] * 4),
    "many channels alive": summed(7),
}
REFUSED = {
    "a stray slope": (small(tensors={"conv1.slope": zeros(5)}), "conv1.slope"),
    "a stray layer": (small(tensors=layer("conv9", 1, 1)), "conv9."),
    "a stray constant": (small(tensors={"skip.constant": zeros(5)}), "skip.constant"),
    "a stray key": (small(metadata={"luma": "studio"}), "luma"),
    "a key like about": (small(metadata={"aboutness": "x"}), "aboutness"),
    "a stray member": (small(conv1={"stride": 2}), "stride"),
    "a slope on a ReLU": (small(conv1={"slope": 0.1}), "slope"),
    "a bound without a clip": (small(skip={"high": 1}), "high"),
    "an unread node": (small(extra=[node("idle", "add", "skip", "skip")]), "idle"),
    **{f"no {key}": (small(metadata={key: None}), key) for key in KEYS},
    **{f"an unknown {key}": (small(metadata={key: "novel"}), "novel") for key in KEYS[:-1]},
    "scale 0": (small(metadata={"scale": "0"}), "scale"),
    "scale 17": (small(metadata={"scale": "17"}), "scale"),
    "no JSON": (small(metadata={"graph": "[{"}), "graph"),
    "no array": (small(metadata={"graph": "{}"}), "graph"),
    "no nodes": (({}, graph_metadata([])), "graph"),
    "an unknown op": (small(skip={"op": "divide"}), "divide"),
    "an unknown ending": (small(conv1={"ending": "gelu"}), "gelu"),
    "no name": (small(skip={"name": None}), "name"),
    "an empty name": (small(skip={"name": ""}), "name"),
    "too long a name": (small(skip={"name": "n" * 49}), "48"),
    "the input's name": (small(skip={"name": "input"}), "name input"),
    "a name used twice": (small(extra=[node("skip", "add", "skip", "skip")]), "skip"),
    "reading itself": (small(skip={"inputs": ["conv1", "skip"]}), "cycle"),
    "reading a later node": (small(conv1={"inputs": ["conv2"]}), "cycle"),
    "a missing input": (small(skip={"inputs": ["conv1", "absent"]}), "absent"),
    "no inputs": (small(conv1={"inputs": []}), "conv1"),
    "three terms": (small(skip={"inputs": ["conv1"] * 3}), "skip"),
    "no weight": (small(tensors={"conv1.weight": None}), "conv1.weight"),
    "no bias": (small(tensors={"conv1.bias": None}), "conv1.bias"),
    "no constant": (small(skip={"inputs": ["conv1"]}), "skip.constant"),
    "no slope": (small(conv1={"ending": "leaky_relu"}), "slope"),
    "a slope in words": (small(conv1={"ending": "leaky_relu", "slope": "0.1"}), "slope"),
    "a vast slope": (small(conv1={"ending": "leaky_relu", "slope": 1e300}), "slope"),
    "no slopes": (small(conv1={"ending": "prelu"}), "conv1.slope"),
    "no bound": (small(conv1={"ending": "clip", "low": 0}), "high"),
    "crossed bounds": (small(conv1={"ending": "clip", "low": 1, "high": 0}), "low"),
    "too few slopes": (
        small(conv1={"ending": "prelu"}, tensors={"conv1.slope": zeros(1)}),
        "conv1.slope",
    ),
    "too few constants": (
        small(skip={"inputs": ["conv1"]}, tensors={"skip.constant": zeros(4)}),
        "skip.constant",
    ),
    "too few biases": (small(tensors={"conv1.bias": zeros(4)}), "conv1.bias"),
    "too few gains": (small(tensors={"input.gain": zeros(1)}), "input.gain"),
    "too many offsets": (small(tensors={"input.offset": zeros(4)}), "input.offset"),
    "unequal terms": (small(skip={"inputs": ["conv1", "input"]}), "skip"),
    "the wrong inputs": (small(tensors=layer("conv2", 12, 6)), "conv2"),
    "luma for an RGB layer": (small(metadata={"input": "luma"}), "conv1"),
    "the wrong outputs": (small(tensors=layer("conv2", 4, 5)), "12"),
    "cells of an enlargement": (small(metadata={"reads": "enlarged"}), "12"),
    "an even kernel": (small(tensors=layer("conv1", 5, 3, 2)), "conv1"),
    "an oblong kernel": (small(tensors={"conv1.weight": zeros(5, 3, 1, 3)}), "conv1"),
    "a 17x17 kernel": (small(tensors=layer("conv1", 5, 3, 17)), "15"),
    "an infinite bias": (small(tensors={"conv1.bias": zeros(5) + np.inf}), "conv1.bias"),
    "doubles": (small(tensors={"conv1.bias": np.zeros(5)}), "conv1.bias"),
    "9 inputs": (joined(*[2] * 9), "join"),
    "257 nodes": (chain(*[1] * 257), "limit"),
    "a reach of 129": (chain(*[15] * 18, 7), "limit"),
    "257 channels": (joined(257), "limit"),
    "1,025 joined channels": (joined(*[256] * 4, 1), "limit"),
    "too many channels alive": (summed(9), "limit"),
}


def run(tensors, metadata, status):
    write_safetensors("m", tensors, metadata)
    source = save("a.png", photo(3, 2))
    return srcnn(source, "-o", "b.png", "--cpu", "-m", "./m", status=status).stderr


@pytest.mark.parametrize("case", ACCEPTED)
def test_accepted(case):
    assert "warning" not in run(*ACCEPTED[case], status=0)
    assert Path("b.png").exists()


@pytest.mark.parametrize("case", REFUSED)
def test_refused(case):
    model, cause = REFUSED[case]
    assert cause in run(*model, status=1)
    assert not Path("b.png").exists()


def test_a_chain_with_unused_tensors_runs_with_a_warning():
    tensors = random_tensors((3, 3), (5, 1))
    assert "warning" not in run(tensors, model_metadata(), status=0)
    expected = upscale("a.png", "-m", "./m")
    said = run(tensors | {"conv1.slope": zeros(5), "mean": zeros(1)}, model_metadata(), status=0)
    assert "warning" in said and "conv1.slope" in said and "mean" in said
    assert difference(upscale("a.png", "-m", "./m"), expected) == 0
