"""Options, and the names of outputs."""

import os
import re
import shlex
from pathlib import Path

import pytest
from marks import with_each_kind_of_draft
from PIL import Image
from support import (
    ROOT,
    SAMPLE,
    files_here,
    photo,
    pixels,
    psnr,
    save,
    srcnn,
    upscale,
)


@pytest.fixture(autouse=True)
def source(in_empty_folder):
    return save("a.png", photo(24, 16))


def test_the_main_job_beats_bicubic():
    original = pixels(SAMPLE)[:, :450]
    Image.fromarray(original.astype("uint8")).resize((150, 100), Image.BICUBIC).save("small.png")
    srcnn("small.png", "-o", "output.jpg", "--scale", 3)
    plain = upscale("small.png", "-s", 3, "-m", "bicubic", to="plain.jpg")
    assert psnr(pixels("output.jpg"), original) > psnr(plain, original) + 0.3


@pytest.mark.parametrize(
    "arguments",
    ["a.png --scale 3", "--scale=3 a.png", "-s3 a.png", "-vs 3 -- a.png", "-s 2 a.png -s 3.0"],
)
def test_ways_to_write_an_option(arguments):
    srcnn("--cpu", *arguments.split())
    assert pixels("a_x3.png").shape == (48, 72, 3)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("", "name a picture"),
        ("a.png --sharpen", "unknown option --sharpen (see"),
        ("a.png -z", "unknown option -z"),
        ("a.png --scale", "needs a value"),
        ("a.png --cpu=yes", "takes no value"),
        *((f"a.png -s {scale}", "from 1 to 16") for scale in ("0.5", "17", "2x", "nan", "2,5")),
        ("a.png -q 101", "from 1 to 100"),
        ("a.png -j 1.5", "whole number"),
        ("a.png --cpu --gpu", "both"),
        ("a.png --cpu --device 0", "picks a GPU"),
        ("a.png --backend cuda", "takes one of {auto"),
        ("a.png --sacle=3", "did you mean --scale?"),
        ("a.png --rec", "did you mean --recursive?"),
        ("a.png --ouptut b.png", "did you mean --output?"),
        ("a.png --backend compte", "did you mean compute?"),
        ("a.png -m bset", "did you mean best?"),
        ("a.png -m SRCNN", "did you mean srcnn?"),
        ("a.png -m sharpest", "neither a built-in model nor a file"),
        ("a.png -f doc", "jpg png"),
        ("a.png -s 2 --width 90", "either"),
        ("a.png -s 2 --height 9cm", "either"),
        *((f"a.png --width {side}", "such as 30cm") for side in ("0", "1.5", "cm", "0cm", "3ft")),
        ("a.png --width 1e9in", "over the limit"),
        ("a.png --width 90 --cover", "needs both"),
        ("a.png --dpi 0", "or scale"),
        ("a.png --width 9cm --dpi scale", "either a printed size"),
        ("a.png --alpha date", "did you mean data?"),
        ("a.png out.jpg", "put -o before it"),
        ("a.png a.png -o out.jpg", "takes one input"),
        ("bench a.png", "takes no files"),
        ("-q 50 bench", "does not apply to bench"),
    ],
)
def test_wrong_usage(arguments, cause):
    done = srcnn(*arguments.split(), status=2)
    assert cause in done.stderr
    assert not done.stdout
    assert files_here() == ["a.png"]


def test_help_and_version():
    assert b"--scale" in srcnn("--help").stdout
    assert b"--output" not in srcnn("bench", "-h").stdout
    assert re.fullmatch(rb"srcnn \d+\.\d+\.\d+\n", srcnn("--version").stdout)


@pytest.mark.parametrize(
    ("subcommand", "written"),
    [("", "output.jpg"), ("compare", "diff.png"), ("eval", "report.html"), ("bench", None)],
)
def test_each_help_opens_with_an_example_that_runs(subcommand, written):
    os.mkdir("photos")
    for name in ("input.jpg", "auto.png", "cpu.png", "photos/a.png"):
        save(name, photo(48, 48))
    example = srcnn(*subcommand.split(), "--help").stdout.decode().splitlines()[1]
    assert example.startswith(f"  srcnn {subcommand}")
    done = srcnn(*shlex.split(example)[1:])
    if written:
        assert Path(written).stat().st_size > 0
    else:
        assert b"cpu" in done.stdout


@pytest.mark.parametrize(
    ("options", "name"),
    [
        ("", "a_x2.png"),
        ("-s 2.5", "a_x2.5.png"),
        ("--width 80", "a_w80.png"),
        ("--width 1cm", "a_w118.png"),
        ("-f JPG", "a_x2.JPG"),
        (f"-m '{ROOT}/models/srcnn-x4.safetensors'", "a_x4.png"),
        ("-o new", "new/a.png"),
        ("-o new.png/", "new.png/a.png"),
        ("-o deep/er/ -f bmp", "deep/er/a.bmp"),
        ("-o plain -f bmp", "plain"),
    ],
)
def test_output_names(options, name):
    srcnn("a.png", "--cpu", *shlex.split(options))
    assert files_here() == sorted(["a.png", name])


@with_each_kind_of_draft
def test_only_a_name_that_the_user_gave_replaces_a_file(env):
    earlier = Path("a_x2.png")
    earlier.write_text("earlier")
    earlier.chmod(0o600)
    assert "--overwrite" in srcnn("a.png", "--cpu", status=1, env=env).stderr
    assert earlier.read_text() == "earlier"
    srcnn("a.png", "--cpu", "--overwrite", env=env)
    assert pixels(earlier).shape == (32, 48, 3)
    assert upscale("a.png", "-s", 3, to=earlier, env=env).shape == (48, 72, 3)
    assert earlier.stat().st_mode & 0o777 == 0o600
    srcnn("a.png", "--cpu", "-s", 4, env=env)
    assert files_here() == ["a.png", "a_x2.png", "a_x4.png"]


@pytest.mark.parametrize("output", ["a.png", "./a.png", "soft.png", "hard.png", "."])
def test_an_input_is_never_overwritten(source, output):
    os.symlink("a.png", "soft.png")
    os.link("a.png", "hard.png")
    before = source.read_bytes()
    assert "is an input" in srcnn("a.png", "-o", output, "--overwrite", "--cpu", status=1).stderr
    assert source.read_bytes() == before


def test_a_link_keeps_pointing_at_the_result():
    Path("target.png").touch()
    os.symlink("target.png", "link.png")
    upscale("a.png", to="link.png")
    assert Path("link.png").is_symlink()
    assert pixels("target.png").shape == (32, 48, 3)


def test_a_name_cannot_control_the_terminal():
    said = srcnn(os.fsdecode(b"\x1b[2J\xc2\x9b\xff\xd0\xb6\n.png"), "--cpu", status=1).stderr
    assert "\\x1b[2J\\xc2\\x9b\\xff\u0436\\x0a.png" in said


def test_quality_sets_the_size_of_a_jpeg():
    for quality in (30, 95):
        srcnn("a.png", "-o", f"{quality}.jpg", "-q", quality, "--cpu")
    srcnn("a.png", "-o", "default.jpg", "--cpu")
    assert Path("default.jpg").read_bytes() == Path("95.jpg").read_bytes()
    assert Path("30.jpg").stat().st_size < Path("95.jpg").stat().st_size


@pytest.mark.parametrize("mode", ["L", "RGB"])
@pytest.mark.parametrize("extension", ["png", "bmp", "tga", "ppm"])
def test_lossless_formats_in_and_out(extension, mode):
    samples = photo(21, 9, mode)
    source = save(f"in.{extension}", samples)
    assert (upscale(source, "-s", 1, to=f"out.{extension}") == samples).all()
