"""srcnn's writers on one thread, beside stb's and libjpeg-turbo's own program."""

import re
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

from batch import mosaic
from peers import MEGAPIXELS, ROOT, Row, fastest

STB_BUILD = ROOT / "build-minimal/srcnn"


def writing_speed(srcnn: str, source: Path, result: Path) -> float:
    command = [srcnn, str(source), "-o", str(result), "-s", "1", "--cpu", "-j", "1", "-v"]
    said = "".join(
        subprocess.run(command, check=True, capture_output=True, text=True).stderr for _ in range(3)
    )
    return MEGAPIXELS / min(map(float, re.findall(r"encode ([\d.]+)", said)))


def table(srcnn: str) -> Iterator[Row]:
    yield ["Writing", "srcnn", "Peer", "Ratio"]
    with tempfile.TemporaryDirectory() as folder:
        small, source, png, jpeg = (
            Path(folder, name) for name in ("s.ppm", "a.ppm", "a.png", "a.jpg")
        )
        mosaic(1280, 720, 0).save(small)
        subprocess.run([srcnn, small, "-o", source, "-s", "3", "--quiet"], check=True)

        def cell(speed: float, file: Path) -> str:
            return f"{speed:.0f} Mpx/s, {file.stat().st_size / 1e6:.2f} MB"

        ours = writing_speed(srcnn, source, png)
        row = ["PNG", cell(ours, png)]
        theirs = writing_speed(str(STB_BUILD), source, png)
        yield [*row, f"stb: {cell(theirs, png)}", f"{ours / theirs:.2f}x"]

        ours = writing_speed(srcnn, source, jpeg)
        row = ["JPEG", cell(ours, jpeg)]
        cjpeg = ["cjpeg", "-quality", "95", "-sample", "1x1", "-outfile", str(jpeg), str(source)]
        theirs = MEGAPIXELS / fastest(lambda: subprocess.run(cjpeg, check=True), repeats=3)
        yield [*row, f"cjpeg: {cell(theirs, jpeg)}", f"{ours / theirs:.2f}x"]
