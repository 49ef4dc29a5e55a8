"""Whole runs: a folder of JPEGs, beside a threaded PyTorch and Pillow script."""

import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from peers import ROOT, Row, beside, fastest
from PIL import Image, ImageOps

HERE = Path(__file__).resolve().parent
SCALE, COUNT, RUNS = 3, 300, 5


def mosaic(width: int, height: int, seed: int) -> Image.Image:
    """The samples at their own sharpness: one of them blown up would be too easy to encode."""
    parts = [
        Image.open(ROOT / "samples" / name) for name in ("cat.jpg", "coffee.jpg", "astronaut.png")
    ]
    row = np.hstack([np.asarray(ImageOps.fit(part, (420, 280))) for part in parts])
    whole = np.roll(np.tile(row, (4, 2, 1)), (7 * seed, 31 * seed), (0, 1))
    return Image.fromarray(whole[:height, :width])


def timed(command: list[str]) -> float:
    start = time.perf_counter()
    subprocess.run(command, check=True)
    return time.perf_counter() - start


def folder_speeds(srcnn: str, work: Path, count: int) -> tuple[float, float]:
    """Median Mpx/s of srcnn and of the peer, each from the start of its process to the end."""
    sources, results = work / "sources", work / "results"
    sources.mkdir()
    with ThreadPoolExecutor() as threads:
        list(
            threads.map(
                lambda n: mosaic(1280, 720, n).save(sources / f"{n}.jpg", quality=92), range(count)
            )
        )
    model = ROOT / f"models/srcnn-x{SCALE}.safetensors"
    speeds = []
    for command in (
        [srcnn, str(sources), "-o", str(results), "-s", str(SCALE), "--quiet"],
        [sys.executable, str(HERE / "pytorch_folder.py"), str(model), str(sources), str(results)],
    ):
        times = []
        for _ in range(RUNS):
            results.mkdir()
            times.append(timed(command))
            assert len(os.listdir(results)) == count
            shutil.rmtree(results)
        speeds.append(count * 1280 * 720 * SCALE**2 / 1e6 / statistics.median(times))
    return speeds[0], speeds[1]


def start_up(srcnn: str, work: Path) -> Iterator[Row]:
    def milliseconds(*arguments: object) -> str:
        command = [srcnn, *map(str, arguments)]
        return f"{1e3 * fastest(lambda: subprocess.check_output(command), repeats=5):.0f} ms"

    large, small, result = work / "large.jpg", work / "small.jpg", work / "result.jpg"
    mosaic(1280, 720, 0).save(large, quality=92)
    mosaic(64, 64, 0).save(small, quality=92)
    bare = f"a bare context: {milliseconds('--list-devices')}"
    yield ["One 1280x720 JPEG at x3", milliseconds(large, "-o", result, "-s", 3, "--quiet"), bare]
    yield ["One 64x64 JPEG, `--cpu`", milliseconds(small, "-o", result, "--cpu", "--quiet"), ""]


def table(srcnn: str) -> Iterator[Row]:
    yield [f"Whole runs, on {os.cpu_count()} cores", "srcnn", "Peer"]
    with tempfile.TemporaryDirectory() as work:
        yield from start_up(srcnn, Path(work))
        timed([srcnn, str(ROOT / "samples/text.png"), "-o", os.devnull, "--quiet"])  # compiles
        ours, theirs = folder_speeds(srcnn, Path(work), COUNT)
        yield [
            f"{COUNT} JPEGs of 1280x720 at x3",
            f"{ours:.0f} Mpx/s",
            f"PyTorch: {beside(ours, theirs)}",
        ]
