"""Videos in containers: names, encoders, pipes and folders."""

import os
from pathlib import Path

import numpy as np
import pytest
from clips import PICTURES, TONE, codecs, enlarge, ffmpeg, probe, times
from support import (
    ROOT,
    asan_options,
    files_here,
    json_lines,
    measuring_memory,
    peak_kilobytes,
    photo,
    psnr,
    save,
    srcnn,
)

pytestmark = pytest.mark.full


@pytest.mark.slow
def test_a_video_gets_a_name_beside_it_and_beats_bicubic():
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


def test_a_turned_clips_earlier_result_is_known_as_one(plain_clip):
    ffmpeg(f"-i {plain_clip} -an -c copy -metadata:s:v rotate=90 in.mp4")
    srcnn("in.mp4", "--cpu", "-m", "bicubic")
    srcnn("in.mp4", "in_x2.mp4", "--overwrite", "--cpu", "-m", "bicubic")
    assert files_here() == ["in.mp4", "in_x2.mp4"]


def test_a_lossless_encoder_gives_what_y4m_does(plain_clip):
    assert "stream 1 (aac) is lost" in enlarge(plain_clip, "out.y4m")
    enlarge(plain_clip, "out.mkv", "--codec", "ffv1")
    enlarge("out.y4m", "again.mp4", "-s", 1, "--codec-option", "qp=0")
    decoded = [ffmpeg(f"-i {p} -an -f rawvideo -") for p in ("out.y4m", "out.mkv", "again.mp4")]
    assert len(decoded[0]) == 10 * 128 * 96 * 3 // 2 and len(set(decoded)) == 1


def test_the_first_frame_alone(plain_clip):
    assert enlarge(plain_clip, "out.mp4", "--first-frame") == ""
    assert len(probe("out.mp4")["frames"]) == 1


@pytest.mark.parametrize("kind", ["mp4", "mkv"])
def test_through_pipes(film, kind):
    done = srcnn("-", "-f", kind, "--cpu", "-m", "bicubic", input=film.read_bytes())
    Path("out").write_bytes(done.stdout)
    facts = probe("out")
    assert len(times(facts)) == 10 and codecs(facts)[:2] == ["h264", "aac"]


def test_folders_take_videos_only_when_asked(plain_clip, film):
    os.mkdir("in")
    save("in/a.png", photo())
    Path("in/b.mp4").write_bytes(plain_clip.read_bytes())
    Path("in/c.mkv").write_bytes(film.read_bytes())
    Path("in/sound.m4a").write_bytes(plain_clip.read_bytes())
    Path("in/script.ts").write_text("export const answer = 42;\n")
    Path("in/go.mod").write_text("module example\n")
    srcnn("in", "-o", "pictures", "--cpu")
    srcnn("in", "-o", "all", "--cpu", "--videos", "-j", 3)
    assert files_here("pictures") == ["a.png"] and files_here("all") == ["a.png", "b.mp4", "c.mkv"]


@pytest.mark.slow
def test_memory_does_not_grow_with_length():
    def peak_for(loops):
        ffmpeg(f"-y -stream_loop {loops - 1} -i second.mkv -c copy in.mkv")
        quick = ["-m", "nearest", "-s", 1, "--codec-option", "preset=ultrafast", "--quiet", "-j", 2]
        no_quarantine = asan_options("quarantine_size_mb=0:thread_local_quarantine_size_kb=0")
        measure = measuring_memory()
        done = srcnn("in.mkv", "-o", "out.mkv", "--cpu", *quick, prefix=measure, env=no_quarantine)
        assert done.stderr == ""
        return peak_kilobytes()

    ffmpeg(f"{PICTURES} {TONE} -c:a pcm_s16le second.mkv")
    assert peak_for(400) < peak_for(20) + 20000  # the sound alone is 35,000


@pytest.mark.parametrize(("saved", "denoised"), [("-crf 30", True), ("-crf 2", False)])
@pytest.mark.slow
def test_the_variant_is_chosen_by_how_much_the_video_is_compressed(saved, denoised):
    save("a.png", photo(32, 32))
    ffmpeg(f"-i a.png -pix_fmt yuv420p {saved} -bsf:v filter_units=remove_types=6 in.mp4")
    [line] = json_lines(srcnn("in.mp4", "--cpu", "--json"))
    assert line["denoised"] == denoised
