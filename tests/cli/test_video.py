"""Y4M: the arithmetic of video, with no codec in the way."""

import math
import subprocess
from pathlib import Path

import numpy as np
import pytest
from graphs import graph_metadata
from handmade import y4m
from support import (
    command,
    difference,
    environment,
    files_here,
    json_lines,
    model_metadata,
    photo,
    random_tensors,
    save,
    srcnn,
    upscale,
    write_safetensors,
)

pytestmark = pytest.mark.threads

FACTORS = {"420": (2, 2), "422": (2, 1), "411": (4, 1), "444": (1, 1)}


def plane_shapes(space, width, height):
    if space.startswith("mono"):
        return [(height, width)]
    across, down = FACTORS[space[:3]]
    chroma = math.ceil(height / down), math.ceil(width / across)
    return [(height, width), chroma, chroma]


def parse(stream, space, deep=False):
    header, data = stream.split(b"\n", 1)
    fields, frames = header.decode().split(), []
    while data:
        assert data.startswith(b"FRAME\n")
        data, planes = data[6:], []
        for shape in plane_shapes(space, int(fields[1][1:]), int(fields[2][1:])):
            plane = np.frombuffer(data, "<u2" if deep else "u1", shape[0] * shape[1])
            data = data[plane.nbytes :]
            planes.append(plane.reshape(shape).astype(int))
        frames.append(planes)
    return fields, frames


def enlarge(stream, *options):
    backend = [] if "--backend" in options else ["--cpu"]
    return srcnn("-", "-o", "-", *backend, *options, input=stream).stdout


def noise_frame(space, width, height):
    generator = np.random.default_rng(0)
    return [generator.integers(16, 236, shape) for shape in plane_shapes(space, width, height)]


@pytest.mark.parametrize(
    ("options", "size"),
    [
        ("--width 12 --height 12 --cover", "W24 H12"),
        ("--width 2 --enlarge-only", "W4 H2"),
        ("--width 80", "W80 H40"),
        ("--width 9", "W9 H4"),
        ("--width 1in --dpi 20", "W20 H10"),
    ],
)
def test_sizes_are_stated_as_for_pictures(options, size):
    assert size.encode() in enlarge(y4m("C420", [noise_frame("420", 4, 2)]), *options.split())[:30]


def test_a_size_means_the_picture_as_shown():
    stream = y4m("A4:3 C420", [noise_frame("420", 12, 8)])
    assert enlarge(stream, "--height", 16).startswith(b"YUV4MPEG2 W32 H16 A1:1 C420\n")


def test_a_colour_space_that_only_the_old_extension_states():
    planes = noise_frame("444", 4, 2)
    _, [found] = parse(enlarge(y4m("XYSCSS=444", [planes]), "-s", 1), "444")
    assert difference(np.array(found), np.array(planes)) == 0


def test_a_resolution_that_was_asked_for_is_named_as_lost():
    stream = y4m("C420", [noise_frame("420", 4, 2)])
    done = srcnn("-", "--dpi", 72, "--strict", "--cpu", input=stream, status=1)
    assert "resolution is lost" in done.stderr and not done.stdout


@pytest.mark.parametrize("space", ["420mpeg2", "411", "444"])
def test_nearest_repeats_the_samples_of_every_plane(space):
    planes = noise_frame(space, 8, 6)
    _, [found] = parse(enlarge(y4m(f"C{space}", [planes]), "-m", "nearest", "-s", 3), space)
    for plane, result in zip(planes, found, strict=True):
        assert difference(result, plane.repeat(3, 0).repeat(3, 1)) == 0


@pytest.mark.parametrize("scale", [2, 3, 1.5])
@pytest.mark.parametrize(
    ("space", "bits"),
    [(s, 8) for s in ("420", "420jpeg", "420mpeg2", "420paldv", "411", "422", "444", "mono")]
    + [("420p10", 10), ("422p12", 12), ("444p16", 16), ("mono16", 16), ("mono9", 9)],
)
def test_formats_keep_their_fields_levels_and_order(space, bits, scale):
    levels = [[(30 + 9 * n + 20 * p) << (bits - 8) | 1 for p in range(3)] for n in range(12)]
    shapes = plane_shapes(space, 9, 7)
    frames = [[np.full(shape, three[p]) for p, shape in enumerate(shapes)] for three in levels]
    others = f"F30000:1001 Ip A16:15 C{space} XCOLORRANGE=LIMITED"
    result = enlarge(y4m(others, frames, deep=bits > 8), "-s", scale, "-j", 4)
    fields, found = parse(result, space, deep=bits > 8)
    size = 9 * scale, 7 * scale
    if scale == 1.5:
        size = {"420": (14, 10), "411": (12, 11)}.get(space[:3], (14, 11))
    assert fields[1:] == [f"W{size[0]}", f"H{size[1]}", *others.split()]
    for planes, three in zip(found, levels, strict=True):
        assert [set(plane.flat) for plane in planes] == [{level} for level in three[: len(shapes)]]


def test_full_range_luma_is_a_grey_picture(backend):
    grey = photo(mode="L")
    _, [[found]] = parse(
        enlarge(y4m("Cmono XCOLORRANGE=FULL", [[grey]]), "--backend", backend), "mono"
    )
    assert difference(found, upscale(save("a.png", grey))) <= 1


def test_the_network_sees_studio_range_as_the_same_picture():
    model = write_safetensors("m", random_tensors((3, 3), (8, 1)), model_metadata())
    grey = photo(mode="L")
    studio = np.round(64 + grey * 876 / 255)
    _, [[found]] = parse(
        enlarge(y4m("Cmono10", [[studio]], deep=True), "-m", model), "mono", deep=True
    )
    assert difference((found - 64) * 255 / 876, upscale(save("a.png", grey), "-m", model)) < 1


@pytest.mark.parametrize(
    ("fields", "low", "high"), [("", 64, 940), ("", 4, 1000), ("XCOLORRANGE=FULL", 0, 1023)]
)
def test_ripples_stay_within_the_range(fields, low, high):
    edge = np.tile(np.repeat([low, high], 8), (4, 1))
    _, [[found]] = parse(enlarge(y4m(f"Cmono10 {fields}", [[edge]], deep=True)), "mono", deep=True)
    assert (found.min(), found.max()) == (low, high)


@pytest.mark.parametrize(
    ("space", "siting"),
    [("420jpeg", (1, 1)), ("420mpeg2", (0.5, 1)), ("420paldv", (0.5, 0.5)), ("422", (0.5, 0.5))],
)
def test_chroma_stays_where_it_was(space, siting):
    def ramps(width, height, scale):
        """Each chroma sample holds its own place in the picture."""
        (across, down), shape = FACTORS[space[:3]], plane_shapes(space, width, height)[1]
        y, x = np.indices(shape)
        return [
            20 + 10 * (across * x + siting[0]) / scale,
            20 + 10 * (down * y + siting[1]) / scale,
        ]

    stream = y4m(f"C{space}", [[np.full((19, 21), 99), *ramps(21, 19, 1)]])
    _, [[_, *found]] = parse(enlarge(stream, "-s", 3), space)
    for plane, expected in zip(found, ramps(63, 57, 3), strict=True):
        assert difference(plane[6:-6, 6:-6], expected[6:-6, 6:-6]) < 0.51


def test_from_file_to_file():
    Path("a.y4m").write_bytes(y4m("Cmono", [[photo(mode="L")]] * 3))
    [line] = json_lines(srcnn("a.y4m", "--cpu", "--json"))
    assert (line["output"], line["frames"], line["width"]) == ("a_x2.y4m", 3, 48)
    assert Path("a_x2.y4m").read_bytes() == enlarge(Path("a.y4m").read_bytes())
    assert "cannot be written as PNG" in srcnn("a.y4m", "-o", "b.png", "--cpu", status=1).stderr


@pytest.mark.parametrize(
    ("stream", "cause"),
    [
        (b"W2 H2 It\n", "-vf bwdif"),
        (b"W2 H2 C444alpha\n", "444alpha is not supported"),
        (b"W2\n", "no size"),
        (b"W-2 H2\n", "W-2"),
        (b"W60000 H60000\n", "limit of 250 Mpx"),
        (b"W2 H2 X" + b"x" * 2000, "a header has over"),
        (b"W2 H", "cut off"),
        (b"", "cut off in a header"),
        (b"W2 H2\nFRAME\n123456FRA", "cut off in a header, after 1 whole"),
        (b"W2 H2\nFRAME\n123456FRAME\n123", "middle of a frame, after 1 whole"),
        (b"W2 H2\nFRAME\n1234567FRAME\n123456", "where a frame should"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_bad_streams(stream, cause):
    done = srcnn("-", "-o", "b.y4m", "--cpu", input=b"YUV4MPEG2 " + stream, status=1)
    assert cause in done.stderr
    assert not files_here()


def test_a_reader_that_goes_away_while_the_source_stalls():
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(command("-", "--cpu", "-j", 4), env=environment(), **pipes) as child:
        child.stdout.close()
        child.stdin.write(y4m("Cmono", [[photo(mode="L")]]))
        child.stdin.flush()
        assert child.wait(60) == 1
        assert b"Broken pipe" in child.stderr.read()


def mixing_model(matrix):
    """A colour model that repeats each pixel, and mixes its red, green and blue."""
    weight = np.repeat(np.float32(matrix), 4, 0)[..., None, None]
    tensors = {"mix.weight": weight, "mix.bias": np.zeros(12, np.float32)}
    nodes = [{"name": "mix", "op": "conv", "inputs": ["input"]}]
    return write_safetensors("mix.safetensors", tensors, graph_metadata(nodes))


@pytest.mark.parametrize(
    ("height", "red", "blue"), [(8, 0.299, 0.114), (578, 0.2126, 0.0722)], ids=["SD", "HD"]
)
@pytest.mark.parametrize(
    ("fields", "black", "luma_span", "neutral", "chroma_span"),
    [("C420", 16, 219, 128, 224), ("C422p10 XCOLORRANGE=FULL", 0, 1023, 512, 1023)],
)
def test_a_colour_model_sees_rgb(height, red, blue, fields, black, luma_span, neutral, chroma_span):
    def levels(r, g, b):
        y = red * r + (1 - red - blue) * g + blue * b
        cb, cr = (b - y) / (2 - 2 * blue), (r - y) / (2 - 2 * red)
        return black + y * luma_span, neutral + cb * chroma_span, neutral + cr * chroma_span

    space, deep = fields[1:4], neutral > 128
    shapes = plane_shapes(space, 6, height)
    planes = [np.full(s, round(v)) for s, v in zip(shapes, levels(0.8, 0.4, 0.1), strict=True)]
    model = mixing_model([[0, 1, 0], [0, 0, 1], [1, 0, 0]])
    _, [found] = parse(enlarge(y4m(fields, [planes], deep), "-m", model), space, deep)
    for plane, expected in zip(found, levels(0.4, 0.1, 0.8), strict=True):
        assert np.abs(plane - expected).max() < 1.5


@pytest.mark.parametrize("space", ["420jpeg", "420mpeg2", "420paldv", "411"])
def test_chroma_stays_where_it_was_through_a_colour_model(space):
    y, x = np.indices(plane_shapes(space, 41, 19)[1])
    stream = y4m(f"C{space}", [[np.full((19, 41), 99), 20 + 10 * x, 20 + 10 * y]])
    _, [plain] = parse(enlarge(stream, "-m", "bicubic"), space)
    _, [found] = parse(enlarge(stream, "-m", mixing_model(np.eye(3))), space)
    for plane, expected in zip(found[1:], plain[1:], strict=True):
        assert abs((plane - expected)[6:-6, 6:-6].mean()) < 0.6
