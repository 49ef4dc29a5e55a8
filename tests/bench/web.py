"""The npm package under Node beside onnxruntime-web's WebAssembly, each on one thread.

srcnn is timed from RGBA to RGBA; the peer runs the layers alone.
"""

import json
import shutil
import subprocess
from collections.abc import Iterator

from onnx_runtime import onnx_graph
from peers import ROOT, Row, built_in_models

PEER_VERSION = "1.31.1"
BUILD = ROOT / "build-web"
PROJECT = BUILD / "bench"


def install() -> None:
    subprocess.check_output([ROOT / "src/web/build", "pack"])
    PROJECT.mkdir(exist_ok=True)
    shutil.rmtree(PROJECT / "node_modules/srcnn", ignore_errors=True)
    packages = [f"onnxruntime-web@{PEER_VERSION}", *map(str, BUILD.glob("srcnn-*.tgz"))]
    options = ["--prefix", str(PROJECT), "--ignore-scripts", "--no-save"]
    subprocess.check_output(["npm", "install", *options, *packages])
    shutil.copy(ROOT / "tests/bench/web.mjs", PROJECT)


def table(_program: str) -> Iterator[Row]:
    install()
    yield ["Mpx/s", f"onnxruntime-web {PEER_VERSION}", "srcnn"]
    for name, model in built_in_models():
        graph = PROJECT / f"{model.path.stem}.onnx"
        graph.write_bytes(onnx_graph(model))
        job = {
            "model": str(model.path),
            "graph": str(graph),
            "scale": model.scale,
            "cell": 1 if model.reads_enlarged else model.scale,
            "margin": model.margin,
            "colours": model.colours,
        }
        speeds = json.loads(subprocess.check_output(["node", PROJECT / "web.mjs", json.dumps(job)]))
        ours, theirs = speeds["ours"], speeds["theirs"]
        yield [name, f"{theirs:.2f}", f"{ours:.2f} ({ours / theirs:.2f}x)"]
