"""Running the program, and making and reading its files."""

import contextlib
import itertools
import json
import os
import re
import shutil
import signal
import struct
import subprocess
from pathlib import Path

import numpy as np
import pytest
from PIL import ExifTags, Image, ImageCms

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("SRCNN_BUILD", ROOT / "build")).resolve()
SHARED = Path(os.environ.get("SRCNN_SHARED", ROOT.parent / "shared")).resolve()
THOROUGH = bool(os.environ.get("SRCNN_THOROUGH"))
PROGRAM = BUILD / "srcnn"
SAMPLE = ROOT / "samples" / "cat.jpg"

NO_DRIVER = {"__EGL_VENDOR_LIBRARY_FILENAMES": "/nowhere"}
SIMPLE_FILE_SYSTEM = {"LD_PRELOAD": str(BUILD / "libfile_faults.so")}


def unavailable(what):
    """CI sets SRCNN_NO_SKIPS, so that nothing there goes untested unnoticed."""
    if os.environ.get("SRCNN_NO_SKIPS"):
        pytest.fail(f"needs {what}")
    pytest.skip(f"needs {what}")


def find_tool(name):
    return shutil.which(name) or unavailable(name)


def output_of(tool, *arguments, **options):
    return subprocess.check_output([find_tool(tool), *map(str, arguments)], **options)


def build_setting(name):
    """From the build's CMake cache."""
    found = re.search(rf"^{name}:\w+=(.*)", (BUILD / "CMakeCache.txt").read_text(), re.M)
    return found[1] if found else ""


def has_sanitizer(kind=""):
    flags = build_setting("CMAKE_C_FLAGS") + build_setting("CMAKE_C_FLAGS_RELEASE")
    return f"-fsanitize={kind}" in flags


def asan_options(more):
    """Added to those that the tests were started with."""
    return {"ASAN_OPTIONS": f"{os.environ.get('ASAN_OPTIONS', '')}:{more}"}


def gl_faults(names):
    return {"LD_PRELOAD": str(BUILD / "libgl_faults.so"), "GL_FAULTS": names}


def vulkan_faults(names):
    return {"LD_PRELOAD": str(BUILD / "libvulkan_faults.so"), "VULKAN_FAULTS": names}


def environment(extra=None):
    without_display = {k: v for k, v in os.environ.items() if not k.endswith("DISPLAY")}
    return without_display | (extra or {})


def command(*arguments):
    return [str(PROGRAM), *map(str, arguments)]


def srcnn(*arguments, status=0, env=None, prefix=(), **options):
    """Runs the program and checks its exit status. `stderr` is text, and `stdout` is bytes."""
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "timeout": 300} | options
    if "input" not in options:
        options.setdefault("stdin", subprocess.DEVNULL)
    done = subprocess.run(
        [*prefix, *command(*arguments)], env=environment(env), check=False, **options
    )
    done.stderr = done.stderr.decode()
    assert "Sanitizer" not in done.stderr and "runtime error" not in done.stderr, done.stderr
    assert status is None or done.returncode == status, done.stderr
    return done


def allow_ctrl_c():
    """For a child, which inherits an ignored SIGINT if the tests run in the background."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)


def without_root_powers():
    """A prefix under which permissions bind root too."""
    powers = "--bounding-set=-dac_override,-dac_read_search"
    return [find_tool("setpriv"), powers] if os.geteuid() == 0 else []


def measuring_memory():
    """A prefix, after which peak_kilobytes() tells what the run took."""
    return [find_tool("time"), "-f", "%M", "-o", "peak"]


def peak_kilobytes():
    return int(Path("peak").read_text())


def all_shown(screen):
    """What a pseudo-terminal was sent, once its other end is closed. One read may give a part."""
    shown = b""
    with open(screen, "rb", buffering=0) as stream, contextlib.suppress(OSError):
        while more := stream.read(4096):  # Linux reports the end as an error
            shown += more
    return shown


def json_lines(done):
    return [json.loads(line) for line in done.stdout.splitlines()]


def upscale(source, *options, to="result.png", **keywords):
    """The result's samples. It runs on the CPU unless the options name a backend."""
    backend = [] if "--backend" in options else ["--cpu"]
    srcnn(source, "-o", to, *backend, *options, **keywords)
    return pixels(to)


def pixels(path):
    with Image.open(path) as image:
        return np.asarray(image).astype(int)


def save(path, samples, **options):
    Image.fromarray(np.asarray(samples, np.uint8)).save(path, **options)
    return Path(path)


def photo(width=24, height=16, mode="RGB"):
    """Part of the sample with grain added, so that every tap of a kernel matters."""
    with Image.open(SAMPLE) as image:
        whole = np.asarray(image.convert(mode))
    part = np.take(whole, range(80, 80 + height), 0, mode="wrap")
    part = np.take(part, range(130, 130 + width), 1, mode="wrap")
    return np.clip(part + np.random.default_rng(0).integers(-30, 30, part.shape), 0, 255)


def disc(hidden=(0, 255, 0), side=32):
    """Red, with a soft edge, on a clear ground."""
    y, x = np.mgrid[:side, :side] - (side - 1) / 2
    alpha = np.clip(side * 0.3 - np.hypot(x, y), 0, 1)[..., None]
    return np.dstack([np.where(alpha > 0, (255, 0, 0), hidden), np.round(alpha * 255)])


def difference(a, b):
    assert a.shape == b.shape
    return np.abs(a - b).max()


def psnr(a, b):
    assert a.shape == b.shape
    return 10 * np.log10(255**2 / max(np.mean((a - b) ** 2.0), 1e-9))


def files_here(folder="."):
    return sorted(str(p.relative_to(folder)) for p in Path(folder).rglob("*") if not p.is_dir())


def write_safetensors(path, tensors, metadata):
    header, data = {"__metadata__": metadata}, b""
    for name, tensor in tensors.items():
        offsets = [len(data), len(data) + tensor.nbytes]
        dtype = f"F{8 * tensor.itemsize}"
        header[name] = {"dtype": dtype, "shape": tensor.shape, "data_offsets": offsets}
        data += tensor.tobytes()
    text = json.dumps(header).encode()
    Path(path).write_bytes(struct.pack("<Q", len(text)) + text + data)
    return Path(path)


def random_tensors(kernels, channels, dtype=np.float32):
    """Scaled so that results spread over the levels, and are not all clamped."""
    generator = np.random.default_rng(sum(kernels) + sum(channels))
    tensors = {}
    shapes = zip(kernels, itertools.pairwise([1, *channels]), strict=True)
    for number, (kernel, (inputs, outputs)) in enumerate(shapes, start=1):
        spread = (0.3 if number == len(kernels) else 1.4) / np.sqrt(inputs * kernel**2)
        weight = generator.normal(0, spread, (outputs, inputs, kernel, kernel))
        weight -= weight.mean((1, 2, 3), keepdims=True) * (weight[0].size > 1)
        tensors[f"conv{number}.weight"] = weight.astype(dtype)
        tensors[f"conv{number}.bias"] = generator.uniform(0.1, 0.4, outputs).astype(dtype)
    return tensors


def model_metadata(scale=2, upsample="bicubic", luma="full"):
    return {"format": "srcnn/1", "scale": str(scale), "upsample": upsample, "luma": luma}


def exif_with(orientation):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = orientation
    return exif


def srgb_profile():
    return ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()


def swapped_profile():
    """sRGB with red and green exchanged, so that a missed conversion is plain to see."""
    return (
        srgb_profile().replace(b"rXYZ", b"?XYZ").replace(b"gXYZ", b"rXYZ").replace(b"?XYZ", b"gXYZ")
    )
