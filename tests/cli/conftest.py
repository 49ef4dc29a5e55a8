import functools
import importlib.util
import json
import os
import re
import subprocess
from pathlib import Path

import numpy as np
import pytest
from clips import CHAPTERS, PICTURES, SUBTITLES, TONE, ffmpeg
from support import (
    NO_DRIVER,
    ROOT,
    SAMPLE,
    SHARED,
    THOROUGH,
    build_setting,
    find_tool,
    has_sanitizer,
    output_of,
    srcnn,
    unavailable,
    vulkan_faults,
)


def thorough_shard(items):
    """Every Nth of the thorough tests, so that a shard has some of each kind."""
    if not (shard := os.environ.get("SRCNN_THOROUGH_SHARD")):
        return []
    index, count = map(int, shard.split("/"))
    return [item for item in items if item.get_closest_marker("thorough")][index - 1 :: count]


def pytest_collection_modifyitems(items):
    unwanted = {"full" if build_setting("SRCNN_OPTIONAL_CODECS") == "OFF" else "minimal"}
    if not THOROUGH and not has_sanitizer("address"):
        unwanted.add("exhaustive")
    shard = thorough_shard(items)

    def is_wanted(item):
        marks = {mark.name for mark in item.iter_markers()}
        return not marks & unwanted and ("thorough" not in marks or THOROUGH or item in shard)

    items[:] = filter(is_wanted, items)


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def shared():
    if not SHARED.is_dir():
        unavailable(f"the test sets in {SHARED}")
    return SHARED


@pytest.fixture(scope="session")
def reference(shared):
    """An implementation in numpy, written apart from the product."""
    spec = importlib.util.spec_from_file_location("reference", shared / "reference/reference.py")
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


@pytest.fixture(scope="session")
def convert():
    """ImageMagick, as an independent encoder and decoder."""
    return functools.partial(output_of, "convert", "-quiet")


@pytest.fixture(scope="session")
def rgba16(convert):
    """A file's first frame, upright, as 16-bit RGBA with no colour management."""

    def decode(path, *options):
        steps = [f"{path}[0]", "-auto-orient", *options, "-set", "colorspace", "sRGB"]
        form = ["-type", "TrueColorAlpha", "-depth", 16, "pam:-"]
        header, data = convert(*steps, *form).split(b"ENDHDR\n", 1)
        width, height = map(int, re.search(rb"WIDTH (\d+)\sHEIGHT (\d+)", header).groups())
        return np.frombuffer(data, ">u2").reshape(height, width, 4).astype(int)

    return decode


@pytest.fixture(scope="session")
def exiftool():
    return functools.partial(output_of, "exiftool", "-q")


@pytest.fixture(scope="session")
def tags(exiftool):
    """A file's tags, by group and name."""
    return lambda path: json.loads(exiftool("-j", "-n", "-G", "-a", "-struct", path))[0]


@pytest.fixture(scope="session")
def torch_python():
    """Runs the Python that SRCNN_TORCH_PYTHON names, which has what docs/training.md lists."""
    program = os.environ.get("SRCNN_TORCH_PYTHON") or unavailable("SRCNN_TORCH_PYTHON")

    def run(*arguments, status=0):
        env = os.environ | {"OMP_NUM_THREADS": "1"}  # other tests have the other cores
        done = subprocess.run(
            [program, *map(str, arguments)], capture_output=True, text=True, env=env
        )
        assert done.returncode == status, done.stderr
        return done

    return run


def missing_driver(backend, env=None):
    options = ["-o", "-", "-m", "bicubic", "-s", 1, "--backend", backend]
    done = srcnn(SAMPLE, *options, env=env, status=None)
    return done.stderr if "see --list-devices" in done.stderr else None


missing_opengl = functools.cache(missing_driver)


def checked(backend):
    if missing_opengl(backend):
        unavailable(f"OpenGL: {missing_opengl(backend)}")
    return backend


@pytest.fixture(params=["compute", "fragment"])
def gl_backend(request):
    return checked(request.param)


@pytest.fixture(params=["cpu", "compute", "fragment"])
def backend(request):
    return checked(request.param)


@pytest.fixture(scope="session")
def vulkan_tools():
    """Where glslang, lavapipe and the validation layers are, in versions that know matrices."""
    folder = os.environ.get("SRCNN_VULKAN_TOOLS")
    return Path(folder).resolve() if folder else None


@pytest.fixture(scope="session")
def vulkan(vulkan_tools):
    """The environment for that lavapipe and its layers, or else for the machine's own driver."""
    env = {}
    if has_sanitizer("address"):
        known = ROOT / "tests/faults/driver_leaks.supp"
        env = vulkan_faults("") | {"LSAN_OPTIONS": f"suppressions={known}:print_suppressions=0"}
    if vulkan_tools:
        env |= {
            "VK_DRIVER_FILES": str(next(vulkan_tools.glob("share/vulkan/icd.d/lvp_*.json"))),
            "VK_LAYER_PATH": str(vulkan_tools / "share/vulkan/explicit_layer.d"),
            "LD_LIBRARY_PATH": str(vulkan_tools / "lib"),
            "VK_INSTANCE_LAYERS": "VK_LAYER_KHRONOS_validation",
            "VK_LAYER_VALIDATE_SYNC": "true",
            "VK_LAYER_SYNCVAL_SHADER_ACCESSES_HEURISTIC": "true",
        }
    if cause := missing_driver("vulkan", env):
        unavailable(f"Vulkan with matrix units: {cause}")
    return env


@pytest.fixture(scope="session")
def display():
    """The environment for a virtual X server, with EGL hidden so that GLFW must do the work."""
    reader, writer = os.pipe()
    arguments = [find_tool("Xvfb"), "-displayfd", str(writer), "-nolisten", "tcp", "-noreset"]
    with subprocess.Popen(arguments, pass_fds=[writer], stderr=subprocess.DEVNULL) as server:
        os.close(writer)
        with os.fdopen(reader) as announcement:
            number = announcement.readline().strip()
        # Mesa's GLX driver leaks when it is unloaded.
        yield {"DISPLAY": f":{number}", "LSAN_OPTIONS": "detect_leaks=0"} | NO_DRIVER
        server.terminate()


@pytest.fixture(scope="session")
def clip(tmp_path_factory):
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
def plain_clip(clip):
    return clip("plain.mp4", f"{PICTURES} {TONE} -movflags +faststart")


@pytest.fixture
def film(clip):
    inputs = f"{PICTURES} {TONE} {TONE} -i a.srt -i chapters -map 0 -map 1 -map 2 -map 3"
    tags = "-metadata title=Holiday -metadata creation_time=2020-02-03T04:05:06Z"
    languages = "-metadata:s:1 language=eng -metadata:s:2 language=fra -metadata:s:3 language=deu"
    font = "-attach a.srt -metadata:s:t mimetype=application/x-truetype-font"
    return clip("film.mkv", f"{inputs} -c:a:0 aac -c:a:1 flac -c:s srt {tags} {languages} {font}")
