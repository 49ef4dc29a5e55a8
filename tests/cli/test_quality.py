"""The scores that the model card promises."""

import itertools
from pathlib import Path

import numpy as np
import pytest
from marks import if_thorough
from PIL import Image
from support import ROOT, difference, pixels, psnr, save, srcnn, upscale

pytestmark = pytest.mark.slow

FLOORS = {
    "srcnn": (36.58, 32.60, 30.33),
    "fast": (37.02, 33.20, 31.00),
    "best": (37.62, 33.95, 31.72),
}
SET14_FLOORS = (32.42, 29.20, 27.38)
PAPERS_SCORES = (36.31, 32.38, 30.08)
WORN_FLOORS = {
    ("srcnn", 3): 23.58,
    ("fast", 3): 23.85,
    ("best", 2): 27.30,
    ("best", 3): 24.25,
    ("best", 4): 23.00,
}
VARIANTS = [*FLOORS, *(f"{name}-jpeg" for name in FLOORS)]
X3_UNLESS_THOROUGH = [3, *if_thorough(2, 4)]
CLEAN = ("--cpu", "--denoise", "off")


def score(shared, reference, folder, test_set, scale, *options):
    pictures = shared / "eval" / test_set / f"x{scale}"
    sources = sorted((pictures / "lr").iterdir())
    srcnn(*sources, "-o", folder, "-f", "ppm", "-s", scale, "--overwrite", *options)
    return reference.score(pictures / "hr", folder, scale)[0]


@pytest.mark.parametrize(("shape", "published"), [(915, 32.38), (955, 32.74)])
def test_the_papers_weights_reproduce_the_paper(shared, reference, tmp_path, shape, published):
    model = shared / f"published/dong-{shape}-x3.safetensors"
    found = score(shared, reference, tmp_path, "set5", 3, "--cpu", "-m", model)
    assert found == pytest.approx(published, abs=0.02)


@pytest.mark.parametrize("scale", [2, 3, 4])
@pytest.mark.parametrize("model", FLOORS)
def test_set5_scores(shared, reference, tmp_path, model, scale):
    found = score(shared, reference, tmp_path, "set5", scale, *CLEAN, "-m", model)
    assert found >= FLOORS[model][scale - 2]


@pytest.mark.parametrize("scale", [2, 3, 4])
def test_the_defaults_beat_the_paper(shared, reference, tmp_path, scale):
    assert score(shared, reference, tmp_path, "set5", scale, "--cpu") > PAPERS_SCORES[scale - 2]


@pytest.mark.parametrize("scale", X3_UNLESS_THOROUGH)
def test_set14_ranks_the_models_alike(shared, reference, tmp_path, scale):
    found = [score(shared, reference, tmp_path, "set14", scale, *CLEAN, "-m", m) for m in FLOORS]
    assert SET14_FLOORS[scale - 2] <= found[0] < found[1] < found[2]


def test_engines_score_alike(shared, reference, tmp_path, gl_backend):
    on_cpu = score(shared, reference, tmp_path, "set5", 3, "--cpu")
    on_gpu = score(shared, reference, tmp_path, "set5", 3, "--backend", gl_backend)
    assert on_gpu == pytest.approx(on_cpu, abs=0.01)


def rgb_score(originals, sources, scale, model):
    srcnn(sources, "-o", "out/", "-f", "ppm", "-s", scale, "-m", model, "--cpu", "--overwrite")
    inner = np.s_[scale:-scale, scale:-scale]
    pairs = [(pixels(path), pixels(f"out/{path.stem}.ppm")) for path in originals.iterdir()]
    return np.mean([psnr(original[inner], result[inner]) for original, result in pairs])


@pytest.mark.parametrize("scale", X3_UNLESS_THOROUGH)
def test_worn_pictures(shared, scale):
    worn = shared / "eval/worn"
    kinds = sorted((worn / f"x{scale}").iterdir())

    def scores(model):
        return np.array([rgb_score(worn / "originals", kind, scale, model) for kind in kinds])

    plain = scores("bicubic")
    for model in FLOORS:
        ours = scores(model)
        assert ours.mean() >= WORN_FLOORS.get((model, scale), plain.mean()), model
        assert min(ours - plain) > (0 if model == "best" else -0.25), model


@pytest.mark.parametrize(("suffix", "floor"), [("png", 22.7), ("jpg", 19.57)])
def test_coloured_text_and_shapes(shared, suffix, floor):
    originals = shared / "eval/graphics"
    Path("small").mkdir()
    for path in originals.iterdir():
        with Image.open(path) as image:
            image.resize((96, 96), Image.BICUBIC).save(f"small/{path.stem}.{suffix}", quality=75)
    assert rgb_score(originals, "small", 4, "best") >= floor


@pytest.mark.parametrize("scale", [2, 3, 4])
@pytest.mark.parametrize("model", VARIANTS)
def test_a_flat_picture_keeps_its_colour(model, scale):
    colours = [*itertools.product([0, 128, 255], repeat=3), *range(0, 256, 17)]
    colours += map(tuple, np.random.default_rng(0).integers(0, 256, (20, 3)))
    sources = [save(f"{i}.png", np.full((2, 3, 3), colour)) for i, colour in enumerate(colours)]
    srcnn(*sources, "-o", "out", "-s", scale, "-m", model, "--cpu")
    for source, colour in zip(sources, colours, strict=True):
        assert (pixels(f"out/{source}") == colour).all()


@pytest.mark.parametrize("scale", [2, 3, 4])
@pytest.mark.parametrize("model", VARIANTS)
def test_a_slow_gradient_gains_no_bands(model, scale):
    """The source's own steps are one level high, so any band would stray from bicubic by more."""
    for first, last in (((0, 0, 0), (255, 255, 255)), ((20, 90, 255), (255, 200, 60))):
        source = save("a.png", np.tile(np.linspace(first, last, 700).round(), (2, 1, 1)))
        ours, plain = (upscale(source, "-s", scale, "-m", m, "--cpu") for m in (model, "bicubic"))
        assert difference(ours, plain) <= 1


@pytest.mark.parametrize("model", VARIANTS)
def test_grey_stays_grey(model):
    with Image.open(ROOT / "samples/astronaut.png") as image:
        samples = np.array(image.convert("L").resize((85, 85), Image.BICUBIC).convert("RGB"))
    assert np.ptp(upscale(save("a.png", samples), "-m", model, "--cpu"), axis=2).max() == 0
    samples[0, 0] = (255, 0, 0)  # the picture is now in colour, but the rest must gain no cast
    rest = upscale(save("a.png", samples), "-m", model, "--cpu")[40:]
    assert np.ptp(rest.mean(axis=(0, 1))) < 0.5


def test_a_flat_colour_stays_on_every_engine(backend):
    source = save("flat.png", np.full((5, 9, 3), (255, 0, 77)))
    assert (upscale(source, "--backend", backend) == (255, 0, 77)).all()
