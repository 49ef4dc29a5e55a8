"""What is written holds the result, as an independent decoder reads it."""

from pathlib import Path

import numpy as np
import pytest
from decoders import frames_of
from handmade import deep_pnm
from marks import if_full
from PIL import Image
from support import ROOT, difference, disc, output_of, photo, pixels, save, srcnn, upscale

UNCHANGED = ("-m", "bicubic", "-s", 1, "--cpu")


@pytest.mark.full
@pytest.mark.parametrize("extension", ["png", "tif", "bmp", "tga", "webp"])
@pytest.mark.parametrize("channels", [[0], [0, 3], [0, 1, 2], [0, 1, 2, 3]], ids=str)
def test_lossless_outputs(rgba16, extension, channels):
    source = save("a.png", np.dstack([photo(32, 32), disc()[..., 3]])[..., channels].squeeze())
    srcnn(source, "-o", f"b.{extension}", "-q", 100, *UNCHANGED)
    if extension == "tga":  # ImageMagick 6 cannot read its grey with alpha
        assert difference(pixels("b.tga"), pixels(source)) == 0
    else:
        assert difference(rgba16(f"b.{extension}"), rgba16(source)) == 0


@pytest.mark.full
@pytest.mark.parametrize("extension", ["jpg", "png", "tif", "bmp", "tga", "pnm"])
def test_grey_stays_grey_and_rgb_stays_rgb(extension):
    grey = photo(mode="L")
    assert upscale(save("a.png", grey), to=f"b.{extension}").ndim == 2
    assert upscale(save("a.png", np.dstack([grey] * 3)), to=f"b.{extension}").ndim == 3


@pytest.mark.full
def test_a_lossless_webp_stays_lossless():
    source = save("a.webp", photo(), lossless=True)
    assert difference(upscale(source, to="b.webp"), upscale(source)) == 0
    assert difference(upscale(source, "-q", 95, to="b.webp"), upscale(source)) > 0


@pytest.mark.full
@pytest.mark.parametrize("extension", ["png", "tif", "pgm"])
def test_a_16_bit_ramp_keeps_its_levels(backend, rgba16, extension):
    ramp = np.tile(np.arange(20000, 23000), (2, 1))
    Path("a.pgm").write_bytes(deep_pnm(ramp))
    srcnn("a.pgm", "-o", f"b.{extension}", "--backend", backend)
    row = rgba16(f"b.{extension}")[1, :, 0]
    assert len(set(row)) > 2900
    assert np.abs(row - np.linspace(20000, 23000, 6000)).max() < 4


@pytest.mark.full
def test_a_png_of_many_bands_is_sound_on_any_number_of_threads():
    source = save("a.png", photo(1300, 900))
    for threads in (1, 3):
        srcnn(source, "-o", f"{threads}.png", "-m", "bicubic", "--cpu", "-j", threads)
    assert Path("1.png").read_bytes() == Path("3.png").read_bytes()
    assert difference(pixels("1.png"), upscale(source, "-m", "bicubic", to="b.ppm")) == 0
    srcnn("1.png", "-o", "/dev/null", *UNCHANGED)  # libpng checks the checksum that Pillow skips


@pytest.mark.full
@pytest.mark.threads
@pytest.mark.parametrize(
    ("size", "mode", "quality"),
    [
        ((1301, 903), "RGB", 95),
        ((1301, 903), "RGB", 75),
        ((32750, 45), "L", 75),
        ((32750, 45), "RGB", 100),
        ((5, 2100), "RGB", 1),
        ((3, 16), "RGB", 95),
    ],
)
def test_a_jpeg_joined_from_slices_has_the_pixels_of_one_written_whole(size, mode, quality):
    noise = np.random.default_rng(1).integers(0, 256, (*size[::-1], 3), np.uint8)
    Image.fromarray(noise).convert(mode).save("a.pnm", "PPM")
    bicubic = ("-m", "bicubic", "--cpu")
    for threads in (1, 3):
        srcnn("a.pnm", "-o", f"{threads}.jpg", *bicubic, "-q", quality, "-j", threads)
    assert Path("1.jpg").read_bytes() == Path("3.jpg").read_bytes()
    srcnn("a.pnm", "-o", "b.pnm", *bicubic)
    sampling = "4:4:4" if quality > 90 else "4:2:0"
    Image.open("b.pnm").save("whole.jpg", quality=quality, subsampling=sampling)
    assert difference(pixels("1.jpg"), pixels("whole.jpg")) == 0


@pytest.mark.full
def test_a_libjpeg_with_the_defaults_of_mozjpeg():
    code = ROOT / "tests/faults/jpeg_defaults.c"
    output_of("cc", "-D_GNU_SOURCE", "-shared", "-fPIC", code, "-o", "a.so")
    source, library = save("a.png", photo(60, 90)), {"LD_PRELOAD": "./a.so"}
    srcnn(source, "-o", "plain.jpg", "--cpu")
    srcnn(source, "-o", "b.jpg", "--cpu", env=library)
    assert Path("b.jpg").read_bytes() == Path("plain.jpg").read_bytes()
    for habit in ("progressive", "fitted"):
        done = srcnn(
            source, "-o", "c.jpg", "--cpu", env=library | {"JPEG_INSISTS": habit}, status=1
        )
        assert "baseline" in done.stderr and not Path("c.jpg").exists()


@pytest.mark.parametrize("name", ["a.gif", "a.png", *if_full("a.webp", "a.tif")])
def test_a_format_of_one_frame_gets_the_first_and_strict_objects(name):
    frames = [Image.new("RGB", (6, 4), colour) for colour in ("red", "blue")]
    frames[0].save(name, save_all=True, append_images=frames[1:], lossless=True)
    assert "only the first of" in srcnn(name, "-o", "b.bmp", "--cpu").stderr
    assert (pixels("b.bmp")[..., :3] == (255, 0, 0)).all()
    assert "--strict" in srcnn(name, "-o", "c.bmp", "--cpu", "--strict", status=1).stderr
    assert not Path("c.bmp").exists()
    srcnn(name, "-o", "d.png", "--cpu", "--strict", "--first-frame")
    assert len(frames_of("d.png").pictures) == 1
    frames[0].save(name)
    assert "warning" not in srcnn(name, "-o", "c.png", "--cpu", "--strict").stderr
