"""run_onnx.py SOURCE.png FILE...: saves what ONNX Runtime makes of each model, as STEM.npy here.

A .json file holds graphs in ONNX's text syntax, by name. Each is first saved here as NAME.onnx.
In them, a name such as w_8_3_5_5 or b_8 stands for random numbers of that shape.
"""

import json
import re
import sys
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
from PIL import Image


def random_tensor(name, generator):
    kind, *sides = name.split("_")
    shape = list(map(int, sides))
    if kind[0] == "w":
        return generator.normal(0, 0.7 / np.sqrt(np.prod(shape[1:])), shape)
    return generator.uniform(*{"b": (0.2, 0.6), "g": (0.5, 1.5)}[kind[0]], shape)


def build(name, body, opset=17, element="float", shape="n,3,h,w", run=True):
    header = f'<ir_version: 10, opset_import: ["" : {opset}, "other" : 1]>'
    model = onnx.parser.parse_model(
        f"{header} g ({element}[{shape}] x) => ({element}[?,?,?,?] y) {{{body}}}"
    )
    generator = np.random.default_rng(0)
    for key in sorted(set(re.findall(r"\b[wbg]\d?(?:_\d+)+", body))):
        tensor = random_tensor(key, generator).astype({"float": "f4", "float16": "f2"}[element])
        model.graph.initializer.append(onnx.numpy_helper.from_array(tensor, key))
    onnx.save(model, f"{name}.onnx")
    return [Path(f"{name}.onnx")] if run else []


def run(path, source):
    session = onnxruntime.InferenceSession(path)
    [feed] = session.get_inputs()
    picture = np.atleast_3d(source if feed.shape[1] != 1 else source[..., 1]).transpose(2, 0, 1)
    samples = picture[None].astype("f2" if feed.type == "tensor(float16)" else "f4")
    [result] = session.run(None, {feed.name: samples})
    np.save(f"{path.stem}.npy", result[0].transpose(1, 2, 0).astype(float))


def main(source, *files):
    for path in map(Path, files):
        models = [path]
        if path.suffix == ".json":
            cases = json.loads(path.read_text())
            models = [built for name, case in cases.items() for built in build(name, **case)]
        for model in models:
            run(model, np.asarray(Image.open(source)) / 255)


if __name__ == "__main__":
    main(*sys.argv[1:])
