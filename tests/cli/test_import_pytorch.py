"""Networks built in PyTorch, as state dicts and as exported, against PyTorch's own results."""

import contextlib
import shutil
from pathlib import Path

import numpy as np
import oracle
import pytest
from imports import IMPORT, MODEL, PEERS, assert_gives, refusal, source_picture, weight_types
from support import ROOT, save

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def networks(tmp_path_factory, torch_python):
    with contextlib.chdir(tmp_path_factory.mktemp("pytorch")):
        np.save("enlarged.npy", oracle.enlarge(source_picture() / 255, 3, "bicubic"))
        torch_python(PEERS / "run_pytorch.py", save("a.png", source_picture()))
        return Path.cwd()


@pytest.mark.parametrize(
    "arguments",
    [
        "compact.pth",
        "cleaning.safetensors",
        "span.safetensors",
        "span_no_norm.safetensors",
        "fsrcnn_x2.onnx",
        "fsrcnn_x3.onnx",
        "reshaping.onnx",
        "rgb_srcnn.onnx --scale 3",
        "rgb_srcnn.safetensors --scale 3",
    ],
)
def test_a_network_matches_pytorch(torch_python, networks, arguments):
    name, *options = arguments.split()
    torch_python(IMPORT, networks / name, "-o", MODEL, *options)
    assert_gives(np.load((networks / name).with_suffix(".npy")))
    if name == "compact.pth":
        assert weight_types() == {"float16"}


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("stray.safetensors", "body.3.gate"),
        ("relu.safetensors", "does not record its activation"),
        ("fsrcnn.safetensors", "export it as ONNX"),
        (ROOT / "models/fast-x2.safetensors", "a model file already"),
    ],
    ids=["stray", "relu", "fsrcnn", "ours"],
)
def test_what_the_keys_do_not_explain_is_refused(torch_python, networks, name, cause):
    assert cause in refusal(torch_python, networks / name)


def test_a_pickle_runs_no_code(torch_python, networks):
    assert "would run" in refusal(torch_python, networks / "trap.pth")
    assert not (networks / "sprung").exists()


def test_the_source_is_never_replaced(torch_python, networks):
    shutil.copy(networks / "span.safetensors", MODEL)
    torch_python(IMPORT, MODEL, "-o", f"./{MODEL}", status=2)
    assert Path(MODEL).read_bytes() == (networks / "span.safetensors").read_bytes()
