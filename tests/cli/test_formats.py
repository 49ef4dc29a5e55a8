"""Every ordinary file is read as an independent decoder reads it."""

import struct
import zlib
from pathlib import Path

import numpy as np
import pytest
from handmade import tga
from marks import if_full
from PIL import Image, ImageOps
from support import (
    SHARED,
    difference,
    output_of,
    photo,
    pixels,
    psnr,
    save,
    srcnn,
    srgb_profile,
    upscale,
)

UNCHANGED = ("-m", "bicubic", "-s", 1, "--cpu")
PUBLIC = sorted(
    str(path.relative_to(SHARED / "formats"))
    for path in SHARED.glob("formats/*/*")
    if path.parent.name != "licences"
)


def visible(rgba):
    return np.where(rgba[..., 3:] > 0, rgba, 0)


def assert_reads_like_imagemagick(source, rgba16, levels=0):
    srcnn(source, "-o", "out.png", *UNCHANGED)
    found, expected = visible(rgba16("out.png")), visible(rgba16(source))
    if Path("out.png").read_bytes()[24] == 8:
        found, expected = np.round(found / 257), np.round(expected / 257)
    assert difference(found, expected) <= levels


@pytest.mark.full
@pytest.mark.parametrize("name", PUBLIC or ["none"])
def test_public_files(shared, rgba16, convert, exiftool, name):
    source = shared / "formats" / name
    if "testorig12" in name:
        assert "12-bit JPEG" in srcnn(source, "-o", "out.png", *UNCHANGED, status=1).stderr
    elif convert(f"{source}[0]", "-format", "%[colorspace]", "info:") == b"CMYK":
        conversion = ["-colorspace", "sRGB"]
        if exiftool("-b", "-ICC_Profile", source):
            Path("srgb.icc").write_bytes(srgb_profile())
            conversion = ["-profile", "srgb.icc"]
        srcnn(source, "-o", "out.png", *UNCHANGED)
        assert psnr(rgba16("out.png") / 257, rgba16(source, *conversion) / 257) > 48
    elif name.endswith("webp"):  # ImageMagick 6 ignores a WebP's orientation
        with Image.open(source) as image:
            expected = np.asarray(ImageOps.exif_transpose(image).convert("RGBA"))
        srcnn(source, "-o", "out.png", *UNCHANGED)
        assert difference(visible(rgba16("out.png") // 257), visible(expected)) == 0
    else:  # undoing premultiplied alpha may round either way, by a 16-bit level
        assert_reads_like_imagemagick(source, rgba16, levels=int("RGBa" in name))


@pytest.mark.parametrize(
    "recipe",
    [
        "-type Palette -compress RLE BMP3:a.bmp",
        "-colors 12 BMP2:a.bmp",
        "-monochrome a.bmp",
        "-alpha on -channel A -fx i/w a.bmp",
        "-compress RLE a.tga",
        "-colors 50 -type Palette a.tga",
        "-alpha on -channel A -fx i/w a.tga",
        "-interlace GIF a.gif",
        "-colors 20 -alpha on -channel A -fx i>4 a.gif",
        "-monochrome a.pbm",
        "-monochrome -compress none a.pbm",
        "-colorspace gray -compress none a.pgm",
        "-depth 4 a.ppm",
        "-interlace PNG a.png",
        "-colorspace gray -depth 2 a.png",
        *if_full(
            "-blur 1x1 -depth 16 a.ppm",
            "-blur 1x1 -depth 10 -colorspace gray a.pgm",
            "-interlace JPEG a.jpg",
            "-define tiff:tile-geometry=16x16 -compress LZW a.tif",
            "-interlace plane -define tiff:rows-per-strip=5 a.tif",
            "-blur 1x1 -depth 16 -define tiff:endian=msb TIFF64:a.tif",
            "-blur 1x1 -depth 12 a.tif",
            "-colors 13 -depth 8 -type Palette a.tif",
            "-colorspace gray -depth 4 a.tif",
            "-monochrome -compress Group4 a.tif",
            "-colorspace gray -alpha on -channel A -fx i/w -depth 8 a.tif",
            "-orient RightTop a.tif",
            "-define webp:lossless=true a.webp",
        ),
    ],
)
def test_variants(convert, rgba16, recipe):
    convert(save("source.png", photo(37, 21)), *recipe.split())
    assert_reads_like_imagemagick(next(Path().glob("a.*")), rgba16)


@pytest.mark.full
def test_arithmetic_jpeg():
    plain = save("plain.jpg", photo())
    output_of("jpegtran", "-arithmetic", "-outfile", "a.jpg", plain)
    assert difference(upscale("a.jpg", "-s", 1), pixels(plain)) == 0


@pytest.mark.full
@pytest.mark.parametrize("compression", ["jpeg", "raw"])
def test_ycbcr_tiff(compression):
    colours = photo(32, 16)
    image = Image.fromarray(colours.astype("uint8")).convert("YCbCr")
    image.save(
        "a.tif", compression=compression, **({"quality": 100} if compression == "jpeg" else {})
    )
    assert psnr(upscale("a.tif", "-s", 1), colours) > 40


@pytest.mark.parametrize(
    ("name", "result"), [("A.JPG", "A_x2.JPG"), ("a", "a_x2.png"), ("a.2024", "a.2024_x2.png")]
)
def test_content_decides_the_format_and_the_name_does_not(name, result):
    save(name, photo(), format="PNG")
    srcnn(name, "--cpu")
    with Image.open(result) as image:
        assert image.format == ("JPEG" if "JPG" in name else "PNG")


def test_a_gif_comes_out_as_png():
    srcnn(save("a.gif", photo()), "--cpu")
    assert pixels("a_x2.png").shape == (32, 48, 3)


def test_a_tga_from_right_to_left_with_unused_alpha():
    Path("a.tga").write_bytes(tga(2, (2, 1), 32, bytes([1, 2, 3, 0, 4, 5, 6, 0]), flags=0x10))
    assert upscale("a.tga", "-s", 1).tolist() == [[[6, 5, 4], [3, 2, 1]]]


@pytest.mark.parametrize("offset", [20, 60, -14], ids=["header", "pixels", "checksum"])
def test_a_flipped_bit_in_a_png(offset):
    data = bytearray(save("a.png", photo()).read_bytes())
    data[offset] ^= 1
    Path("a.png").write_bytes(data)
    assert "checksum" in srcnn("a.png", "--cpu", status=1).stderr


@pytest.mark.full
def test_a_wrong_zlib_checksum_in_a_png():
    data = bytearray(save("a.png", photo()).read_bytes())
    data[-17] ^= 1
    data[-16:-12] = struct.pack(">I", zlib.crc32(data[data.index(b"IDAT") : -16]))
    Path("a.png").write_bytes(data)
    assert "damaged" in srcnn("a.png", "--cpu", status=1).stderr


@pytest.mark.full
@pytest.mark.parametrize("edit", ["gap", "garbage", "marker"])
def test_a_damaged_jpeg(edit):
    data = save("a.jpg", photo(200, 200)).read_bytes()
    middle = {"gap": b"", "garbage": b"\x12" * 6000, "marker": b"\xff\xd9"}[edit]
    Path("a.jpg").write_bytes(data[:3000] + middle + data[4000:])
    assert "damaged" in srcnn("a.jpg", "--cpu", status=1).stderr


def test_a_jpeg_with_padding_is_ordinary():
    data = save("plain.jpg", photo()).read_bytes()
    Path("a.jpg").write_bytes(data[:-2] + bytes(50) + data[-2:] + bytes(9))
    assert difference(upscale("a.jpg", "--strict"), upscale("plain.jpg")) == 0
