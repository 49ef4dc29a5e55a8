"""Running the importer, and checking what it makes against another program's result."""

import json
from pathlib import Path

import numpy as np
from oracle import read_model
from support import ROOT, difference, photo, save, upscale

IMPORT = ROOT / "models/importing/import_model.py"
PEERS = Path(__file__).parent / "peers"
MODEL = "m.safetensors"


def source_picture():
    return photo(37, 29)


def assert_gives(expected, tolerance=0.6):
    """For the imported model and source_picture(), or its green if the result is one channel."""
    levels = np.clip(expected * 255, 0, 255).squeeze()
    assert np.isin(levels, (0, 255)).mean() < 0.5 and levels.std() > 5
    samples = source_picture() if levels.ndim == 3 else source_picture()[..., 1]
    assert difference(upscale(save("a.png", samples), "-m", MODEL), levels) <= tolerance


def imported_ops():
    return [node["op"] for node in json.loads(read_model(MODEL)[1]["graph"])]


def weight_types():
    return {tensor.dtype.name for tensor in read_model(MODEL)[0].values() if tensor.ndim == 4}


def refusal(torch_python, *arguments):
    said = torch_python(IMPORT, *arguments, "-o", MODEL, status=1).stderr
    assert said.startswith("cannot import") and not Path(MODEL).exists()
    return said
