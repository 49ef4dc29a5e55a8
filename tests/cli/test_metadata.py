"""Orientation, colour and what a file says about itself all survive."""

import io
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageCms, ImageOps, PngImagePlugin
from support import (
    difference,
    exif_with,
    photo,
    pixels,
    psnr,
    save,
    srcnn,
    srgb_profile,
    swapped_profile,
    upscale,
)

CARRIERS = ["jpg", "png", "webp", "tif"]
ORIENTATION = 0x112


def info(path):
    with Image.open(path) as image:
        image.load()
        return image.info


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize("extension", ["png", "jpg"])
def test_orientation_is_applied(extension, orientation):
    source = save(f"a.{extension}", photo(45, 34), exif=exif_with(orientation), subsampling=0)
    with Image.open(source) as image:
        upright = np.asarray(ImageOps.exif_transpose(image))
    assert difference(upscale(source, "-s", 1), upright) <= (3 if extension == "jpg" else 0)
    assert upscale(source, "--width", 90).shape[1] == 90
    with Image.open("result.png") as image:
        assert image.getexif().get(ORIENTATION, 1) == 1


@pytest.mark.slow
@pytest.mark.full
def test_a_picture_too_large_to_copy_is_turned_in_place():
    stored = np.add.outer(np.arange(7100) * 7, np.arange(7200) * 3).astype(np.uint8)
    stored = np.dstack([stored, stored[::-1], stored[:, ::-1], stored])
    save("a.png", stored, exif=exif_with(6), compress_level=1)
    srcnn("a.png", "-o", "b.tif", "-s", 1, "--cpu")
    with Image.open("b.tif") as image:
        assert np.array_equal(image, np.rot90(stored, -1))


def test_public_orientations_give_one_picture(shared):
    results = [upscale(path, "--width", 150) for path in sorted(shared.glob("formats/exif/*"))]
    assert len(results) == 8
    assert min(psnr(result, results[0]) for result in results) > 24  # each shows its own number


@pytest.mark.full
@pytest.mark.parametrize("extension", CARRIERS)
def test_display_p3_keeps_its_profile(shared, extension):
    source = shared / "formats/icc/P3-sRGB-color-bars.jpg"
    srcnn(source, "-o", f"b.{extension}", "--width", 100, "--cpu")
    assert info(f"b.{extension}")["icc_profile"] == info(source)["icc_profile"]


@pytest.mark.full
@pytest.mark.parametrize("to", CARRIERS)
@pytest.mark.parametrize("origin", CARRIERS)
def test_metadata_crosses_formats(exiftool, tags, origin, to):
    profile = swapped_profile() + np.random.default_rng(0).bytes(140_000)  # three JPEG segments
    source = save(f"a.{origin}", photo(24, 16), icc_profile=profile, dpi=(300, 300))
    changes = ["EXIF:Make=Acme", "EXIF:ExposureTime=0.004", "EXIF:GPSLatitude=12.5"]
    changes += ["EXIF:Orientation#=6", "EXIF:ExifImageWidth=24", "EXIF:ExifImageHeight=16"]
    changes += ["EXIF:XResolution=300", "EXIF:YResolution=300", "XMP-dc:Title=Кот"]
    changes += ["XMP-tiff:Orientation#=6", "XMP-exif:ExifImageWidth=24"]
    if origin != "tif":
        changes.append(f"EXIF:ThumbnailImage<={save('thumb.jpg', photo(8, 8))}")
    exiftool(*(f"-{change}" for change in changes), source)

    assert "warning" not in srcnn(source, "-o", f"b.{to}", "--cpu").stderr
    expected = {"EXIF:Make": "Acme", "EXIF:ExposureTime": 0.004, "EXIF:GPSLatitude": 12.5}
    expected |= {"EXIF:ExifImageWidth": 32, "EXIF:ExifImageHeight": 48, "XMP:Title": "Кот"}
    expected |= {"XMP:Orientation": 1, "XMP:ExifImageWidth": 32}
    found = tags(f"b.{to}")
    assert {key: found.get(key) for key in expected} == expected
    assert found.get("EXIF:Orientation", 1) == 1
    assert "EXIF:ThumbnailImage" not in found
    assert origin == "tif" or Path("thumb.jpg").read_bytes() not in Path(f"b.{to}").read_bytes()
    assert info(f"b.{to}")["icc_profile"] == profile
    assert pixels(f"b.{to}").shape == (48, 32, 3)


@pytest.mark.full
@pytest.mark.parametrize("to", [*CARRIERS, "bmp"])
@pytest.mark.parametrize("origin", ["jpg", "png", "tif", "bmp"])
def test_dpi_is_kept(origin, to):
    source = save(f"a.{origin}", photo(), dpi=(300, 150))
    srcnn(source, "-o", f"b.{to}", "--cpu", "--strict")
    with Image.open(f"b.{to}") as image:
        dpi = [image.getexif()[tag] for tag in (282, 283)] if to == "webp" else image.info["dpi"]
    assert [float(value) for value in dpi] == pytest.approx([300, 150], abs=0.02)


@pytest.mark.full
def test_dpi_turns_with_the_picture_and_joins_existing_exif(tags):
    exif = exif_with(8)
    exif[0x13B] = "someone"
    srcnn(save("a.jpg", photo(), dpi=(200, 100), exif=exif), "-o", "b.webp", "--cpu")
    found = tags("b.webp")
    assert (found["EXIF:XResolution"], found["EXIF:YResolution"]) == (100, 200)
    assert found["EXIF:Artist"] == "someone"


@pytest.mark.full
@pytest.mark.parametrize(("result", "options"), [("b.png", ["--strip"]), ("b.ppm", [])])
def test_colours_hold_where_the_profile_goes(result, options):
    source = save("a.png", photo(), icc_profile=swapped_profile(), exif=exif_with(1), dpi=(90, 90))
    said = srcnn(source, "-o", result, "-s", 1, "--cpu", *options).stderr
    with Image.open(source) as image:
        profiles = io.BytesIO(swapped_profile()), io.BytesIO(srgb_profile())
        expected = np.asarray(ImageCms.profileToProfile(image, *profiles))
    assert difference(pixels(result), expected) <= 1
    assert not info(result)
    for loss in ("converted to sRGB", "EXIF is lost", "resolution is lost"):
        assert (loss in said) == (not options)


@pytest.mark.full
def test_an_srgb_profile_changes_no_sample():
    source = save("a.png", photo(), icc_profile=srgb_profile())
    assert difference(upscale(source, "-s", 1, "--strict", to="b.bmp"), photo()) == 0


@pytest.mark.full
@pytest.mark.parametrize("mode", ["L", "RGB"])
def test_png_gamma_is_carried_or_converted(mode):
    chunks = PngImagePlugin.PngInfo()
    chunks.add(b"gAMA", (100_000).to_bytes(4, "big"))
    Image.new(mode, (4, 4), "#373737").save("a.png", pnginfo=chunks)
    assert (upscale("a.png") == 0x37).all()
    assert info("result.png")["gamma"] == 1
    assert np.abs(upscale("a.png", "--strip") - 128).max() <= 1
    assert (upscale("a.png", to="b.tif") == 0x37).all()
    assert np.abs(upscale("b.tif", "--strip") - 128).max() <= 1


@pytest.mark.full
def test_what_only_one_format_holds_is_kept_there_and_named_elsewhere(exiftool, tags):
    exiftool("-IPTC:By-line=someone", "-Comment=hello", save("a.jpg", photo()))
    exiftool("-PNG:Author=someone", save("a.png", photo()))
    srcnn("a.jpg", "a.png", "--cpu", "--strict")
    assert tags("a_x2.jpg")["IPTC:By-line"] == tags("a_x2.png")["PNG:Author"] == "someone"
    assert tags("a_x2.jpg")["File:Comment"] == "hello"
    assert "IPTC record is lost" in srcnn("a.jpg", "-o", "b.png", "--cpu").stderr
    assert "text is lost" in srcnn("a.png", "-o", "b.jpg", "--cpu").stderr


def test_exif_in_a_png_text_chunk():
    block, chunks = exif_with(6).tobytes(), PngImagePlugin.PngInfo()
    chunks.add_text("Raw profile type exif", f"\nexif\n{len(block):8}\n{block.hex()}\n", zip=True)
    assert upscale(save("a.png", photo(24, 16), pnginfo=chunks)).shape == (48, 32, 3)


@pytest.mark.full
def test_metadata_too_large_for_jpeg_is_named():
    chunks = PngImagePlugin.PngInfo()
    chunks.add_itxt("XML:com.adobe.xmp", "x" * 70_000, zip=True)
    source = save("a.png", photo(), pnginfo=chunks)
    assert "XMP is lost" in srcnn(source, "-o", "b.jpg", "--cpu").stderr
    srcnn(source, "-o", "c.jpg", "--cpu", "--strict", status=1)


def test_damaged_exif_does_not_stop_the_picture():
    block = exif_with(6).tobytes()
    for size in range(6, len(block), 3):
        assert upscale(save("a.jpg", photo(8, 8), exif=block[:size])).shape == (16, 16, 3)


@pytest.mark.full
def test_an_aspect_without_a_unit_is_not_lost_in_silence():
    jpeg = save("a.jpg", photo(), dpi=(2, 1)).read_bytes()
    Path("a.jpg").write_bytes(jpeg[:13] + b"\0" + jpeg[14:])
    assert "aspect is lost" in srcnn("a.jpg", "-o", "b.bmp", "--cpu").stderr
    assert not srcnn("a.jpg", "-o", "-", "-f", "bmp", "--cpu", "--strict", status=1).stdout
