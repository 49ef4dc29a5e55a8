"""Videos that are cut off or hostile, and runs that cannot finish."""

import resource
import signal
import socket
import subprocess
from pathlib import Path

import pytest
from clips import PICTURES, TONE, enlarge, ffmpeg, probe, refusal
from support import allow_ctrl_c, command, environment, files_here

pytestmark = pytest.mark.full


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
def test_wrong_choices_are_named(plain_clip, options, to, cause):
    assert cause in refusal(plain_clip, *options.split(), to=to)


def test_sound_alone_is_no_video():
    ffmpeg(f"{TONE} in.mp4")
    assert "no video in it" in refusal("in.mp4")


@pytest.mark.parametrize("share", [0.5, 0.93])
@pytest.mark.parametrize(
    ("name", "options"),
    [("cut.mp4", ""), ("cut.mov", "-movflags +faststart"), ("cut.mkv", ""), ("cut.flv", "")],
)
def test_a_cut_off_clip(clip, name, options, share):
    whole = clip(name, f"{PICTURES} {TONE} {options}")
    cut = int(share * whole.stat().st_size)
    if name != "cut.mp4":  # whose end is its index. A cut between two packets need not show.
        frames = probe(whole)["frames"]
        middles = [int(frame["pkt_pos"]) + int(frame["pkt_size"]) // 2 for frame in frames]
        cut = min(middles, key=lambda middle: abs(middle - cut))
    Path(name).write_bytes(whole.read_bytes()[:cut])
    assert "cut off" in refusal(name)


def test_a_recording_that_stops_anywhere_is_done_with_a_warning(clip):
    whole = clip("stopped.mpg", f"{PICTURES} -r 25 -c:v mpeg2video -q 2").read_bytes()
    Path("in.mpg").write_bytes(whole[:5000])
    assert "cut off or damaged" in enlarge("in.mpg", "out.mkv")


def test_a_full_disk(plain_clip):
    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (5000, 5000))

    assert "out.mp4: cannot write: File too large" in refusal(
        plain_clip, to="out.mp4", preexec_fn=limit_files
    )
    assert "No space left" in refusal(plain_clip, "-f", "mkv", to="/dev/full")


def test_ctrl_c():
    """A pipe holds 1 MB at most, so srcnn is well into its work when that write returns."""
    options = {"stdin": subprocess.PIPE, "stderr": subprocess.PIPE, "env": environment()}
    arguments = command("-", "-o", "out.mp4", "--cpu", "-m", "nearest", "-s", 1)
    with subprocess.Popen(arguments, preexec_fn=allow_ctrl_c, **options) as child:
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
def test_a_playlist_posing_as_a_video_reaches_nothing(plain_clip, kind):
    Path("private.mp4").write_bytes(plain_clip.read_bytes())
    with socket.create_server(("127.0.0.1", 0)) as server:
        for target in ("private.mp4", f"http://127.0.0.1:{server.getsockname()[1]}/a.mp4"):
            Path("in.mp4").write_text(PLAYLISTS[kind].format(target))
            cause = refusal("in.mp4", timeout=60)
            assert "is a playlist" in cause or "not a video" in cause
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()


def test_a_name_is_never_taken_for_a_protocol(plain_clip):
    Path("concat:a.mp4").write_bytes(plain_clip.read_bytes())
    assert enlarge("concat:a.mp4", "pipe:b.mp4") == ""
    assert files_here() == ["concat:a.mp4", "pipe:b.mp4"]
