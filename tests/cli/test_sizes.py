"""Any scale, wrapping, and the limits."""

import os
import pty
import re
import select
import struct
import subprocess
import time
import zlib
from pathlib import Path

import numpy as np
import pytest
from marks import if_full, if_thorough
from PIL import Image
from support import (
    ROOT,
    all_shown,
    command,
    difference,
    disc,
    environment,
    files_here,
    measuring_memory,
    peak_kilobytes,
    photo,
    pixels,
    psnr,
    save,
    srcnn,
    upscale,
)


@pytest.mark.parametrize(
    ("size", "options", "expected"),
    [
        ((650, 3), "--width 800", (800, 4)),
        ((30, 20), "--height 50", (75, 50)),
        ((30, 20), "--width 90 --height 50", (75, 50)),
        ((30, 20), "--width 60 --height 50", (60, 40)),
        ((300, 2), "--width 10", (10, 1)),
        ((25, 15), "-s 1.1", (28, 17)),
        ((1, 1), "-s 1.2", (1, 1)),
        ((3, 2), "-s 16", (48, 32)),
        ((30, 20), "--width 90 --height 50 --cover", (90, 60)),
        ((30, 20), "--width 60 --height 50 --cover", (75, 50)),
        ((30, 20), "--width 9 --height 9 --cover", (14, 9)),
        ((30, 20), "--width 9 --enlarge-only", (30, 20)),
        ((30, 20), "--width 60 --enlarge-only", (60, 40)),
        ((30, 20), "--width 25 --height 40 --enlarge-only", (30, 20)),
        ((30, 20), "--width 25 --height 40 --enlarge-only --cover", (60, 40)),
        ((30, 20), "--width 1cm --width 45", (45, 30)),
        ((30, 20), "--width 1IN --height 5.08mm", (90, 60)),
    ],
)
def test_result_sizes(size, options, expected):
    assert upscale(save("a.png", photo(*size)), *options.split()).shape[1::-1] == expected


@pytest.mark.parametrize(
    ("options", "width", "dpi"),
    [
        ("--width 30cm", 3543, 300),
        ("--width 210mm", 2480, 300),
        ("--width 8in --dpi 150", 1200, 150),
        ("--dpi 150 --width 8.5in --strip", 1275, 150),
        ("--width 1in --enlarge-only", 600, 600),
        ("--width 1in --enlarge-only --dpi 200", 600, 200),
        ("-s 4 --dpi scale", 2400, 400),
        ("--width 300 --dpi scale", 300, 50),
        ("--dpi 72", 1200, 72),
        ("", 1200, 100),
    ],
)
@pytest.mark.parametrize("extension", ["bmp", *if_full("png", "jpg", "tif")])
def test_the_size_on_paper_of_a_six_inch_scan(options, width, dpi, extension):
    source = save("a.bmp", photo(600, 2), dpi=(100, 100))
    srcnn(source, "-o", f"b.{extension}", "--cpu", "-m", "bicubic", *options.split())
    with Image.open(f"b.{extension}") as result:
        assert result.width == width
        assert tuple(map(float, result.info["dpi"])) == pytest.approx((dpi, dpi), abs=0.02)


@pytest.mark.slow
def test_a_shops_folder_is_enlarged_only():
    sizes = [(48, 6), (5, 48), (640, 30), (999, 9), (1000, 20), (1500, 12), (12, 1200)]
    Path("shop").mkdir()
    for index, size in enumerate(sizes):
        save(f"shop/{index}.png", photo(*size))
    srcnn("shop", "--width", 1000, "--height", 1000, "--enlarge-only", "--cpu", "-m", "fast")
    results = [pixels(f"shop_w1000_h1000/{index}.png") for index in range(len(sizes))]
    grown = [(1000, 125), (104, 1000), (1000, 47), (1000, 9)]
    assert [result.shape[1::-1] for result in results] == grown + sizes[4:]
    assert difference(results[5], photo(*sizes[5])) == 0


@pytest.mark.parametrize("scale", [1.2, 1.5, 2, 2.5, 3, 4, 5, 6, 7.3, 9, 16])
def test_a_centred_dot_stays_centred(scale):
    y, x = np.mgrid[-10:11, -10:11]
    source = save("a.png", np.round(60 + 150 * np.exp(-(x**2 + y**2) / 4)))
    weights = np.maximum(upscale(source, "-s", scale) - 80, 0)
    for profile in (weights.sum(0), weights.sum(1)):
        centre = np.average(np.arange(len(profile)) + 0.5, weights=profile)
        assert abs(centre - len(profile) / 2) / scale < 0.03


@pytest.mark.parametrize("width", [7, 20, 59, 100])
def test_plain_resizing_against_numpy(reference, width):
    source = save("a.png", photo(40, 40))
    reference.write_image("b.png", reference.resize(reference.read_image(source), width, width))
    assert difference(upscale(source, "-m", "bicubic", "--width", width), pixels("b.png")) <= 1


@pytest.mark.parametrize(
    ("scale", "passes"),
    [(2.5, [3]), (5, [4]), (5.5, [4, 2]), (12, [4, 3]), (17, [4, 4]), (21, [4, 4, 2])],
)
def test_other_scales_are_native_passes_and_then_bicubic(reference, scale, passes):
    source = save("a.png", photo(*(10, 8) if scale < 16 else (5, 4)))
    exact = reference.read_image(source)
    height, width = (int(side * scale) for side in exact.shape[:2])
    for native in passes:
        exact = reference.upscale(
            exact, reference.read_model(ROOT / f"models/srcnn-x{native}.safetensors")
        )
    reference.write_image("b.png", reference.resize(exact, height, width))
    assert difference(upscale(source, "--width", width), pixels("b.png")) <= 1


@pytest.mark.parametrize("options", ["-m fast", "-m bicubic --wrap"])
def test_one_pixel_grows_hundreds_of_times(options):
    result = upscale(save("a.png", [[(200, 100, 50, 128)]]), "--width", 300, *options.split())
    assert difference(result, np.full((300, 300, 4), (200, 100, 50, 128))) <= 2


@pytest.mark.slow
@pytest.mark.parametrize("scale", [*if_thorough(1.2, 1.5), 2.5, 6])
def test_other_scales_beat_bicubic(shared, reference, scale):
    gains = []
    for path in sorted(shared.glob("eval/set14/x2/hr/*")):
        original = reference.read_image(path)
        height, width = (side - side % 30 for side in original.shape[:2])
        original = original[:height, :width]
        small = reference.resize(original, round(height / scale), round(width / scale))
        reference.write_image("small.png", small)
        ours, plain = (
            reference.luma(
                np.atleast_3d(upscale("small.png", "-s", scale, "-m", model, to="b.ppm"))
            )
            for model in ("srcnn", "bicubic")
        )
        truth = 255 * reference.luma(original)
        gains.append(psnr(ours, truth) - psnr(plain, truth))
    assert len(gains) == 14
    assert np.mean(gains) > 0.5


@pytest.mark.parametrize("scale", [2, 3, 2.5, pytest.param(6, marks=pytest.mark.slow)])
@pytest.mark.parametrize("kind", ["photo", "alpha", "tiny"])
def test_wrap_matches_the_middle_of_a_tiling(kind, scale):
    texture = photo(2, 2) if kind == "tiny" else photo(32, 32)
    if kind == "alpha":
        texture = np.dstack([texture, np.roll(disc()[..., 3], 14, (0, 1))])
    rings, side = 12 if kind == "tiny" else 1, round(len(texture) * scale)
    options = ("-s", scale, "--denoise", "off")  # or only the tiling is large enough to judge
    tiled = np.tile(texture, (2 * rings + 1, 2 * rings + 1, 1))
    tiling = upscale(save("tiling.png", tiled), *options)
    middle = slice(rings * side, (rings + 1) * side)
    wrapped = upscale(save("a.png", texture), *options, "--wrap")
    assert difference(wrapped, tiling[middle, middle]) <= 1


@pytest.mark.parametrize("width", [1, 2, 3, 4, 5, 8])
@pytest.mark.parametrize("mode", ["RGB", "RGBA"])
def test_a_wrapped_shrink_matches_the_middle_of_a_tiling(width, mode):
    texture = photo(24, 24, mode) // np.linspace(1, 4, 24).round()[:, None]
    tiling = upscale(save("tiling.png", np.tile(texture, (5, 5, 1))), "--width", 5 * width)
    middle = slice(2 * width, 3 * width)
    wrapped = upscale(save("a.png", texture), "--width", width, "--wrap")
    assert difference(wrapped, tiling[middle, middle]) <= 1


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
def test_bands_count_towards_the_gigabyte(tool):
    """The sources are tiny, but each job holds 50 MB of bands until its pipe is read."""
    Path("in").mkdir()
    Path("out").mkdir()
    names = [f"{index}.ppm" for index in range(24)]
    for name in names:
        Path("in", name).write_bytes(b"P6 2 2 65535\n" + bytes(range(24)))
        os.mkfifo(f"out/{name}")
    unread = {os.open(f"out/{name}", os.O_RDONLY | os.O_NONBLOCK) for name in names}
    arguments = command("in", "-o", "out", "--width", 2900, "-m", "nearest", "--cpu", "-j", 24)
    arguments = [tool("timeout"), "300", *arguments]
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


def test_long_work_shows_progress_on_a_terminal():
    """The work is made long by a reader that lets its pipe fill up."""
    source = save("a.png", photo(1200, 1000))
    screen, terminal = pty.openpty()
    arguments = command(source, "-o", "-", "-f", "ppm", "-m", "bicubic", "--cpu")
    env = environment({"TERM": "xterm"})
    with subprocess.Popen(arguments, stdout=subprocess.PIPE, stderr=terminal, env=env) as child:
        os.close(terminal)
        child.stdout.read(1)
        time.sleep(0.5)
        child.stdout.read()
    shown = all_shown(screen)
    assert re.search(rb"\] +\d+%  \d+:\d\d:\d\d left", shown)
    assert shown.endswith(b"\r\x1b[K")
