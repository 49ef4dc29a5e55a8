"""The engine for matrix units. The validation layers watch every run."""

import os
import subprocess
from pathlib import Path

import numpy as np
import pytest
from conftest import checked
from graphs import graph_metadata, random_graph
from handmade import y4m
from marks import if_thorough
from oracle import expected_levels
from support import (
    NO_DRIVER,
    ROOT,
    difference,
    disc,
    files_here,
    gl_faults,
    json_lines,
    model_metadata,
    photo,
    pixels,
    random_tensors,
    save,
    srcnn,
    unavailable,
    upscale,
    vulkan_faults,
    write_safetensors,
)
from test_engines import ODD_MODELS, SIZES, odd_model

SHADERS = ROOT / "shaders/vulkan"
RIPPLE = 60  # which spoils a 9-1-5 network, unless its input comes in two halves
SPOILED_SEEDS = (13, 40, 41, 42)  # graphs that magnify the rounding of their maps


@pytest.fixture
def source():
    return save("a.png", photo(37, 21))


@pytest.fixture
def small_model():
    return write_safetensors("m", random_tensors((1, 3), (12, 1)), model_metadata()).absolute()


def srcnn915(ripple):
    """With a ripple, its filters magnify the finest detail, of which an enlargement has little."""
    tensors = random_tensors((9, 1, 5), (64, 32, 1), np.float16)
    finest = np.array([1, -8, 28, -56, 70, -56, 28, -8, 1]) / 70
    tensors["conv1.weight"] += (ripple * np.outer(finest, finest)).astype(np.float16)
    return write_safetensors("915.safetensors", tensors, model_metadata(3))


def run_all(env, *arguments):
    """The layers write to standard output, where anything but JSON fails."""
    done = srcnn(*arguments, "--backend", "vulkan", "--json", "--overwrite", env=env)
    assert b"Validation" not in done.stdout, done.stdout.decode()
    return json_lines(done), done.stderr


def assert_near_reference(env, sources, *options):
    for line in run_all(env, *sources, *options)[0]:
        expected = upscale(line["input"], *options, "--backend", "reference")
        assert line["backend"] == "vulkan"
        assert difference(pixels(line["output"]), expected) <= 1, line["input"]


def sources_of_each_size():
    return [save(f"{width}x{height}.png", photo(width, height)) for width, height in SIZES]


def test_the_spirv_is_that_of_the_sources(vulkan_tools):
    glslang = (vulkan_tools or unavailable("SRCNN_VULKAN_TOOLS")) / "bin/glslang"
    subprocess.run([SHADERS / "compile", "."], env=os.environ | {"GLSLANG": glslang}, check=True)
    assert files_here() == files_here(SHADERS / "compiled")
    for name in files_here():
        assert Path(name).read_bytes() == (SHADERS / "compiled" / name).read_bytes(), name


@pytest.mark.parametrize(
    "name",
    [
        pytest.param(name, marks=[] if name == "shuffle" else pytest.mark.thorough)
        for name in ODD_MODELS
    ],
)
def test_odd_models(vulkan, name):
    assert_near_reference(vulkan, sources_of_each_size(), "-m", odd_model(name))


@pytest.mark.parametrize("seed", [*range(3), *if_thorough(*range(3, 48))])
def test_a_random_graph(vulkan, seed):
    model = random_graph(seed).write("m.safetensors")
    pictures = {"a.png": photo(1, 1), "b.png": photo(97, 61)}
    sources = [save(name, samples) for name, samples in pictures.items()]
    for line in run_all(vulkan, *sources, "-m", model, "--tile", 64)[0]:
        assert line["backend"] == "vulkan" or seed in SPOILED_SEEDS
        expected = expected_levels(pictures[line["input"]], model).round()
        assert difference(pixels(line["output"]), expected) <= 1


@pytest.mark.parametrize(
    ("ripple", "tuning"), [(RIPPLE, ""), (0, "converts=0 room=20 subgroups=2")]
)
def test_the_fused_kernel(vulkan, ripple, tuning):
    noise = 255 * np.random.default_rng(0).integers(0, 2, (13, 23, 3))
    sources = [save("a.png", photo(1, 1)), save("b.png", noise), save("c.png", photo(3, 40))]
    env = vulkan | {"SRCNN_VULKAN_TUNING": tuning}
    assert_near_reference(env, sources, "-m", srcnn915(ripple), "--tile", 60)


@pytest.mark.parametrize("tuning", ["", *if_thorough("room=20 subgroups=2 rows=3")])
def test_several_slabs_and_a_tail(vulkan, source, tuning):
    tensors = random_tensors((3, 3, 1, 1), (64, 24, 40, 4))
    model = write_safetensors("m.safetensors", tensors, model_metadata(2, "shuffle"))
    assert_near_reference(vulkan | {"SRCNN_VULKAN_TUNING": tuning}, [source], "-m", model)


@pytest.mark.thorough
@pytest.mark.parametrize("name", ["srcnn", "fast", "best", "fast-jpeg", "best-jpeg"])
def test_built_in_models_keep_to_a_level_whoever_runs_them(vulkan, source, name):
    [line], _ = run_all(vulkan, source, "-m", name, "-s", 3, "--verify")
    assert line["max_difference"] <= 1


def test_grey_alpha_and_other_scales(vulkan, small_model):
    sources = [save("a.png", photo(mode="L")), save("b.png", disc())]
    assert_near_reference(vulkan, sources, "-m", small_model, "-s", 1.5)


@pytest.mark.parametrize(("layout", "engine"), [("420", "vulkan"), ("420p10", "compute")])
def test_video_in_colour_goes_by_its_bits(vulkan, layout, engine):
    checked("compute")
    nodes = [{"name": "square", "op": "multiply", "inputs": ["input", "input"]}]
    model = write_safetensors("m.safetensors", {}, graph_metadata(nodes, scale=1))
    samples = np.random.default_rng(0).integers(100, 150, 16 * 16 * 3 // 2)
    luma, cb, cr = np.split(samples if layout == "420" else 4 * samples, [16 * 16, 16 * 16 + 8 * 8])
    planes = [luma.reshape(16, 16), cb, cr]
    Path("a.y4m").write_bytes(y4m(f"C{layout}", [planes], deep=layout != "420"))
    [line], _ = run_all(vulkan, "a.y4m", "-m", model, "--verify")
    assert line["backend"] == engine


def test_16_bits_go_to_compute_and_change_no_other_picture(vulkan, source, small_model):
    checked("compute")
    Path("deep.pgm").write_bytes(b"P5 9 7 65535\n" + np.random.default_rng(0).bytes(2 * 9 * 7))
    run_all(vulkan, source, "-m", small_model, "-o", "alone.png")
    lines, said = run_all(vulkan, "deep.pgm", source, "-m", small_model, "-j", 1)
    assert [line["backend"] for line in lines] == ["compute", "vulkan"]
    assert "using the compute backend: the result has more than 8 bits" in said
    assert Path("a_x2.png").read_bytes() == Path("alone.png").read_bytes()


def test_pinned_memory_gets_the_same_bytes(vulkan, small_model):
    """The second picture pins a worker's memory, and the fifth outgrows it."""
    sizes = [(40, 20), (38, 20), (37, 21), (40, 19), (90, 30), (88, 30)]
    sources = [save(f"{n}.png", photo(*size)) for n, size in enumerate(sizes)]
    for fault, imports in (("tell_imports", 2), ("no_imports", 0)):
        env = vulkan | vulkan_faults(fault)
        _, said = run_all(env, *sources, "-m", small_model, "-j", 1, "-o", fault)
        assert said.count("imported") == imports
    assert len(files_here(Path("no_imports"))) == len(sizes)
    for copied in Path("no_imports").iterdir():
        assert copied.read_bytes() == Path("tell_imports", copied.name).read_bytes()


def test_what_new_memory_holds_does_not_show(vulkan, vulkan_tools, source, small_model):
    assert vulkan_tools or unavailable("SRCNN_VULKAN_TOOLS")
    assert_near_reference(vulkan | vulkan_faults("used_memory"), [source], "-m", small_model)


def test_maps_far_from_zero_are_centred(vulkan, source):
    tensors = random_tensors((1, 3), (12, 4))
    tensors["conv1.bias"] += 100  # which the next filter, as it sums to zero, takes away
    model = write_safetensors("m.safetensors", tensors, model_metadata(2, "shuffle"))
    assert_near_reference(vulkan, [source], "-m", model)


@pytest.mark.parametrize("gain", [300, 1e6], ids=["rounding", "overflow"])
def test_a_model_that_half_precision_spoils_goes_to_compute(vulkan, source, gain):
    checked("compute")
    tensors = random_tensors((1, 3), (12, 1))
    tensors["conv1.weight"][:2, 0, 0, 0] = gain, gain + 1  # whose difference is the picture
    tensors["conv1.bias"][:2] = tensors["conv2.weight"][0, :2] = 0
    tensors["conv2.weight"][0, :2, 1, 1] = -0.5, 0.5
    model = write_safetensors("m.safetensors", tensors, model_metadata())
    [line], said = run_all(vulkan, source, "-m", model)
    assert line["backend"] == "compute" and "half precision would spoil this model" in said


def test_full_precision_needs_no_vulkan(source, small_model):
    checked("compute")
    env = {"VK_DRIVER_FILES": "/nowhere"}
    [line], said = run_all(env, source, "-m", small_model, "--precision", "full")
    assert line["backend"] == "compute" and "full precision was asked for" in said


def test_a_device_has_opengls_number(vulkan, source, small_model):
    checked("compute")
    assert run_all(vulkan, source, "-m", small_model, "--device", 0)[0][0]["backend"] == "vulkan"
    options = [source, "-o", "b.png", "--backend", "vulkan", "--device", 99]
    assert "no device 99" in srcnn(*options, env=vulkan, status=1).stderr


def with_a_gpu(faults="hardware"):
    gl, vulkan = gl_faults(""), vulkan_faults(faults)
    return (
        gl | vulkan | {"LD_PRELOAD": f"{gl['LD_PRELOAD']} {vulkan['LD_PRELOAD']}", "GL_GPUS": "1"}
    )


@pytest.mark.parametrize(
    ("env", "options", "chosen", "message"),
    [
        (with_a_gpu(), "heavy.y4m", "vulkan", "backend vulkan"),
        (with_a_gpu(), "heavy.y4m --shard {shard}/2", "vulkan", "backend vulkan"),
        (with_a_gpu(), "", "compute", "backend compute"),
        (with_a_gpu(), "heavy.y4m --precision full", "compute", "full precision was asked"),
        (with_a_gpu("hardware old_driver"), "heavy.y4m", "compute", "backend compute"),
        (with_a_gpu("hardware lost_device"), "heavy.y4m", "compute", "vulkan backend failed"),
        (with_a_gpu(""), "heavy.y4m", "compute", "backend compute"),
    ],
    ids=["heavy", "shard", "light", "full", "no matrices", "lost", "software"],
)
def test_auto_takes_it_for_heavy_work(vulkan, source, small_model, env, options, chosen, message):
    checked("compute")
    Path("heavy.y4m").write_bytes(b"YUV4MPEG2 W7000 H7000 Cmono\nFRAME\n")  # but cut short
    save("b.png", photo())
    lines, said = [], ""
    for arguments in {options.format(shard=n) for n in (1, 2)}:
        arguments = [*arguments.split(), source, "b.png", "-m", small_model, "--json", "-v"]
        done = srcnn(*arguments, env=vulkan | env, status=None)
        lines, said = lines + json_lines(done), said + done.stderr
    assert [line["backend"] for line in lines if line["input"] != "heavy.y4m"] == [chosen] * 2
    assert message in said


def test_it_needs_no_opengl(vulkan, source, small_model):
    assert_near_reference(vulkan | NO_DRIVER, [source], "-m", small_model)


@pytest.mark.parametrize(
    ("env", "cause"),
    [
        ({"VK_DRIVER_FILES": "/nowhere"}, "no Vulkan driver"),
        (vulkan_faults("no_loader"), "needs the package libvulkan1"),
        (vulkan_faults("old_driver"), "offers no matrix units"),
        (vulkan_faults("bad_shader"), "while compiling a shader"),
        (vulkan_faults("lost_device"), "device was lost"),
        (vulkan_faults("dropped_work"), "black picture"),
        ({"SRCNN_VULKAN_TUNING": "rows=0"}, 'cannot take "rows=0"'),
    ],
)
def test_a_failing_driver_writes_nothing(vulkan, source, small_model, env, cause):
    Path("old.png").write_text("earlier")
    options = [source, "-o", "old.png", "-m", small_model, "--backend", "vulkan"]
    done = srcnn(*options, env=vulkan | env, status=None)
    assert done.returncode in (1, 2) and cause in done.stderr and not done.stdout
    assert files_here() == ["a.png", "m", "old.png"] and Path("old.png").read_text() == "earlier"


def test_the_layers_do_speak(vulkan, vulkan_tools, source, small_model):
    assert vulkan_tools or unavailable("SRCNN_VULKAN_TOOLS")
    env = vulkan | vulkan_faults("forgotten_fence") | {"LSAN_OPTIONS": "detect_leaks=0"}
    done = srcnn(source, "-m", small_model, "--backend", "vulkan", env=env)
    assert b"Validation Error" in done.stdout


def test_a_damaged_cache_is_mended(vulkan, source, small_model):
    env = vulkan | {"XDG_CACHE_HOME": os.getcwd()}
    run_all(env, source, "-m", small_model, "-o", "first.png")
    sizes = {path: path.stat().st_size for path in Path("srcnn").iterdir()}
    for path in sizes:
        path.write_bytes(path.read_bytes()[:-9])
    run_all(env, source, "-m", small_model, "-o", "second.png")
    assert sizes and sizes == {path: path.stat().st_size for path in Path("srcnn").iterdir()}
    assert Path("first.png").read_bytes() == Path("second.png").read_bytes()


def test_bench_times_it(vulkan, small_model):
    options = ["--backend", "vulkan", "-m", small_model, "--width", 60, "--height", 30]
    [line] = json_lines(srcnn("bench", "--json", *options, env=vulkan))
    assert line["backend"] == "vulkan" and line["kernels"] > 0
