"""srcnn/2 files: every engine against the oracle, and every kind of picture through them."""

import numpy as np
import oracle
import pytest
from graphs import BASES, ENDINGS, graph_metadata, random_graph, settings_for
from handmade import deep_pnm, y4m
from marks import if_thorough
from oracle import expected_levels
from support import difference, disc, photo, save, srcnn, upscale, write_safetensors

FEW = 5  # for software OpenGL, which is slow to compile each layer
ROUNDED = 0.6  # half a level for rounding, and a little for single precision


def seeds(usual):
    return pytest.mark.parametrize("seed", [*range(usual), *if_thorough(*range(usual, 48))])


def assert_matches_oracle(engine, seed, tolerance):
    model = random_graph(seed).write("m.safetensors")
    options = ["-m", model, "--backend", engine]
    for size in [(1, 1), (1, 300), (97, 61)]:
        source, expected = save("a.png", photo(*size)), expected_levels(photo(*size), model)
        assert difference(upscale(source, *options), expected) <= tolerance, size
    assert difference(upscale(source, *options, "--tile", 32), expected) <= tolerance
    assert expected.std() > 15 and np.isin(expected, (0, 255)).mean() < 0.15


@seeds(10)
@pytest.mark.parametrize("engine", ["reference", "cpu"])
def test_a_random_graph(engine, seed):
    assert_matches_oracle(engine, seed, ROUNDED)


@seeds(FEW)
def test_a_random_graph_in_opengl(gl_backend, seed):
    assert_matches_oracle(gl_backend, seed, 1)


def traits_of(graph):
    yield from graph.settings.items()
    yield "levels", *(f"input.{name}" in graph.tensors for name in ("gain", "offset"))
    yield "last", graph.nodes[-1]["op"]
    reads = [name for node in graph.nodes for name in set(node["inputs"])]
    yield "several readers", any(reads.count(name) > 1 for name in reads)
    for node in graph.nodes:
        yield node["op"], min(len(node["inputs"]), 2)
        yield node.get("ending", "none"), node["op"] == "conv"
        if node["op"] == "conv":
            outputs, inputs, kernel, _ = graph.tensors[node["name"] + ".weight"].shape
            border = graph.settings["border"]
            yield "wide 3x3", border, kernel == 3 and min(outputs, inputs) >= 8
            yield "single output", border, outputs == 1 and kernel > 1
            yield "ragged join", border, any(graph.channels(n) % 4 for n in node["inputs"][:-1])


def test_the_first_few_graphs_have_everything_between_them():
    shapes = ("wide 3x3", "single output", "ragged join")
    wanted = {
        *((op, count) for op in ("conv", "add", "multiply") for count in (1, 2)),
        *((ending, True) for ending in ENDINGS),
        *(("base", base) for base in BASES),
        *(("scale", scale) for scale in (1, 2, 3, 4)),
        *((shape, border, True) for shape in shapes for border in ("zero", "repeat")),
        *(("levels", gain, offset) for gain in (False, True) for offset in (False, True)),
        *[("input", "luma"), ("input", "rgb"), ("reads", "source"), ("reads", "enlarged")],
        *[("several readers", True), ("last", "conv"), ("last", "multiply")],
    }
    found = {trait for seed in range(FEW) for trait in traits_of(random_graph(seed))}
    assert wanted <= found


@pytest.mark.threads
@pytest.mark.parametrize("seed", [0, 5])
def test_threads_and_kernels(seed):
    model, source = random_graph(seed).write("m.safetensors"), save("a.png", photo(97, 61))
    alone = upscale(source, "-m", model, "-j", 1)
    assert difference(upscale(source, "-m", model, "-j", 5), alone) == 0
    portable = upscale(source, "-m", model, env={"SRCNN_CPU_KERNEL": "portable"})
    assert difference(portable, expected_levels(photo(97, 61), model)) <= ROUNDED


def test_a_graph_without_a_convolution(backend):
    nodes = [{"name": "square", "op": "multiply", "inputs": ["input", "input"]}]
    model = write_safetensors("m.safetensors", {}, graph_metadata(nodes, scale=1))
    result = upscale(save("a.png", photo()), "-m", model, "--backend", backend)
    assert difference(result, photo() ** 2 / 255) <= 1


@pytest.fixture(params=[0, 1], ids=lambda seed: "{reads}-{border}".format(**settings_for(seed)))
def rgb_model(request):
    """At x2. One has a base and the other none."""
    return random_graph(request.param).write("m.safetensors")


def test_grey_stays_grey(backend, rgb_model):
    grey = photo(mode="L")
    result = upscale(save("a.png", grey), "-m", rgb_model, "--backend", backend)
    assert result.ndim == 2
    assert difference(result, expected_levels(grey, rgb_model)) <= 1


@pytest.mark.parametrize("mode", ["L", "RGB"])
def test_16_bits(backend, rgb_model, mode):
    deep = photo(mode=mode) * 256 + photo(mode=mode)[::-1]
    stream = deep_pnm(deep)
    written = srcnn("-", "-o", "-", "-m", rgb_model, "--backend", backend, input=stream).stdout
    expected = expected_levels(deep, rgb_model, white=65535)
    result = np.frombuffer(written[-2 * expected.size :], ">u2").reshape(expected.shape)
    assert difference(result, expected) <= 257 / 4


@pytest.mark.parametrize("mode", ["L", "RGB"])
def test_alpha_goes_through_as_a_grey_picture(backend, mode):
    model = random_graph(1).write("m.safetensors")
    colour, alpha = photo(mode=mode), 100 + photo(mode="L")[::-1] // 3
    source = save("a.png", np.dstack([colour, alpha]))
    result = upscale(source, "-m", model, "--backend", backend)
    assert difference(result[..., -1], expected_levels(alpha, model)) <= 1
    # Faint pixels take a little of their neighbours' colour.
    assert np.abs(result[..., :-1].squeeze() - expected_levels(colour, model)).mean() < 2


def test_clear_stays_clear_and_opaque_stays_opaque(rgb_model):
    result = upscale(save("a.png", disc()), "-m", rgb_model)
    assert (result[24:40, 24:40, 3] == 255).all() and not result[:8, :, 3].any()
    other = upscale(save("a.png", disc(hidden=(9, 9, 255))), "-m", rgb_model)
    assert difference(other, result) == 0


def test_wrap_matches_the_middle_of_a_tiling(rgb_model):
    result = upscale(save("a.png", photo()), "-m", rgb_model, "--wrap")
    tiling = expected_levels(np.tile(photo(), (3, 3, 1)), rgb_model)
    assert difference(result, tiling[32:64, 48:96]) <= ROUNDED


@pytest.mark.parametrize(
    ("native", "scale", "passes"),
    [(2, 1.5, 1), (4, 2, 1), (2, 2.5, 2), (2, 4, 2), (1, 1, 1), (1, 2.5, 1)],
)
def test_a_model_serves_any_scale(native, scale, passes):
    model = random_graph(3, scale=native).write("m.safetensors")
    expected = photo() / 255
    for _ in range(passes):
        expected = oracle.run_model(expected, *oracle.read_model(model))
    expected = oracle.resize(expected, round(16 * scale), round(24 * scale))
    result = upscale(save("a.png", photo()), "-m", model, "-s", scale)
    assert difference(result, expected.clip(0, 1) * 255) <= ROUNDED


@pytest.mark.parametrize("seed", [0, 1, 2, 4, 5])
@pytest.mark.parametrize(("levels", "black", "white"), [("FULL", 0, 255), ("LIMITED", 16, 235)])
def test_video(seed, levels, black, white):
    model = random_graph(seed).write("m.safetensors")
    luma = photo(mode="L").clip(black, white)
    chroma = np.full((8, 12), 128)
    stream = y4m(f"F25:1 C420jpeg XCOLORRANGE={levels}", [[luma, chroma, chroma]])
    written = srcnn("-", "-o", "-", "-m", model, "--cpu", input=stream).stdout
    planes = np.frombuffer(written.split(b"FRAME\n", 1)[1], np.uint8)
    expected = black + expected_levels(luma - black, model, white - black)
    assert difference(planes[: expected.size].reshape(expected.shape), expected) <= ROUNDED
    assert planes.size == expected.size * 3 // 2 and (planes[expected.size :] == 128).all()
