import os
import subprocess
from pathlib import Path

import numpy as np
import pytest
from support import (
    PROGRAM,
    ROOT,
    command,
    difference,
    environment,
    files_here,
    json_lines,
    model_metadata,
    photo,
    psnr,
    random_tensors,
    save,
    srcnn,
    upscale,
    write_safetensors,
)

pytestmark = pytest.mark.threads

FACTORS = {"420": (2, 2), "422": (2, 1), "411": (4, 1), "444": (1, 1)}


def plane_shapes(space, width, height):
    across, down = FACTORS.get(space[:3], (0, 0))
    return [(height, width)] + ([(-(-height // down), -(-width // across))] * 2 if across else [])


def y4m(fields, frames, deep=False):
    height, width = frames[0][0].shape
    data = (b"".join(p.astype("<u2" if deep else "u1").tobytes() for p in f) for f in frames)
    return f"YUV4MPEG2 W{width} H{height} {fields}\n".encode() + b"".join(
        b"FRAME\n" + d for d in data
    )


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
    return srcnn(
        "-", "-o", "-", *options, *([] if "--backend" in options else ["--cpu"]), input=stream
    ).stdout


def noise_frame(space, width, height):
    generator = np.random.default_rng(0)
    return [generator.integers(16, 236, shape) for shape in plane_shapes(space, width, height)]


@pytest.mark.parametrize(
    ("options", "size"),
    [
        ("--width 12 --height 12 --cover", "W24 H12"),
        ("--width 2 --enlarge-only", "W4 H2"),
        ("--width 80", "W80 H40"),
        ("--width 1in --dpi 20", "W20 H10"),
    ],
)
def test_sizes_are_stated_as_for_pictures(options, size):
    assert size.encode() in enlarge(y4m("C420", [noise_frame("420", 4, 2)]), *options.split())[:30]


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
    fields, found = parse(
        enlarge(y4m(others, frames, bits > 8), "-s", scale, "-j", 4), space, bits > 8
    )
    assert fields[1:] == [f"W{int(9 * scale + 0.5)}", f"H{int(7 * scale + 0.5)}", *others.split()]
    assert [[set(p.flat) for p in f] for f in found] == [
        [{v} for v in t[: len(shapes)]] for t in levels
    ]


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
    _, [[found]] = parse(enlarge(y4m("Cmono10", [[studio]], True), "-m", model), "mono", True)
    assert difference((found - 64) * 255 / 876, upscale(save("a.png", grey), "-m", model)) < 1


@pytest.mark.parametrize(
    ("fields", "low", "high"), [("", 64, 940), ("", 4, 1000), ("XCOLORRANGE=FULL", 0, 1023)]
)
def test_ripples_stay_within_the_range(fields, low, high):
    edge = np.tile(np.repeat([low, high], 8), (4, 1))
    _, [[found]] = parse(enlarge(y4m(f"Cmono10 {fields}", [[edge]], True)), "mono", True)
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
        (b"", "cut off"),
        (b"W2 H2\nFRAME\n123456FRA", "cut off in a header, after 1 whole"),
        (b"W2 H2\nFRAME\n123456FRAME\n123", "middle of a frame, after 1 whole"),
        (b"W2 H2\nFRAME\n1234567FRAME\n123456", "where a frame should"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_bad_streams(stream, cause):
    assert (
        cause in srcnn("-", "-o", "b.y4m", "--cpu", input=b"YUV4MPEG2 " + stream, status=1).stderr
    )
    assert not files_here()


def test_a_reader_that_goes_away_while_the_source_stalls():
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(command("-", "--cpu", "-j", 4), env=environment(), **pipes) as child:
        child.stdout.close()
        child.stdin.write(y4m("Cmono", [[photo(mode="L")]]))
        child.stdin.flush()
        assert child.wait(60) == 1
        assert b"Broken pipe" in child.stderr.read()


@pytest.mark.slow
def test_the_documented_ffmpeg_recipe_beats_its_bicubic(tool):
    def ffmpeg(arguments):
        return subprocess.check_output([tool("ffmpeg"), "-v", "error", *arguments.split()])

    def luma(source, filters="null"):
        _, frames = parse(ffmpeg(f"-i {source} -vf {filters} -f yuv4mpegpipe -"), "420")
        return np.array([frame[0] for frame in frames])

    Path("still.png").write_bytes((ROOT / "samples/astronaut.png").read_bytes())
    ffmpeg("-loop 1 -i still.png -vf crop=320:240:7*n:5*n,format=yuv420p -frames 20 original.y4m")
    ffmpeg("-i original.y4m -f lavfi -i sine=d=0.8 -vf scale=160:120 -qp 0 in.mp4")
    usage = (ROOT / "docs/usage.md").read_text()
    recipe = usage[usage.index("ffmpeg -i in.mp4") :].split("```")[0]
    env = environment({"PATH": f"{PROGRAM.parent}:{os.environ['PATH']}"})
    subprocess.run(
        ["bash", "-o", "pipefail", "-c", recipe], check=True, env=env, stdin=subprocess.DEVNULL
    )

    original, ours = luma("original.y4m"), luma("out.mp4")
    assert len(ours) == 20
    assert psnr(ours, original) > psnr(luma("in.mp4", "scale=320:240:flags=bicubic"), original) + 1
    assert len(ffmpeg("-i out.mp4 -vn -f s16le -")) > 60000


def test_a_header_that_ends_at_once():
    done = srcnn("-", "-o", "b.y4m", "--cpu", input=b"YUV4MPEG2 ", status=1)
    assert "cut off in a header" in done.stderr
