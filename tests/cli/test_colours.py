"""However a file says what its colours are, they look the same in the result."""

import struct
import zlib
from pathlib import Path

import numpy as np
import pytest
from handmade import (
    chunk,
    encoded,
    exif_segment,
    jpeg,
    png,
    tiff,
    warnings_of,
    written,
    xmp_packet,
    xmp_segment,
)
from PIL import Image
from support import difference, pixels, srgb_profile, swapped_profile, upscale

pytestmark = pytest.mark.full

D65 = (0.3127, 0.329)
SRGB = (0.64, 0.33, 0.30, 0.60, 0.15, 0.06)
ADOBE = (0.64, 0.33, 0.21, 0.71, 0.15, 0.06)
P3 = (0.68, 0.32, 0.265, 0.69, 0.15, 0.06)
BT2020 = (0.708, 0.292, 0.17, 0.797, 0.131, 0.046)
COLOUR = np.array([110, 160, 91])
FLAT = np.full((8, 8, 3), COLOUR)
R03 = {0x8769: {0xA001: ("H", [65535]), 0xA005: {1: "R03"}}}


def to_xyz(primaries):
    def xyz(x, y):
        return np.array([x / y, 1, (1 - x - y) / y])

    columns = np.column_stack([xyz(*primaries[i : i + 2]) for i in (0, 2, 4)])
    return columns * np.linalg.solve(columns, xyz(*D65))


def in_srgb(primaries, gamma=None, colour=COLOUR):
    level = colour / 255
    light = level**gamma if gamma else ((level + 0.055) / 1.055) ** 2.4
    light = np.linalg.solve(to_xyz(SRGB), to_xyz(primaries) @ light)
    return (1.055 * light ** (1 / 2.4) - 0.055) * 255


def cicp(primaries, transfer, full_range=1):
    return chunk("cICP", bytes([primaries, transfer, 0, full_range]))


def iccp(profile):
    return chunk("iCCP", b"a\0\0" + zlib.compress(profile))


def flat_png(*chunks):
    return png(*chunks, samples=FLAT)


def flat_jpeg(*segments, **options):
    return jpeg(*segments, samples=FLAT, quality=100, **options)


def calibrated_bmp(primaries, gamma):
    plain = encoded("bmp", FLAT)
    ends = (to_xyz(primaries).T.ravel() * 2**30).astype(int)
    more = struct.pack("<20x12I", *ends, *[int(gamma * 65536)] * 3)
    sizes = struct.pack("<I4x2I", len(plain) + len(more), 54 + len(more), 108)
    return b"BM" + sizes + plain[18:54] + more + plain[54:]


LINEAR = chunk("gAMA", struct.pack(">I", 100_000))
P3_TAGS = {318: ("R", D65), 319: ("R", P3)}
CASES = {
    "CICP": ("png", flat_png(cicp(12, 13)), in_srgb(P3)),
    "CICP, linear": ("png", flat_png(cicp(9, 8)), in_srgb(BT2020, 1)),
    "CICP, narrow": ("png", flat_png(cicp(1, 13, 0)), (COLOUR - 16) / 219 * 255),
    "CICP over a profile": ("png", flat_png(iccp(swapped_profile()), cicp(12, 13)), in_srgb(P3)),
    "sRGB's CICP over a profile": ("png", flat_png(iccp(swapped_profile()), cicp(1, 13)), COLOUR),
    "a profile over gamma": ("png", flat_png(LINEAR, iccp(srgb_profile())), COLOUR),
    "sRGB over gamma": ("png", flat_png(LINEAR, chunk("sRGB", b"\0")), COLOUR),
    "gamma": ("png", flat_png(LINEAR), in_srgb(SRGB, 1)),
    "EXIF's R03": ("jpg", flat_jpeg(exif_segment(R03)), in_srgb(ADOBE, 2.2)),
    "EXIF's primaries": ("jpg", flat_jpeg(exif_segment(P3_TAGS)), in_srgb(P3)),
    "a profile over EXIF": (
        "jpg",
        flat_jpeg(exif_segment(R03), icc_profile=srgb_profile()),
        COLOUR,
    ),
    "uncalibrated": ("jpg", flat_jpeg(exif_segment({0x8769: {0xA001: ("H", [65535])}})), COLOUR),
    "TIFF's primaries": ("tif", tiff(FLAT.astype("u1"), P3_TAGS), in_srgb(P3)),
    "BMP's primaries": ("bmp", calibrated_bmp(ADOBE, 1.8), in_srgb(ADOBE, 1.8)),
}


def shown(path):
    return upscale(path, "-s", 1, "--strip", "--strict", to="shown.png")[4, 4]


@pytest.mark.parametrize("case", CASES)
def test_the_first_description_decides(case):
    extension, data, expected = CASES[case]
    assert difference(shown(written(f"a.{extension}", data)), expected) <= 1.5


@pytest.mark.slow
@pytest.mark.parametrize("case", CASES)
def test_colours_hold_in_every_format(case):
    extension, data, expected = CASES[case]
    source = written(f"a.{extension}", data)
    for to in ("b.png", "b.jpg", "b.tif", "b.bmp"):
        upscale(source, "-s", 1, "-q", 100, to=to)
        assert difference(shown(to), expected) <= 2.5, to


def test_what_only_exif_says_becomes_a_profile_in_another_format():
    assert not warnings_of(written("a.jpg", flat_jpeg(exif_segment(R03))), "b.png")
    with Image.open("b.png") as image:
        assert image.info["icc_profile"]


def test_a_profile_that_agrees_with_cicp_is_copied():
    profile = srgb_profile()
    assert not warnings_of(written("a.png", flat_png(iccp(profile), cicp(1, 13))), "b.jpg")
    with Image.open("b.jpg") as image:
        assert image.info["icc_profile"] == profile


@pytest.mark.parametrize("transfer", [16, 18], ids=["PQ", "HLG"])
def test_hdr_is_kept_in_png_and_converted_elsewhere(transfer):
    """A grey card is 38% of either signal and 26 nits, by BT.2408, where a white page is 203."""
    grey_card = 97
    tags = [cicp(9, transfer), chunk("mDCV", bytes(range(24))), chunk("cLLI", bytes(range(8)))]
    source = written("a.png", png(*tags, samples=[[[level] * 3 for level in (0, grey_card, 255)]]))
    assert not warnings_of(source, "b.png")
    assert all(tag in (source.parent / "b.png").read_bytes() for tag in tags)
    assert "light levels" in warnings_of(source, "b.tif")
    for to, *options in (["b.tif"], ["b.png", "--strip"]):
        assert "HDR is lost" in warnings_of(source, to, "-s", 1, *options)
        black, grey, white = pixels(to)[0, :, 1]
        assert black == 0 and abs(grey - 100) <= 3 and white > 245


def test_an_unknown_colour_space_is_kept_in_png_and_named_elsewhere():
    source = written("a.png", flat_png(cicp(10, 17)))
    assert not warnings_of(source, "b.png")
    assert "CICP 10/17/0" in warnings_of(source, "b.jpg")
    assert "CICP 10/17/0" in warnings_of(source, "b.png", "--strip")


def test_after_a_conversion_nothing_tells_of_the_old_colours(exiftool):
    space = "http://ns.adobe.com/photoshop/1.0/"
    packet = xmp_packet("<p:ICCProfile>SWOP</p:ICCProfile><p:City>Rome</p:City>", p=space)
    Image.new("CMYK", (8, 8), (145, 95, 164, 0)).save("plain.jpg", quality=100)
    plain = Path("plain.jpg").read_bytes()
    written("a.jpg", plain[:2] + exif_segment(R03 | P3_TAGS) + xmp_segment(packet) + plain[2:])
    upscale("a.jpg", "-s", 1, "-q", 100, to="b.jpg")
    assert difference(shown("b.jpg"), COLOUR) <= 2
    names = ["-ColorSpace", "-InteropIndex", "-WhitePoint", "-ICCProfileName", "-City"]
    assert exiftool("-n", "-s3", *names, "b.jpg").split() == [b"1", b"R98", b"Rome"]
