"""Every frame of a file, as programs other than srcnn read it."""

import itertools
import re
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from PIL import Image, ImageSequence
from support import output_of


@dataclass
class Frames:
    pictures: list  # RGBA, from 0 to 255
    delays: list = field(default_factory=list)  # in milliseconds; none for a still
    plays: int | None = None  # 0 for ever


def by_pillow(path):
    pictures, delays = [], []
    with Image.open(path) as image:
        loop, kind = image.info.get("loop"), image.format
        stand_in = image.info.get("default_image", False)  # for readers that know no animation
        for frame in itertools.islice(ImageSequence.Iterator(image), stand_in, None):
            if frame.mode == "I":
                frame = Image.fromarray(np.round(np.asarray(frame) / 257).astype(np.uint8))
            pictures.append(np.asarray(frame.convert("RGBA")).astype(int))
            delays.append(frame.info.get("duration"))
    if len(pictures) == 1 or kind == "TIFF":
        return Frames(pictures)
    if kind == "GIF":  # which counts the repeats after the first run
        loop = 1 if loop is None else loop and loop + 1
    return Frames(pictures, delays, loop)


def by_ffmpeg(path, shape):
    """The pictures alone, of an animation that Pillow blends wrongly or a still that djxl does."""
    form = ["-fps_mode", "passthrough", "-f", "rawvideo", "-pix_fmt", "rgba", "-"]
    pixels = np.frombuffer(output_of("ffmpeg", "-i", path, *form), np.uint8)
    return list(pixels.reshape(-1, *shape).astype(int))


def by_avifdec(path, folder):
    told = output_of("avifdec", "--info", path).decode()
    rate = int(re.search(r"(\d+) timescales per second", told)[1])
    delays = [1000 * int(n) / rate for n in re.findall(r"duration [\d.]+ \((\d+) time", told)]
    turns = re.search(r"irot \(Rotation\) *: (\d)", told)
    mirror = re.search(r"imir \(Mirror\) *: Mode (\d)", told)
    pictures = []
    for index in range(len(delays)):
        output_of("avifdec", "--index", index, "--png-compress", 0, path, folder / "a.png")
        picture = np.rot90(by_pillow(folder / "a.png").pictures[0], int(turns[1]) if turns else 0)
        pictures.append(np.flip(picture, int(mirror[1])) if mirror else picture)
    return Frames(pictures, delays if len(delays) > 1 else [])


def by_djxl(path, folder):
    output_of("djxl", path, folder / "a.apng")
    return by_pillow(folder / "a.apng")


def by_heif_convert(path, folder):
    output_of("heif-convert", path, folder / "a.png")
    return Frames([by_pillow(page).pictures[0] for page in sorted(folder.glob("*.png"))])


def frames_of(path):
    programs = {".avif": by_avifdec, ".jxl": by_djxl}
    programs |= dict.fromkeys((".heic", ".heif"), by_heif_convert)
    if Path(path).suffix not in programs:
        return by_pillow(path)
    with tempfile.TemporaryDirectory() as folder:
        return programs[Path(path).suffix](path, Path(folder))


def visible_difference(one, other):
    """The most that two RGBA pictures differ, in alpha or in colour as far as it shows."""
    assert one.shape == other.shape
    shown = [np.dstack([p[..., :3] * p[..., 3:] / 255, p[..., 3]]) for p in (one, other)]
    return np.abs(shown[0] - shown[1]).max()
