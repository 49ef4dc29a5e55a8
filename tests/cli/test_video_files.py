"""Videos in containers. ffmpeg makes tiny clips, and ffprobe says what became of them."""

import functools
import json
import os
import resource
import signal
import socket
import subprocess
from pathlib import Path

import numpy as np
import pytest
from support import (
    ROOT,
    command,
    difference,
    environment,
    files_here,
    json_lines,
    measuring_memory,
    peak_kilobytes,
    photo,
    pixels,
    psnr,
    save,
    srcnn,
)

pytestmark = pytest.mark.full

PICTURES = "-f lavfi -i testsrc2=s=64x48:r=10:d=1"
GREEN = "-f lavfi -i color=0x20BF40:s=40x48:d=0.08,format=rgb24"
TONE = "-f lavfi -i sine=d=1"
SUBTITLES = "1\n00:00:00,200 --> 00:00:00,500\nHello\n\n2\n00:00:00,700 --> 00:00:00,900\nAgain\n"
CHAPTERS = ";FFMETADATA1\n[CHAPTER]\nTIMEBASE=1/10\nSTART=0\nEND=4\ntitle=One\n" + (
    "[CHAPTER]\nTIMEBASE=1/10\nSTART=4\nEND=10\ntitle=Two\n"
)


@pytest.fixture(scope="session")
def ffmpeg(tool):
    def run(arguments, **options):
        return subprocess.check_output(
            [tool("ffmpeg"), "-v", "error", *arguments.split()], **options
        )

    return run


@pytest.fixture(scope="session")
def probe(tool):
    def run(path):
        shown = ["-show_streams", "-show_format", "-show_chapters", "-show_frames", "-of", "json"]
        return json.loads(subprocess.check_output([tool("ffprobe"), "-v", "error", *shown, path]))

    return run


@pytest.fixture(scope="session")
def made(ffmpeg, tmp_path_factory):
    """A clip that several tests share, since ffmpeg is slow to start."""
    folder = tmp_path_factory.mktemp("clips")
    (folder / "a.srt").write_text(SUBTITLES)
    (folder / "chapters").write_text(CHAPTERS)

    @functools.cache
    def make(name, arguments):
        ffmpeg(f"{arguments} -threads 1 {name}", cwd=folder)  # whatever the count of cores
        return folder / name

    return make


@pytest.fixture
def plain(made):
    return made("plain.mp4", f"{PICTURES} {TONE} -movflags +faststart")


def enlarge(source, result, *options, **keywords):
    """Returns the warnings."""
    arguments = [source, "-o", result, "--cpu", "-m", "bicubic", "--json", *options]
    [line] = json_lines(srcnn(*arguments, **keywords))
    return " / ".join(line["warnings"])


def refusal(source, *options, to="out.mkv", **keywords):
    before = files_here()
    done = srcnn(source, "-o", to, "--cpu", "-m", "bicubic", *options, status=1, **keywords)
    assert files_here() == before
    return done.stderr


def video_frames(facts):
    return [frame for frame in facts["frames"] if frame["media_type"] == "video"]


def times(facts):
    return np.array([float(frame["best_effort_timestamp_time"]) for frame in video_frames(facts)])


def size(facts):
    return facts["streams"][0]["width"], facts["streams"][0]["height"]


def codecs(facts):
    return [stream["codec_name"] for stream in facts["streams"] if stream["codec_type"] != "data"]


def shown(ffmpeg, path, width, height):
    """The frames as a player would show them: upright, and in RGB by the file's own tags."""
    scale = f"scale=flags=accurate_rnd+full_chroma_int+bicubic,format=gbrp,scale={width}:{height}"
    raw = ffmpeg(f"-i {path} -vf {scale} -fps_mode passthrough -f rawvideo -pix_fmt rgb24 -")
    return np.frombuffer(raw, np.uint8).reshape(-1, height, width, 3).astype(int)


@pytest.mark.slow
def test_a_video_gets_a_name_beside_it_and_beats_bicubic(ffmpeg):
    def luma(path, filters="null"):
        raw = ffmpeg(f"-i {path} -vf {filters} -f rawvideo -")
        return np.frombuffer(raw, np.uint8).reshape(-1, 180, 160)[:, :120].astype(int)

    Path("still.png").write_bytes((ROOT / "samples/astronaut.png").read_bytes())
    pan = "crop=160:120:120+7*n:40+5*n,format=yuv420p"
    ffmpeg(f"-loop 1 -i still.png -vf {pan} -frames 5 original.y4m")
    ffmpeg("-i original.y4m -vf scale=80:60 -qp 0 in.mp4")
    done = srcnn("in.mp4", "--cpu", "--json", "--denoise", "off")
    [line] = json_lines(done)
    assert (line["output"], line["frames"], line["width"], done.stderr) == ("in_x2.mp4", 5, 160, "")
    original, theirs = luma("original.y4m"), luma("in.mp4", "scale=160:120:flags=bicubic")
    assert psnr(luma("in_x2.mp4"), original) > psnr(theirs, original) + 1


@pytest.fixture
def uneven(made):
    timing = "-vf settb=1/1000,setpts=N*N*7+N*20 -fps_mode passthrough -enc_time_base 1/1000"
    return made("uneven.mp4", f"{PICTURES} {timing}")


def test_an_encoder_of_one_rate_says_that_it_moved_frames(uneven, plain):
    assert "times are lost" in enlarge(uneven, "out.mkv", "--codec", "mpeg4")
    assert enlarge(plain, "out.mkv", "--codec", "mpeg4") == ""


@pytest.mark.parametrize("kind", ["mp4", "mkv", "webm"])
@pytest.mark.slow
def test_a_variable_rate_keeps_every_time(uneven, probe, kind):
    assert enlarge(uneven, f"out.{kind}") == ""
    n = np.arange(10)
    assert times(probe(f"out.{kind}")) == pytest.approx((n * n * 7 + n * 20) / 1000)


def lag(ffmpeg, probe, path):
    """The seconds from the flash to the beep."""
    facts = probe(path)
    flash = times(facts)[shown(ffmpeg, path, 8, 8).mean((1, 2, 3)).argmax()]
    first = next(frame for frame in facts["frames"] if frame["media_type"] == "audio")
    sound = np.frombuffer(ffmpeg(f"-i {path} -vn -ar 8000 -f s16le -"), "<i2")
    return float(first["pts_time"]) + (np.abs(sound) > 1000).argmax() / 8000 - flash


@pytest.mark.parametrize("kind", ["mp4", "mkv", "webm", "ts"])
@pytest.mark.slow
def test_late_sound_stays_late(made, ffmpeg, probe, kind):
    flash = "-f lavfi -i color=s=32x32:r=25:d=1,negate=enable=eq(n\\,5)"
    beep = "-itsoffset 0.4 -f lavfi -i sine=d=0.2:r=48000,adelay=200"
    source = made("late.ts", f"{flash} {beep} -c:v libx264 -c:a mp2")
    warnings = enlarge(source, f"out.{kind}")
    assert ("(mp2) was converted" in warnings) == (kind in ("mp4", "webm"))
    assert lag(ffmpeg, probe, f"out.{kind}") == pytest.approx(0.4, abs=0.02)


@pytest.mark.slow
def test_the_shared_cases(shared, ffmpeg, probe):
    enlarge(shared / "cases/video/offset-sound.ts", "late.mp4")
    assert lag(ffmpeg, probe, "late.mp4") == pytest.approx(0.4, abs=0.02)
    enlarge(shared / "cases/video/bt709.mp4", "green.mp4")
    assert np.abs(shown(ffmpeg, "green.mp4", 8, 8) - (32, 191, 64)).max() <= 2


def test_joined_recordings_play_on(made, probe):
    part = made("part.ts", f"{PICTURES} -c:v libx264").read_bytes()
    Path("joined.ts").write_bytes(part + part)
    enlarge("joined.ts", "out.mkv")
    assert times(probe("out.mkv")) == pytest.approx(np.arange(20) / 10)


def test_a_long_pause_in_one_stream_is_no_jump_of_the_clock(ffmpeg, probe):
    pictures = "-f lavfi -i testsrc2=s=32x32:r=5:d=14 -c:v libx264"
    sound = "-f lavfi -i sine=d=14"
    ffmpeg(f"{sound} {pictures} -af aselect=not(between(t\\,1\\,13)) -pes_payload_size 0 in.ts")
    enlarge("in.ts", "out.mkv")
    facts = probe("out.mkv")
    heard = [float(f["pts_time"]) for f in facts["frames"] if f["media_type"] == "audio"]
    assert (heard[-1], times(facts)[-1]) == pytest.approx((14, 13.8), abs=0.1)


@pytest.fixture
def film(made):
    inputs = f"{PICTURES} {TONE} {TONE} -i a.srt -i chapters -map 0 -map 1 -map 2 -map 3"
    tags = "-metadata title=Holiday -metadata creation_time=2020-02-03T04:05:06Z"
    languages = "-metadata:s:1 language=eng -metadata:s:2 language=fra -metadata:s:3 language=deu"
    font = "-attach a.srt -metadata:s:t mimetype=application/x-truetype-font"
    return made("film.mkv", f"{inputs} -c:a:0 aac -c:a:1 flac -c:s srt {tags} {languages} {font}")


@pytest.mark.parametrize(
    ("kind", "expected", "named"),
    [
        ("mkv", ["h264", "aac", "flac", "subrip", "ttf"], []),
        ("mp4", ["h264", "aac", "aac", "mov_text"], ["(flac) was converted", "attached file"]),
        ("webm", ["vp9", "opus", "opus", "webvtt"], ["(aac)", "(flac)", "attached file"]),
    ],
)
def test_streams_chapters_and_tags_are_kept(film, ffmpeg, probe, kind, expected, named):
    warnings = enlarge(film, f"out.{kind}")
    assert all(words in warnings for words in named) and bool(warnings) == bool(named)
    facts = probe(f"out.{kind}")
    assert codecs(facts) == expected
    assert [s["tags"]["language"] for s in facts["streams"][1:4]] == ["eng", "fra", "deu"]
    assert [c["tags"]["title"] for c in facts["chapters"]] == ["One", "Two"]
    assert float(facts["chapters"][1]["start_time"]) == pytest.approx(0.4, abs=0.03)
    tags = {key.lower(): value for key, value in facts["format"]["tags"].items()}
    assert (tags["title"], tags["creation_time"][:19]) == ("Holiday", "2020-02-03T04:05:06")
    lines = [f for f in facts["frames"] if f["media_type"] == "subtitle" and f["num_rects"]]
    assert [float(f["pts_time"]) - times(facts)[0] for f in lines] == pytest.approx(
        [0.2, 0.7], abs=0.002
    )
    assert b"Hello" in ffmpeg(f"-i out.{kind} -map 0:s -f srt -")


@pytest.mark.slow
def test_sound_is_copied_bit_for_bit(plain, ffmpeg):
    enlarge(plain, "out.mov")
    before, after = (ffmpeg(f"-i {path} -vn -f s16le -") for path in (plain, "out.mov"))
    assert before == after


@pytest.mark.parametrize(
    ("lines", "warning"),
    [
        (SUBTITLES.replace("Hello", "Héllo").encode("latin-1"), "(subrip) are damaged"),
        (SUBTITLES.replace("00,500", "00,800").encode(), "(subrip) overlap"),
    ],
    ids=["not UTF-8", "overlapping"],
)
def test_subtitles_that_suffer_in_conversion_are_named(plain, ffmpeg, lines, warning):
    Path("a.srt").write_bytes(lines)
    ffmpeg(f"-i {plain} -i a.srt -c copy in.mkv")
    assert warning in enlarge("in.mkv", "out.mp4")
    assert b"Again" in ffmpeg("-i out.mp4 -f srt -")


def test_damaged_sound_is_named(plain, ffmpeg):
    ffmpeg(f"-i {plain} -c:v copy -c:a flac -bsf:a noise=amount=eq(n\\,3) in.mkv")
    assert "(flac) are damaged" in enlarge("in.mkv", "out.mp4")


def test_sound_of_more_channels_than_encoders_take_is_named(plain, ffmpeg):
    ffmpeg(f"-i {plain} -lavfi asplit=10,amerge=10 -c:v copy -c:a pcm_s16le in.mov")
    assert enlarge("in.mov", "out.mkv") == ""
    assert "(pcm_s16le) is lost" in enlarge("in.mov", "out.mp4")


def test_strict_refuses_a_conversion_and_strip_drops_tags(film, probe):
    cause = refusal(film, "--strict", to="out.mp4")
    assert "refused by --strict" in cause
    assert not srcnn(film, "-f", "ts", "-o", "-", "--strict", "--cpu", status=1).stdout
    enlarge(film, "out.mkv", "--strip", "--strict")
    facts = probe("out.mkv")
    assert not {"title", "creation_time"} & set(facts["format"]["tags"])
    assert facts["streams"][2]["tags"]["language"] == "fra"


@pytest.mark.parametrize("kind", ["mp4", "mkv"])
def test_a_cover_is_kept(plain, ffmpeg, probe, kind):
    save("cover.png", photo())
    ffmpeg(f"-i {plain} -i cover.png -map 0 -map 1 -c copy -disposition:2 attached_pic in.mp4")
    assert enlarge("in.mp4", f"out.{kind}") == ""
    cover = probe(f"out.{kind}")["streams"][2]
    assert (cover["codec_name"], cover["disposition"]["attached_pic"]) == ("png", 1)


def test_an_interlaced_anamorphic_dvd(ffmpeg, probe):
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
    assert (
        codecs(facts) == ["h264", "ac3"]
        and len(times(facts)) == len(video_frames(probe("in.vob"))) == 3
    )
    rows = shown(ffmpeg, "in_h1080.mkv", 720, 480)[1, 10:-10]
    assert np.abs(np.diff(rows, axis=0)).max() < 40


@pytest.mark.slow
def test_a_scale_keeps_the_shape_of_pixels(made, probe):
    enlarge(made("wide.mkv", f"{PICTURES} -vf setsar=4/3"), "out.mp4")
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
def test_a_turned_phone_clip_is_shown_as_it_was(plain, ffmpeg, probe, angle, kind, stored):
    ffmpeg(f"-i {plain} -an -c copy -metadata:s:v rotate={angle} in.mov")
    assert enlarge("in.mov", f"out.{kind}", "--width", 96) == ""
    assert size(probe(f"out.{kind}")) == stored
    assert psnr(shown(ffmpeg, f"out.{kind}", 24, 32), shown(ffmpeg, "in.mov", 24, 32)) > 25


def test_a_turned_clips_earlier_result_is_known_as_one(plain, ffmpeg):
    ffmpeg(f"-i {plain} -an -c copy -metadata:s:v rotate=90 in.mp4")
    srcnn("in.mp4", "--cpu", "-m", "bicubic")
    srcnn("in.mp4", "in_x2.mp4", "--overwrite", "--cpu", "-m", "bicubic")
    assert files_here() == ["in.mp4", "in_x2.mp4"]


@pytest.mark.parametrize("kind", ["mkv", "mp4", "mov", "ts"])
def test_a_tag_is_kept_or_named(made, probe, kind):
    warnings = enlarge(made("tagged.mkv", f"{PICTURES} -metadata SHELF=3"), f"out.{kind}")
    is_kept = "SHELF" in probe(f"out.{kind}")["format"].get("tags", {})
    assert is_kept == (kind == "mkv") != ("tags such as SHELF are lost" in warnings)


def test_a_phones_own_tags_are_kept(plain, ffmpeg, probe):
    key = "com.apple.quicktime.model"
    ffmpeg(f"-i {plain} -c copy -metadata {key}=X1 -movflags use_metadata_tags in.mov")
    enlarge("in.mov", "out.mp4")
    assert probe("out.mp4")["format"]["tags"][key] == "X1"


@pytest.mark.parametrize(("kind", "options"), [("mp4", ()), ("mkv", ("--codec", "libx264"))])
def test_ten_bits_and_hdr_tags_survive(made, probe, kind, options):
    display = "G(13250,34500)B(7500,3000)R(34000,16000)WP(15635,16450)L(10000000,50)"
    source = made(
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
def test_colours_hold(ffmpeg, probe, name, saved, encoder):
    ffmpeg(f"{GREEN} {saved} {name}")
    enlarge(name, "out.mkv", "--height", 720, "--codec", encoder)
    assert "color_space" in probe("out.mkv")["streams"][0]
    assert np.abs(shown(ffmpeg, "out.mkv", 8, 8) - (32, 191, 64)).max() <= 4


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
def test_sides_are_whole_chroma_samples(made, options, expected):
    source = made("54x30.mp4", "-f lavfi -i testsrc2=s=54x30:d=0.04")
    [line] = json_lines(srcnn(source, "-o", "out.mp4", "--cpu", "--json", *options.split()))
    assert (line["width"], line["height"]) == expected


def test_frames_that_change_their_size_get_the_first_ones(made, ffmpeg, probe):
    first = made("part.ts", f"{PICTURES} -c:v libx264").read_bytes()
    other = ffmpeg(
        "-f lavfi -i testsrc2=s=32x32:r=10:d=0.5 -pix_fmt yuv444p -c:v libx264 -f mpegts -"
    )
    Path("in.ts").write_bytes(first + other)
    enlarge("in.ts", "out.mp4")
    assert [(f["width"], f["pix_fmt"]) for f in video_frames(probe("out.mp4"))] == [
        (128, "yuv420p")
    ] * 15


def test_a_lossless_encoder_gives_what_y4m_does(plain, ffmpeg):
    assert "stream 1 (aac) is lost" in enlarge(plain, "out.y4m")
    enlarge(plain, "out.mkv", "--codec", "ffv1")
    enlarge("out.y4m", "again.mp4", "-s", 1, "--codec-option", "qp=0")
    decoded = [ffmpeg(f"-i {p} -an -f rawvideo -") for p in ("out.y4m", "out.mkv", "again.mp4")]
    assert len(decoded[0]) == 10 * 128 * 96 * 3 // 2 and len(set(decoded)) == 1


@pytest.mark.parametrize(
    ("options", "to", "cause"),
    [
        ("--codec x246", "out.mp4", "no encoder x246"),
        ("--codec aac", "out.mp4", "not an encoder of video"),
        ("--codec libx264", "out.webm", "WebM cannot hold"),
        ("--codec-option cfr=18", "out.mp4", "has no option cfr"),
        ("--codec-option preset=nimble", "out.mp4", "nimble"),
        ("--codec ffv1", "out.y4m", "takes no --codec"),
        ("--max-pixels 1000", "out.mp4", "64x48 is over the limit"),
        ("", "out.png", "MP4 cannot be written as PNG"),
    ],
)
def test_wrong_choices_are_named(plain, options, to, cause):
    assert cause in refusal(plain, *options.split(), to=to)


def test_the_first_frame_alone(plain, probe):
    assert enlarge(plain, "out.mp4", "--first-frame") == ""
    assert len(probe("out.mp4")["frames"]) == 1


def test_the_first_frame_as_a_picture(ffmpeg):
    wide = "scale=out_color_matrix=bt709,format=yuv420p,setsar=2"
    ffmpeg(f"{GREEN} -vf {wide} -colorspace bt709 in.mp4")
    assert enlarge("in.mp4", "out.png", "--first-frame") == ""
    assert difference(pixels("out.png"), np.full((96, 160, 3), (32, 191, 64))) <= 2


@pytest.mark.parametrize("kind", ["mp4", "mkv"])
@pytest.mark.slow
def test_what_was_trimmed_off_stays_off(plain, ffmpeg, probe, kind):
    ffmpeg(f"-ss 0.4 -i {plain} -c copy in.mp4")
    enlarge("in.mp4", f"out.{kind}")
    assert times(probe(f"out.{kind}")) == pytest.approx(np.arange(6) / 10, abs=0.051)
    assert 0.59 < len(ffmpeg(f"-i out.{kind} -vn -ar 1000 -f u8 -")) / 1000 < 0.7


def test_the_long_lead_in_of_coarse_sound_is_kept(ffmpeg):
    ffmpeg(f"{PICTURES} {TONE} -ar 8000 in.mp4")
    enlarge("in.mp4", "out.mkv")
    before, after = (
        ffmpeg(f"-i {name} -map a -c copy -f data -") for name in ("in.mp4", "out.mkv")
    )
    assert before == after


@pytest.mark.parametrize("kind", ["mp4", "mkv"])
def test_through_pipes(film, probe, kind):
    done = srcnn("-", "-f", kind, "--cpu", "-m", "bicubic", input=film.read_bytes())
    Path("out").write_bytes(done.stdout)
    facts = probe("out")
    assert len(times(facts)) == 10 and codecs(facts)[:2] == ["h264", "aac"]


def test_folders_take_videos_only_when_asked(plain, film):
    os.mkdir("in")
    save("in/a.png", photo())
    Path("in/b.mp4").write_bytes(plain.read_bytes())
    Path("in/c.mkv").write_bytes(film.read_bytes())
    Path("in/sound.m4a").write_bytes(plain.read_bytes())
    Path("in/script.ts").write_text("export const answer = 42;\n")
    Path("in/go.mod").write_text("module example\n")
    srcnn("in", "-o", "pictures", "--cpu")
    srcnn("in", "-o", "all", "--cpu", "--videos", "-j", 3)
    assert files_here("pictures") == ["a.png"] and files_here("all") == ["a.png", "b.mp4", "c.mkv"]


def test_sound_alone_is_no_video(ffmpeg):
    ffmpeg(f"{TONE} in.mp4")
    assert "no video in it" in refusal("in.mp4")


@pytest.mark.parametrize("share", [0.5, 0.93])
@pytest.mark.parametrize(
    ("name", "options"),
    [("cut.mp4", ""), ("cut.mov", "-movflags +faststart"), ("cut.mkv", ""), ("cut.flv", "")],
)
def test_a_cut_off_clip(made, probe, name, options, share):
    whole = made(name, f"{PICTURES} {TONE} {options}")
    cut = int(share * whole.stat().st_size)
    if name != "cut.mp4":  # whose end is its index. A cut between two packets need not show.
        frames = probe(whole)["frames"]
        middles = [int(frame["pkt_pos"]) + int(frame["pkt_size"]) // 2 for frame in frames]
        cut = min(middles, key=lambda middle: abs(middle - cut))
    Path(name).write_bytes(whole.read_bytes()[:cut])
    assert "cut off" in refusal(name)


def test_a_recording_that_stops_anywhere_is_done_with_a_warning(made):
    whole = made("stopped.mpg", f"{PICTURES} -r 25 -c:v mpeg2video -q 2").read_bytes()
    Path("in.mpg").write_bytes(whole[:5000])
    assert "cut off or damaged" in enlarge("in.mpg", "out.mkv")


def test_a_full_disk(plain):
    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (5000, 5000))

    assert "out.mp4: cannot write: File too large" in refusal(
        plain, to="out.mp4", preexec_fn=limit_files
    )
    assert "No space left" in refusal(plain, "-f", "mkv", to="/dev/full")


def test_ctrl_c():
    """A pipe holds 1 MB at most, so srcnn is well into its work when that write returns."""
    options = {"stdin": subprocess.PIPE, "stderr": subprocess.PIPE, "env": environment()}
    arguments = command("-", "-o", "out.mp4", "--cpu", "-m", "nearest", "-s", 1)
    with subprocess.Popen(
        arguments, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL), **options
    ) as child:
        child.stdin.write(b"YUV4MPEG2 W256 H256\n" + (b"FRAME\n" + bytes(256 * 384)) * 30)
        child.stdin.flush()
        child.send_signal(signal.SIGINT)
        assert child.wait(60) == -signal.SIGINT
        assert b"interrupted" in child.stderr.read()
    assert not files_here()


PLAYLISTS = {
    "concat": "ffconcat version 1.0\nfile {}\n",
    "hls": "#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\n{}\n#EXT-X-ENDLIST\n",
    "dash": '<MPD profiles="urn:mpeg:dash:profile:isoff-on-demand:2011" type="static"><Period>'
    '<AdaptationSet mimeType="video/mp4"><Representation id="1"><BaseURL>{}</BaseURL>'
    "</Representation></AdaptationSet></Period></MPD>",
}


@pytest.mark.parametrize("kind", PLAYLISTS)
def test_a_playlist_posing_as_a_video_reaches_nothing(plain, kind):
    Path("private.mp4").write_bytes(plain.read_bytes())
    with socket.create_server(("127.0.0.1", 0)) as server:
        for target in ("private.mp4", f"http://127.0.0.1:{server.getsockname()[1]}/a.mp4"):
            Path("in.mp4").write_text(PLAYLISTS[kind].format(target))
            cause = refusal("in.mp4", timeout=60)
            assert "is a playlist" in cause or "not a video" in cause
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()


def test_a_name_is_never_taken_for_a_protocol(plain):
    Path("concat:a.mp4").write_bytes(plain.read_bytes())
    assert enlarge("concat:a.mp4", "pipe:b.mp4") == ""
    assert files_here() == ["concat:a.mp4", "pipe:b.mp4"]


@pytest.mark.slow
def test_memory_does_not_grow_with_length(ffmpeg):
    def peak_for(loops):
        ffmpeg(f"-y -stream_loop {loops - 1} -i second.mkv -c copy in.mkv")
        quick = ["-m", "nearest", "-s", 1, "--codec-option", "preset=ultrafast", "--quiet", "-j", 2]
        no_quarantine = {"ASAN_OPTIONS": "quarantine_size_mb=0:thread_local_quarantine_size_kb=0"}
        measure = measuring_memory()
        done = srcnn("in.mkv", "-o", "out.mkv", "--cpu", *quick, prefix=measure, env=no_quarantine)
        assert done.stderr == ""
        return peak_kilobytes()

    ffmpeg(f"{PICTURES} {TONE} -c:a pcm_s16le second.mkv")
    assert peak_for(400) < peak_for(20) + 20000  # the sound alone is 35,000


@pytest.mark.parametrize(("saved", "denoised"), [("-crf 30", True), ("-crf 2", False)])
@pytest.mark.slow
def test_the_variant_is_chosen_by_how_much_the_video_is_compressed(ffmpeg, saved, denoised):
    save("a.png", photo(32, 32))
    ffmpeg(f"-i a.png -pix_fmt yuv420p {saved} -bsf:v filter_units=remove_types=6 in.mp4")
    [line] = json_lines(srcnn("in.mp4", "--cpu", "--json"))
    assert line["denoised"] == denoised
