"""Tiny clips, which ffmpeg makes, and what ffprobe says became of them."""

import json

import numpy as np
from support import files_here, json_lines, output_of, srcnn

PICTURES = "-f lavfi -i testsrc2=s=64x48:r=10:d=1"
GREEN = "-f lavfi -i color=0x20BF40:s=40x48:d=0.08,format=rgb24"
TONE = "-f lavfi -i sine=d=1"
SUBTITLES = "1\n00:00:00,200 --> 00:00:00,500\nHello\n\n2\n00:00:00,700 --> 00:00:00,900\nAgain\n"
CHAPTERS = (
    ";FFMETADATA1\n"
    "[CHAPTER]\nTIMEBASE=1/10\nSTART=0\nEND=4\ntitle=One\n"
    "[CHAPTER]\nTIMEBASE=1/10\nSTART=4\nEND=10\ntitle=Two\n"
)


def ffmpeg(arguments, **options):
    return output_of("ffmpeg", "-v", "error", *arguments.split(), **options)


def probe(path):
    parts = ["-show_streams", "-show_format", "-show_chapters", "-show_frames"]
    return json.loads(output_of("ffprobe", "-v", "error", *parts, "-of", "json", path))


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


def shown(path, width, height):
    """The frames as a player would show them: upright, and in RGB by the file's own tags."""
    scale = f"scale=flags=accurate_rnd+full_chroma_int+bicubic,format=gbrp,scale={width}:{height}"
    raw = ffmpeg(f"-i {path} -vf {scale} -fps_mode passthrough -f rawvideo -pix_fmt rgb24 -")
    return np.frombuffer(raw, np.uint8).reshape(-1, height, width, 3).astype(int)
