"""Every engine gives the same picture."""

from pathlib import Path

import numpy as np
import oracle
import pytest
from support import (
    ROOT,
    THOROUGH,
    difference,
    gl_faults,
    model_metadata,
    photo,
    pixels,
    random_tensors,
    save,
    srcnn,
    upscale,
    write_safetensors,
)

ODD_MODELS = {
    "7x7 kernels": ((7, 3, 7), (5, 19, 1), model_metadata(2)),
    "studio range": ((3, 1), (5, 1), model_metadata(3, luma="studio")),
    "paired rows": ((3, 3, 1, 3, 3), (9, 19, 8, 13, 9), model_metadata(3, "shuffle")),
    "foldable": ((11, 3, 1), (19, 5, 1), model_metadata(3)),
    "one layer": ((5,), (1,), model_metadata(4)),
    "shuffle": ((7, 1, 3), (19, 5, 9), model_metadata(3, "shuffle")),
    "studio shuffle at x5": ((3, 3), (5, 25), model_metadata(5, "shuffle", "studio")),
    "more maps than texture units": ((1, 3), (140, 4), model_metadata(2, "shuffle")),
    "15x15 kernels": ((15, 15), (6, 1), model_metadata(2)),
}
OTHERS_MODELS = [
    *(f"published/dong-{shape}-x{scale}" for shape in (915, 955) for scale in (2, 3, 4)),
    *(f"trials/weights/{name}" for name in ("16x4-x2", "16x4-x3", "48x16-x3", "915-x3")),
]
BUILT_IN = [  # one of each architecture
    f"{name}-x{scale}" for name in ("srcnn", "fast", "fast-jpeg", "best") for scale in (2, 3, 4)
]
SIZES = [(1, 1), (1, 300), (300, 1), (97, 61)]


def odd_model(name):
    kernels, channels, metadata = ODD_MODELS[name]
    dtype = np.float16 if "studio" in name else np.float32
    return write_safetensors("odd.safetensors", random_tensors(kernels, channels, dtype), metadata)


def assert_matches_reference_engine(backend, source, *options, **keywords):
    expected = upscale(source, *options, "--backend", "reference")
    assert difference(upscale(source, *options, "--backend", backend, **keywords), expected) <= 1
    tiled = upscale(source, *options, "--backend", backend, "--tile", 32, **keywords)
    assert difference(tiled, expected) <= 1
    return expected


def assert_matches_numpy(reference, backend, model, size, *options):
    source = save("source.png", photo(*size))
    tensors, metadata = oracle.read_model(model)
    if metadata["format"] == "srcnn/2":
        exact = oracle.run_model(reference.read_image(source), tensors, metadata)
    else:
        exact = reference.upscale(reference.read_image(source), reference.read_model(model))
    reference.write_image("expected.png", exact)
    found = upscale(source, "-m", model, "--backend", backend, *options)
    assert difference(found, pixels("expected.png")) <= 1


@pytest.mark.parametrize("size", SIZES, ids=str)
@pytest.mark.parametrize(("scale", "mode"), [(2, "L"), (3, "RGB"), (4, "RGB")])
def test_built_in_weights(backend, size, scale, mode):
    shrunk = [side * 2 // scale or 1 for side in size]  # so that the results are of one size
    assert_matches_reference_engine(backend, save("a.png", photo(*shrunk, mode)), "-s", scale)


@pytest.mark.parametrize("name", ["srcnn", "7x7 kernels", "paired rows"])
def test_the_kernels_for_a_gpu_with_few_registers(gl_backend, name):
    options = ["-m", odd_model(name) if name in ODD_MODELS else name]
    source = save("a.png", photo(41, 37))
    assert_matches_reference_engine(gl_backend, source, *options, env=gl_faults("hardware"))


@pytest.mark.parametrize("name", ODD_MODELS)
def test_odd_models(backend, name):
    for size in SIZES:
        source = save("a.png", photo(*size))
        expected = assert_matches_reference_engine(backend, source, "-m", odd_model(name))
    assert np.mean((expected > 0) & (expected < 255)) > 0.5


@pytest.mark.parametrize("name", ["srcnn", "7x7 kernels", "paired rows"])
@pytest.mark.parametrize("gl_backend", ["compute"], indirect=True)
def test_what_new_buffers_hold_changes_no_byte(gl_backend, name):
    options = ["-m", odd_model(name) if name in ODD_MODELS else name, "--backend", gl_backend]
    source = save("a.png", photo(37, 21))
    soiled = upscale(source, *options, env=gl_faults("used_memory"))
    assert difference(soiled, upscale(source, *options)) == 0


def test_a_model_that_yields_luma_in_cells(backend):
    tensors = random_tensors((5, 3), (19, 9))
    model = write_safetensors("m", tensors, model_metadata(3, "subpixel", "studio"))
    assert_matches_reference_engine(backend, save("a.png", photo(37, 21)), "-m", model)


@pytest.mark.parametrize("kernel", ["portable", "avx2", "avx512"])
def test_each_cpu_kernel_can_be_forced(kernel):
    source, forced = save("a.png", photo(97, 23)), {"SRCNN_CPU_KERNEL": kernel}
    said = srcnn(source, "-o", "b.png", "--cpu", "-v", env=forced, status=None).stderr
    if kernel != "portable" and "processor lacks" in said:
        pytest.skip(f"this processor has no {kernel}")
    assert f"backend cpu: {kernel}" in said
    for model in ("srcnn", "fast"):
        assert_matches_reference_engine("cpu", source, "-m", model, env=forced)


@pytest.mark.slow
@pytest.mark.parametrize("options", ["-s 3", "-s 2.5", "-m fast -s 3", "-m fast --tile 90"])
def test_thread_count_changes_no_byte(options):
    noise = np.random.default_rng(0).bytes(2 * 300 * 203)  # 16 bits show the least rounding
    Path("a.pgm").write_bytes(b"P5 300 203 65535\n" + noise)
    runs = [srcnn("a.pgm", "-o", "-", "--cpu", "-j", n, *options.split()) for n in (1, 2, 7)]
    assert len({run.stdout for run in runs}) == 1


def test_through_a_glfw_window(gl_backend, display):
    assert_matches_reference_engine(gl_backend, save("a.png", photo(40, 30)), env=display)


@pytest.mark.parametrize("gl_backend", ["fragment"], indirect=True)
@pytest.mark.parametrize("name", ["more maps than texture units", "15x15 kernels", "shuffle"])
def test_with_the_least_that_opengl_3_3_promises(gl_backend, name):
    source, env = save("a.png", photo(600, 5)), gl_faults("minimal hardware")
    assert_matches_reference_engine(gl_backend, source, "-m", odd_model(name), env=env)


@pytest.mark.slow
@pytest.mark.parametrize("name", ODD_MODELS)
def test_odd_models_against_numpy(reference, backend, name):
    for size in SIZES if THOROUGH else [(23, 13)]:  # test_odd_models has all sizes
        assert_matches_numpy(reference, backend, odd_model(name), size)


@pytest.mark.parametrize("name", ODD_MODELS)
def test_reference_engine_against_numpy(reference, name):
    for size in SIZES:
        assert_matches_numpy(reference, "reference", odd_model(name), size, "--tile", 32)


@pytest.mark.slow
@pytest.mark.parametrize(
    "name",
    [
        pytest.param(name, marks=[] if name.endswith("x3") else pytest.mark.thorough)
        for name in BUILT_IN + OTHERS_MODELS
    ],
)
def test_trained_models_against_numpy(shared, reference, backend, name):
    model = (ROOT / "models" if name in BUILT_IN else shared) / f"{name}.safetensors"
    for size in SIZES if THOROUGH else [(1, 1)]:
        assert_matches_numpy(reference, backend, model, size)
    assert_matches_numpy(reference, backend, model, (23, 13), "--tile", 32)
