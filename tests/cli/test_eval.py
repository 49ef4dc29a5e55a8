from pathlib import Path

import numpy as np
import pytest
from support import SAMPLE, json_lines, photo, save, srcnn


def evaluate(*arguments, **options):
    """The means by model, and the other lines."""
    lines = json_lines(srcnn("eval", *arguments, "--cpu", "--json", **options))
    means = {line["model"]: line for line in lines if "input" not in line}
    return means, [line for line in lines if "input" in line]


def test_set5_gives_the_published_figures(shared):
    model = str(shared / "published/dong-915-x3.safetensors")
    means, each = evaluate(shared / "eval/set5/x3/hr", "-m", model)
    assert means["bicubic"]["psnr"] == pytest.approx(30.39, abs=0.02)
    assert means["bicubic"]["ssim"] == pytest.approx(0.868, abs=0.001)
    assert means[model]["psnr"] == pytest.approx(32.38, abs=0.02)
    assert len(each) == 10


@pytest.mark.slow
def test_set14_agrees_with_the_reference(shared, reference, tmp_path):
    pictures = shared / "eval/set14/x3"
    assert any(reference.read_image(path).shape[2] == 1 for path in (pictures / "hr").iterdir())
    for model, line in evaluate(pictures / "hr", "-s", 3)[0].items():
        srcnn(pictures / "lr", "-o", model, "-s", 3, "-m", model, "--cpu")
        psnr, ssim = reference.score(pictures / "hr", tmp_path / model, 3)
        assert line["psnr"] == pytest.approx(psnr, abs=0.02)
        assert line["ssim"] == pytest.approx(ssim, abs=0.001)


@pytest.mark.parametrize("mode", ["L", "RGB", "RGBA"])
def test_a_size_that_is_no_multiple_is_cut_as_the_reference_does(reference, tmp_path, mode):
    for name in ("originals", "results"):
        Path(name).mkdir()
    original = reference.read_image(save("originals/a.png", photo(62, 47, mode[:3])))
    save("same.png", np.dstack([photo(62, 47), np.full((47, 62), 255)]))
    reference.write_image(Path("small.png"), reference.resize(original[:45, :60], 15, 20))
    srcnn("small.png", "-o", "results/a.png", "-s", 3, "--cpu")
    line = evaluate("same.png" if mode == "RGBA" else "originals", "-s", 3)[0]["srcnn"]
    expected = reference.score(tmp_path / "originals", tmp_path / "results", 3)
    assert (line["psnr"], line["ssim"]) == pytest.approx(expected, abs=0.002)


def test_jpeg_lowers_the_score_and_calls_for_the_variant():
    clean, auto, off = (
        evaluate(SAMPLE, "-s", 4, *options)[0]["srcnn"]
        for options in ([], ["--jpeg", 30], ["--jpeg", 30, "--denoise", "off"])
    )
    assert clean["psnr"] > auto["psnr"] > off["psnr"]
    assert [line["denoised"] for line in (clean, auto, off)] == [False, True, False]


def test_bad_pictures_fail_and_the_rest_are_scored():
    save("a.png", photo())
    save("b.png", photo(30, 30))
    save("tiny.png", photo(5, 5))
    Path("broken.png").write_text("no")
    means, each = evaluate(".", "-m", "bicubic", status=1)
    assert [line["status"] for line in each] == ["ok", "ok", "failed", "failed"]
    assert "too small" in each[3]["error"]
    assert means["bicubic"]["psnr"] == pytest.approx((each[0]["psnr"] + each[1]["psnr"]) / 2, 1e-5)


def test_the_table():
    save("a\x1b[31m.png", photo())
    rows = srcnn("eval", ".", "--cpu", "-m", "fast", "-m", "srcnn").stdout.decode().splitlines()
    means = evaluate(".", "-m", "fast", "-m", "srcnn")[0]
    cells = [f"{line['psnr']:.2f} {line['ssim']:.4f}" for line in means.values()]
    assert rows[0].split()[:3] == ["bicubic", "fast", "srcnn"]
    assert " ".join(rows[1].split()) == " ".join([*cells, "a\\x1b[31m.png"])
    assert " ".join(rows[2].split()) == " ".join([*cells, "mean"])
    assert rows[3].endswith("Mpx/s on cpu")


@pytest.mark.parametrize("scale", [1, 2.5])
def test_the_scale_is_whole(scale):
    assert "whole --scale" in srcnn("eval", SAMPLE, "-s", scale, status=2).stderr
