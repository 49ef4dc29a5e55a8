"""Which engine is chosen, and what happens when a driver fails."""

import os
import re
import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from conftest import checked
from handmade import y4m
from marks import if_thorough
from support import (
    BUILD,
    NO_DRIVER,
    ROOT,
    difference,
    files_here,
    find_tool,
    gl_faults,
    json_lines,
    model_metadata,
    photo,
    pixels,
    random_tensors,
    save,
    srcnn,
    upscale,
    write_safetensors,
)

NO_CACHE = {"XDG_CACHE_HOME": "/proc/read-only"}
FAULTS = [
    ("bad_shader", "failed to compile"),
    ("gl_error", "OpenGL error 0x0502"),
    ("out_of_memory", "ran out of memory"),
    ("lost_context", "context was lost"),
    ("dropped_work", "black picture"),
]


def on_gpus(gpus, faults=None):
    return gl_faults("") | (faults or {}) | {"GL_GPUS": gpus}


@pytest.fixture
def source():
    return save("a.png", photo())


@pytest.fixture
def opengl():
    checked("compute")


@pytest.fixture
def sources():
    """One small picture alone would go to the CPU."""
    return [save("a.png", photo()), save("b.png", photo(20, 20))]


@pytest.mark.parametrize("env", [NO_DRIVER, gl_faults("software"), NO_DRIVER | {"DISPLAY": ":xyz"}])
def test_without_hardware_auto_takes_the_cpu_and_gpu_fails(sources, env):
    assert re.search("using the CPU: .*(OpenGL|GLFW)", srcnn(*sources, env=env).stderr)
    assert "use --cpu" in srcnn("a.png", "-o", "c.png", "--gpu", env=env, status=1).stderr
    assert files_here() == ["a.png", "a_x2.png", "b.png", "b_x2.png"]


@pytest.mark.parametrize(("driver", "chosen"), [("", "compute"), ("minimal", "fragment")])
def test_on_hardware_auto_takes_the_best_technique(sources, display, driver, chosen):
    said = srcnn(*sources, "-v", env=display | gl_faults(f"hardware {driver}")).stderr
    assert f"backend {chosen}: Make-believe GPU" in said and "using" not in said


def test_only_a_lone_small_still_goes_to_the_cpu_unasked(source, opengl):
    def took_gpu(*arguments):
        said = srcnn(*arguments, "--overwrite", "-v", "-m", "./m", env=on_gpus("1")).stderr
        return "Make-believe" in said and "using the CPU" not in said

    write_safetensors("m", random_tensors((15, 1), (8, 1)), model_metadata())
    Path("v.y4m").write_bytes(b"YUV4MPEG2 W2 H2 Cmono\nFRAME\nabcd")
    assert not took_gpu(source)
    assert took_gpu(source, "--verify") and took_gpu(source, "--device", 0) and took_gpu("v.y4m")
    assert took_gpu(source, "--shard", "1/2")


@pytest.mark.parametrize(("gpus", "fastest"), [("08", "8"), ("420", "4"), ("0N8", "N"), ("0", "0")])
def test_of_several_gpus_the_fastest_is_taken(source, gl_backend, gpus, fastest):
    options = ["--backend", gl_backend, "-m", "bicubic", "-v"]
    assert f"Make-believe GPU {fastest}," in srcnn(source, *options, env=on_gpus(gpus)).stderr


@pytest.mark.parametrize("kind", ["hardware", "software"])
def test_a_gpu_that_only_a_window_reaches_is_listed(display, kind):
    done = srcnn("--list-devices", env=display | NO_DRIVER | gl_faults(kind))
    assert done.stdout.decode().startswith(f"-  {kind}  ") and not done.stderr


def assert_auto_ends_on(backend, sources, env):
    write_safetensors("m", random_tensors((1, 3), (12, 1)), model_metadata())
    done = srcnn(*sources, "-m", "./m", "--json", "-j", 1, env=on_gpus("1", env) | NO_CACHE)
    assert [line["backend"] for line in json_lines(done)] == [backend] * 2
    assert done.stderr.count("using the") == (backend != "compute")
    for line in json_lines(done):
        assert difference(pixels(line["output"]), upscale(line["input"], "-m", "./m")) <= 1
    return done.stderr


@pytest.mark.parametrize(
    "name", ["input.comp", "convolve.comp", "finish.comp", "picture.glsl", "step.glsl"]
)
def test_auto_goes_on_when_a_shader_is_refused(sources, opengl, name):
    env = {"GL_SHADER_FAULT": (ROOT / "shaders" / name).read_text()}
    said = assert_auto_ends_on("fragment" if name.endswith(".comp") else "cpu", sources, env)
    assert "backend failed: the shader" in said


@pytest.mark.parametrize(
    "name", ["cover.vert", "input.frag", "convolve.frag", "gather.frag", "finish.frag"]
)
def test_auto_goes_on_when_an_old_driver_refuses_a_shader(sources, opengl, name):
    env = {"GL_SHADER_FAULT": (ROOT / "shaders" / name).read_text()} | gl_faults("minimal")
    assert "fragment backend failed: the shader" in assert_auto_ends_on("cpu", sources, env)


@pytest.mark.parametrize(("fault", "cause"), [*FAULTS, ("wrong_weights", "differs from the CPU")])
def test_auto_goes_on_when_the_driver_fails(sources, opengl, fault, cause):
    assert cause in assert_auto_ends_on("cpu", sources, gl_faults(fault))


@pytest.mark.parametrize(
    ("fault", "cause"), [("wrong_weights", "differs from the CPU"), ("dropped_work", "black")]
)
def test_a_wrong_gpu_is_noticed_in_video_of_ten_bits(opengl, fault, cause):
    write_safetensors("m", random_tensors((1, 3), (12, 1)), model_metadata())
    dim = np.random.default_rng(0).integers(100, 500, (16, 16))
    Path("a.y4m").write_bytes(y4m("Cmono10", [[dim]], deep=True))
    assert cause in srcnn("a.y4m", "-m", "./m", env=on_gpus("1", gl_faults(fault))).stderr
    assert "using" not in srcnn("a.y4m", "-m", "./m", "--overwrite", env=on_gpus("1")).stderr


def test_verify_does_not_let_auto_leave_a_wrong_gpu(source, opengl):
    env = on_gpus("N", gl_faults("wrong_weights"))
    assert "--verify failed" in srcnn(source, "--verify", env=env, status=1).stderr


def test_a_missing_gpu_is_told_at_once_and_leaves_no_folder(source):
    reader, writer = os.pipe()
    srcnn("-", "-o", "b.png", "--gpu", env=NO_DRIVER, stdin=reader, status=1, timeout=20)
    os.close(reader)
    os.close(writer)
    srcnn(source, "-o", "new/", "--gpu", env=NO_DRIVER, status=1)
    assert os.listdir() == ["a.png"]


@pytest.mark.parametrize("model", ["./wide", *if_thorough("srcnn")])
def test_within_the_limits_of_macos(source, display, model):
    write_safetensors("wide", random_tensors((1, 1, 3), (72, 4, 1)), model_metadata())
    lacking = "compute_shader shader_storage_buffer_object buffer_storage robustness"
    env = display | gl_faults("hardware 16_units") | {"MESA_GL_VERSION_OVERRIDE": "4.1FC"}
    env["MESA_GLSL_VERSION_OVERRIDE"] = "410"
    env["MESA_EXTENSION_OVERRIDE"] = " ".join(f"-GL_ARB_{name}" for name in lacking.split())
    said = srcnn(source, "-m", model, "--gpu", "--verify", "-v", env=env).stderr
    assert "backend fragment: Make-believe GPU, OpenGL 4.1" in said and "verified" in said


@pytest.mark.parametrize("kind", ["glx", "egl"])
def test_the_library_leaves_a_hosts_context_as_it_found_it(display, kind):
    env = {name: value for name, value in display.items() if name not in NO_DRIVER}
    subprocess.run([BUILD / "check_host_context", kind], env=os.environ | env, check=True)


def test_a_named_backend_never_falls_back(source, gl_backend):
    assert "no OpenGL" in srcnn(source, "--backend", gl_backend, env=NO_DRIVER, status=1).stderr
    said = srcnn(source, "--backend", "compute", env=gl_faults("minimal"), status=1).stderr
    assert "needs OpenGL 4.3" in said


def test_cpu_never_touches_opengl(source, gl_backend):
    srcnn(source, "--cpu", env=gl_faults("forbidden"))
    srcnn(source, "--backend", gl_backend, env=gl_faults("forbidden"), status=-signal.SIGABRT)


def test_devices_are_listed_and_chosen(source, gl_backend):
    listed = re.search(r"^(\d+) +\w+ware +(.*)", srcnn("--list-devices").stdout.decode(), re.M)
    assert listed[2] in srcnn(source, "--backend", gl_backend, "--device", listed[1], "-v").stderr
    assert "no device 99" in srcnn(source, "--device", 99, status=1).stderr


@pytest.mark.parametrize(("fault", "cause"), FAULTS)
def test_a_failing_driver_writes_nothing(source, gl_backend, fault, cause):
    Path("old.png").write_text("earlier")
    env = gl_faults(fault) | (NO_CACHE if fault == "bad_shader" else {})
    for name in ("old.png", "new.png"):
        done = srcnn(source, "-o", name, "--backend", gl_backend, env=env, status=1)
        assert cause in done.stderr
    assert files_here() == ["a.png", "old.png"]
    assert Path("old.png").read_text() == "earlier"


@pytest.mark.slow
@pytest.mark.parametrize("model", ["./large", "srcnn"])
def test_a_slow_gpu_gets_smaller_submissions_and_the_same_bytes(gl_backend, model):
    write_safetensors("large", random_tensors((15, 1), (8, 1)), model_metadata(4))
    source = save("a.png", photo(100, 100) if model == "srcnn" else photo(128, 110))
    options = [source, "-m", model, "--backend", gl_backend, "--verify"]
    said = srcnn(*options, "-o", "slow.png", env=gl_faults("telling slow_start")).stderr
    assert (upscale(*options) == pixels("slow.png")).all()
    if (model, gl_backend) != ("srcnn", "fragment"):  # whose passes are too small to be cut
        _, first, second, *_ = map(int, re.findall(r"\[work (\d+)\]", said))
        assert second <= first / 3


def test_the_shader_cache(source, gl_backend):
    mesa_cache = os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")
    env = {"XDG_CACHE_HOME": os.getcwd(), "MESA_SHADER_CACHE_DIR": str(mesa_cache)}

    def run(result="b.png", **more):
        return upscale(source, "--backend", gl_backend, to=result, env=env | more)

    with ThreadPoolExecutor() as threads:
        expected, twin = threads.map(run, ["one.png", "two.png"])
    binaries = list(Path("srcnn").iterdir())
    assert binaries and {path.suffix for path in binaries} == {".program"}
    assert (twin == expected).all()
    assert (run(**gl_faults("bad_shader")) == expected).all()  # so nothing was compiled
    for damage in (lambda b: b"", lambda b: b[:-9], lambda b: b[:99] + bytes(50) + b"x" + b[150:]):
        for path in binaries:
            path.write_bytes(damage(path.read_bytes()))
        assert (run() == expected).all()
        assert (run(**gl_faults("bad_shader")) == expected).all()
    assert (run(**NO_CACHE) == expected).all()


def test_a_picture_that_is_black_is_no_fault(gl_backend):
    assert not upscale(save("a.png", np.zeros((8, 8))), "--backend", gl_backend).any()


def test_bench_times_the_engine_that_was_named(backend):
    done = srcnn("bench", "--json", "--backend", backend, "--width", 60, "--height", 30, "-s", 3)
    [line] = json_lines(done)
    assert (line["backend"], line["width"], line["height"]) == (backend, 60, 30)
    assert line["mpx_per_second"] == pytest.approx(60 * 30e-6 / line["seconds"], 0.05, 0.01)
    assert line["kernels"] > 0


def validate_shader(validator, name, version, constants):
    """Drivers forgive different things; the reference compiler forgives nothing."""
    constants = {"CHANNELS": 3, "COLOURS": 3, "SCALE": 3, "CELL": 3, "ZERO_BORDER": 1, **constants}
    constants |= {"NEAREST_BASE": 1, "BILINEAR_BASE": 2, "BICUBIC_BASE": 3, "BASE": 2}
    constants |= {"SIGMOID": 1, "SILU": 2, "TANH": 3, "CURVE": 2}
    constants |= {"SLOPED": 1, "ZEROED": 1, "MULTIPLIES": 1}
    enlarge = "enlarge_run.glsl" if name.endswith(".comp") else "enlarge_pixel.glsl"
    files = ["picture.glsl", enlarge] if name.startswith(("input", "finish")) else ["step.glsl"]
    files += ["finish_run.glsl"] * (name == "finish.comp")
    files = ["maps.glsl"] * (not name.endswith(".comp")) + files + [name]
    lines = [f"#version {version}", *(f"#define {key} {value}" for key, value in constants.items())]
    Path(name).write_text("\n".join(lines + [(ROOT / "shaders" / f).read_text() for f in files]))
    subprocess.run([validator, name], check=True)


@pytest.mark.parametrize(
    "name",
    ["cover.vert", "input.frag", "convolve.frag", "combine.frag", "gather.frag", "finish.frag"],
)
@pytest.mark.parametrize(("version", "packed"), [("330", 0), ("300 es", 0), ("300 es", 1)])
def test_fragment_shaders_keep_to_glsl_3(name, version, packed):
    constants = {"COMPONENTS": 4, "HAS_OTHERS": 1, "KERNEL": 3, "INPUTS": 2, "TARGETS": 2}
    constants |= {"EACH_INPUT(f)": "f(0) f(1)", "EACH_TARGET(f)": "f(0) f(1)"}
    constants |= {"PACKED": packed, "FLOAT_RESULT": 1}
    validate_shader(find_tool("glslangValidator"), name, version, constants)


@pytest.mark.parametrize(
    "name", ["input.comp", "convolve.comp", "combine.comp", "srcnn915.comp", "finish.comp"]
)
def test_compute_shaders_keep_to_glsl_4_3(name):
    constants = {"RUN": 256, "SOURCE_BITS": 8, "RESULT_BITS": 16, "GROUP": 16}
    constants |= {"KERNEL": 3, "INPUTS": 8, "PAIRED": 1, "STAGED": 1, "SHIFT": 1, "OPERANDS": 2}
    constants |= {"ROWS": 2, "PREFETCHES": 1}
    validate_shader(find_tool("glslangValidator"), name, "430", constants)
