"""A piped picture is measured by its header, while the rest has yet to come."""

import subprocess

import numpy as np
import pytest
from handmade import encoded, jpeg, pam, segment, tiff_block, written
from marks import if_full
from support import command, difference, environment, pixels, srcnn, upscale

NOISE = np.random.default_rng(0).integers(0, 256, (400, 500, 3))
TIFF_TAGS = {256: 500, 257: 400, 258: 8, 262: 1, 273: 1000, 279: 200_000}
STARTS = {
    **{kind: encoded(kind, NOISE)[:1200] for kind in ("jpeg", "gif", "bmp", "tga", "ppm")},
    "png": encoded("png", NOISE)[:33],
    "pam": pam(NOISE, "RGB")[:100],
    "jpeg after 200 kB": jpeg(*[segment(0xE5, bytes(50_000))] * 4, samples=NOISE)[:201_000],
    "webp": encoded("webp", NOISE)[:40],
    "tiff": tiff_block({tag: ("I", [value]) for tag, value in TIFF_TAGS.items()}),
}


@pytest.mark.parametrize(
    "kind", [*(kind for kind in STARTS if kind not in ("webp", "tiff")), *if_full("webp", "tiff")]
)
def test_the_refusal_does_not_wait_for_the_pixels(kind):
    arguments = command("-", "-o", "b.png", "--cpu", "--max-pixels", 100_000)
    pipes = {"stdin": subprocess.PIPE, "stderr": subprocess.PIPE, "bufsize": 0}
    with subprocess.Popen(arguments, env=environment(), **pipes) as process:
        process.stdin.write(STARTS[kind])
        assert process.wait(timeout=120) == 1
        assert b"500x400 is over the limit" in process.stderr.read()


def test_a_picture_of_many_reads_arrives_whole():
    data = encoded("bmp", NOISE)
    srcnn("-", "-o", "b.png", "-s", 1, "--cpu", input=data)
    assert difference(pixels("b.png"), NOISE) == 0
    with written("a", b"skipped" + data).open("rb", buffering=0) as stream:
        stream.read(7)
        assert difference(upscale("-", "-s", 1, stdin=stream), NOISE) == 0
