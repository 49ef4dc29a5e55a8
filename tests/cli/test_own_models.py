"""Training and importing, through to the product."""

import shutil
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from support import ROOT, SAMPLE, difference, photo, pixels, psnr, save, upscale

pytestmark = pytest.mark.slow

TRAIN = ROOT / "models/training/train.py"
IMPORT = ROOT / "models/importing/import_model.py"

ONNX_CHAIN = """
import sys, numpy as np, onnx
from onnx import parser, numpy_helper
for name, body in zip(sys.argv[1::2], sys.argv[2::2]):
    text = '<ir_version: 8, opset_import: ["" : 17]> g (float[1,1,8,8] x) => (float y) {%s}'
    model = parser.parse_model(text % body)
    for key, shape in dict(w=(1, 1, 3, 3), cells=(4, 1, 3, 3), rgb=(1, 3, 3, 3)).items():
        model.graph.initializer.append(numpy_helper.from_array(np.ones(shape, "f") / 9, key))
    onnx.save(model, name)
"""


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


@pytest.mark.parametrize("model", ["srcnn", "fast"])
def test_fine_tuning_starts_from_the_file(torch_python, pictures, model):
    options = ["--model", model, "--scale", 3, "--steps", 2, "--batch", 2, "--rate", 1e-9]
    torch_python(
        TRAIN,
        pictures,
        ".",
        *options,
        "--jpeg",
        "--start",
        ROOT / f"models/{model}-x{{}}.safetensors",
    )
    source = save("a.png", photo())
    tuned = upscale(source, "-m", f"{model}-jpeg-x3.safetensors")
    assert difference(tuned, upscale(source, "-m", model, "-s", 3)) <= 1


@pytest.mark.parametrize("shape", [915, 955])
def test_the_papers_matlab_files(shared, torch_python, shape):
    published = shared / f"published/dong-{shape}-x3"
    assert "--scale" in torch_python(IMPORT, f"{published}.mat", "m.safetensors", status=1).stderr
    torch_python(IMPORT, f"{published}.mat", "m.safetensors", "--scale", 3)
    source = save("a.png", photo(60, 40))
    converted = upscale(source, "-m", f"{published}.safetensors")
    assert difference(upscale(source, "-m", "m.safetensors"), converted) == 0


def test_the_onnx_zoo_model_matches_onnx_runtime(shared, torch_python):
    published = shared / "published/super-resolution-10.onnx"
    source = save("a.png", pixels(SAMPLE)[:224, :224, 1])
    np.save("luma.npy", pixels(source)[None, None].astype(np.float32) / 255)
    script = "import sys, numpy as n, onnxruntime as o; s = o.InferenceSession(sys.argv[1]);"
    script += "n.save('y.npy', s.run(None, {'input': n.load('luma.npy')})[0])"
    torch_python("-c", script, published)
    torch_python(IMPORT, published, "m.safetensors")
    expected = np.clip(np.load("y.npy")[0, 0] * 255, 0, 255)
    inner = slice(15, -15)
    assert (
        difference(upscale(source, "-m", "m.safetensors")[inner, inner], expected[inner, inner])
        < 0.51
    )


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
    assert (
        "prelu has shape (4,)"
        in torch_python(IMPORT, "prelu.pth", "m.safetensors", status=1).stderr
    )


def test_what_cannot_be_imported_is_named(torch_python):
    causes = {
        "a = Conv(x, w) b = Tanh(a) y = Conv(b, w)": "Tanh where a Relu",
        "a = Conv(x, w) y = Conv(a, w)": "Conv where a Relu",
        "a = Conv(x, w) y = Add(x, a)": "operation Add",
        "a = Conv(x, w) y = Sigmoid(a)": "followed by Sigmoid",
        "y = Conv<strides=[2,2]>(x, w)": "strides [2, 2]",
        "y = Conv(x, rgb)": "takes 3 channels",
        "y = Conv(x, cells)": "followed by nothing",
    }
    bodies = [*causes, "a = Conv(x, cells) y = DepthToSpace<blocksize=2>(a)"]
    torch_python(
        "-c", ONNX_CHAIN, *(w for i, body in enumerate(bodies) for w in (f"{i}.onnx", body))
    )
    for index, cause in enumerate(causes.values()):
        assert cause in torch_python(IMPORT, f"{index}.onnx", "m.safetensors", status=1).stderr
    assert not Path("m.safetensors").exists()
    assert "subpixel" in torch_python(IMPORT, f"{len(causes)}.onnx", "m.safetensors").stdout
