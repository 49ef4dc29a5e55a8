"""run_pytorch.py SOURCE.png [SPAN.pth]: saves networks here, each with its result as STEM.npy.

With a state dict of SPAN, it runs that alone.
"""

import sys
from pathlib import Path

import numpy as np
import safetensors.torch
import torch
from PIL import Image
from torch import nn
from torch.nn import functional


def conv(inputs, outputs, kernel=3):
    return nn.Conv2d(inputs, outputs, kernel, padding="same")


class Compact(nn.Module):
    def __init__(self, scale, activation=lambda: nn.PReLU(12)):
        super().__init__()
        self.scale = scale
        layers = [conv(3, 12), activation()]
        for _ in range(5):
            layers += [conv(12, 12), activation()]
        self.body = nn.Sequential(*layers, conv(12, 3 * scale**2))

    def forward(self, x):
        detail = functional.pixel_shuffle(self.body(x), self.scale)
        return detail + functional.interpolate(x, scale_factor=self.scale)


class Branched(nn.Module):
    """SPAN's layer as it is trained, with an eval_conv that has nothing to do with it."""

    def __init__(self, inputs, outputs):
        super().__init__()
        inner = nn.Conv2d(2 * inputs, 2 * outputs, 3)
        self.conv = nn.Sequential(conv(inputs, 2 * inputs, 1), inner, conv(2 * outputs, outputs, 1))
        self.sk, self.eval_conv = conv(inputs, outputs, 1), conv(inputs, outputs)

    def forward(self, x):
        return self.conv(functional.pad(x, [1] * 4)) + self.sk(x)


class Merged(nn.Module):
    def __init__(self, inputs, outputs):
        super().__init__()
        self.eval_conv = conv(inputs, outputs)

    def forward(self, x):
        return self.eval_conv(x)


class Span(nn.Module):
    def __init__(self, layer, width, scale, normalised=True):
        super().__init__()
        self.normalised = normalised
        if not normalised:
            self.register_buffer("no_norm", torch.zeros(1))
        self.conv_1, self.conv_2 = layer(3, width), layer(width, width)
        for number in range(1, 7):
            block = nn.ModuleDict({f"c{n}_r": layer(width, width) for n in (1, 2, 3)})
            self.add_module(f"block_{number}", block)
        self.conv_cat = conv(4 * width, width, 1)
        self.upsampler = nn.Sequential(conv(width, 3 * scale**2), nn.PixelShuffle(scale))

    def forward(self, x):
        if self.normalised:
            x = (x - torch.tensor([0.4488, 0.4371, 0.4040]).view(3, 1, 1)) * 255
        maps = [self.conv_1(x)]
        for number in range(1, 7):
            block = self.get_submodule(f"block_{number}")
            first = functional.silu(block.c1_r(maps[-1]))
            third = block.c3_r(functional.silu(block.c2_r(first)))
            maps.append((third + maps[-1]) * (third.sigmoid() - 0.5))
        joined = torch.cat([maps[0], self.conv_2(maps[-1]), maps[1], first], 1)
        return self.upsampler(self.conv_cat(joined))


class Reshaping(nn.Module):
    """A pixel shuffle and an enlargement whose sizes are worked out as it runs."""

    def __init__(self):
        super().__init__()
        self.body = nn.Sequential(conv(3, 8), nn.BatchNorm2d(8), nn.SiLU(), conv(8, 12))

    def forward(self, x):
        batch, _, height, width = x.shape
        cells = self.body(x).view(batch, 3, 2, 2, height, width).permute(0, 1, 4, 2, 5, 3)
        base = functional.interpolate(x, size=(2 * height, 2 * width), mode="bilinear")
        return cells.reshape(batch, 3, 2 * height, 2 * width) + base


def fsrcnn(scale):
    layers = [conv(1, 56, 5), nn.PReLU(56), conv(56, 12, 1), nn.PReLU(12)]
    for _ in range(4):
        layers += [conv(12, 12), nn.PReLU(12)]
    last = nn.ConvTranspose2d(56, 1, 9, scale, padding=4, output_padding=scale - 1)
    return nn.Sequential(*layers, conv(12, 56, 1), nn.PReLU(56), last)


def rgb_srcnn():
    return nn.Sequential(conv(3, 64, 9), nn.ReLU(), conv(64, 32, 1), nn.ReLU(), conv(32, 3, 5))


def livened(network, x, mean, dtype=torch.float32):
    """Scales each layer, so that every one shows in the result, and that is not clamped."""
    layers = [m for m in network.modules() if isinstance(m, nn.Conv2d | nn.ConvTranspose2d)]

    def rescale(layer, inputs, output):
        gain = (0.12 if layer is layers[-1] else 0.8) / output.std()
        layer.weight *= gain
        layer.bias *= gain
        layer.bias += mean - gain * output.mean() if layer is layers[-1] else 0
        return layer.forward(*inputs)

    for layer in network.modules():
        if isinstance(layer, nn.PReLU):
            layer.weight.uniform_(-0.2, 0.6)
    hooks = [layer.register_forward_hook(rescale) for layer in layers]
    network.eval()(x)
    for hook in hooks:
        hook.remove()
    return network.to(dtype).float()


def save_result(name, network, x):
    np.save(f"{name}.npy", network(x)[0].permute(1, 2, 0).numpy())
    return network.state_dict()


def export(name, network, x, opset):
    save_result(name, network, x)
    axes = {"x": {0: "n", 2: "h", 3: "w"}}
    options = {"opset_version": opset, "input_names": ["x"], "dynamic_axes": axes}
    torch.onnx.export(network, (x,), f"{name}.onnx", dynamo=False, **options)


class Trap:
    def __reduce__(self):
        return Path.touch, (Path("sprung").resolve(),)


def save_all(x):
    state = save_result("compact", livened(Compact(4), x, 0, torch.float16), x)
    halved = {key: tensor.half() for key, tensor in state.items()}
    torch.save({"params": Compact(4).state_dict(), "params_ema": halved}, "compact.pth")
    safetensors.torch.save_file(state | {"body.3.gate": torch.ones(1)}, "stray.safetensors")
    torch.save({"params": state, "extra": Trap()}, "trap.pth")

    state = save_result("cleaning", livened(Compact(1), x, 0, torch.bfloat16), x)
    wrapped = {f"params.{key}": tensor.bfloat16() for key, tensor in state.items()}
    safetensors.torch.save_file(wrapped, "cleaning.safetensors")

    for name, normalised in {"span": True, "span_no_norm": False}.items():
        state = save_result(name, livened(Span(Branched, 8, 2, normalised), x, 0.5), x)
        safetensors.torch.save_file(state, f"{name}.safetensors")

    for name, network in {"relu": Compact(2, nn.ReLU), "fsrcnn": fsrcnn(2)}.items():
        safetensors.torch.save_file(network.state_dict(), f"{name}.safetensors")

    for scale in (2, 3):
        export(f"fsrcnn_x{scale}", livened(fsrcnn(scale), x[:, 1:2], 0.5), x[:, 1:2], 11)
    export("reshaping", livened(Reshaping(), x, 0), x, 18)

    enlarged = torch.from_numpy(np.load("enlarged.npy")).permute(2, 0, 1)[None].float()
    network = livened(rgb_srcnn(), enlarged, 0.5)
    export("rgb_srcnn", network, enlarged, 13)
    safetensors.torch.save_file(network.state_dict(), "rgb_srcnn.safetensors")


@torch.no_grad()
def main(source, published=None):
    torch.manual_seed(0)
    x = torch.from_numpy(np.asarray(Image.open(source)) / 255).permute(2, 0, 1)[None].float()
    if published:
        network = Span(Merged, 28, 4)
        network.load_state_dict(torch.load(published, "cpu", weights_only=True))
        save_result(Path(published).stem, network, x)
    else:
        save_all(x)


if __name__ == "__main__":
    main(*sys.argv[1:])
