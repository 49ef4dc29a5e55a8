"""A video's pictures keep their shape, rotation and colours."""

from pathlib import Path

import numpy as np
import pytest
from clips import GREEN, PICTURES, codecs, enlarge, ffmpeg, probe, shown, size, times, video_frames
from support import difference, json_lines, pixels, psnr, srcnn

pytestmark = pytest.mark.full


def test_an_interlaced_anamorphic_dvd():
    sliding = "color=s=720x480:r=60000/1001:d=0.1,geq=lum=if(lt(X\\,100+N*40)\\,235\\,16):cb=128"
    ffmpeg(
        f"-f lavfi -i {sliding} -f lavfi -i sine=d=0.1:r=48000 -vf interlace=lowpass=off "
        "-target ntsc-dvd -flags +ildct+ilme -aspect 16:9 in.vob"
    )
    quick = ["--codec-option", "preset=ultrafast"]
    [line] = json_lines(
        srcnn("in.vob", "--height", 1080, "--cpu", "-m", "bicubic", "--json", *quick)
    )
    assert line["warnings"] == ["the video is interlaced, and was deinterlaced"]
    facts = probe("in_h1080.mkv")
    video = facts["streams"][0]
    assert (*size(facts), video["sample_aspect_ratio"]) == (1920, 1080, "1:1")
    assert (video["field_order"], video["color_space"]) == ("progressive", "smpte170m")
    assert codecs(facts) == ["h264", "ac3"]
    assert len(times(facts)) == len(video_frames(probe("in.vob"))) == 3
    rows = shown("in_h1080.mkv", 720, 480)[1, 10:-10]
    assert np.abs(np.diff(rows, axis=0)).max() < 40


@pytest.mark.slow
def test_a_scale_keeps_the_shape_of_pixels(clip):
    enlarge(clip("wide.mkv", f"{PICTURES} -vf setsar=4/3"), "out.mp4")
    facts = probe("out.mp4")
    assert (*size(facts), facts["streams"][0]["sample_aspect_ratio"]) == (128, 96, "4:3")


@pytest.mark.parametrize(
    ("angle", "kind", "stored"),
    [
        (90, "mp4", (128, 96)),
        (90, "mkv", (96, 128)),
        (270, "y4m", (96, 128)),
        (180, "ts", (96, 72)),
    ],
)
@pytest.mark.slow
def test_a_turned_phone_clip_is_shown_as_it_was(plain_clip, angle, kind, stored):
    ffmpeg(f"-i {plain_clip} -an -c copy -metadata:s:v rotate={angle} in.mov")
    assert enlarge("in.mov", f"out.{kind}", "--width", 96) == ""
    assert size(probe(f"out.{kind}")) == stored
    assert psnr(shown(f"out.{kind}", 24, 32), shown("in.mov", 24, 32)) > 25


@pytest.mark.parametrize(("kind", "options"), [("mp4", ()), ("mkv", ("--codec", "libx264"))])
def test_ten_bits_and_hdr_tags_survive(clip, kind, options):
    display = "G(13250,34500)B(7500,3000)R(34000,16000)WP(15635,16450)L(10000000,50)"
    source = clip(
        "hdr.mp4",
        f"{PICTURES} -frames 3 -pix_fmt yuv420p10le -c:v libx265 -colorspace bt2020nc "
        "-color_primaries bt2020 -color_trc smpte2084 -chroma_sample_location topleft "
        f"-x265-params log-level=none:master-display={display}:max-cll=1000,400",
    )
    Path("leaks").write_text("leak:libx265")  # it never frees its parameters
    env = {"LSAN_OPTIONS": "suppressions=leaks:print_suppressions=0"}
    done = srcnn(source, "-o", f"out.{kind}", "--cpu", "--quiet", "--strict", *options, env=env)
    assert done.stderr == ""
    before, after = probe(source), probe(f"out.{kind}")
    for key in ("pix_fmt", "color_space", "color_primaries", "color_transfer", "color_range"):
        assert after["streams"][0][key] == before["streams"][0][key]

    def hdr(entries):
        return [e for e in entries["side_data_list"] if {"red_x", "max_content"} & set(e)]

    assert len(hdr(after["streams"][0])) == 2
    assert 1000 in [entry.get("max_content") for entry in hdr(after["streams"][0])]
    if kind == "mp4":
        assert hdr(video_frames(after)[0]) == hdr(video_frames(before)[0])


@pytest.mark.parametrize(
    ("name", "saved", "encoder"),
    [
        ("709.mp4", "-vf scale=out_color_matrix=bt709 -pix_fmt yuv420p -colorspace bt709", "h264"),
        ("untagged.mp4", "-pix_fmt yuv420p", "libx264"),
        ("full.avi", "-c:v mjpeg -q 1 -pix_fmt yuvj422p", "libx264"),
        ("rgb.mov", "-c:v png", "ffv1"),
        ("packed.avi", "-c:v rawvideo -pix_fmt yuyv422", "mjpeg"),
        ("upwards.avi", "-c:v rawvideo -pix_fmt bgr24", "libx264rgb"),
    ],
)
@pytest.mark.slow
def test_colours_hold(name, saved, encoder):
    ffmpeg(f"{GREEN} {saved} {name}")
    enlarge(name, "out.mkv", "--height", 720, "--codec", encoder)
    assert "color_space" in probe("out.mkv")["streams"][0]
    assert np.abs(shown("out.mkv", 8, 8) - (32, 191, 64)).max() <= 4


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ("-s 1.5", (80, 44)),
        ("--width 81", (80, 44)),
        ("--width 81 --height 45 --cover", (82, 46)),
        ("--width 20 --enlarge-only", (54, 30)),
    ],
)
@pytest.mark.slow
def test_sides_are_whole_chroma_samples(clip, options, expected):
    source = clip("54x30.mp4", "-f lavfi -i testsrc2=s=54x30:d=0.04")
    [line] = json_lines(srcnn(source, "-o", "out.mp4", "--cpu", "--json", *options.split()))
    assert (line["width"], line["height"]) == expected


def test_frames_that_change_their_size_get_the_first_ones(clip):
    first = clip("part.ts", f"{PICTURES} -c:v libx264").read_bytes()
    other = ffmpeg(
        "-f lavfi -i testsrc2=s=32x32:r=10:d=0.5 -pix_fmt yuv444p -c:v libx264 -f mpegts -"
    )
    Path("in.ts").write_bytes(first + other)
    enlarge("in.ts", "out.mp4")
    found = [(frame["width"], frame["pix_fmt"]) for frame in video_frames(probe("out.mp4"))]
    assert found == [(128, "yuv420p")] * 15


def test_the_first_frame_as_a_picture():
    wide = "scale=out_color_matrix=bt709,format=yuv420p,setsar=2"
    ffmpeg(f"{GREEN} -vf {wide} -colorspace bt709 in.mp4")
    assert enlarge("in.mp4", "out.png", "--first-frame") == ""
    assert difference(pixels("out.png"), np.full((96, 160, 3), (32, 191, 64))) <= 2
