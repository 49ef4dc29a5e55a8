"""The built-in models, and the choice of their variants for worn pictures."""

import io
import re
from pathlib import Path

import numpy as np
import oracle
import pytest
from handmade import encoded, y4m
from PIL import Image, ImageFilter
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
        ("a.png", 50, "", False, "lossless, and is too small to judge"),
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


def reduced(method=Image.BICUBIC, blur=0):
    with Image.open(ROOT / "samples/astronaut.png") as image:
        return image.filter(ImageFilter.GaussianBlur(blur)).resize((170, 170), method)


def through(kind, quality):
    return pixels(io.BytesIO(encoded(kind, reduced(), quality=quality)))


def noisy():
    """With a plain sky: where all is detail, noise cannot be told from grain."""
    samples = np.array(reduced())
    samples[:60] = 180
    return np.clip(samples + np.random.default_rng(0).normal(0, 6, samples.shape), 0, 255)


def reasons(*arguments):
    said = srcnn(*arguments, "-s", 1, "--cpu", "-v").stderr
    return re.findall(r"model (srcnn.*), as the (.*)", said)


@pytest.mark.parametrize(
    ("name", "make", "model", "reason"),
    [
        ("clean.png", reduced, "srcnn", "is lossless, and looks clean"),
        ("clean.jpg", reduced, "srcnn", "has JPEG quality 95, and looks clean"),
        ("soft.png", lambda: reduced(blur=2), "srcnn", "looks clean"),
        ("soft.jpg", lambda: reduced(blur=2), "srcnn-jpeg", "is soft"),
        ("noisy.jpg", noisy, "srcnn-jpeg", "is noisy"),
        ("aliased.png", lambda: reduced(Image.NEAREST), "srcnn-jpeg", "is aliased"),
        ("saved again.png", lambda: through("JPEG", 90), "srcnn-jpeg", "earlier compression"),
        ("saved again.jpg", lambda: through("JPEG", 60), "srcnn-jpeg", "earlier compression"),
        ("cropped.png", lambda: through("JPEG", 70)[3:, 5:], "srcnn-jpeg", "earlier compression"),
        ("from webp.png", lambda: through("WEBP", 60), "srcnn-jpeg", "earlier compression"),
        ("blank.png", lambda: np.full((60, 60), 9), "srcnn-jpeg", "too little detail"),
    ],
)
def test_pixels_are_judged(name, make, model, reason):
    [(chosen, why)] = reasons(save(name, make(), quality=95), "-o", "b.ppm")
    assert chosen == model and reason in why


@pytest.mark.full
@pytest.mark.parametrize("name", ["a.avif", "a.jxl"])
def test_a_lossy_file_that_states_no_quality_is_judged_by_its_pixels(name):
    for samples, model in ((reduced(), "srcnn"), (noisy(), "srcnn-jpeg")):
        srcnn(save("a.png", samples), "-o", name, "-s", 1, "--cpu")
        [(chosen, why)] = reasons(name, "-o", "b.ppm")
        assert chosen == model and "is lossy" in why


def test_hidden_colour_has_no_say():
    samples = np.dstack([reduced(), np.full((170, 170), 255)])
    samples[:100] = np.dstack([noisy(), np.zeros((170, 170))])[:100]
    assert reasons(save("a.png", samples), "-o", "b.png")[0][0] == "srcnn"


@pytest.mark.parametrize(("tag", "gain"), [("mono", 1), ("mono10", 4)])
def test_a_video_is_judged_once_by_its_first_frame(tag, gain):
    frames = [noisy()[..., 1], np.asarray(reduced())[..., 1].astype(int)]
    for order, model in ((1, "srcnn-jpeg"), (-1, "srcnn")):
        ordered = [[gain * frame] for frame in frames[::order]]
        Path("a.y4m").write_bytes(y4m(f"C{tag}", ordered, deep=gain > 1))
        assert [chosen for chosen, _ in reasons("a.y4m", "-o", "b.y4m")] == [model]


@pytest.mark.parametrize("options", ["-s 1", "--width 100 --enlarge-only"])
def test_denoise_on_cleans_without_enlarging_and_auto_does_not(options):
    truth = np.asarray(reduced().convert("L"))
    source = save("a.jpg", truth, quality=30)
    assert difference(upscale(source, *options.split()), pixels(source)) <= 1
    cleaned = upscale(source, *options.split(), "--denoise", "on")
    assert psnr(cleaned, truth) > psnr(pixels(source), truth) + 0.5


def test_denoise_on_needs_a_variant():
    assert "no variant" in srcnn(SAMPLE, "-m", "bicubic", "--denoise", "on", status=2).stderr


def test_the_models_keep_to_their_budgets():
    rows = [line.split() for line in srcnn("--list-models").stdout.decode().splitlines()]
    costs = {row[0]: [int(word) for word in row[1:4]] for row in rows if row[0] in MODELS}
    assert costs["srcnn"] == [8032] * 3
    assert max(costs["fast"]) <= 8032 / 3
    assert all(np.less_equal(costs["best"], [160_000, 71_392, 40_447]))
    for scale in (2, 3, 4):
        tensors, _ = oracle.read_model(ROOT / f"models/fast-jpeg-x{scale}.safetensors")
        weights = [tensor for name, tensor in tensors.items() if name.endswith(".weight")]
        assert sum(weight.size for weight in weights) <= 8032 * scale**2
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
