"""Each request of a small run fails in turn. The run must end in a clean error or the right result.

A build with AddressSanitizer adds that nothing leaks.
"""

import itertools
import os
import re
import shutil
from pathlib import Path

import pytest
from PIL import Image
from support import (
    BUILD,
    disc,
    files_here,
    gl_faults,
    model_metadata,
    photo,
    random_tensors,
    save,
    srcnn,
    swapped_profile,
    write_safetensors,
)

pytestmark = [pytest.mark.full, pytest.mark.exhaustive]

UPSCALE = "-m m.safetensors --cpu -j 1"
RUNS = {
    "jpeg to png": f"in/a.jpg -o old.png --json {UPSCALE}",
    "png to jpeg": f"in/b.png -o new.jpg -s 2.5 --wrap -q 100 {UPSCALE}",
    "webp": f"c.webp -o new.webp {UPSCALE}",
    "tiff": f"d.tif -o new.tif {UPSCALE}",
    "to sRGB": "in/a.jpg -o new.tga -m bicubic --cpu -j 1 --strip",
    "folder": "in -o out/deep -f bmp -m bicubic --cpu -j 2 --strip",
    "video": f"v.y4m -o new.y4m --verify {UPSCALE}",
    "compare": "compare c.webp in/b.png --diff old.png --report r.html -j 1",
    "eval": f"eval in/b.png --jpeg 50 --report r.html {UPSCALE}",
}


@pytest.fixture(autouse=True)
def inputs(in_empty_folder):
    exif = Image.Exif()
    exif.update({0x112: 6, 0x10F: "Acme"})
    described = {"exif": exif.tobytes(), "icc_profile": swapped_profile()}
    Path("in").mkdir()
    save("in/a.jpg", photo(40, 30), dpi=(300, 300), **described)
    save("in/b.png", disc(side=24) // 2 + photo(24, 24, "RGBA") // 2)
    save("c.webp", photo(24, 24), lossless=True, **described)
    save("d.tif", photo(40, 30), **described)
    Path("v.y4m").write_bytes(b"YUV4MPEG2 W4 H4 C420\n" + (b"FRAME\n" + bytes(range(99, 123))) * 2)
    Path("old.png").write_text("earlier")
    write_safetensors("m.safetensors", random_tensors((3, 3), (5, 1)), model_metadata())


def contents():
    """Every file, less the timings in a report."""
    timing = rb'"(seconds|mpx_per_second)":[^,}]*'
    return {name: re.sub(timing, b"", Path(name).read_bytes()) for name in files_here()}


def restore(before):
    shutil.rmtree("out", ignore_errors=True)
    for name in set(files_here()) - set(before):
        os.remove(name)
    Path("old.png").write_bytes(before["old.png"])


def fail_each_in_turn(arguments, environments, least):
    before = contents()
    srcnn(*arguments.split())
    expected = contents()
    for count, env in enumerate(environments):
        restore(before)
        done = srcnn(*arguments.split(), env=env, status=None)
        found, context = contents(), (env, done.stderr)
        assert done.returncode in (0, 1), context
        if done.returncode == 0:
            assert [
                name for name in expected | found if found.get(name) != expected.get(name)
            ] == [], context
        else:
            assert re.search(r"^srcnn: ", done.stderr, re.M), context
            assert set(before) <= set(found), context
            assert [n for n in found if found[n] not in (before.get(n), expected.get(n))] == [], (
                context
            )
        if "[fault]" not in done.stderr:
            assert done.returncode == 0 and count >= least, context
            return


def system_faults(name, numbers):
    return ({"LD_PRELOAD": str(BUILD / "libsystem_faults.so"), name: str(n)} for n in numbers)


@pytest.mark.parametrize("run", RUNS)
def test_each_allocation(run):
    fail_each_in_turn(RUNS[run], system_faults("MEMORY_FAULT", itertools.count(1)), least=20)


@pytest.mark.parametrize("run", RUNS)
def test_each_call(run):
    fail_each_in_turn(RUNS[run], system_faults("CALL_FAULT", itertools.count(1)), least=4)


@pytest.mark.parametrize("run", RUNS)
def test_each_write(run):
    """stdio writes 4096 bytes at a time. A limit inside a write cuts it short first."""
    fail_each_in_turn(RUNS[run], system_faults("WRITE_FAULT", itertools.count(0, 2048)), least=1)


def test_each_opengl_object(gl_backend):
    environments = (gl_faults("") | {"GL_OBJECT_FAULT": str(n)} for n in itertools.count(1))
    fail_each_in_turn(
        f"in/b.png -m m.safetensors --backend {gl_backend} -f bmp --strip", environments, least=15
    )
