#!/usr/bin/env python3
"""Whole runs: a folder of JPEGs, beside a threaded PyTorch and Pillow script, and a Y4M stream."""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
SCALE = 3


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
    """Mpx/s of srcnn and of the peer, each from the start of its process to the end."""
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
        results.mkdir()
        speeds.append(count * 1280 * 720 * SCALE**2 / 1e6 / timed(command))
        assert len(os.listdir(results)) == count
        shutil.rmtree(results)
    return speeds[0], speeds[1]


def video_speed(srcnn: str, work: Path, frames: int) -> float:
    """Frames a second from 1080p to 4K, with a pipe at either end."""
    luma, blue, red = mosaic(1920, 1080, 0).convert("YCbCr").split()
    frame = b"FRAME\n" + luma.tobytes() + blue.reduce(2).tobytes() + red.reduce(2).tobytes()
    clip = work / "clip.y4m"
    clip.write_bytes(b"YUV4MPEG2 W1920 H1080 F25:1 Ip C420mpeg2\n" + frame * frames)
    script = 'cat "$1" | "$0" - -s 2 -o - --quiet | cat >/dev/null'
    return frames / timed(["bash", "-o", "pipefail", "-c", script, srcnn, str(clip)])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("srcnn", help="the program")
    parser.add_argument("--count", type=int, default=300, help="of pictures, and of frames")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as work:
        for scale in "23":  # fills the driver's shader cache
            sample = str(ROOT / "samples" / ("text.png" if scale == "2" else "cat.jpg"))
            timed([arguments.srcnn, sample, "-o", os.devnull, "-s", scale, "--quiet"])
        ours, theirs = folder_speeds(arguments.srcnn, Path(work), arguments.count)
        print(f"folder: srcnn {ours:.0f} Mpx/s, PyTorch {theirs:.0f}, ratio {ours / theirs:.2f}")
        rate = video_speed(arguments.srcnn, Path(work), arguments.count)
        print(f"video: {rate:.1f} frames a second")


if __name__ == "__main__":
    main()
