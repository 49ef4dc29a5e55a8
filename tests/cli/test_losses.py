"""Whatever a reader does not carry over is named, unless it is known to be harmless."""

import struct
import zlib

import numpy as np
import pytest
from handmade import (
    chunk,
    encoded,
    exif_segment,
    jpeg,
    png,
    resource,
    segment,
    tga,
    tga_ending,
    tiff,
    tiff_block,
    warnings_of,
    written,
    xmp_packet,
    xmp_segment,
)
from PIL import Image
from support import srcnn, swapped_profile

full = pytest.mark.full
GREY = np.zeros((4, 4), "u1")
DOT = tga(3, (1, 1), 8, b"\7")
ONE, OTHER = (xmp_packet(f"<a:b>{n}</a:b>", a="urn:a") for n in (1, 2))


def photoshop(*resources):
    return segment(0xED, b"Photoshop 3.0\0" + b"".join(resources))


def with_listed_picture(kind, after=b""):
    def first_with(offset):
        entries = struct.pack("<3I4x3I4x", 0x30000, 0, 0, kind, len(jpeg()), offset)
        return jpeg(segment(0xE2, b"MPF\0" + tiff_block({0xB002: ("U", entries)})))

    return first_with(len(first_with(0)) - 28) + jpeg() + after


def webp_with(name):
    body = encoded("webp")[8:] + name + struct.pack("<I", 2) + b"ab"
    return b"RIFF" + struct.pack("<I", len(body)) + body


def gif_with(extension):
    return encoded("gif")[:-1] + b"!" + extension + b";"


def in_blocks(data):
    pieces = [data[at : at + 255] for at in range(0, len(data), 255)]
    return b"".join(bytes([len(piece)]) + piece for piece in pieces) + b"\0"


def case(name, *values):
    marks = [full] if name.endswith(("tif", "webp")) else []
    return pytest.param(name, *values, marks=marks, id=name)


@pytest.mark.parametrize(
    ("name", "data", "words"),
    [
        *(
            case(f"trailer.{kind}", encoded(kind) + b"more", "data after the")
            for kind in ("jpeg", "png", "webp", "gif", "bmp", "ppm")
        ),
        case("trailer.tga", DOT + b"more", "data after the TGA's end"),
        case("progressive.jpg", jpeg(progressive=True) + b"more", "data after"),
        case("after a preview.jpg", with_listed_picture(0x10001, b"more"), "data after"),
        case("segment.jpg", jpeg(segment(0xEB, b"JP\0\1")), 'APP11 segment "JP"'),
        case("escape.jpg", jpeg(segment(0xE5, b"a\x1b[31m")), 'APP5 segment "a"'),
        case("late.jpg", jpeg()[:-2] + segment(0xFE, b"hello") + b"\xff\xd9", "first scan"),
        case("path.jpg", jpeg(photoshop(resource(2000, b"abc"))), "Photoshop's paths"),
        case("comment.jpg", jpeg(segment(0xFE, b"for Ann")), "comment is lost"),
        case("twice.jpg", jpeg(xmp_segment(ONE), xmp_segment(OTHER)), "second block of XMP"),
        case("exif.jpg", jpeg(segment(0xE1, b"Exif\0\0garbage")), "EXIF is lost"),
        case("chunk.png", png(chunk("npTc", b"abc")), "npTc chunk"),
        case("empty chunk.png", png(chunk("prVW")), "prVW chunk"),
        case("many.png", png(*(chunk(f"aaA{c}") for c in "abcdefghijklmnop")), "more is lost"),
        case("xmp.png", png(chunk("zTXt", b"XML:com.adobe.xmp\0\0x\x9cnot")), "XMP is lost"),
        case("exif.png", png(chunk("zTXt", b"Raw profile type exif\0\0x\x9c")), "EXIF is lost"),
        case("8bim.png", png(chunk("tEXt", b"Raw profile type 8bim\0ab")), "Photoshop's resources"),
        case("tag.tif", tiff(GREY, {65000: ("H", [1])}), "tag 65000"),
        case("layers.tif", tiff(GREY, {37724: ("U", b"Adobe")}), "layers"),
        case("iptc.tif", tiff(GREY, {34377: ("B", resource(1028, b"ab"))}), "IPTC"),
        case("note.tif", tiff(GREY, {0x8769: {0x927C: ("U", b"\1" * 20)}}), "maker note"),
        case("chunk.webp", webp_with(b"C2PA"), "C2PA chunk"),
        case("text.gif", gif_with(b"\xfe" + in_blocks(b"for Ann")), "GIF's text"),
        case("extension.gif", gif_with(b"\xff\x0bSOMEONE'S10\1a\0"), "SOMEONE'S10"),
        case("label.tga", tga(3, (1, 1), 8, b"\7", label=b"for Ann"), "label"),
        case("author.tga", DOT + tga_ending(len(DOT), 0, b"Ann"), "author"),
    ],
)
def test_what_is_left_behind_is_named_unless_all_is_to_be_stripped(name, data, words):
    assert words in warnings_of(written(name, data), "b.png")
    assert not warnings_of(name, "b.png", "--strip", "--strict")


def test_strict_objects_to_what_is_left_behind():
    source = written("a.png", png(chunk("npTc")))
    assert "npTc" in srcnn(source, "--cpu", "--strict", status=1).stderr


@full
@pytest.mark.parametrize(
    ("name", "data"),
    [
        case("padding.jpg", jpeg() + bytes(5000) + b"\xff\n"),
        case("long.jpg", jpeg(samples=np.random.default_rng(0).integers(0, 256, (200, 200, 3)))),
        case("preview.jpg", with_listed_picture(0x10001)),
        case("stamp.jpg", jpeg(segment(0xFE, b"CREATOR: gd-jpeg v1.0"))),
        case("state.jpg", jpeg(photoshop(resource(1005, bytes(16)), resource(1034, b"\0")))),
        case("twice.jpg", jpeg(xmp_segment(ONE), xmp_segment(ONE))),
        case("hints.png", png(chunk("bKGD", bytes(6)), chunk("tIME", bytes(7)))),
        case("page.tif", tiff(GREY, {297: ("H", [0, 1]), 266: ("H", [1])})),
        case("note.tif", tiff(GREY, {0x8769: {0x927C: ("U", b"Nikon\0\2" + bytes(20))}})),
        case("loop.gif", encoded("gif", loop=0)),
        case("footer.tga", DOT + tga_ending(len(DOT), 0)),
    ],
)
def test_what_is_harmless_is_not(name, data):
    assert not warnings_of(written(name, data), "b.png")


@pytest.mark.parametrize(
    ("name", "data", "words"),
    [
        case("video.jpg", jpeg() + b"\0\0\0\x18ftypmp42" + bytes(99), "video"),
        case("gain map.jpg", with_listed_picture(0), "gain map"),
    ],
)
def test_further_pictures_are_no_metadata(name, data, words):
    said = warnings_of(written(name, data), "b.png", "--strip")
    assert words in said and "data after" not in warnings_of(name, "b.png")


@pytest.mark.parametrize(
    ("name", "data"),
    [
        case("part.jpg", jpeg(segment(0xE2, b"ICC_PROFILE\0\1\2" + swapped_profile()))),
        case("cut.jpg", jpeg(icc_profile=swapped_profile()[:300])),
        case("cut.png", png(chunk("iCCP", b"a\0\0" + zlib.compress(swapped_profile()[:300])))),
    ],
)
def test_part_of_a_profile_is_dropped(name, data):
    assert "profile is incomplete" in warnings_of(written(name, data), "b.jpg")
    with Image.open("b.jpg") as image:
        assert "icc_profile" not in image.info


@full
def test_a_gifs_profile_and_xmp_are_carried():
    profile, ladder = swapped_profile(), b"\1" + bytes(range(255, -1, -1)) + b"\0"
    data = gif_with(
        b"\xff\x0bICCRGBG1012" + in_blocks(profile) + b"!\xff\x0bXMP DataXMP" + ONE + ladder
    )
    assert not warnings_of(written("a.gif", data), "b.png")
    with Image.open("b.png") as image:
        assert image.info["icc_profile"] == profile
        assert image.info["XML:com.adobe.xmp"] == ONE.decode()


@full
@pytest.mark.parametrize("order", "<>")
def test_windows_tags_go_into_a_tiff_and_out_again(exiftool, order):
    tags = {0x4746: ("H", [5]), 0x9C9B: ("B", "Кот\0".encode("utf-16le")), 0x13C: "a computer"}
    assert not warnings_of(written("a.jpg", jpeg(exif_segment(tags, order))), "b.tif")
    assert not warnings_of("b.tif", "c.jpg")
    for path in ("b.tif", "c.jpg"):
        found = exiftool("-s3", "-Rating", "-XPTitle", "-HostComputer", path)
        assert found.decode().splitlines() == ["5", "Кот", "a computer"]
    written("a.jpg", jpeg(exif_segment({0xC000: ("H", [1])}, order)))
    assert "tag 49152" in warnings_of("a.jpg", "b.tif")


@full
def test_an_iptc_record_of_several_segments_is_kept():
    record = resource(1028, bytes(range(256)) * 300)
    data = jpeg(photoshop(record[:65519]), photoshop(record[65519:]))
    assert not warnings_of(written("a.jpg", data), "b.jpg")
    with Image.open("b.jpg") as image:
        assert b"".join(body[14:] for name, body in image.applist if name == "APP13") == record
