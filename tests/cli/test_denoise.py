"""The built-in models, and the choice of their variants for JPEG."""

import re

import numpy as np
import pytest
from PIL import Image
from support import (
    ROOT,
    SAMPLE,
    difference,
    disc,
    json_lines,
    photo,
    pixels,
    psnr,
    save,
    srcnn,
    upscale,
)

MODELS = ["srcnn", "fast", "best"]


def stated_quality(source):
    said = srcnn(source, "-o", "b.png", "--cpu", "-v").stderr
    return int(re.search(r"JPEG quality (\d+)", said)[1])


@pytest.mark.parametrize("quality", [25, 30, 50, 75, 86, 87, 95])
def test_quality_is_read_from_the_table(quality):
    assert stated_quality(save("a.jpg", photo(), quality=quality, progressive=True)) == quality


@pytest.mark.full
@pytest.mark.slow
@pytest.mark.parametrize(("quality", "as_jpeg"), [(50, 81), (75, 86), (85, 92), (95, 96)])
def test_lossy_webp_is_placed_on_the_same_scale(quality, as_jpeg):
    for samples in (
        pixels(SAMPLE),
        np.dstack([pixels(SAMPLE)[:300, :300], disc(side=300)[..., 3]]),
    ):
        assert abs(stated_quality(save("a.webp", samples, quality=quality)) - as_jpeg) <= 2


@pytest.mark.parametrize(
    ("name", "quality", "options", "denoised", "reason"),
    [
        ("a.jpg", 50, "", True, "model srcnn-jpeg, as the source has JPEG quality 50"),
        ("a.jpg", 88, "", False, "model srcnn, as the source has JPEG quality 88"),
        ("a.jpg", 88, "-m fast", True, "model fast-jpeg"),
        ("a.jpg", 50, "--denoise off", False, "--denoise is off"),
        ("a.jpg", 50, "-m bicubic", False, "no variant"),
        ("a.png", 50, "", False, "neither JPEG nor"),
        ("a.png", 50, "--denoise=on -m best", True, "model best-jpeg, as --denoise is on"),
    ],
)
def test_the_choice_and_its_reason(name, quality, options, denoised, reason):
    source = save(name, photo(), quality=quality)
    done = srcnn(source, "-o", "b.png", "--cpu", "-v", "--json", *options.split())
    [line] = json_lines(done)
    assert reason in done.stderr and line["denoised"] == denoised
    named = upscale(source, "--denoise", "off", "-m", line["model"] + "-jpeg" * denoised)
    assert difference(pixels("b.png"), named) == 0


def test_denoise_on_needs_a_variant():
    assert "no variant" in srcnn(SAMPLE, "-m", "bicubic", "--denoise", "on", status=2).stderr


def test_the_models_keep_to_their_budgets():
    rows = [line.split() for line in srcnn("--list-models").stdout.decode().splitlines()]
    costs = {row[0]: [int(word) for word in row[1:4]] for row in rows if row[0] in MODELS}
    assert costs["srcnn"] == [8032] * 3
    assert max(costs["fast"]) <= 8032 / 3 and max(costs["best"]) <= 8032 * 12
    assert sum(path.stat().st_size for path in ROOT.glob("models/*.safetensors")) < 12e6


@pytest.mark.slow
@pytest.mark.parametrize("model", MODELS)
def test_each_model_beats_bicubic_on_other_sources(model):
    with Image.open(ROOT / "samples/astronaut.png") as image:
        original = image.convert("L").crop((130, 30, 310, 210))
    sources = [("a.png", method) for method in (Image.BOX, Image.BILINEAR, Image.LANCZOS)]
    for name, method in [*sources, ("a.jpg", Image.BICUBIC)]:
        original.resize((60, 60), method).save(name, quality=30)
        ours, plain = (upscale(name, "-s", 3, "-m", m) for m in (model, "bicubic"))
        assert psnr(ours, np.asarray(original)) > psnr(plain, np.asarray(original)) + 0.2
