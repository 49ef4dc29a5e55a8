"""The models that people download, each imported with no option and run on the whole picture."""

import numpy as np
import pytest
from imports import IMPORT, MODEL, PEERS, assert_gives, source_picture, weight_types
from support import difference, photo, pixels, save, upscale

pytestmark = pytest.mark.slow


def import_quietly(torch_python, path):
    assert torch_python(IMPORT, path, "-o", MODEL).stderr == ""


@pytest.mark.parametrize("name", ["2x_AnimeJaNai_HD_V3_UltraCompact", "4xSPANkendata_fp32"])
def test_onnx(shared, torch_python, name):
    published = shared / f"published/community/{name}.onnx"
    torch_python(PEERS / "run_onnx.py", save("a.png", source_picture()), published)
    import_quietly(torch_python, published)
    assert_gives(np.load(f"{name}.npy"))


def test_the_onnx_zoos_model_for_one_size(shared, torch_python):
    published, samples = shared / "published/super-resolution-10.onnx", photo(224, 224)
    torch_python(PEERS / "run_onnx.py", save("a.png", samples), published)
    import_quietly(torch_python, published)
    expected = np.clip(np.load("super-resolution-10.npy")[..., 0] * 255, 0, 255)
    assert difference(upscale(save("a.png", samples[..., 1]), "-m", MODEL), expected) < 0.51


@pytest.mark.parametrize(
    "name", ["RealESRGAN_General_x4_v3", "realesr-animevideov3-x4", "waifu2x_upconv7_photo"]
)
def test_ncnn(shared, torch_python, name):
    folder = shared / "published/community"
    import_quietly(torch_python, folder / f"{name}.param")
    result = upscale(folder / "expected/input.png", "-m", MODEL)
    assert difference(result, pixels(folder / f"expected/{name}.png")) <= 1
    assert weight_types() == {"float16"}


def test_pytorch(shared, torch_python):
    published = shared / "published/community/team38_span_ch28_slim.pth"
    torch_python(PEERS / "run_pytorch.py", save("a.png", source_picture()), published)
    import_quietly(torch_python, published)
    assert_gives(np.load(f"{published.stem}.npy"))
