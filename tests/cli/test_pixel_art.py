"""-m nearest, and the hint that tells of it."""

from pathlib import Path

import numpy as np
import pytest
from handmade import deep_pnm
from PIL import Image, ImageDraw
from support import ROOT, SAMPLE, difference, photo, save, srcnn, upscale

HINT = "-m nearest"


def sprite(ground=(90, 160, 250, 255), block=1):
    image = Image.new("RGBA", (24, 20), ground)
    pen = ImageDraw.Draw(image)
    pen.ellipse((3, 2, 20, 17), fill="gold", outline="black")
    pen.arc((7, 6, 16, 14), 20, 160, fill="maroon")
    pen.point([(9, 7), (14, 7)], fill="navy")
    return np.asarray(image).repeat(block, 0).repeat(block, 1)


def thumbnail(side):
    with Image.open(SAMPLE) as image:
        return image.resize((side, side), Image.LANCZOS)


def window(width, height, smooth):
    """Few colours, flat panels and small text."""
    image = Image.new("RGB", (width, height), "white")
    pen = ImageDraw.Draw(image)
    pen.rectangle((0, 0, width, 14), fill="silver")
    for y in range(2, height, 16):
        pen.text((4, y), f"{y}: The quick brown fox jumps over the lazy dog", fill="black")
    return image.reduce(2) if smooth else image


def hints(*arguments):
    return srcnn(*arguments, "-o", "out/", "--overwrite", "--cpu").stderr.count(HINT)


@pytest.mark.parametrize("width", [24, 48, 72, 36, 61, 10, 1, 600])
@pytest.mark.parametrize("options", [[], ["--wrap"]])
def test_each_pixel_is_the_one_under_its_centre(width, options):
    source = np.dstack([photo(), photo(mode="L") // 100 * 127])
    result = upscale(save("a.png", source), "-m", "nearest", "--width", width, *options)
    rows, columns = (
        (2 * np.arange(new) + 1) * old // (2 * new)
        for old, new in zip(source.shape[:2], result.shape[:2], strict=True)
    )
    assert result.shape[1] == width
    assert difference(result, source[rows][:, columns]) == 0


def test_every_16_bit_level_survives():
    levels = np.arange(65536, dtype=">u2").reshape(256, 256)
    found = srcnn("-", "-m", "nearest", "--cpu", input=deep_pnm(levels))
    assert found.stdout.endswith(levels.repeat(2, 0).repeat(2, 1).tobytes())


@pytest.mark.parametrize(
    "art",
    [sprite()[..., :3], sprite(ground=(0, 0, 0, 0)), sprite(block=20)[5:, 3:], sprite()[..., 1]],
    ids=["opaque", "cut out", "enlarged and cropped", "grey"],
)
def test_pixel_art_gets_the_hint(art):
    assert hints(save("a.png", art), "-m", "bicubic", "--strict") == 1


@pytest.mark.threads
def test_a_run_gives_the_hint_once_and_only_where_it_helps():
    Path("in").mkdir()
    for index in range(8):
        save(f"in/{index}.png", sprite())
    assert hints("in", "-j", 4) == 1
    for options in ("-m nearest", "--quiet", "-s 1", "--width 12"):
        assert hints("in", *options.split()) == 0


def test_photographs_and_screenshots_get_no_hint():
    pictures = [window(640, 400, smooth=False), window(400, 200, smooth=True)]
    for small in map(thumbnail, (16, 32, 100)):
        pictures += [small, small.convert("L"), small.convert("P"), small.quantize(16)]
    Path("in").mkdir()
    for index, picture in enumerate(pictures):
        picture.save(f"in/{index}.png")
    assert hints("in", ROOT / "samples", "-m", "bicubic", "-s", 1.1, "-f", "bmp") == 0
