"""Each request of a small run fails in turn. The run must end in a clean error or the right result.

A build with AddressSanitizer adds that nothing leaks.
"""

import itertools
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from PIL import Image
from support import (
    BUILD,
    command,
    disc,
    environment,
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
# These two can crash or leak on their own failures, but must leave the files in order too.
FRAIL_LIBRARIES = r"\[fault\] in .*/lib(tiff|webp)"
RUNS = {
    "jpeg to png": f"in/a.jpg -o old.png --json {UPSCALE}",
    "png to jpeg": f"in/b.png -o new.jpg -s 2.5 --wrap -q 100 {UPSCALE}",
    "webp": f"c.webp -o new.webp {UPSCALE}",
    "tiff": f"d.tif -o new.tif {UPSCALE}",
    "to sRGB": "in/a.jpg -o new.tga -m bicubic --cpu -j 1 --strip",
    "folder": "in -o out/deep -f png -m bicubic --cpu -j 2",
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


def meaning_of(name):
    if Path(name).stem == "new" and name.endswith((".tif", ".webp")):
        with Image.open(name) as image:  # short of memory, their encoders may pack it otherwise
            camera = image.getexif().get(0x10F)
            return repr((image.tobytes(), image.info.get("icc_profile"), camera)).encode()
    return re.sub(rb'"(seconds|mpx_per_second)":[^,}]*', b"", Path(name).read_bytes())


def contents():
    return {name: meaning_of(name) for name in files_here()}


def restore(before):
    shutil.rmtree("out", ignore_errors=True)
    for name in set(files_here()) - set(before):
        os.remove(name)
    Path("old.png").write_bytes(before["old.png"])


def flaw_of(done, before, expected):
    found = contents()
    if done.returncode not in (0, 1) or re.search("Sanitizer|runtime error", done.stderr):
        if not re.search(FRAIL_LIBRARIES, done.stderr):
            return "a crash or a leak"
    elif done.returncode == 0:
        return "a wrong result" if found != expected else None
    elif not re.search(r"^srcnn: ", done.stderr, re.M):
        return "a failure without a message"
    for name in found | before:
        tells_of_it = re.search(rb'(?s)"status":"failed".*</html>', found.get(name, b""))
        if found.get(name) not in (before.get(name), expected.get(name)) and not tells_of_it:
            return f"a damaged {name}"
    return None


def fail_each_in_turn(arguments, environments, least):
    before = contents()
    srcnn(*arguments.split())
    expected, flaws = contents(), []
    for count, env in enumerate(environments):
        restore(before)
        options = {"capture_output": True, "text": True, "timeout": 60, "check": False}
        done = subprocess.run(command(*arguments.split()), env=environment(env), **options)
        if flaw := flaw_of(done, before, expected):
            flaws.append(f"fault {count + 1}: {flaw}: {done.stderr}")
        if "[fault]" not in done.stderr:
            break
    assert not flaws, "\n".join(flaws)
    assert done.returncode == 0 and count >= least


def system_faults(name, numbers):
    return ({"LD_PRELOAD": str(BUILD / "libsystem_faults.so"), name: str(n)} for n in numbers)


@pytest.mark.parametrize(
    "run", [pytest.param(run, marks=[pytest.mark.thorough] * (run == "to sRGB")) for run in RUNS]
)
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
