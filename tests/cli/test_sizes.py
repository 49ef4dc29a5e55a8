"""Any scale, and wrapping."""

from pathlib import Path

import numpy as np
import pytest
from marks import if_full, if_thorough
from PIL import Image
from support import ROOT, difference, disc, photo, pixels, psnr, save, srcnn, upscale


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
