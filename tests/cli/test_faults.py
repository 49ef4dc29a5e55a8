"""Each request of a small run fails in turn. The run must end in a clean error or the right result.

A build with AddressSanitizer adds that nothing leaks.
"""

import itertools
import os
import re
import shutil
import signal
import subprocess
from pathlib import Path

import pytest
from marks import if_thorough
from PIL import Image
from support import (
    BUILD,
    PROGRAM,
    asan_options,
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
    vulkan_faults,
    write_safetensors,
)

pytestmark = [pytest.mark.full, pytest.mark.exhaustive]

UPSCALE = "-m m.safetensors --cpu -j 1"
# These two can crash or leak on their own failures, but must leave the files in order too.
FRAIL = r"/lib(tiff|webp)[^/\s]*\.so"
# The sanitizers are to print frames as system_faults.c does.
STACK_FORMAT = "symbolize=0:stack_trace_format='#%n (%m)'"
RUNS = {
    "jpeg to png": f"in/a.jpg -o old.png --json {UPSCALE}",
    "png to jpeg": f"in/b.png -o new.jpg -s 2.5 --wrap -q 100 {UPSCALE}",
    "webp": f"c.webp -o new.webp {UPSCALE}",
    "tiff": f"d.tif -o new.tif {UPSCALE}",
    "gif to png": "e.gif -o new.png -m bicubic --cpu -j 1",
    "png to gif": "f.png -o new.gif -m nearest --cpu -j 1",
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
    frames = [Image.fromarray(photo(6, 4).astype("u1") // n) for n in (1, 2)]
    for name in ("e.gif", "f.png"):
        frames[0].save(name, save_all=True, append_images=frames[1:])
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


def stacks_in(report):
    """The modules, from the innermost, of a crash's stack or of each leak's."""
    parts = re.split(r"(?m)^(?=#0 )", report)
    stacks = [re.findall(r"^#\d+ \((.*)\)$", part, re.M) for part in parts]
    return stacks[1:] if "LeakSanitizer" in report else stacks[1:2]


def is_inside_frail_library(modules):
    """What such a library calls counts as inside it, but for our own callbacks."""
    inner = itertools.takewhile(lambda module: Path(module) != PROGRAM, modules)
    return any(re.search(FRAIL, module) for module in inner)


def is_excused(report):
    stacks = stacks_in(report)
    fault_was_theirs = re.search(rf"\[fault\] in .*{FRAIL}", report)
    if not fault_was_theirs or not stacks or "runtime error" in report:
        return False
    return all(map(is_inside_frail_library, stacks))


def flaw_of(done, before, expected):
    found = contents()
    if "Validation" in done.stdout:
        return f"a misuse of Vulkan: {done.stdout}"
    if done.returncode not in (0, 1) or re.search("Sanitizer|runtime error", done.stderr):
        if not is_excused(done.stderr):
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


def fail_each_in_turn(arguments, environments, least, sound=None):
    before = contents()
    srcnn(*arguments.split(), env=sound)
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
    preload = {"LD_PRELOAD": str(BUILD / "libsystem_faults.so")} | asan_options(STACK_FORMAT)
    return (preload | {name: str(n)} for n in numbers)


def test_a_crash_is_excused_only_inside_a_frail_library():
    os.mkfifo("pipe")
    env = environment(next(system_faults("MEMORY_FAULT", [0])))
    arguments = command("pipe", "-o", "new.png", "--cpu")
    with (
        subprocess.Popen(arguments, env=env, stderr=subprocess.PIPE, text=True) as process,
        open("pipe", "wb"),  # which waits until the program runs
    ):
        process.send_signal(signal.SIGABRT)
        ours = process.stderr.read()
    assert str(PROGRAM) in stacks_in(ours)[0]
    fault, theirs = "[fault] in /lib/libtiff.so.6\n", "/lib/libtiff.so.6"
    assert not is_excused(fault) and not is_excused(fault + ours)
    assert is_excused(fault + ours.replace(str(PROGRAM), theirs, 1))
    assert not is_excused(ours.replace(str(PROGRAM), theirs, 1))
    callback = f"#0 ({PROGRAM})\n#1 ({theirs})\n"
    inside = f"#0 (/lib/libc.so.6)\n#1 ({theirs})\n#2 ({PROGRAM})\n"
    assert is_excused(fault + inside + callback) and not is_excused(fault + callback + inside)
    assert not is_excused(f"{fault}LeakSanitizer\n{inside}{callback}")


# No GIF is written: short of memory, libimagequant crashes and OpenMP ends the process.
@pytest.mark.parametrize(
    "run", [*(run for run in RUNS if run not in ("png to gif", "to sRGB")), *if_thorough("to sRGB")]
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


def test_each_vulkan_object(vulkan):
    faulty = vulkan | vulkan_faults("")
    environments = (faulty | {"VULKAN_OBJECT_FAULT": str(n)} for n in itertools.count(1))
    arguments = "in/a.jpg -m m.safetensors --backend vulkan -f bmp --strip"
    fail_each_in_turn(arguments, environments, least=30, sound=vulkan)
