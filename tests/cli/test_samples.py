"""Unusual ways to store pixels give the right ones, and a sound file is never called damaged."""

import struct
from pathlib import Path

import numpy as np
import pytest
from handmade import chunk, encoded, jpeg, pam, png, tga, tga_ending, tiff, warnings_of, written
from PIL import Image, ImageCms
from support import difference, photo, pixels, srcnn, swapped_profile, upscale

full = pytest.mark.full
SAME_SIZE = ("-s", 1)


def read(name, data):
    return upscale(written(name, data), *SAME_SIZE)


def grey_of(path):
    with Image.open(path) as image:
        return np.asarray(image)


@full
@pytest.mark.parametrize("coding", ["8 bits", "16 bits", "offset"])
def test_lab_agrees_with_lcms(coding):
    profiles = ImageCms.createProfile("sRGB"), ImageCms.createProfile("LAB")
    colours = Image.fromarray((photo() // 2 + 60).astype(np.uint8))
    lab = ImageCms.profileToProfile(colours, *profiles, outputMode="LAB")
    expected = np.asarray(ImageCms.profileToProfile(lab, *profiles[::-1], outputMode="RGB"))
    stored = np.asarray(lab).view(np.uint8)
    if coding == "16 bits":
        stored = stored * np.uint16([257, 256, 256])
    if coding == "offset":
        stored = stored ^ np.uint8([0, 128, 128])
    source = written("a.tif", tiff(stored, {262: ("H", [9 if coding == "offset" else 8])}))
    assert difference(upscale(source, *SAME_SIZE, to="b.bmp"), expected) <= 1


@full
@pytest.mark.parametrize("white", [{}, {318: ("R", [0.3127, 0.329])}], ids=["D50", "D65"])
def test_lab_greys_are_neutral_and_colours_past_srgb_are_named(white):
    greys = np.uint8([[[255, 0, 0], [137, 0, 0], [0, 0, 0]]])
    tags = {262: ("H", [8])} | white
    assert read("a.tif", tiff(greys, tags)).tolist() == [[[255] * 3, [128] * 3, [0] * 3]]
    assert read("a.tif", tiff(greys[..., 0], tags)).tolist() == [[255, 128, 0]]
    assert not warnings_of("a.tif", "b.png")
    written("a.tif", tiff(np.uint8([[[128, 140, 0]]]), tags))
    assert "outside sRGB" in warnings_of("a.tif", "b.png")


@full
@pytest.mark.parametrize("factor", [1, 256, 257])
def test_a_tiff_palette_of_8_or_16_bits(factor):
    palette = np.zeros((3, 256), int)
    palette[:, 7] = np.array([200, 100, 50]) * factor
    data = tiff(np.uint8([[7, 0]]), {262: ("H", [3]), 320: ("H", palette.ravel())})
    assert read("a.tif", data).tolist() == [[[200, 100, 50], [0, 0, 0]]]


@full
@pytest.mark.parametrize("order", "<>")
@pytest.mark.parametrize(
    ("kind", "gain", "offset"),
    [("u4", 200, 0), ("u4", 1 << 16, 0), ("i4", 1, 0), ("i4", 99, -5000), ("i2", 200, -30000)],
)
def test_signed_and_32_bit_integers_come_back_as_they_were(kind, gain, offset, order):
    samples = (photo(mode="L") * gain + offset).astype(kind)
    source = written("a.tif", tiff(samples, order=order))
    assert not warnings_of(source, "b.tif", *SAME_SIZE)
    with Image.open("b.tif") as image:
        assert image.tag_v2[258] == (8 * samples.itemsize,)
        assert image.tag_v2.get(339, (1,)) == (" ui".index(kind[0]),)
        assert np.array_equal(np.asarray(image), samples)


@full
def test_16_bits_of_data_in_32_are_enlarged_as_such():
    grey = photo(mode="L")
    expected = upscale(written("a.png", encoded("png", grey)))
    source = written("a.tif", tiff((grey * 257).astype("u4")))
    assert difference(upscale(source, to="b.tif") / 257, expected) <= 0.51
    assert difference(upscale(source, to="b.png") / 257, expected) <= 0.51
    said = warnings_of(source, "b.png")
    assert "32-bit samples" in said and "65535 for white" in said


@full
def test_digits_that_a_float_cannot_hold_are_named():
    source = written("a.tif", tiff(np.uint32([[0xFFFFFFFF, 0x80000001, 0]])))
    assert "rounded to the 24 bits" in warnings_of(source, "b.tif")
    assert upscale(source, *SAME_SIZE).tolist() == [[65535, 32768, 0]]


@full
@pytest.mark.parametrize("order", "<>")
@pytest.mark.parametrize("kind", ["f2", "f4", "f8"])
def test_floats_of_each_width(kind, order):
    samples = np.array([[0, 2.0**-20, 0.25, 1, 1.5, -0.0625]], kind)
    source = written("a.tif", tiff(samples, order=order))
    assert not warnings_of(source, "b.tif", *SAME_SIZE)
    assert np.array_equal(grey_of("b.tif"), samples)
    said = warnings_of(source, "b.png", *SAME_SIZE)
    assert "floating-point samples" in said and "clipped" in said
    assert pixels("b.png").tolist() == [[0, 0, 16384, 65535, 65535, 0]]


@full
@pytest.mark.parametrize(("gain", "offset"), [(1, 0), (255, 0), (100, 3000), (1, -5), (2, -1)])
def test_floats_of_any_range_are_enlarged_alike(gain, offset):
    grey = photo(mode="L")
    grey[0, :2] = 0, 255
    expected = upscale(written("a.png", encoded("png", grey)))
    srcnn(written("a.tif", tiff((grey / 255 * gain + offset).astype("f4"))), "--cpu", "--strict")
    found = np.clip((grey_of("a_x2.tif") - offset) / gain, 0, 1) * 255
    assert difference(found, expected) <= 0.51


@full
def test_floats_take_every_step_that_other_samples_do():
    """Alpha, a turn, a profile and a narrower format."""
    colours = np.dstack([photo(), 255 - photo(mode="L") // 2])
    tags = {274: ("H", [6]), 338: ("H", [2]), 34675: ("U", swapped_profile())}
    written("a.tif", tiff(colours.astype("u1"), tags))
    written("f.tif", tiff((colours / 255).astype("f4"), tags))
    assert difference(upscale("f.tif", to="f.ppm") / 1, upscale("a.tif", to="a.ppm")) <= 3
    srcnn("compare", "a.tif", "f.tif", "--tolerance", 0, "--report", "r.html")


@full
def test_what_is_no_number_does_not_spread():
    samples = np.full((9, 9), 0.5, "f4")
    samples[4, 3:6] = np.nan, -np.inf, -3.4e38
    source = written("a.tif", tiff(samples))
    assert "no numbers" in warnings_of(source, "b.tif")
    assert np.abs(grey_of("b.tif")).max() < 1


@full
@pytest.mark.parametrize(
    ("tags", "cause"),
    [
        ({262: ("H", [6]), 284: ("H", [2]), 273: ("I", [8] * 3), 279: ("I", [64] * 3)}, "planes"),
        ({339: ("H", [6] * 3), 258: ("H", [32] * 3)}, "complex"),
        ({258: ("H", [64] * 3)}, "64 bits"),
    ],
)
def test_a_sound_tiff_that_cannot_be_read_is_refused_for_its_real_cause(tags, cause):
    source = written("a.tif", tiff(np.zeros((8, 8, 3), "u1"), tags, data=bytes(2000)))
    said = srcnn(source, "--cpu", status=1).stderr
    assert cause in said and "damaged" not in said


@full
def test_an_old_kind_of_jpeg_whose_pointer_is_wrong():
    grey = photo(32, 32, "L").astype("u1")
    stream = encoded("jpeg", grey)
    tags = {259: ("H", [6]), 513: ("I", [14]), 514: ("I", [len(stream)])}
    assert difference(read("a.tif", tiff(grey, tags, data=stream)), read("a.jpg", stream)) == 0


@full
def test_a_fax_with_a_short_line_is_read_and_one_cut_off_is_not():
    end, white_8, white_4, black_4 = "000000000001", "10011", "1011", "011"
    lines = [white_4 + black_4, white_4, white_8, white_4 + black_4]
    bits = "".join(end + line for line in lines) + end * 6 + "0" * 8
    data = bytes(int(bits[at : at + 8], 2) for at in range(0, len(bits) - 7, 8))
    tags = {258: ("H", [1]), 259: ("H", [3]), 262: ("H", [0])}
    source = written("a.tif", tiff(np.zeros((4, 8), "u1"), tags, data=data))
    assert "short or garbled" in warnings_of(source, "b.png", *SAME_SIZE)
    assert pixels("b.png")[:, -1].tolist() == [0, 255, 255, 0]
    written("a.tif", tiff(np.zeros((4, 8), "u1"), tags, data=data[:4]))
    assert "cut off" in srcnn("a.tif", "--cpu", status=1).stderr


RED, BLUE = [255, 0, 0], [0, 0, 255]


@pytest.mark.parametrize(
    ("words", "flags", "expected"),
    [
        ((0xFC00, 0x001F), 0x21, [[*RED, 255], [*BLUE, 0]]),
        ((0xFC00, 0x001F), 0x20, [RED, BLUE]),
        ((0x7C00, 0x001F), 0x21, [RED, BLUE]),
        ((0xFC00, 0x801F), 0x21, [RED, BLUE]),
    ],
    ids=["used", "not declared", "never set", "always set"],
)
def test_tga_with_one_bit_of_alpha(words, flags, expected):
    data = struct.pack("<2H", *words)
    assert read("a.tga", tga(2, (2, 1), 16, data, flags=flags)).tolist() == [expected]
    indexed = tga(1, (2, 1), 8, b"\0\1", flags=flags, palette=data, palette_bits=16)
    assert read("a.tga", indexed).tolist() == [expected]


def test_a_tga_palette_need_not_start_at_0_nor_be_used():
    palette = bytes(RED[::-1] + BLUE[::-1])
    data = tga(1, (2, 1), 8, b"\x28\x27", palette=palette, first=0x27)
    assert read("a.tga", data).tolist() == [[BLUE, RED]]
    assert read("a.tga", tga(2, (1, 1), 24, b"\3\2\1", palette=palette)).tolist() == [[[1, 2, 3]]]
    for index in (b"\x26", b"\x29"):
        written("a.tga", tga(1, (1, 1), 8, index, palette=palette, first=0x27))
        assert "not in its palette" in srcnn("a.tga", "--cpu", status=1).stderr


def test_tga_runs_may_cross_rows():
    data = tga(11, (3, 2), 8, b"\x83\7\1\x08\x09", flags=0)
    assert read("a.tga", data).tolist() == [[7, 8, 9], [7, 7, 7]]


def test_tga_keeps_colour_under_zero_alpha_and_undoes_premultiplying():
    data = tga(2, (2, 1), 32, bytes([30, 20, 10, 0, 50, 40, 30, 51]), flags=0x28)
    assert read("a.tga", data).tolist() == [[[10, 20, 30, 0], [30, 40, 50, 51]]]
    assert read("a.tga", data + tga_ending(len(data), 4))[0, 1].tolist() == [150, 200, 250, 51]


@pytest.mark.parametrize(
    ("kind", "depth"), [("GRAYSCALE", 1), ("GRAYSCALE_ALPHA", 2), ("RGB", 3), ("RGB_ALPHA", 4)]
)
@pytest.mark.parametrize("maxval", [255, 65535])
def test_pam_comes_out_as_it_went_in(kind, depth, maxval):
    samples = np.random.default_rng(0).integers(0, maxval + 1, (5, 7, depth))
    source = written("a.pam", pam(samples, kind, maxval))
    srcnn(source, *SAME_SIZE, "--cpu", "--strict")
    assert Path("a_x1.pam").read_bytes() == source.read_bytes().replace(b"# made here\n", b"")


def test_other_kinds_of_pam():
    assert read("a.pam", pam(np.array([[[0], [1]]]), "BLACKANDWHITE", 1)).tolist() == [[0, 255]]
    assert read("a.pam", pam(np.array([[[0, 255, 255, 0]]]), "CMYK")).tolist() == [[RED]]
    written("a.pam", pam(np.zeros((1, 1, 3)), "HSV"))
    assert '"HSV"' in srcnn("a.pam", "--cpu", status=1).stderr


@full
@pytest.mark.parametrize("place", ["before the palette", "after the pixels", "too long"])
@pytest.mark.parametrize("mode", ["P", "RGB"])
def test_png_transparency_counts_wherever_it_stands(mode, place):
    Image.fromarray(np.uint8([[RED, BLUE]])).quantize(2).convert(mode).save("plain.png")
    plain = Path("plain.png").read_bytes()
    with Image.open("plain.png") as image:
        alphas = bytes(255 * (i != image.getpixel((0, 0))) for i in range(2))
    key = alphas if mode == "P" else struct.pack(">3H", *RED)
    suggested = b"" if mode == "P" else chunk("PLTE", bytes(6))
    clear = chunk("tRNS", key + bytes(300 if place == "too long" else 0)) + suggested
    at = -12 if place == "after the pixels" else 33
    source = written("a.png", plain[:at] + clear + plain[at:])
    if (mode, place) == ("RGB", "too long"):
        assert "transparent colour is damaged" in warnings_of(source, "b.png")
    else:
        assert upscale(source, *SAME_SIZE, "--strict")[0, :, 3].tolist() == [0, 255]


def test_a_png_that_needs_an_unknown_chunk():
    said = srcnn(written("a.png", png(chunk("NEWs"))), "--cpu", status=1).stderr
    assert "NEWs" in said and "damaged" not in said


@full
def test_bytes_between_a_jpegs_segments():
    plain = jpeg()
    junk = bytes(range(255))
    data = plain[:2] + junk + plain[2:20] + junk + plain[20:]
    assert difference(read("a.jpg", data), read("plain.jpg", plain)) == 0
