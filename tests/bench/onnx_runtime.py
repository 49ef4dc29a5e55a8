"""srcnn on the CPU beside ONNX Runtime.

srcnn is timed as a whole process, from a PPM file to a PPM file; the peer runs the layers alone.
"""

import os
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import onnxruntime
from onnx import TensorProto, helper, numpy_helper
from peers import HEIGHT, MEGAPIXELS, WIDTH, Model, Row, built_in_models, fastest

# Rows at a time: strips can keep the maps in the cache.
STRIPS = (32, 128, 360)


def onnx_graph(model: Model) -> bytes:
    nodes, constants, latest = [], [], "luma"
    for index, (weight, bias) in enumerate(model.layers):
        constants += [numpy_helper.from_array(weight, f"w{index}")]
        constants += [numpy_helper.from_array(bias, f"b{index}")]
        nodes.append(helper.make_node("Conv", [latest, f"w{index}", f"b{index}"], [f"c{index}"]))
        latest = f"c{index}"
        if index < len(model.layers) - 1:
            nodes.append(helper.make_node("Relu", [latest], [f"r{index}"]))
            latest = f"r{index}"
    source = helper.make_tensor_value_info("luma", TensorProto.FLOAT, [1, 1, None, None])
    result = helper.make_tensor_value_info(latest, TensorProto.FLOAT, None)
    graph = helper.make_graph(nodes, "srcnn", [source], [result], constants)
    built = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)
    return bytes(built.SerializeToString())


def onnx_runtime_speed(model: Model, threads: int) -> float:
    """Mpx/s, at the best of several strip heights."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    session = onnxruntime.InferenceSession(onnx_graph(model), options, ["CPUExecutionProvider"])
    plane = model.input_plane()
    margin = sum(weight.shape[2] - 1 for weight, _ in model.layers)
    rows = int(plane.shape[2] - margin)

    def speed(strip: int) -> float:
        feed = {"luma": plane[:, :, : strip + margin].copy()}
        return MEGAPIXELS * strip / rows / fastest(lambda: session.run(None, feed), repeats=3)

    return max(speed(min(strip, rows)) for strip in STRIPS)


def srcnn_speed(srcnn: str, model: Model, threads: int, kernel: str) -> float:
    width, height = WIDTH // model.scale, HEIGHT // model.scale
    pixels = np.random.default_rng(0).bytes(width * height * 3)
    with tempfile.TemporaryDirectory() as folder:
        source, result = Path(folder, "source.ppm"), Path(folder, "result.ppm")
        source.write_bytes(b"P6 %d %d 255\n" % (width, height) + pixels)
        command = [srcnn, str(source), "-o", str(result), "-m", str(model.path)]

        def run() -> None:
            result.unlink(missing_ok=True)
            subprocess.run(
                [*command, "--cpu", "--quiet", "-j", str(threads)],
                check=True,
                env=os.environ | {"SRCNN_CPU_KERNEL": kernel},
            )

        return MEGAPIXELS / fastest(run, repeats=3)


def table(srcnn: str) -> Iterator[Row]:
    yield ["Mpx/s", "Threads", f"ONNX Runtime {onnxruntime.__version__}", "srcnn, AVX2", "srcnn"]
    for name, model in built_in_models():
        for threads in (1, 2):
            theirs = onnx_runtime_speed(model, threads)
            ours = [srcnn_speed(srcnn, model, threads, kernel) for kernel in ("avx2", "")]
            cells = [f"{speed:.2f} ({speed / theirs:.2f}x)" for speed in ours]
            yield [name, str(threads), f"{theirs:.2f}", *cells]
