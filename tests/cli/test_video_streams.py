"""A video keeps its times, sound, subtitles and tags, or says what it lost."""

from pathlib import Path

import numpy as np
import pytest
from clips import PICTURES, SUBTITLES, TONE, codecs, enlarge, ffmpeg, probe, refusal, shown, times
from support import photo, save, srcnn

pytestmark = pytest.mark.full


@pytest.fixture
def uneven(clip):
    timing = "-vf settb=1/1000,setpts=N*N*7+N*20 -fps_mode passthrough -enc_time_base 1/1000"
    return clip("uneven.mp4", f"{PICTURES} {timing}")


def test_an_encoder_of_one_rate_says_that_it_moved_frames(uneven, plain_clip):
    assert "times are lost" in enlarge(uneven, "out.mkv", "--codec", "mpeg4")
    assert enlarge(plain_clip, "out.mkv", "--codec", "mpeg4") == ""


@pytest.mark.parametrize("kind", ["mp4", "mkv", "webm"])
@pytest.mark.slow
def test_a_variable_rate_keeps_every_time(uneven, kind):
    assert enlarge(uneven, f"out.{kind}") == ""
    n = np.arange(10)
    assert times(probe(f"out.{kind}")) == pytest.approx((n * n * 7 + n * 20) / 1000)


def lag(path):
    """The seconds from the flash to the beep."""
    facts = probe(path)
    flash = times(facts)[shown(path, 8, 8).mean((1, 2, 3)).argmax()]
    first = next(frame for frame in facts["frames"] if frame["media_type"] == "audio")
    sound = np.frombuffer(ffmpeg(f"-i {path} -vn -ar 8000 -f s16le -"), "<i2")
    return float(first["pts_time"]) + (np.abs(sound) > 1000).argmax() / 8000 - flash


@pytest.mark.parametrize("kind", ["mp4", "mkv", "webm", "ts"])
@pytest.mark.slow
def test_late_sound_stays_late(clip, kind):
    flash = "-f lavfi -i color=s=32x32:r=25:d=1,negate=enable=eq(n\\,5)"
    beep = "-itsoffset 0.4 -f lavfi -i sine=d=0.2:r=48000,adelay=200"
    source = clip("late.ts", f"{flash} {beep} -c:v libx264 -c:a mp2")
    warnings = enlarge(source, f"out.{kind}")
    assert ("(mp2) was converted" in warnings) == (kind in ("mp4", "webm"))
    assert lag(f"out.{kind}") == pytest.approx(0.4, abs=0.02)


@pytest.mark.slow
def test_the_shared_cases(shared):
    enlarge(shared / "cases/video/offset-sound.ts", "late.mp4")
    assert lag("late.mp4") == pytest.approx(0.4, abs=0.02)
    enlarge(shared / "cases/video/bt709.mp4", "green.mp4")
    assert np.abs(shown("green.mp4", 8, 8) - (32, 191, 64)).max() <= 2


def test_joined_recordings_play_on(clip):
    part = clip("part.ts", f"{PICTURES} -c:v libx264").read_bytes()
    Path("joined.ts").write_bytes(part + part)
    enlarge("joined.ts", "out.mkv")
    assert times(probe("out.mkv")) == pytest.approx(np.arange(20) / 10)


def test_a_long_pause_in_one_stream_is_no_jump_of_the_clock():
    pictures = "-f lavfi -i testsrc2=s=32x32:r=5:d=14 -c:v libx264"
    sound = "-f lavfi -i sine=d=14"
    ffmpeg(f"{sound} {pictures} -af aselect=not(between(t\\,1\\,13)) -pes_payload_size 0 in.ts")
    enlarge("in.ts", "out.mkv")
    facts = probe("out.mkv")
    heard = [float(f["pts_time"]) for f in facts["frames"] if f["media_type"] == "audio"]
    assert (heard[-1], times(facts)[-1]) == pytest.approx((14, 13.8), abs=0.1)


@pytest.mark.parametrize("kind", ["mp4", "mkv"])
@pytest.mark.slow
def test_what_was_trimmed_off_stays_off(plain_clip, kind):
    ffmpeg(f"-ss 0.4 -i {plain_clip} -c copy in.mp4")
    enlarge("in.mp4", f"out.{kind}")
    assert times(probe(f"out.{kind}")) == pytest.approx(np.arange(6) / 10, abs=0.051)
    assert 0.59 < len(ffmpeg(f"-i out.{kind} -vn -ar 1000 -f u8 -")) / 1000 < 0.7


def test_the_long_lead_in_of_coarse_sound_is_kept():
    ffmpeg(f"{PICTURES} {TONE} -ar 8000 in.mp4")
    enlarge("in.mp4", "out.mkv")
    before, after = (
        ffmpeg(f"-i {name} -map a -c copy -f data -") for name in ("in.mp4", "out.mkv")
    )
    assert before == after


@pytest.mark.parametrize(
    ("kind", "expected", "named"),
    [
        ("mkv", ["h264", "aac", "flac", "subrip", "ttf"], []),
        ("mp4", ["h264", "aac", "aac", "mov_text"], ["(flac) was converted", "attached file"]),
        ("webm", ["vp9", "opus", "opus", "webvtt"], ["(aac)", "(flac)", "attached file"]),
    ],
)
def test_streams_chapters_and_tags_are_kept(film, kind, expected, named):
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
def test_sound_is_copied_bit_for_bit(plain_clip):
    enlarge(plain_clip, "out.mov")
    before, after = (ffmpeg(f"-i {path} -vn -f s16le -") for path in (plain_clip, "out.mov"))
    assert before == after


@pytest.mark.parametrize(
    ("lines", "warning"),
    [
        (SUBTITLES.replace("Hello", "Héllo").encode("latin-1"), "(subrip) are damaged"),
        (SUBTITLES.replace("00,500", "00,800").encode(), "(subrip) overlap"),
    ],
    ids=["not UTF-8", "overlapping"],
)
def test_subtitles_that_suffer_in_conversion_are_named(plain_clip, lines, warning):
    Path("a.srt").write_bytes(lines)
    ffmpeg(f"-i {plain_clip} -i a.srt -c copy in.mkv")
    assert warning in enlarge("in.mkv", "out.mp4")
    assert b"Again" in ffmpeg("-i out.mp4 -f srt -")


def test_damaged_sound_is_named(plain_clip):
    ffmpeg(f"-i {plain_clip} -c:v copy -c:a flac -bsf:a noise=amount=eq(n\\,3) in.mkv")
    assert "(flac) are damaged" in enlarge("in.mkv", "out.mp4")


def test_sound_of_more_channels_than_encoders_take_is_named(plain_clip):
    ffmpeg(f"-i {plain_clip} -lavfi asplit=10,amerge=10 -c:v copy -c:a pcm_s16le in.mov")
    assert enlarge("in.mov", "out.mkv") == ""
    assert "(pcm_s16le) is lost" in enlarge("in.mov", "out.mp4")


def test_strict_refuses_a_conversion_and_strip_drops_tags(film):
    cause = refusal(film, "--strict", to="out.mp4")
    assert "refused by --strict" in cause
    assert not srcnn(film, "-f", "ts", "-o", "-", "--strict", "--cpu", status=1).stdout
    enlarge(film, "out.mkv", "--strip", "--strict")
    facts = probe("out.mkv")
    assert not {"title", "creation_time"} & set(facts["format"]["tags"])
    assert facts["streams"][2]["tags"]["language"] == "fra"


@pytest.mark.parametrize("kind", ["mp4", "mkv"])
def test_a_cover_is_kept(plain_clip, kind):
    save("cover.png", photo())
    ffmpeg(f"-i {plain_clip} -i cover.png -map 0 -map 1 -c copy -disposition:2 attached_pic in.mp4")
    assert enlarge("in.mp4", f"out.{kind}") == ""
    cover = probe(f"out.{kind}")["streams"][2]
    assert (cover["codec_name"], cover["disposition"]["attached_pic"]) == ("png", 1)


@pytest.mark.parametrize("kind", ["mkv", "mp4", "mov", "ts"])
def test_a_tag_is_kept_or_named(clip, kind):
    warnings = enlarge(clip("tagged.mkv", f"{PICTURES} -metadata SHELF=3"), f"out.{kind}")
    is_kept = "SHELF" in probe(f"out.{kind}")["format"].get("tags", {})
    is_named = "tags such as SHELF are lost" in warnings
    assert is_kept == (kind == "mkv") and is_named != is_kept


def test_a_phones_own_tags_are_kept(plain_clip):
    key = "com.apple.quicktime.model"
    ffmpeg(f"-i {plain_clip} -c copy -metadata {key}=X1 -movflags use_metadata_tags in.mov")
    enlarge("in.mov", "out.mp4")
    assert probe("out.mp4")["format"]["tags"][key] == "X1"
