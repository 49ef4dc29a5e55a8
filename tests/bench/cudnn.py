"""srcnn on the GPU beside PyTorch with cuDNN.

Data starts and ends on the card. srcnn goes from RGB to RGB; the peer runs the layers alone.
Its layers pad with zeros, which is a little less work, and leaves it few shapes to tune for.
"""

from collections.abc import Iterator

import torch
from peers import MEGAPIXELS, Model, Row, bench, beside, built_in_models, fastest

MODES = {"fp32": torch.float32, "tf32": torch.float32, "fp16": torch.float16}


def seconds_in_layout(model: Model, dtype: torch.dtype, layout: torch.memory_format) -> float:
    def on_card(array: object) -> torch.Tensor:
        tensor = torch.as_tensor(array).to("cuda", dtype)
        return tensor.to(memory_format=layout) if tensor.ndim == 4 else tensor

    plane = on_card(model.input_plane(with_margin=False))
    layers = [(on_card(weight), on_card(bias)) for weight, bias in model.layers]

    def run() -> None:
        maps = plane
        for weight, bias in layers[:-1]:
            maps = torch.conv2d(maps, weight, bias, padding="same").relu_()
        torch.conv2d(maps, *layers[-1], padding="same")
        torch.cuda.synchronize()

    return fastest(run, repeats=10)


def cudnn_speed(model: Model, mode: str) -> float:
    """Mpx/s, in the better of the two memory layouts."""
    torch.backends.cudnn.benchmark = True
    torch.backends.cudnn.allow_tf32 = mode == "tf32"
    layouts = (torch.contiguous_format, torch.channels_last)
    return MEGAPIXELS / min(seconds_in_layout(model, MODES[mode], layout) for layout in layouts)


def table(srcnn: str) -> Iterator[Row]:
    yield [f"{torch.cuda.get_device_name()}, Mpx/s", "srcnn", *(f"cuDNN {mode}" for mode in MODES)]
    for name, model in built_in_models():
        ours = MEGAPIXELS / bench(srcnn, model, "--gpu")["kernels"]
        yield [name, f"{ours:.0f}", *(beside(ours, cudnn_speed(model, mode)) for mode in MODES)]
    ours = MEGAPIXELS / bench(srcnn, built_in_models()[0][1], "--backend", "fragment")["kernels"]
    yield ["`srcnn` on `fragment`", f"{ours:.0f}", *[""] * len(MODES)]
