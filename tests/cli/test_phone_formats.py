"""HEIF, AVIF and JPEG XL, and the libraries that are loaded for them."""

import re
import struct
from pathlib import Path

import numpy as np
import pytest
from decoders import frames_of, visible_difference
from handmade import chunk, deep_pnm, encoded, png, warnings_of, written, xmp_chunk, xmp_packet
from PIL import Image
from support import (
    difference,
    disc,
    files_here,
    output_of,
    photo,
    pixels,
    psnr,
    save,
    srcnn,
    swapped_profile,
    upscale,
)

pytestmark = pytest.mark.full

READ, WRITTEN = ["heic", "avif", "jxl"], ["avif", "jxl"]
PLAINLY = ["-m", "bicubic", "-s", 1]
XMP = xmp_packet("<t:ImageWidth>64</t:ImageWidth>", t="http://ns.adobe.com/tiff/1.0/")
PQ = b"\x09\x10\0\1"


def made(extension, source, *options):
    """By the format's own encoder, at its best."""
    result = Path(f"made.{extension}")
    commands = {
        "heic": ["heif-enc", "-q", 100, "-p", "preset=ultrafast", "-p", "chroma=444", source, "-o"],
        "avif": ["avifenc", "-s", 10, "--min", 0, "--max", 0, source],
        "jxl": ["cjxl", "-e", 2, "-d", 0, source],
    }
    program, *arguments = commands[extension]
    output_of(program, *options, *arguments, result)
    return result


def described():
    exif = Image.Exif()
    exif.update({0x10F: "Acme", 0x8769: {0xA002: 64}})
    plain = encoded("png", photo(64, 64), exif=exif.tobytes(), icc_profile=swapped_profile())
    return written("a.png", plain[:33] + xmp_chunk(XMP) + plain[33:])


def assert_described(exiftool, path):
    tags = exiftool("-s3", "-Make", "-ExifImageWidth", "-XMP:ImageWidth", path)
    assert tags.split() == [b"Acme", b"128", b"128"]


@pytest.mark.parametrize("extension", READ)
@pytest.mark.parametrize("mode", ["L", "RGB", "RGBA"])
def test_reading(extension, mode):
    samples = disc(side=64) if mode == "RGBA" else photo(64, 64, mode)
    grey = ["-y", 400] if (extension, mode) == ("avif", "L") else []
    source = made(extension, save("a.png", samples), *grey)
    assert not warnings_of(source, "b.png", "-s", 1)
    assert pixels("b.png").shape == samples.shape
    assert visible_difference(frames_of("b.png").pictures[0], frames_of(source).pictures[0]) <= 1


@pytest.mark.parametrize("extension", WRITTEN)
@pytest.mark.parametrize("mode", ["L", "LA", "RGB", "RGBA"])
def test_writing(extension, mode):
    samples = photo(31, 17, mode)
    expected = frames_of(save("a.png", samples)).pictures[0]
    assert not warnings_of("a.png", f"b.{extension}", "-s", 1, "-q", 100)
    assert not warnings_of(f"b.{extension}", f"c.{extension}", "-s", 1, "-q", 100)
    assert difference(frames_of(f"c.{extension}").pictures[0], expected) == 0
    assert difference(upscale(f"c.{extension}", *PLAINLY), samples) == 0


@pytest.mark.parametrize("extension", WRITTEN)
def test_quality_trades_size_and_what_had_no_loss_gets_none(extension):
    source, sizes, scores = save("a.png", photo(64, 64)), [], []
    for quality in (40, 95, 100):
        srcnn(source, "-o", f"b.{extension}", "--cpu", *PLAINLY, "-q", quality)
        sizes.append(Path(f"b.{extension}").stat().st_size)
        scores.append(psnr(frames_of(f"b.{extension}").pictures[0][..., :3], pixels(source)))
    assert sizes == sorted(set(sizes)) and scores == sorted(set(scores))
    srcnn(f"b.{extension}", "--cpu", *PLAINLY)
    assert difference(upscale(f"b_x1.{extension}", *PLAINLY), pixels(source)) == 0


@pytest.mark.parametrize("extension", WRITTEN)
def test_threads_change_no_byte(extension):
    source = save("a.png", photo(300, 270))
    options = ["-o", "-", "-f", extension, "--cpu", *PLAINLY]
    assert len({srcnn(source, *options, "-j", threads).stdout for threads in (1, 2, 5)}) == 1


@pytest.mark.parametrize("extension", READ)
def test_metadata_comes_in(extension, exiftool):
    source = made(extension, described())
    exiftool("-overwrite_original", "-m", "-tagsFromFile", "a.png", "-exif:all", "-xmp", source)
    assert not warnings_of(source, "b.jpg")
    assert_described(exiftool, "b.jpg")
    assert psnr(upscale(source, *PLAINLY, "--strip"), photo(64, 64)[..., [1, 0, 2]]) > 40


@pytest.mark.parametrize("extension", WRITTEN)
@pytest.mark.parametrize("quality", [99, 100])
def test_metadata_goes_out(extension, quality, exiftool):
    assert not warnings_of(described(), f"b.{extension}", "-q", quality, "--dpi", 240)
    assert_described(exiftool, f"b.{extension}")
    assert exiftool("-s3", "-XResolution", f"b.{extension}") == b"240\n"
    expected = upscale("a.png", "-m", "bicubic", "--strip")
    assert psnr(upscale(f"b.{extension}", *PLAINLY, "--strip"), expected) > 35
    upscale(f"b.{extension}", *PLAINLY)
    with Image.open("result.png") as result, Image.open("a.png") as source:
        same = result.info["icc_profile"] == source.info["icc_profile"]
    assert same or (extension, quality) == ("jxl", 99)  # where libjxl says the same by numbers


@pytest.mark.parametrize("turns", range(4))
@pytest.mark.parametrize("mirror", [None, 0, 1])
def test_an_avif_is_cropped_turned_and_mirrored(turns, mirror):
    samples = photo(12, 8)
    options = ["--lossless", "--crop", "2,4,6,2", "--irot", turns]
    expected = np.rot90(samples[4:6, 2:8], turns)
    if mirror is not None:
        options += ["--imir", mirror]
        expected = np.flip(expected, mirror)
    source = made("avif", save("a.png", samples), *options)
    assert difference(upscale(source, *PLAINLY), expected) == 0


@pytest.mark.parametrize("extension", READ)
def test_exifs_orientation_alone_turns_nothing(extension, exiftool):
    source = made(extension, save("a.png", photo(80, 64)))
    exiftool("-overwrite_original", "-m", "-EXIF:Orientation#=6", source)
    assert upscale(source, *PLAINLY).shape == (64, 80, 3)
    assert exiftool("-s3", "-n", "-Orientation", "result.png") == b"1\n"


def deep_png(convert, *chunks):
    levels = np.random.default_rng(0).integers(0, 65536, (64, 64, 3))
    plain = convert(written("a.ppm", deep_pnm(levels)), "-strip", "png:-")
    return written("a.png", plain[:33] + b"".join(chunks) + plain[33:]), levels


@pytest.mark.parametrize(("extension", "bits"), [("avif", 12), ("jxl", 16)])
def test_depth_and_hdr_go_out_and_come_back(extension, bits, convert, rgba16):
    source, levels = deep_png(convert, chunk("cICP", PQ))
    said = warnings_of(source, f"b.{extension}", "-s", 1, "-q", 100)
    assert said == ("4 of 16 bits are lost: AVIF has no place for that" if bits < 16 else "")
    told = output_of(
        *{"avif": ("avifdec", "--info"), "jxl": ("jxlinfo",)}[extension], f"b.{extension}"
    )
    assert re.search(rb"Primaries: 9\s+\* Transfer Char. : 16|2100 primaries, PQ", told)
    assert not warnings_of(f"b.{extension}", "c.png", "-s", 1)
    assert chunk("cICP", PQ) in Path("c.png").read_bytes()
    assert difference(rgba16("c.png")[..., :3], levels) <= 2 ** (16 - bits) // 2
    said = warnings_of(f"b.{extension}", "c.jpg", "-s", 1)
    assert "HDR is lost" in said and f"{bits - 8} of {bits} bits are lost" in said


def test_ten_bits_of_heif_stay_ten_in_avif(convert):
    source = made("heic", deep_png(convert)[0], "-b", 10)
    assert not warnings_of(source, "b.avif", "-s", 1)
    assert b"Bit Depth      : 10" in output_of("avifdec", "--info", "b.avif")


@pytest.mark.parametrize("extension", READ)
def test_display_p3_by_its_codes(extension):
    green = np.full((64, 64, 3), (60, 140, 80))
    if extension == "jxl":
        source = made("jxl", save("a.ppm", green), "-x", "color_space=RGB_D65_DCI_Rel_SRG")
    else:
        source = made("avif", save("a.png", green), "--cicp", "12/13/6")
    if extension == "heic":  # heif-enc writes no codes, but an AVIF without its brand is a HEIF
        source.write_bytes(source.read_bytes().replace(b"avif", b"mif1", 2))
    twin = written("twin.png", png(chunk("cICP", b"\x0c\x0d\0\1"), samples=green))
    expected = upscale(twin, *PLAINLY, "--strip")
    assert difference(expected, green) > 20
    for kept in {"b.jpg", f"b.{extension}"} - {"b.heic"}:
        assert not warnings_of(source, kept, "-s", 1)
        assert difference(upscale(kept, *PLAINLY, "--strip"), expected) <= 6


def test_default_names():
    Path("in").mkdir()
    for extension in READ:
        made(extension, save("a.png", photo(64, 64))).rename(f"in/{extension}.{extension}")
    srcnn("in", "--cpu", "-m", "bicubic")
    assert files_here("in_x2") == ["avif.avif", "heic.jpg", "jxl.jxl"]
    srcnn(Path("in/heic.heic").rename("IMG.HEIC"), "--cpu", "-m", "bicubic")
    assert pixels("IMG_x2.jpg").shape == (128, 128, 3)
    assert "does not write HEIF" in srcnn("a.png", "-o", "b.heic", status=2).stderr


@pytest.mark.parametrize("extension", READ)
def test_too_large_cut_off_or_piped(extension):
    data = made(extension, save("a.png", photo(64, 80))).read_bytes()
    options = ["-", "-o", "b.png", "--cpu", *PLAINLY]
    for start in (data, data[:-100]):
        said = srcnn(*options, "--max-pixels", 5000, input=start, status=1).stderr
        assert "64x80 is over the limit" in said
    assert "cut off" in srcnn(*options, input=data[:-100], status=1).stderr
    assert not Path("b.png").exists()
    srcnn(*options, "--strict", input=data)


@pytest.mark.parametrize("extension", ["heic", "avif"])
def test_a_header_that_lies_about_the_size(extension):
    data = made(extension, save("a.png", photo(64, 80))).read_bytes()
    for side in (16000, 4_000_000_000):
        claim = data.replace(struct.pack(">2I", 64, 80), struct.pack(">2I", side, side), 1)
        assert "limit of 250 Mpx" in srcnn(written("a", claim), "--cpu", status=1).stderr


def test_what_follows_the_picture_is_named():
    data = made("avif", save("a.png", photo())).read_bytes()
    assert "motion photo" in warnings_of(written("a", data + b"\0\0\0\x0cmpvdfilm"), "b.png")
    assert "after the AVIF's end" in warnings_of(written("a", data + b"other bytes"), "b.png")


HEAVY = "tiff|exempi|heif|avif|jxl|gif|imagequant|avformat|avcodec"


def libraries_for(*arguments):
    said = srcnn(*arguments, "--cpu", env={"LD_DEBUG": "files"}).stderr
    return set(re.findall(rf"file=(lib(?:{HEAVY})\.so[.\d]*)", said))


def test_a_library_is_loaded_only_when_needed_and_named_if_it_does_not_load():
    assert not libraries_for(save("a.jpg", photo()))
    (soname,) = libraries_for("a.jpg", "-f", "jxl")
    written(soname, b"")
    done = srcnn("a_x2.jxl", "--cpu", env={"LD_LIBRARY_PATH": "."}, status=1)
    assert f"needs the package {soname.replace('.so.', '')}" in done.stderr
    srcnn("a.jpg", "-o", "b.png", "--cpu", env={"LD_LIBRARY_PATH": "."})


@pytest.mark.parametrize(
    ("twin", "extension", "options", "names"),
    [
        ("a.jpg", "heic", [], ["a.heic{}.jpg", "a{}.jpg"]),
        ("a.JPG", "heic", [], ["a.heic{}.jpg", "a{}.JPG"]),
        ("a.png", "avif", ["-f", "png"], ["a.avif{}.png", "a{}.png"]),
        ("a.bmp", "jxl", ["-f", "png"], ["a.jxl{}.png", "a{}.png"]),
    ],
)
def test_a_converted_copy_has_the_first_right_to_a_name(twin, extension, options, names):
    Path("in").mkdir()
    save(f"in/{twin}", photo(8, 8))
    newer = made(extension, save("a.png", photo(64, 64))).rename(f"in/a.{extension}")
    srcnn("in", "--cpu", "-m", "bicubic", *options)
    srcnn(newer, f"in/{twin}", "--cpu", "-m", "bicubic", *options)
    for name, side in zip(names, (128, 16), strict=True):
        assert len(pixels("in_x2/" + name.format(""))) == side
        assert len(pixels("in/" + name.format("_x2"))) == side
