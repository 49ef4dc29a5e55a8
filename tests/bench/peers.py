"""What the peer scripts share: model files, srcnn's own benchmark, and the way to time."""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors import safe_open

ROOT = Path(__file__).resolve().parents[2]
SHARED = Path(os.environ.get("SRCNN_SHARED", ROOT.parent / "shared"))
ENDINGS = ("none", "relu", "prelu")
WIDTH, HEIGHT = 3840, 2160
MEGAPIXELS = WIDTH * HEIGHT / 1e6

Floats = NDArray[np.float32]
Row = list[str]


@dataclass(frozen=True)
class Layer:
    weight: Floats
    bias: Floats
    ending: str  # none, relu or prelu
    slopes: Floats | None = None


@dataclass(frozen=True)
class Model:
    """A chain of convolutions."""

    path: Path
    scale: int
    reads_enlarged: bool
    layers: list[Layer]

    @property
    def colours(self) -> int:
        return int(self.layers[0].weight.shape[1])

    @property
    def margin(self) -> int:
        """What all the kernels take off a side, unless they pad."""
        return sum(layer.weight.shape[2] - 1 for layer in self.layers)

    def input_maps(self, with_margin: bool = True) -> Floats:
        """What the network reads for one result."""
        cell = 1 if self.reads_enlarged else self.scale
        margin = self.margin if with_margin else 0
        shape = (1, self.colours, HEIGHT // cell + margin, WIDTH // cell + margin)
        return np.random.default_rng(0).random(shape, dtype=np.float32)


def endings_of_chain(graph: str) -> dict[str, str]:
    endings = {}
    latest = "input"
    for node in json.loads(graph):
        ending = node.get("ending", "none")
        if (node["op"], node["inputs"]) != ("conv", [latest]) or ending not in ENDINGS:
            raise ValueError(f"the peers run only chains of convolutions, which {node} breaks")
        latest = node["name"]
        endings[latest] = ending
    return endings


def read_model(path: Path) -> Model:
    with safe_open(path, "np") as file:
        metadata = file.metadata()
        names = file.keys()
        tensors = {name: file.get_tensor(name).astype(np.float32) for name in names}
    if metadata["format"] == "srcnn/1":
        count = len(tensors) // 2
        endings = {f"conv{n}": "relu" if n < count else "none" for n in range(1, count + 1)}
        reads_enlarged = metadata["upsample"] == "bicubic"
    else:
        endings = endings_of_chain(metadata["graph"])
        reads_enlarged = metadata["reads"] == "enlarged"
    layers = [
        Layer(
            tensors[f"{name}.weight"], tensors[f"{name}.bias"], ending, tensors.get(f"{name}.slope")
        )
        for name, ending in endings.items()
    ]
    return Model(path, int(metadata["scale"]), reads_enlarged, layers)


def built_in_models() -> list[tuple[str, Model]]:
    names = ("srcnn", "fast", "best")
    return [(f"`{name}`", read_model(ROOT / f"models/{name}-x3.safetensors")) for name in names]


@contextmanager
def imported(published: Path) -> Iterator[Path]:
    """A published model as a file of srcnn's."""
    with tempfile.TemporaryDirectory() as folder:
        model = Path(folder, "model.safetensors")
        importer = ROOT / "models/importing/import_model.py"
        subprocess.check_output([sys.executable, importer, published, "-o", model])
        yield model


def find_published(file_name: str) -> Path | None:
    path = SHARED / "published/community" / file_name
    if path.exists():
        return path
    print(f"A model is left out, for want of {path}", file=sys.stderr)
    return None


def beside(ours: float, theirs: float) -> str:
    return f"{theirs:.0f} ({ours / theirs:.2f}x)"


def bench(srcnn: str, model: Model, *options: str) -> dict[str, Any]:
    command = [srcnn, "bench", "--json", "-m", str(model.path), *options]
    command += ["--width", str(WIDTH), "--height", str(HEIGHT)]
    figures: dict[str, Any] = json.loads(subprocess.check_output(command))
    return figures


def fastest(run: Callable[[], object], repeats: int) -> float:
    """Seconds for the best of several runs, after one to warm up."""
    run()
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        run()
        times.append(time.perf_counter() - start)
    return min(times)
