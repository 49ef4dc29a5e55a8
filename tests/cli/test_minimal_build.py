"""A build with stb alone does the main job, and says what it lacks."""

from pathlib import Path

import numpy as np
import pytest
from handmade import written
from PIL import Image
from support import photo, pixels, save, srcnn, swapped_profile

pytestmark = pytest.mark.minimal


@pytest.mark.parametrize(
    ("extension", "package"), [("webp", "libwebp-dev"), ("tif", "libtiff-dev")]
)
def test_a_missing_format_names_its_package(extension, package):
    assert package in srcnn(save(f"a.{extension}", photo()), "--cpu", status=1).stderr
    assert package in srcnn(save("a.png", photo()), "-f", extension, status=2).stderr


@pytest.mark.parametrize(
    ("start", "package"),
    [
        (b"\0\0\0\x18ftypheic", "libheif-dev"),
        (b"\0\0\0\x18ftypavif", "libavif-dev"),
        (b"\xff\x0a", "libjxl-dev"),
    ],
)
def test_a_phones_format_names_its_package(start, package):
    assert package in srcnn(written("a", start + bytes(40)), "--cpu", status=1).stderr


def test_a_gif_gives_its_first_frame_and_names_the_packages():
    frames = [Image.new("RGB", (6, 4), colour) for colour in ("red", "blue")]
    frames[0].save("a.gif", save_all=True, append_images=frames[1:])
    assert "frames was read; install libgif-dev" in srcnn("a.gif", "--cpu").stderr
    assert (pixels("a_x2.png") == (255, 0, 0)).all()
    assert "libimagequant-dev" in srcnn("a.gif", "-f", "gif", status=2).stderr


@pytest.mark.parametrize("extension", ["jpg", "png"])
def test_what_is_lost_is_named(extension):
    exif = Image.Exif()
    exif[0x10F] = "Acme"
    source = save(
        f"a.{extension}", photo(), icc_profile=swapped_profile(), exif=exif, dpi=(300, 300)
    )
    said = srcnn(source, "--cpu").stderr
    for loss in ("profile is lost", "liblcms2-dev", "EXIF is lost", "resolution is lost"):
        assert loss in said
    srcnn(source, "-o", "b.png", "--cpu", "--strict", status=1)


def test_lost_bits_are_named():
    Image.fromarray(np.full((4, 4), 1000, np.uint16)).save("a.png")
    Path("b.pgm").write_bytes(b"P5 1 1 65535\n\1\2")
    for source in ("a.png", "b.pgm"):
        assert "16 bits are lost; install" in srcnn(source, "-o", "c.png", "--cpu").stderr


def test_a_video_names_its_package():
    Path("a.mp4").write_bytes(b"\0\0\0\x10ftypisom\0\0\2\0")
    Path("a.y4m").write_bytes(b"YUV4MPEG2 W2 H2\nFRAME\n123456")
    assert "lacks MP4; install libavfilter-dev" in srcnn("a.mp4", "--cpu", status=1).stderr
    assert "libavfilter-dev" in srcnn("a.y4m", "-f", "mkv", status=2).stderr
    srcnn("a.y4m", "--cpu")
