"""What a release offered keeps working. Versions may add to it, so nothing here is a full list."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from support import (
    BUILD,
    NO_DRIVER,
    ROOT,
    build_setting,
    difference,
    environment,
    files_here,
    json_lines,
    photo,
    pixels,
    save,
    srcnn,
    upscale,
)

RELEASED = ROOT / "tests/released"
SOURCE = RELEASED / "source.png"
MODELS = [f"{u}-{luma}" for u in ("bicubic", "shuffle", "subpixel") for luma in ("full", "studio")]
MAY_GROW = ("srcnn_options", "srcnn_request", "srcnn_info")

MESSAGES = "--json, -v, --verbose, --quiet, -h, --help, --version, -j 2, --threads 2"
ENGINES = f"""{MESSAGES}, -s 2, --scale=3, -m fast, --model best, --list-models, --list-devices,
    --cpu, --gpu, --device 0, --tile 64, --backend auto, --backend compute, --backend fragment,
    --backend cpu, --backend reference"""
READING = "-r, --recursive, --max-pixels 1e6"
DENOISING = "--denoise auto, --denoise on, --denoise off"
FLAGS = {
    "": f"""{ENGINES}, {READING}, {DENOISING}, -s 2.5, --width 9, --height 9, --wrap, -o b,
        --output b, -f jpg, -f png, -f bmp, -f tga, -f pnm, --format y4m, -q 1, --quality 100,
        --strip, --background black, --background #f80, --strict, --overwrite, --skip-existing,
        --shard 1/2, --verify""",
    "compare": f"""{MESSAGES}, {READING}, --overwrite, --skip-existing, --diff d.png,
        --tolerance 0.5, --report r.html""",
    "eval": f"{ENGINES}, {READING}, {DENOISING}, --jpeg 80, --report r.html",
    "bench": f"{ENGINES}, --width 9, --height 9",
}


def compile_c(source, program, *flags):
    """With the build's own compiler and flags, since a library with sanitizers needs them."""
    compiler = [build_setting("CMAKE_C_COMPILER"), *build_setting("CMAKE_C_FLAGS_RELEASE").split()]
    subprocess.run([*compiler, "-Wall", "-Werror", source, "-o", program, *flags], check=True)
    return Path(program).resolve()


def released_facts():
    """A C expression for each constant, struct size, and member's offset and size."""
    header = re.sub(r"/\*.*?\*/", "", (RELEASED / "srcnn.h").read_text(), flags=re.S)
    yield from sorted(set(re.findall(r"SRCNN_\w+", header)) - {"SRCNN_H"})
    for name, body in re.findall(r"typedef struct (\w+) \{(.*?)\}", header, re.S):
        if name not in MAY_GROW:
            yield f"sizeof({name})"
        members = re.sub(r"\(\*(\w+)\)\(.*\)|\[\d+\]", r"\1", body)
        for member in re.findall(r"(\w+)[,;]", members):
            yield from (f"offsetof({name}, {member})", f"sizeof((({name} *)0)->{member})")


def test_the_headers_constants_and_layouts():
    lines = "".join(f'printf("{fact}: %ld\\n", (long){fact});\n' for fact in released_facts())
    Path("facts.c").write_text(f"#include <srcnn.h>\n#include <stdio.h>\nint main() {{{lines}}}")
    then, now = (
        subprocess.check_output(compile_c("facts.c", "facts", f"-I{folder}"), text=True)
        for folder in (RELEASED, ROOT / "src")
    )
    assert "offsetof(srcnn_gl_provider, destroy)" in then and "SRCNN_F32: 2" in then
    assert now == then


@pytest.mark.parametrize("header", ["tests/released/srcnn.h", "src/srcnn.h"])
def test_a_program_for_the_released_header_runs_with_this_library(header):
    shutil.copy(ROOT / header, ".")
    source = shutil.copy(RELEASED / "client.c", ".")
    client = compile_c(source, "client", BUILD / "libsrcnn.so.0", f"-Wl,-rpath,{BUILD}")
    samples, expected = pixels(SOURCE), pixels(RELEASED / "shuffle-full.png")
    found = subprocess.check_output(
        [client, RELEASED / "shuffle-full.safetensors", *map(str, samples.shape[1::-1])],
        input=samples.astype(np.uint8).tobytes(),
        env=environment(NO_DRIVER),
    )
    assert difference(np.frombuffer(found, np.uint8).reshape(expected.shape), expected) <= 1


@pytest.mark.parametrize("name", MODELS)
@pytest.mark.parametrize("engine", ["cpu", "reference"])
def test_model_files_give_the_released_results(name, engine):
    result = upscale(SOURCE, "-m", RELEASED / f"{name}.safetensors", "--backend", engine)
    assert difference(result, pixels(RELEASED / f"{name}.png")) <= 1


@pytest.mark.parametrize("subcommand", FLAGS)
def test_flags(subcommand):
    """Help is printed only once the flags before it are accepted, as the last line shows."""
    for flag in FLAGS[subcommand].split(","):
        srcnn(*subcommand.split(), *flag.split(), "--help")
    srcnn(*subcommand.split(), "--no-such-flag", "--help", status=2)


@pytest.mark.parametrize("name", ["srcnn", "fast", "best", "bicubic"])
def test_model_names(name):
    assert re.search(rf"^{name} ", srcnn("--list-models").stdout.decode(), re.M)
    source = save("a.png", photo(4, 4))
    for scale in (2, 3, 4):
        assert upscale(source, "-m", name, "-s", scale).shape == (4 * scale, 4 * scale, 3)


def test_exit_statuses():
    save("a.png", photo())
    save("b.png", 255 - photo())
    srcnn("a.png", "--cpu", status=0)
    srcnn("a.png", "--cpu", status=1)
    srcnn("a.png", "--cpu", "--skip-existing", status=0)
    srcnn("missing.png", "--cpu", status=1)
    srcnn("a.png", "--cpu", "--scale", 17, status=2)
    srcnn("compare", "a.png", "b.png", status=0)
    srcnn("compare", "a.png", "b.png", "--tolerance", 1, status=1)


@pytest.mark.parametrize(
    ("arguments", "output"),
    [
        ("in/a.png", "in/a_x2.png"),
        ("in/a.png -s 2.5", "in/a_x2.5.png"),
        ("in/a.png --width 80", "in/a_w80.png"),
        ("in/a.png --height 60", "in/a_h60.png"),
        ("in/a.png --width 80 --height 60", "in/a_w80_h60.png"),
        ("in/a.png -f jpg", "in/a_x2.jpg"),
        ("in/a.png -o b.bmp", "b.bmp"),
        ("in/a.png -o out/", "out/a.png"),
        ("in -s 3", "in_x3/a.png"),
    ],
)
def test_output_names(arguments, output):
    Path("in").mkdir()
    save("in/a.png", photo())
    srcnn(*arguments.split(), "--cpu")
    assert files_here() == sorted(["in/a.png", output])


FILE = {"input": str, "status": str, "error": type(None)}
SIZE = {"width": int, "height": int}
RUN = {"model": str, "backend": str, "seconds": float}
UPSCALE = FILE | SIZE | RUN | {"output": str, "warnings": list, "denoised": bool}
VERIFY = dict.fromkeys(["max_difference", "engine_seconds", "verify_seconds"], float)
COMPARE = {"other": str} | dict.fromkeys(["psnr", "ssim", "max_difference", "differing"], float)
EVAL = {"denoised": bool, "scale": int} | dict.fromkeys(["psnr", "ssim", "mpx_per_second"], float)
PARTS = ["context", "compile", "upload", "kernels", "readback", "mpx_per_second", "times_cpu"]
BENCH = RUN | SIZE | {"device": str, "scale": int} | dict.fromkeys(PARTS, float)


@pytest.mark.parametrize(
    ("arguments", "line", "fields"),
    [
        ("a.png --cpu", 0, UPSCALE),
        ("a.png --cpu --verify", 0, UPSCALE | VERIFY),
        ("a.y4m --cpu", 0, UPSCALE | {"frames": int}),
        ("compare a.png b.png", 0, FILE | SIZE | COMPARE),
        ("eval a.png --cpu", 0, FILE | RUN | EVAL),
        ("eval a.png --cpu", -1, RUN | EVAL | {"pictures": int}),
        ("bench --cpu --width 32 --height 32", 0, BENCH),
    ],
    ids=["upscale", "verify", "video", "compare", "eval", "means", "bench"],
)
def test_json_fields(arguments, line, fields):
    save("a.png", photo(32, 32))
    save("b.png", 255 - photo(32, 32))
    Path("a.y4m").write_bytes(b"YUV4MPEG2 W4 H4 F25:1 Cmono\nFRAME\n" + bytes(range(100, 116)))
    found = json_lines(srcnn(*arguments.split(), "--json"))[line]
    for name, kind in fields.items():
        assert isinstance(found[name], (int, float) if kind is float else kind), name


def test_json_statuses():
    save("a.png", photo())
    runs = [("a.png",), ("a.png", "--skip-existing"), ("a.png",)]
    found = [json_lines(srcnn(*run, "--cpu", "--json", status=None))[0]["status"] for run in runs]
    assert found == ["ok", "skipped", "failed"]


def test_script_paths():
    scripts = """models/importing/import_model.py models/training/train.py models/training/train-all
        tests/run tests/bench/run.py tests/cross/run tests/fuzz/run"""
    assert [script for script in scripts.split() if not os.access(ROOT / script, os.X_OK)] == []


@pytest.mark.slow
@pytest.mark.parametrize(
    ("script", "flags"),
    [
        ("importing/import_model.py", "--scale --luma --residual"),
        ("training/train.py", "--model --scale --steps --batch --rate --jpeg --start --seed"),
    ],
)
def test_script_flags(torch_python, script, flags):
    offered = re.findall(r"--\w+", torch_python(ROOT / "models" / script, "--help").stdout)
    assert set(flags.split()) <= set(offered)
