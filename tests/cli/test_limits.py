"""The limits on sizes, and on memory."""

import os
import select
import struct
import subprocess
import zlib
from pathlib import Path

import numpy as np
import pytest
from marks import if_full
from PIL import Image
from support import (
    command,
    files_here,
    find_tool,
    measuring_memory,
    peak_kilobytes,
    photo,
    save,
    srcnn,
    upscale,
)


def claim_size(extension, side):
    """A tiny file whose header says that it is huge."""
    path = save(f"a.{extension}", photo(6, 4), lossless=True)
    data = bytearray(path.read_bytes())
    if extension == "png":
        data[16:24] = struct.pack(">2I", side, side)
        data[29:33] = struct.pack(">I", zlib.crc32(data[12:29]))
    elif extension == "ppm":
        data = data.replace(b"6 4", b"%d %d" % (side, side), 1)
    elif extension == "tif":
        for tag in (256, 257, 278):
            at = data.index(struct.pack("<2HI", tag, 4, 1))
            data[at + 8 : at + 12] = struct.pack("<I", side)
    elif extension == "webp":
        data[21:25] = struct.pack("<I", 0xFFFFFFF)
    else:
        at = {"bmp": 18, "tga": 12, "gif": 6}.get(extension) or data.index(b"\xff\xc0") + 5
        field = struct.pack({"bmp": "<2I", "jpg": ">2H"}.get(extension, "<2H"), side, side)
        data[at : at + len(field)] = field
    path.write_bytes(data)
    return path


@pytest.mark.parametrize(
    "extension", ["png", "jpg", "bmp", "tga", "gif", "ppm", *if_full("tif", "webp")]
)
def test_a_huge_source_is_refused_by_its_header(extension):
    said = srcnn(claim_size(extension, 60000), "--cpu", status=1).stderr
    assert "limit of 250 Mpx" in said and "--max-pixels" in said


def test_the_limit_can_be_moved():
    source = save("a.png", photo(10, 10))
    srcnn(source, "--cpu", "--max-pixels", 99, status=1)
    srcnn(source, "--cpu", "--max-pixels", 100)


@pytest.mark.parametrize(
    ("result", "options", "cause"),
    [
        ("b.jpg", "-s 3", "at most 65500 pixels a side; write PNG"),
        ("b.tga", "-s 3", "at most 65535"),
        pytest.param("b.webp", "-s 1", "at most 16383", marks=pytest.mark.full),
        ("b.png", "--height 7000", "the limit is 16777216 pixels a side"),
        ("b.ppm", "--height 5000", "the limit is 64000 Mpx; raise it with --max-pixels"),
    ],
)
def test_a_result_that_cannot_be_saved_is_refused_before_decoding(result, options, cause):
    Path("a.ppm").write_bytes(b"P6 22000 8 255\n")
    assert cause in srcnn("a.ppm", "-o", result, "--cpu", *options.split(), status=1).stderr
    assert files_here() == ["a.ppm"]


@pytest.mark.slow
@pytest.mark.full
@pytest.mark.parametrize("extension", ["jpg", "png", "tif", "ppm"])
def test_a_large_result_is_never_whole_in_memory(extension):
    Image.new("RGB", (2000, 1500), "teal").save("a.png")
    options = ["-o", f"b.{extension}", "-s", 5, "-m", "bicubic", "--cpu", "-j", 2]
    srcnn("a.png", *options, prefix=measuring_memory())
    assert peak_kilobytes() < 80_000  # the result has 225,000 KB


@pytest.mark.slow
@pytest.mark.parametrize("width", [1, 5])
def test_a_wrapped_shrink_holds_little_more_than_its_source(width):
    Image.new("RGB", (3000, 2000), "teal").save("a.ppm")
    result = upscale("a.ppm", "--width", width, "--wrap", "-j", 2, prefix=measuring_memory())
    assert (result == (0, 128, 128)).all()
    assert peak_kilobytes() < 120_000  # the source has 18,000 KB


@pytest.mark.slow
def test_bands_count_towards_the_gigabyte():
    """The sources are tiny, but each job holds 50 MB of bands until its pipe is read."""
    Path("in").mkdir()
    Path("out").mkdir()
    names = [f"{index}.ppm" for index in range(24)]
    for name in names:
        Path("in", name).write_bytes(b"P6 2 2 65535\n" + bytes(range(24)))
        os.mkfifo(f"out/{name}")
    unread = {os.open(f"out/{name}", os.O_RDONLY | os.O_NONBLOCK) for name in names}
    arguments = command("in", "-o", "out", "--width", 2900, "-m", "nearest", "--cpu", "-j", 24)
    arguments = [find_tool("timeout"), "300", *arguments]
    with subprocess.Popen([*measuring_memory(), *arguments]) as child:
        while unread and child.poll() is None:
            stalled = set()
            while more := select.select(unread - stalled, [], [], 0.3)[0]:
                stalled.update(more)
            for pipe in stalled:
                os.set_blocking(pipe, True)
                while os.read(pipe, 1 << 20):
                    pass
                os.close(pipe)
            unread -= stalled
    assert child.returncode == 0
    assert peak_kilobytes() < 1_000_000


@pytest.mark.slow
@pytest.mark.full
def test_a_decoder_counts_towards_the_gigabyte():
    """Each takes twice its pixels' 36 MB to decode."""
    Path("in").mkdir()
    save("a.jpg", np.zeros((3000, 4000, 3), np.uint8), progressive=True, subsampling=0)
    for index in range(24):
        os.link("a.jpg", f"in/{index}.jpg")
    srcnn("in", "--width", 40, "-m", "nearest", "--cpu", "-j", 24, prefix=measuring_memory())
    assert peak_kilobytes() < 1_150_000
