"""The public and reported files that each stand for a kind of harm."""

import json
from pathlib import Path

import numpy as np
import pytest
from decoders import by_ffmpeg, frames_of, visible_difference
from handmade import warnings_of
from PIL import Image
from support import difference, pixels, srcnn, upscale

pytestmark = [pytest.mark.full, pytest.mark.slow]


@pytest.fixture
def harms(shared):
    return shared / "cases/harms"


@pytest.fixture
def odd(shared):
    return shared / "cases/odd"


@pytest.mark.parametrize(
    ("name", "place", "expected"),
    [
        ("lab.tif", (1, 1), [255] * 3),
        ("lab.tif", (30, 14), [128] * 3),
        ("adobe-rgb-by-exif.jpg", (5, 5), [0, 172, 85]),
        ("cicp-p3.png", (3, 3), [0, 101, 47]),
        ("8-bit-map.tif", (3, 3), [200, 100, 50]),
        ("one-bit-alpha.tga", (3, 1), [255, 0, 0, 255]),
        ("one-bit-alpha.tga", (3, 6), [0, 0, 255, 0]),
        ("palette-offset.tga", (3, 1), [255, 0, 0]),
        ("palette-offset.tga", (3, 6), [0, 255, 0]),
    ],
)
def test_pixels(harms, name, place, expected):
    found = upscale(harms / name, "-s", 1, "--strip", "--strict")[place[::-1]]
    assert difference(found, np.array(expected)) <= 1


def test_32_bits_and_colour_under_zero_alpha(harms):
    for name in ("32-bit.tif", "gloss-in-alpha.tga"):
        assert difference(upscale(harms / name, "-s", 1, to=name), pixels(harms / name)) == 0


@pytest.mark.parametrize(
    ("name", "loss", "kept", "gone"),
    [
        ("cicp-pq.png", "", [b"cICP", b"mDCV", b"cLLI"], []),
        ("motion-photo.jpg", "video", [], [b"MotionPhoto", b"Directory"]),
        ("gain-map.jpg", "gain map", [], [b"hdrgm", b"Directory"]),
        ("extended-xmp.jpg", "extension", [b"dc:title"], [b"HasExtendedXMP"]),
        ("maker-note.tif", "maker note", [b"Canon"], [b"Firmware"]),
        ("damaged-xmp.png", "XMP", [], []),
        ("half-a-profile.jpg", "profile", [], [b"ICC_PROFILE"]),
    ],
)
def test_losses(harms, name, loss, kept, gone):
    said = warnings_of(harms / name, name)
    assert loss in said and bool(said) == bool(loss)
    assert [text for text in kept + gone if text in Path(name).read_bytes()] == kept


PANORAMA = {"CroppedAreaImageWidthPixels": 96, "CroppedAreaImageHeightPixels": 64}
PANORAMA |= {"FullPanoWidthPixels": 192, "FullPanoHeightPixels": 96}
PANORAMA |= {"CroppedAreaLeftPixels": 48, "CroppedAreaTopPixels": 16}
FACE = {"RegionAreaX": 0.8125, "RegionAreaY": 0.125, "SubjectArea": "52 12 24 24"}
MAP = {"PixelScale": "5 5 0", "ModelTiePoint": "0 0 0 500000 4000000 0", "ProjectedCSType": 32631}


@pytest.mark.parametrize(
    ("name", "to", "expected"),
    [
        ("panorama.jpg", "b.jpg", PANORAMA),
        ("face-regions.jpg", "b.jpg", FACE),
        ("geo.tif", "b.tif", MAP),
        ("windows-tags.jpg", "b.tif", {"Rating": 5, "XPTitle": "Title", "XPKeywords": "cat"}),
    ],
)
def test_tags(harms, exiftool, name, to, expected):
    assert not warnings_of(harms / name, to)
    found = json.loads(exiftool("-j", "-n", to))[0]
    assert {key: found.get(key) for key in expected} == expected


@pytest.mark.parametrize(
    "name",
    ["0x00-to-0xFF-between-segments.jpg", "g3aoe.tif", "predictor-3-rgb-f32.tif", "rgba.pam"],
)
def test_odd_files_that_imagemagick_reads(odd, rgba16, name):
    srcnn(odd / name, "-o", "b.png", "-s", 1, "--cpu")
    assert difference(rgba16("b.png"), rgba16(odd / name)) <= 1


@pytest.mark.parametrize("name", ["cmap_offset.tga", "16bit.s.tif"])
def test_odd_files_that_pillow_reads(odd, name):
    with Image.open(odd / name) as image:
        expected = np.asarray(image if image.mode == "I" else image.convert("RGB"))
    assert difference(upscale(odd / name, "-s", 1, to=name), expected) == 0


def test_other_odd_files(odd):
    words = np.frombuffer((odd / "b5-unused-cmap.tga").read_bytes()[-32:], "<u2").reshape(4, 4, 1)
    expected = (words[::-1] >> [10, 5, 0] & 31) * 255 // 31  # Pillow shows the palette instead
    assert difference(upscale(odd / "b5-unused-cmap.tga", "-s", 1), expected) == 0
    assert (upscale(odd / "lab-pillow.tif", "-s", 1) == 255).all()
    circle = upscale(odd / "circle-trns-before-plte.png", "-s", 1)
    assert np.array_equal(circle[..., 3] == 0, (circle[..., :3] == (0, 255, 0)).all(-1))
    assert circle[..., 3].min() == 0
    old = odd / "grayscale-old-style-jpeg.tiff"
    Path("strip.jpg").write_bytes(old.read_bytes()[246:])
    assert difference(upscale(old, "-s", 1), pixels("strip.jpg")) == 0
    said = srcnn(odd / "planar-yuv420-jpeg-lzw.tif", "-o", "b.png", "--cpu", status=1).stderr
    assert "subsampled YCbCr in separate planes" in said and "damaged" not in said


FRAMES = """RGBA_10__29x100.heif RGB_12__128x128.heif abc_color_irot_alpha_irot.avif anim.webp
    animated-loop-3.gif animated-webp-supported.webp ball.png blend_op_over_near_transparent.png
    colors-animated-12bpc-keyframes-0-2-3.avif colors-animated-8bpc-alpha-exif-xmp.avif
    cosmos1650_yuv444_10bpc_p3pq.avif cropped_traffic_light.jxl deferred_clear.gif
    dispose_bgnd_transparency.gif dispose_op_background_region.png frame-past-screen.gif
    mixed-disposal.gif mode_16bit.png multipage.tiff no_first_clear.gif orientation6.heic
    orientation6.jxl paris_icc_exif_xmp.avif pq_gradient.jxl profile-and-xmp.gif stray-zero.gif
    zPug_3.heic"""


def unchanged(source):
    result = "a.tif" if source.suffix in (".tiff", ".heic") else "a.png"
    assert not warnings_of(source, result, "-s", 1)
    return frames_of(result)


@pytest.mark.parametrize("name", FRAMES.split())
def test_frames(shared, name):
    source = shared / "cases/frames" / name
    found, expected = unchanged(source), frames_of(source)
    if name.startswith("blend_op"):
        expected.pictures = by_ffmpeg(source, found.pictures[0].shape)
    elif name == "mode_16bit.png":  # which ffmpeg does not blend, and Pillow only in colour
        expected.pictures[1][..., 3] = 255
    elif name == "zPug_3.heic":
        expected.pictures.insert(0, expected.pictures.pop(1))  # the primary one
    for one, other in zip(found.pictures, expected.pictures, strict=True):
        assert visible_difference(one, other) <= 1
    assert found.delays == expected.delays
    assert expected.plays in (found.plays, None)


@pytest.mark.parametrize("name", ["alpha_premultiplied.jxl", "sunset_logo.jxl"])
def test_deep_jpeg_xl(shared, name):
    source = shared / "cases/frames" / name
    (found,) = unchanged(source).pictures
    (expected,) = by_ffmpeg(source, found.shape)
    if "premultiplied" in name:  # as ffmpeg leaves it
        found[..., :3] = np.round(found[..., :3] * found[..., 3:] / 255)
    assert difference(found, expected) <= 2
