"""srcnn eval."""

import shutil
from pathlib import Path

import numpy as np
import pytest
from support import ROOT, SAMPLE, json_lines, photo, psnr, save, srcnn, upscale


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
    cells = ["{psnr:.2f} {ssim:.4f} {rgb_psnr:.2f}".format(**line) for line in means.values()]
    assert rows[0].split()[:3] == ["bicubic", "fast", "srcnn"]
    assert " ".join(rows[1].split()) == " ".join([*cells, "a\\x1b[31m.png"])
    assert " ".join(rows[2].split()) == " ".join([*cells, "mean"])
    assert rows[3].endswith("Mpx/s on cpu")


def test_model_files_of_one_name_are_told_apart():
    for folder in "ab":
        shutil.copytree(ROOT / "models", folder, ignore=shutil.ignore_patterns("[!f]*"))
    names = ["a/fast-x2.safetensors", "b/fast-x2.safetensors", "b/fast-jpeg-x2.safetensors"]
    done = srcnn("eval", save("a.png", photo()), "--cpu", *(f"-m{name}" for name in names))
    assert done.stdout.decode().split()[1:4] == [*names[:2], "fast-jpeg-x2.safetensors"]


@pytest.mark.parametrize("scale", [1, 2.5, "2,2.5,3"])
def test_the_scale_is_whole(scale):
    assert "whole --scale" in srcnn("eval", SAMPLE, "-s", scale, status=2).stderr


@pytest.mark.parametrize("scales", ["2,", ",2", "2,,3", "2,17", "2;3", ",".join("2" * 17)])
def test_a_bad_list_of_scales(scales):
    assert "from 1 to 16" in srcnn("eval", SAMPLE, "-s", scales, status=2).stderr


def test_only_eval_takes_several_scales():
    assert "1.5" in srcnn(SAMPLE, "-o", "a.png", "-s", "1,5", status=2).stderr


def figures(*arguments):
    lines = json_lines(srcnn("eval", *arguments, "--cpu", "--json"))
    return [{k: v for k, v in line.items() if "second" not in k} for line in lines]


def test_several_scales_give_what_each_gives_alone():
    save("a.png", photo())
    save("b.png", photo(30, 30))
    assert figures(".", "-s", "3,2") == figures(".", "-s", 3) + figures(".", "-s", 4, "-s", 2)


def make_pair(name, scale, mode="RGB", source_mode="RGB"):
    """An original whose sides are no multiples of the scale, and an aliased source."""
    for folder in ("originals", f"x{scale}"):
        Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
    save(f"originals/{name}.png", photo(37, 25, mode))
    return save(f"x{scale}/{name}.jpg", photo(36, 24, source_mode)[1::scale, 1::scale])


@pytest.mark.parametrize("modes", [("RGB", "RGB"), ("L", "RGB"), ("RGB", "L"), ("L", "L")])
def test_ready_made_sources_set_the_scale_and_are_scored_in_rgb(modes):
    make_pair("other", 3)
    source = make_pair("deep/a", 3, *modes)
    line = evaluate("originals", "-r", "--sources", "x3")[1][1]
    truth, result = photo(37, 25, modes[0])[:24, :36], upscale(source, "-s", 3)
    inner = np.broadcast_arrays(*(np.atleast_3d(each)[3:-3, 3:-3] for each in (truth, result)))
    assert (line["input"], line["scale"]) == ("originals/deep/a.png", 3)
    assert line["rgb_psnr"] == pytest.approx(psnr(*inner))


def test_sources_for_each_scale():
    make_pair("a", 2)
    make_pair("a", 4)
    each = figures("originals", "--sources", "x2") + figures("originals", "--sources", "x4")
    assert figures("originals", "--sources", "x{}", "-s", "2,4") == each
    assert "needs --scale" in srcnn("eval", "originals", "--sources", "x{}", status=2).stderr


def test_one_original_takes_one_source_of_any_name():
    make_pair("a", 2).rename("small.jpg")
    assert evaluate("originals/a.png", "--sources", "small.jpg")[0]["srcnn"]["pictures"] == 1


def test_a_source_that_is_missing_doubtful_or_of_another_size_fails_alone():
    make_pair("a", 2).unlink()
    save(make_pair("b", 2).with_suffix(".png"), photo(18, 12))
    make_pair("c", 2)
    save(make_pair("d", 2), photo(18, 11))
    each = evaluate("originals", "--sources", "x2", "-m", "bicubic", status=1)[1]
    assert [line["error"] for line in each] == [
        "originals/a.png: no source has its name",
        "originals/b.png: both x2/b.jpg and x2/b.png could be its source",
        None,
        "originals/d.png: its source is 18x11, where x2 needs 18x12",
    ]


def test_the_report_never_replaces_a_source():
    source = make_pair("a", 2)
    done = srcnn("eval", "originals", "--sources", "x2", "--report", source, "--cpu", status=1)
    assert "is an input" in done.stderr
