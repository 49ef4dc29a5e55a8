"""srcnn compare."""

from pathlib import Path

import numpy as np
import pytest
from handmade import deep_pnm
from PIL import Image
from support import disc, files_here, json_lines, photo, pixels, psnr, save, srcnn, srgb_profile


def compare(*arguments, **options):
    return json_lines(srcnn("compare", *arguments, "--json", **options))


def nudged(samples, by=3):
    changed = np.array(samples)
    changed[2, 5, 1] += by if changed[2, 5, 1] < 128 else -by
    return changed


@pytest.mark.threads
@pytest.mark.parametrize("mode", ["L", "LA", "RGB", "RGBA"])
def test_figures_match_numpy(reference, mode):
    a = photo(300, 150, mode)
    b = np.clip(a + np.random.default_rng(1).integers(-4, 5, a.shape), 0, 255)
    [line] = compare(save("a.png", a), save("b.png", b))
    planes = zip(*(np.moveaxis(np.atleast_3d(x * 1.0), 2, 0) for x in (a, b)), strict=True)
    assert line["psnr"] == pytest.approx(psnr(a, b), abs=1e-9)
    assert line["ssim"] == pytest.approx(np.mean([reference.ssim(*p) for p in planes]), abs=2e-6)
    assert (line["max_difference"], line["differing"]) == (4, pytest.approx(np.mean(a != b)))


@pytest.mark.parametrize("size", [(1, 1), (4, 30), (24, 16)])
def test_identical_pictures(size):
    source = save("a.png", photo(*size))
    [line] = compare(source, "-", "--tolerance", 0, input=source.read_bytes())
    assert [line[key] for key in ("psnr", "ssim", "max_difference", "differing")] == [None, 1, 0, 0]
    assert b"identical" in srcnn("compare", source, source).stdout


def test_the_way_a_picture_is_stored_is_no_difference():
    grey = Image.open(save("a.png", photo(mode="L")))
    for mode in ("LA", "RGB", "RGBA"):
        grey.convert(mode).save(f"{mode}.png")
        assert compare("a.png", f"{mode}.png")[0]["max_difference"] == 0
        assert compare(f"{mode}.png", "LA.png")[0]["max_difference"] == 0


def test_16_bits_are_measured_in_fractions_of_a_level():
    levels = photo(mode="L")
    deep = levels * 257 + (levels < 255)
    Path("deep.pgm").write_bytes(deep_pnm(deep))
    [line] = compare(save("a.png", levels), "deep.pgm")
    assert line["max_difference"] == pytest.approx(1 / 257, abs=1e-4)


def test_tolerance():
    pair = save("a.png", photo()), save("b.png", nudged(photo()))
    assert compare(*pair)[0]["status"] == compare(*pair, "--tolerance", 3)[0]["status"] == "ok"
    [line] = compare(*pair, "--tolerance", 2, status=1)
    assert (line["status"], line["max_difference"]) == ("failed", 3)


def test_different_sizes_are_both_named():
    said = srcnn("compare", save("a.png", photo()), save("b.png", photo(9, 7)), status=1).stderr
    assert "a.png is 24x16" in said and "b.png is 9x7" in said


def test_lossy_inputs_get_a_word():
    pair = save("a.png", photo()), save("b.jpg", photo())
    assert "b.jpg is lossy" in srcnn("compare", *pair).stderr
    assert srcnn("compare", "a.png", "a.png").stderr == ""


def test_different_profiles_get_a_word():
    pair = save("a.png", photo()), save("b.png", photo(), icc_profile=srgb_profile())
    assert "colour profile" in srcnn("compare", *pair).stderr


def test_the_difference_picture_makes_the_largest_white():
    changed = nudged(photo())
    changed[0, 0, 2] ^= 1
    compare(save("a.png", photo()), save("b.png", changed), "--diff", "d.png")
    expected = np.zeros(changed.shape)
    expected[2, 5, 1], expected[0, 0, 2] = 255, 85
    assert (pixels("d.png") == expected).all()


def test_a_difference_in_alpha_shows():
    changed = disc()
    changed[0, 0, 3] = 9
    compare(save("a.png", disc()), save("b.png", changed), "--diff", "d.png")
    assert pixels("d.png")[0, 0].tolist() == [255] * 3


def test_folders_are_paired_by_name_and_then_by_stem():
    for name in ("a/sub", "b/sub"):
        Path(name).mkdir(parents=True)
    for name in ["a/1.png", "b/1.bmp", "a/2.png", "a/2.bmp", "b/2.png", "b/3.png", "a/sub/4.png"]:
        save(name, photo())
    save("b/sub/4.png", nudged(photo()))
    lines = compare("a", "b", "-r", "--diff", "d", status=1)
    assert [(line["input"], line["other"], line.get("max_difference")) for line in lines] == [
        ("a/1.png", "b/1.bmp", 0),
        ("a/2.bmp", None, None),
        ("a/2.png", "b/2.png", 0),
        ("b/3.png", None, None),
        ("a/sub/4.png", "b/sub/4.png", 3),
    ]
    assert files_here("d") == ["1.png", "2.png.png", "sub/4.png"]
    assert "--overwrite" in srcnn("compare", "a/sub", "b/sub", "--diff", "d/sub", status=1).stderr
    for option in ("--overwrite", "--skip-existing"):
        srcnn("compare", "a/sub", "b/sub", "--diff", "d/sub", option)


@pytest.mark.parametrize("option", ["--diff", "--report"])
def test_an_input_is_never_overwritten(option):
    pair = save("a.png", photo()), save("b.png", nudged(photo()))
    before = pair[1].read_bytes()
    assert "never overwritten" in srcnn("compare", *pair, option, "./b.png", status=1).stderr
    assert pair[1].read_bytes() == before


@pytest.mark.parametrize(
    ("arguments", "status", "cause"),
    [
        ("a.png", 2, "takes A B"),
        ("a.png .", 2, "only . is a folder"),
        ("a.png a.png --diff d.txt", 2, "diff.png"),
        ("a.png a.png --diff d.png --report d.png", 2, "same file"),
        ("a.png a.png --cpu", 2, "does not apply"),
        ("a.png gone.png", 1, "gone.png: cannot open"),
        ("a.png v.y4m", 1, "it is a video"),
        ("a.png a.png --report /dev/full", 1, "No space"),
        ("empty empty", 1, "no pictures here"),
    ],
)
def test_mistakes(arguments, status, cause):
    save("a.png", photo())
    Path("v.y4m").write_text("YUV4MPEG2 W2 H2\n")
    Path("empty").mkdir()
    assert cause in srcnn("compare", *arguments.split(), status=status).stderr


@pytest.mark.parametrize("name", ["d.y4m", "d.mp4"])
def test_a_diff_cannot_be_a_video(name):
    source = save("a.png", photo())
    assert "a picture's name" in srcnn("compare", source, source, "--diff", name, status=2).stderr
