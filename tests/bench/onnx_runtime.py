"""srcnn on the CPU beside ONNX Runtime.

srcnn is timed as a whole process, from a PPM file to a PPM file; the peer runs the layers alone.
"""

import itertools
import math
import os
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
from onnx import TensorProto, helper, numpy_helper
from peers import (
    HEIGHT,
    MEGAPIXELS,
    WIDTH,
    Model,
    Row,
    built_in_models,
    fastest,
    find_published,
    imported,
)
from safetensors import safe_open

# Rows at a time: strips can keep the maps in the cache.
STRIPS = (32, 128, 360)

# Both files are in fp32, which is what ONNX Runtime is fastest in on a CPU.
COMMUNITY = {"UltraCompact x2": "2x_AnimeJaNai_HD_V3_UltraCompact", "SPAN x4": "4xSPANkendata_fp32"}
SOURCE = (360, 640)  # rows and columns, for those
TILES = (SOURCE, (120, 640), (180, 160), (90, 80))


def onnx_graph(model: Model) -> bytes:
    assert all(layer.slopes is None for layer in model.layers)
    nodes, constants, latest = [], [], "input"
    for index, layer in enumerate(model.layers):
        constants += [numpy_helper.from_array(layer.weight, f"w{index}")]
        constants += [numpy_helper.from_array(layer.bias, f"b{index}")]
        nodes.append(helper.make_node("Conv", [latest, f"w{index}", f"b{index}"], [f"c{index}"]))
        latest = f"c{index}"
        if layer.ending == "relu":
            nodes.append(helper.make_node("Relu", [latest], [f"r{index}"]))
            latest = f"r{index}"
    shape = [1, model.colours, None, None]
    source = helper.make_tensor_value_info("input", TensorProto.FLOAT, shape)
    result = helper.make_tensor_value_info(latest, TensorProto.FLOAT, None)
    graph = helper.make_graph(nodes, "srcnn", [source], [result], constants)
    built = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)
    return bytes(built.SerializeToString())


def onnx_runtime_speed(model: Model, threads: int) -> float:
    """Mpx/s, at the best of several strip heights."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    session = onnxruntime.InferenceSession(onnx_graph(model), options, ["CPUExecutionProvider"])
    maps = model.input_maps()
    rows = int(maps.shape[2] - model.margin)

    def speed(strip: int) -> float:
        feed = {"input": maps[:, :, : strip + model.margin].copy()}
        return MEGAPIXELS * strip / rows / fastest(lambda: session.run(None, feed), repeats=3)

    return max(speed(min(strip, rows)) for strip in STRIPS)


def onnx_runtime_file_speed(path: Path, threads: int) -> float:
    """Mpx/s, at the best of several tile sizes, with and without its blocked memory layout."""
    graph = onnx.load(path)
    weights = {tensor.name: tensor for tensor in graph.graph.initializer}
    kernels = [
        weights[node.input[1]].dims[2] for node in graph.graph.node if node.op_type == "Conv"
    ]
    margin = sum(kernel - 1 for kernel in kernels)
    levels = onnxruntime.GraphOptimizationLevel

    def speed(tile: tuple[int, int], level: object) -> float:
        sides = [t if t == whole else t + margin for t, whole in zip(tile, SOURCE, strict=True)]
        shape = (1, 3, *sides)
        for dimension, side in zip(
            graph.graph.input[0].type.tensor_type.shape.dim, shape, strict=True
        ):
            dimension.dim_value = side  # it optimises further for a known size
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        options.graph_optimization_level = level
        options.add_session_config_entry("session.set_denormal_as_zero", "1")
        session = onnxruntime.InferenceSession(
            graph.SerializeToString(), options, ["CPUExecutionProvider"]
        )
        feed = {"input": np.random.default_rng(0).random(shape, dtype=np.float32)}
        scale = int(session.run(None, feed)[0].shape[2]) // sides[0]
        return (
            math.prod(tile) * scale**2 / 1e6 / fastest(lambda: session.run(None, feed), repeats=3)
        )

    settings = itertools.product(TILES, (levels.ORT_ENABLE_ALL, levels.ORT_ENABLE_EXTENDED))
    return max(itertools.starmap(speed, settings))


def srcnn_speed(srcnn: str, model: Path, size: tuple[int, int], threads: int, kernel: str) -> float:
    height, width = size
    with safe_open(model, "np") as file:
        megapixels = width * height * int(file.metadata()["scale"]) ** 2 / 1e6
    pixels = np.random.default_rng(0).bytes(width * height * 3)
    with tempfile.TemporaryDirectory() as folder:
        source, result = Path(folder, "source.ppm"), Path(folder, "result.ppm")
        source.write_bytes(b"P6 %d %d 255\n" % (width, height) + pixels)
        command = [srcnn, str(source), "-o", str(result), "-m", str(model)]

        def run() -> None:
            result.unlink(missing_ok=True)
            subprocess.run(
                [*command, "--cpu", "--quiet", "-j", str(threads)],
                check=True,
                env=os.environ | {"SRCNN_CPU_KERNEL": kernel},
            )

        return megapixels / fastest(run, repeats=3)


def model_rows(
    srcnn: str, name: str, model: Path, size: tuple[int, int], peer: Callable[[int], float]
) -> Iterator[Row]:
    for threads in (1, 2):
        theirs = peer(threads)
        ours = [srcnn_speed(srcnn, model, size, threads, kernel) for kernel in ("avx2", "")]
        cells = [f"{speed:.2f} ({speed / theirs:.2f}x)" for speed in ours]
        yield [name, str(threads), f"{theirs:.2f}", *cells]


def community_rows(srcnn: str) -> Iterator[Row]:
    for name, stem in COMMUNITY.items():
        if published := find_published(f"{stem}.onnx"):
            with imported(published) as model:
                peer = partial(onnx_runtime_file_speed, published)
                yield from model_rows(srcnn, name, model, SOURCE, peer)


def table(srcnn: str) -> Iterator[Row]:
    yield ["Mpx/s", "Threads", f"ONNX Runtime {onnxruntime.__version__}", "srcnn, AVX2", "srcnn"]
    for name, model in built_in_models():
        size = (HEIGHT // model.scale, WIDTH // model.scale)
        yield from model_rows(srcnn, name, model.path, size, partial(onnx_runtime_speed, model))
    yield from community_rows(srcnn)
