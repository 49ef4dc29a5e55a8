"""Whole runs on video from 1080p to 4K, beside the pipe alone and beside ffmpeg."""

import os
import statistics
import subprocess
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from batch import RUNS, mosaic
from peers import Row

FRAMES = int(os.environ.get("SRCNN_BENCH_FRAMES", 300))

THROUGH_PIPES = 'cat hd.y4m | "$0" - -s 2 -o - --quiet | cat >/dev/null'
PIPE_ALONE = "cat 4k.y4m | cat >/dev/null"
FILE_TO_FILE = '"$0" hd.mp4 -o 4k.mp4 -s 2 --quiet'
FFMPEG = "ffmpeg -v error -nostdin -y"
FFMPEG_BICUBIC = f"{FFMPEG} -i hd.mp4 -vf scale=3840:2160:flags=bicubic -crf 16 -c:a copy 4k.mp4"


def table(srcnn: str) -> Iterator[Row]:
    def seconds(script: str) -> float:
        start = time.perf_counter()
        shell = ["bash", "-o", "pipefail", "-c", script, os.path.abspath(srcnn)]
        subprocess.run(shell, check=True, cwd=work)
        return time.perf_counter() - start

    def compare(title: str, ours: str, peer: str, theirs: str) -> Row:
        """They take turns, so that a change in the machine's load falls on both."""
        pairs = [(seconds(ours), seconds(theirs)) for _ in range(RUNS)]
        own, other = (FRAMES / statistics.median(times) for times in zip(*pairs, strict=True))
        return [title, f"{own:.1f}", f"{peer}: {other:.1f} ({own / other:.2f}x)"]

    yield [f"Frames a second, on {os.cpu_count()} cores", "srcnn", "Peer"]
    with tempfile.TemporaryDirectory() as work:
        mosaic(2520, 1120, 0).save(Path(work) / "wide.png")
        pan = "crop=1920:1080:2*n:n/8,format=yuv420p"
        seconds(f"{FFMPEG} -loop 1 -i wide.png -vf {pan} -frames:v {FRAMES} hd.y4m")
        seconds(f"{FFMPEG} -i hd.y4m -f lavfi -i sine -shortest hd.mp4")
        seconds('"$0" hd.y4m -o 4k.y4m -m nearest --cpu --quiet')
        seconds(f"{FILE_TO_FILE} --first-frame")  # compiles the shaders
        yield compare("Y4M through pipes", THROUGH_PIPES, "`cat` of the result", PIPE_ALONE)
        yield compare("MP4 to MP4", FILE_TO_FILE, "ffmpeg's bicubic", FFMPEG_BICUBIC)
