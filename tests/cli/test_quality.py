"""The scores that the model card promises."""

import numpy as np
import pytest
from support import pixels, save, srcnn, upscale

pytestmark = pytest.mark.slow

FLOORS = {
    "srcnn": (36.58, 32.60, 30.33),
    "fast": (37.00, 33.16, 30.71),
    "best": (37.55, 33.80, 31.50),
}
SET14_FLOORS = (32.42, 29.20, 27.38)
PAPERS_SCORES = (36.31, 32.38, 30.08)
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


@pytest.mark.parametrize("scale", [2, 3, 4])
def test_set14_ranks_the_models_alike(shared, reference, tmp_path, scale):
    found = [score(shared, reference, tmp_path, "set14", scale, *CLEAN, "-m", m) for m in FLOORS]
    assert SET14_FLOORS[scale - 2] <= found[0] < found[1] < found[2]


def test_engines_score_alike(shared, reference, tmp_path, gl_backend):
    on_cpu = score(shared, reference, tmp_path, "set5", 3, "--cpu")
    on_gpu = score(shared, reference, tmp_path, "set5", 3, "--backend", gl_backend)
    assert on_gpu == pytest.approx(on_cpu, abs=0.01)


@pytest.mark.parametrize("scale", [2, 3, 4])
@pytest.mark.parametrize("model", [*FLOORS, *(f"{name}-jpeg" for name in FLOORS)])
def test_a_flat_picture_keeps_its_level(model, scale):
    sources = [save(f"{level}.png", np.full((2, 3), level)) for level in range(256)]
    srcnn(*sources, "-o", "out", "-s", scale, "-m", model, "--cpu")
    for level in range(256):
        assert (pixels(f"out/{level}.png") == level).all()


def test_a_flat_colour_stays_on_every_engine(backend):
    source = save("flat.png", np.full((5, 9, 3), (255, 0, 77)))
    assert (upscale(source, "--backend", backend) == (255, 0, 77)).all()
