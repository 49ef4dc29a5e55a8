"""Animations and pages."""

import itertools
import resource
import struct
from pathlib import Path

import numpy as np
import pytest
from decoders import frames_of, visible_difference
from handmade import chunk, encoded, warnings_of, written
from PIL import Image
from support import (
    SAMPLE,
    difference,
    disc,
    files_here,
    has_sanitizer,
    output_of,
    photo,
    pixels,
    psnr,
    save,
    srcnn,
)

pytestmark = pytest.mark.full

DELAYS = [30, 250, 70, 1000]
SPRITE_PLACES = [(2, 3), (9, 5), (9, 5), (20, 11)]  # one frame repeats


def scenes(ground, sprite=(250, 10, 30, 255), places=SPRITE_PLACES):
    frames = [np.array(ground) for _ in places]
    for frame, (x, y) in zip(frames, places, strict=True):
        frame[y : y + 6, x : x + 5] = sprite[: frame.shape[2]]
    return frames


def few_colours(clear):
    ground = photo(33, 21, "RGBA") // 64 * 64
    ground[..., 3] = 255
    ground[:, 5:24] *= not clear
    return ground


def apng(path, frames, delays=DELAYS, plays=0):
    """Whole frames that each replace the last. Delays are in milliseconds, or are fractions."""
    height, width = frames[0].shape[:2]
    data = encoded("png", frames[0])[:33] + chunk("acTL", struct.pack(">2I", len(frames), plays))
    numbers = (struct.pack(">I", number) for number in itertools.count())
    for index, (frame, delay) in enumerate(zip(frames, delays, strict=False)):
        fraction = delay if isinstance(delay, tuple) else (delay, 1000)
        data += chunk("fcTL", next(numbers) + struct.pack(">2I8x2H2x", width, height, *fraction))
        packed = encoded("png", frame)[41:-16]
        data += chunk("fdAT", next(numbers) + packed) if index else chunk("IDAT", packed)
    return written(path, data + chunk("IEND"))


def assert_same(found, frames):
    assert len(found.pictures) == len(frames)
    for one, other in zip(found.pictures, frames, strict=True):
        assert visible_difference(one, other) == 0


@pytest.mark.parametrize("extension", ["png", "gif", "webp", "jxl", "avif"])
@pytest.mark.parametrize(("clear", "plays"), [(False, 0), (True, 1), (True, 3)])
def test_an_animation_goes_out_and_comes_in_unchanged(extension, clear, plays):
    frames = scenes(few_colours(clear))
    said = warnings_of(apng("a.png", frames, plays=plays), f"b.{extension}", "-s", 1, "-q", 100)
    assert not warnings_of(f"b.{extension}", "c.png", "-s", 1)
    for found in (frames_of(f"b.{extension}"), frames_of("c.png")):
        assert_same(found, frames)
        assert found.delays == DELAYS
    if extension == "avif" and plays and said:
        assert said == "the animation will repeat for ever: its count needs libavif 1.0"
    else:
        assert not said and frames_of("c.png").plays == plays
        assert frames_of(f"b.{extension}").plays in (plays, None)


@pytest.mark.threads
@pytest.mark.parametrize("mode", ["L", "RGBA"])
def test_each_frame_is_enlarged_as_a_still_would_be(mode):
    frames = [photo(20, 12, mode), photo(20, 12, mode)[::-1]]
    srcnn(apng("a.png", frames), "--cpu", "-j", 3)
    for frame, found in zip(frames, frames_of("a_x2.png").pictures, strict=True):
        srcnn(save("still.png", frame), "-o", "b.png", "--cpu")
        assert difference(found, frames_of("b.png").pictures[0]) == 0


def test_sixteen_bits_move_too():
    levels = np.random.default_rng(0).integers(0, 65536, (3, 9, 7, 3)).astype(">u2")
    levels[2, :4] = levels[1, :4]
    raw = ["-f", "rawvideo", "-pix_fmt", "rgb48be"]
    output_of(
        "ffmpeg", *raw, "-s", "7x9", "-i", written("raw", levels.tobytes()), "-f", "apng", "a.png"
    )
    assert not warnings_of("a.png", "b.png", "-s", 1)
    assert output_of("ffmpeg", "-i", "b.png", *raw, "-") == levels.tobytes()


def test_blending_and_each_disposal():
    red, half_blue, green = (255, 0, 0, 255), (0, 0, 255, 128), (0, 255, 0, 255)
    leave, clear, restore = range(3)
    steps = [(red, 0, 3, leave), (half_blue, 0, 1, restore), (green, 1, 1, clear)]
    steps += [(half_blue, 1, 2, leave)]
    data = encoded("png", np.zeros((1, 3, 4)))[:33] + chunk("acTL", struct.pack(">2I", 4, 0))
    for n, (colour, x, width, disposal) in enumerate(steps):
        place = struct.pack(">5I", max(2 * n - 1, 0), width, 1, x, 0)
        data += chunk("fcTL", place + struct.pack(">2H2B", 1, 0, disposal, 1))
        packed = encoded("png", [[colour] * width])[41:-16]
        data += chunk("fdAT", struct.pack(">I", 2 * n) + packed) if n else chunk("IDAT", packed)
    assert not warnings_of(written("a.png", data + chunk("IEND")), "b.png", "-s", 1)
    mixed = (127, 0, 128, 255)
    rows = [[red] * 3, [mixed, red, red], [red, green, red], [red, half_blue, mixed]]
    assert_same(frames_of("b.png"), np.array(rows)[:, None])
    assert frames_of("b.png").delays == [10] * 4


@pytest.mark.parametrize("disposal", [1, 2, 3])
def test_a_gif_that_another_program_wrote(convert, disposal):
    save("ground.png", few_colours(clear=False))
    sprites = [("-page", f"+{x}+{y}", "-size", "5x6", "xc:blue") for x, y in SPRITE_PLACES]
    moving = ["-dispose", disposal, *itertools.chain(*sprites)]
    convert("-dispose", 1, "ground.png", *moving, "-interlace", "GIF", "a.gif")
    convert("a.gif", "-coalesce", "PNG32:%d.png")
    assert not warnings_of("a.gif", "b.png", "-s", 1)
    assert_same(frames_of("b.png"), [pixels(f"{n}.png") for n in range(5)])


@pytest.mark.parametrize("extension", ["png", "gif", "webp", "jxl"])
@pytest.mark.parametrize("clear", [False, True], ids=["opaque", "over a hole"])
def test_what_stands_still_does_not_flicker(extension, clear):
    """Two sprites move, in opposite corners. All between them is stored again with each frame."""
    ground = photo(96, 64, "RGBA")
    ground[..., 3] = 255
    ground[:12, :20] *= not clear
    frames = scenes(ground, places=[(1, 1), (4, 3), (9, 2)])
    for number, frame in enumerate(frames):
        frame[-6:, -6:, :3] = 100 * number
    quality = [] if clear else ["-q", 80]
    srcnn(apng("a.png", frames), "-o", f"b.{extension}", "--cpu", *quality)
    first, *others = frames_of(f"b.{extension}").pictures
    for other in others:
        assert difference(first[48:96], other[48:96]) == 0
        assert difference(first[:24], other[:24]) > 100


@pytest.mark.parametrize(("extension", "slack"), [("png", 0), ("webp", 1), ("gif", 10)])
def test_rounding_the_delays_keeps_the_length(extension, slack):
    frames = [np.full((2, 2), 8 * number) for number in range(30)]
    srcnn(apng("a.png", frames, [(1, 30)] * 30), "-o", f"b.{extension}", "--cpu", "-m", "bicubic")
    delays = frames_of(f"b.{extension}").delays
    assert sum(delays) == pytest.approx(1000) and max(delays) - min(delays) <= slack


def test_a_gif_names_what_it_cannot_hold():
    assert "partial transparency" in warnings_of(save("a.png", disc()), "b.gif")
    assert "slowed" in warnings_of(apng("a.png", scenes(photo(33, 21)), [(1, 90)] * 4), "b.gif")
    assert frames_of("b.gif").delays == [20] * 4


def test_a_gifs_palette_beats_a_dithered_one_up_close_and_a_plain_one_from_afar(convert):
    def blurred(samples):
        return np.asarray(Image.fromarray(samples.astype(np.uint8)).reduce(4)).astype(int)

    srcnn(SAMPLE, "-o", "a.gif", "-s", 1, "--strip", "--cpu", "-m", "bicubic")
    srcnn(SAMPLE, "-o", "a.png", "-s", 1, "--strip", "--cpu", "-m", "bicubic")
    convert("a.png", "b.gif")
    true = pixels("a.png")
    results = ("a.gif", "b.gif", save("c.gif", true))
    ours, dithered, plain = (frames_of(name).pictures[0][..., :3] for name in results)
    assert psnr(ours, true) > psnr(dithered, true) + 1
    assert psnr(blurred(ours), blurred(true)) > psnr(blurred(plain), blurred(true)) + 1


def test_256_colours_all_fit_in_a_gif():
    frames = [np.arange(256).reshape(16, 16), np.arange(256).reshape(16, 16).T]
    srcnn(apng("a.png", frames), "-o", "b.gif", "-m", "nearest", "--cpu")
    for found, frame in zip(frames_of("b.gif").pictures, frames, strict=True):
        assert difference(found[::2, ::2, 0], frame) == 0


def test_a_gif_is_written_only_when_asked_for():
    Path("in").mkdir()
    srcnn(apng("a.png", scenes(photo(33, 21))), "-o", "in/a.gif", "--cpu", "-m", "bicubic")
    for options in ((), ("-f", "gif")):
        srcnn("in", "--cpu", "-m", "bicubic", *options)
    assert files_here("in_x2") == ["a.gif", "a.png"]
    assert all(frames_of(path).delays == DELAYS for path in Path("in_x2").iterdir())


def test_pages_keep_their_own_size_kind_and_tags(convert, exiftool):
    pages = [photo(20, 12), photo(7, 30, "L"), disc(side=9)]
    for number, page in enumerate(pages):
        tags = {"description": f"page {number}", "dpi": (100 + number,) * 2}
        srcnn(save(f"{number}.tif", page, **tags), "--cpu")
    convert("0.tif", "1.tif", "2.tif", "a.tif")
    written("b.tif", srcnn("-", "--cpu", "--strict", input=Path("a.tif").read_bytes()).stdout)
    with Image.open("b.tif") as result:
        assert result.n_frames == 3
        for number in range(3):
            result.seek(number)
            assert difference(np.asarray(result).astype(int), pixels(f"{number}_x2.tif")) == 0
            assert result.info["dpi"] == (100 + number,) * 2
            assert result.tag_v2[270] == f"page {number}"
    assert b"Warning" not in exiftool("-warning", "b.tif")


def tiff_of_pages(count, side=1, kinds=(), last_link=0):
    """Its pages all share one strip."""
    data = bytearray(b"II*\0\x0a\0\0\0\x80\0")
    for number, kind in itertools.zip_longest(range(count), kinds, fillvalue=0):
        tags = {254: kind, 256: side, 257: side, 258: 8, 262: 1, 273: 8, 279: 1}
        data += struct.pack("<H", len(tags))
        data += b"".join(struct.pack("<2H2I", tag, 4, 1, value) for tag, value in tags.items())
        data += struct.pack("<I", len(data) + 4 if number + 1 < count else last_link)
    return data


def test_previews_are_no_pages_and_a_broken_chain_is_named():
    source = written("a.tif", tiff_of_pages(4, kinds=(0, 1, 2, 1), last_link=99999))
    assert warnings_of(source, "b.tif") == "what follows page 2 is lost: it is damaged"
    assert len(frames_of("b.tif").pictures) == 2


def test_links_to_exif_that_repeat_are_followed_once():
    page = tiff_of_pages(1)
    links = struct.pack("<2H2I", 0x8769, 4, 1, 10) * 200  # each back to the page itself
    source = written("a.tif", page[:10] + struct.pack("<H", 207) + page[12:-4] + links + bytes(4))
    srcnn(source, "-o", "b.png", "--cpu")
    assert Path("b.png").stat().st_size < 1000


@pytest.mark.parametrize("extension", ["png", "gif", "webp", "jxl", "avif"])
def test_a_cut_off_animation_leaves_nothing(extension):
    source = Path(f"b.{extension}")
    srcnn(apng("a.png", scenes(photo(33, 21))), "-o", source, "--cpu", "-m", "bicubic")
    source.write_bytes(source.read_bytes()[:-20])
    assert "cut off" in srcnn(source, "-o", "c.png", "--cpu", status=1).stderr
    assert not Path("c.png").exists()


def claimed(kind, count, side):
    """A canvas of that side, with frames of one pixel."""
    if kind == "tif":
        return tiff_of_pages(count, side)
    if kind == "gif":
        frame = b",\0\0\0\0\1\0\1\0\0\2\2\x44\1\0"
        return b"GIF89a" + struct.pack("<2HB8x", side, side, 0x80) + frame * count + b";"
    if kind == "png":
        control = chunk("fcTL", struct.pack(">3I14x", 0, 1, 1))
        header = chunk("IHDR", struct.pack(">2IB4x", side, side, 8)) + chunk("acTL", bytes(8))
        return b"\x89PNG\r\n\x1a\n" + header + chunk("IDAT") + control * count + chunk("IEND")
    dot = encoded("webp", [[(0, 0, 0)]], lossless=True)[12:]
    body = b"WEBPVP8X\x0a\0\0\0\2\0\0\0" + (side - 1).to_bytes(3, "little") * 2
    body += b"ANIM\6\0\0\0" + bytes(6)
    body += (b"ANMF" + struct.pack("<I16x", 16 + len(dot)) + dot) * count
    return b"RIFF" + struct.pack("<I", len(body)) + body


def cap_memory_and_time():
    resource.setrlimit(resource.RLIMIT_CPU, (20, 20))
    if not has_sanitizer():  # which reserves terabytes
        resource.setrlimit(resource.RLIMIT_DATA, (200_000_000, 200_000_000))


@pytest.mark.parametrize("kind", ["gif", "png", "webp", "tif"])
@pytest.mark.parametrize(
    ("count", "side", "limit"),
    [(10_001, 1, "over 10000"), (16, 8000, "limit of 1000 Mpx"), (2, 16000, "limit of 250 Mpx")],
)
def test_a_small_file_that_claims_too_much(kind, count, side, limit):
    source = written(f"a.{kind}", claimed(kind, count, side))
    done = srcnn(source, "--cpu", "-j", 1, status=1, preexec_fn=cap_memory_and_time)
    assert limit in done.stderr and files_here() == [source.name]


@pytest.mark.parametrize("extension", ["avif", "jxl"])
def test_the_limit_on_all_frames_follows_max_pixels(extension):
    frames = [np.full((10, 10), number) for number in range(5)]
    srcnn(
        apng("a.png", frames, [10] * 5), "-o", f"b.{extension}", "--cpu", "-m", "bicubic", "-s", 1
    )
    options = [f"b.{extension}", "-o", "c.png", "--cpu", "-m", "bicubic", "--max-pixels"]
    assert "frames together" in srcnn(*options, 124, status=1).stderr
    srcnn(*options, 125)
    srcnn(*options, 100, "--first-frame")
