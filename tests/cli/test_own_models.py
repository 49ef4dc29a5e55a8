"""Training, and importing chains on luma, through to the product."""

import shutil
from pathlib import Path

import numpy as np
import pytest
from imports import IMPORT
from PIL import Image
from support import ROOT, difference, photo, psnr, save, upscale

pytestmark = pytest.mark.slow

TRAIN = ROOT / "models/training/train.py"


@pytest.fixture
def pictures():
    return shutil.copytree(ROOT / "samples", "my pictures")


def test_a_few_steps_of_training_beat_bicubic(torch_python, pictures):
    torch_python(
        TRAIN, pictures, ".", "--model", "fast", "--scale", 2, "--steps", 150, "--batch", 4
    )
    with Image.open(ROOT / "samples/astronaut.png") as image:
        original = np.asarray(image.convert("L"))
        image.convert("L").resize((255, 255), Image.BICUBIC).save("a.png")
    ours, plain = (upscale("a.png", "-m", model) for model in ("fast-x2.safetensors", "bicubic"))
    assert psnr(ours, original) > psnr(plain, original) + 0.3
    assert (upscale(save("a.png", np.full((4, 4), 99)), "-m", "fast-x2.safetensors") == 99).all()


@pytest.mark.parametrize("start", ["srcnn", "fast", "fast-jpeg"])
def test_fine_tuning_starts_from_the_file(torch_python, pictures, start):
    model = start.removesuffix("-jpeg")
    options = ["--model", model, "--scale", 3, "--steps", 1, "--batch", 1, "--rate", 1e-9]
    file = ROOT / f"models/{start}-x{{}}.safetensors"
    torch_python(TRAIN, pictures, ".", *options, "--jpeg", "--start", file)
    source = save("a.png", photo())
    tuned = upscale(source, "-m", f"{model}-jpeg-x3.safetensors")
    assert difference(tuned, upscale(source, "-m", start, "-s", 3)) <= 1


def test_tiles_of_one_picture_are_held_out_together(torch_python):
    Path("tiles").mkdir()
    names = [save(f"tiles/{number}.png", photo()).name for number in range(12)]
    lines = [f"{name}\tpicture {number % 4}\n" for number, name in enumerate(names)]
    Path("tiles/CREDITS.tsv").write_text("".join(["file\tpicture\n", *lines]))
    script = """
import sys, pathlib
sys.path.append(sys.argv[1])
from pictures import split
print(*(path.stem for path in split(pathlib.Path("tiles"))[1]))
"""
    held_out = [int(word) for word in torch_python("-c", script, TRAIN.parent).stdout.split()]
    assert len(held_out) == 3 and len({number % 4 for number in held_out}) == 1


@pytest.mark.parametrize("shape", [915, 955])
def test_the_papers_matlab_files(shared, torch_python, shape):
    published = shared / f"published/dong-{shape}-x3"
    assert "--scale" in torch_python(IMPORT, f"{published}.mat", "m.safetensors", status=1).stderr
    torch_python(IMPORT, f"{published}.mat", "m.safetensors", "--scale", 3)
    source = save("a.png", photo(60, 40))
    converted = upscale(source, "-m", f"{published}.safetensors")
    assert difference(upscale(source, "-m", "m.safetensors"), converted) == 0


def test_a_state_dict(torch_python):
    script = """
import sys, torch, safetensors.torch
found = safetensors.torch.load_file(sys.argv[1])
state = {f"body.{key}": found[key] for key in sorted(found)}
torch.save({"epoch": 3, "state_dict": state}, "plain.pth")
torch.save(state | {"prelu.weight": torch.ones(4)}, "prelu.pth")
"""
    torch_python("-c", script, ROOT / "models/fast-x2.safetensors")
    torch_python(IMPORT, "plain.pth", "m.safetensors", "--residual")
    source = save("a.png", photo())
    assert difference(upscale(source, "-m", "m.safetensors"), upscale(source, "-m", "fast")) == 0
    assert "prelu.weight" in torch_python(IMPORT, "prelu.pth", "m.safetensors", status=1).stderr
