"""What the peer scripts share: model files, srcnn's own benchmark, and the way to time."""

import json
import subprocess
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from safetensors import safe_open

ROOT = Path(__file__).resolve().parents[2]
WIDTH, HEIGHT = 3840, 2160
MEGAPIXELS = WIDTH * HEIGHT / 1e6

Floats = NDArray[np.float32]
Row = list[str]


@dataclass(frozen=True)
class Model:
    path: Path
    scale: int
    reads_enlarged: bool
    layers: list[tuple[Floats, Floats]]

    def input_plane(self, with_margin: bool = True) -> Floats:
        """What the network reads for one result."""
        cell = 1 if self.reads_enlarged else self.scale
        margin = sum(weight.shape[2] - 1 for weight, _ in self.layers) if with_margin else 0
        shape = (1, 1, HEIGHT // cell + margin, WIDTH // cell + margin)
        return np.random.default_rng(0).random(shape, dtype=np.float32)


def read_model(path: Path) -> Model:
    with safe_open(path, "np") as file:
        metadata = file.metadata()
        layers = [
            (
                file.get_tensor(f"conv{number}.weight").astype(np.float32),
                file.get_tensor(f"conv{number}.bias").astype(np.float32),
            )
            for number in range(1, len(file.keys()) // 2 + 1)
        ]
    return Model(path, int(metadata["scale"]), metadata["upsample"] == "bicubic", layers)


def built_in_models() -> list[tuple[str, Model]]:
    names = ("srcnn", "fast", "best")
    return [(f"`{name}`", read_model(ROOT / f"models/{name}-x3.safetensors")) for name in names]


def beside(ours: float, theirs: float) -> str:
    return f"{theirs:.0f} ({ours / theirs:.2f}x)"


def bench(srcnn: str, model: Model, *options: str) -> dict[str, float]:
    command = [srcnn, "bench", "--json", "-m", str(model.path), *options]
    command += ["--width", str(WIDTH), "--height", str(HEIGHT)]
    figures: dict[str, float] = json.loads(subprocess.check_output(command))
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
