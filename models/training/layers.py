"""A layer on maps (batch, height, width, channels), in the forms that train fastest on a GPU."""

import itertools

import torch
from torch import Tensor
from torch.nn import functional

Layer = tuple[Tensor, Tensor]  # weight (out, in, k, k) and bias (out)

ALIGNMENT = 8  # matrix units are several times slower on sizes that are not a multiple of this


def aligned(count: int) -> int:
    return -(-count // ALIGNMENT) * ALIGNMENT


def padded(layer: Layer, inputs: int, outputs: int, dtype: torch.dtype) -> Layer:
    weight, bias = layer
    missing_outputs, missing_inputs = outputs - weight.shape[0], inputs - weight.shape[1]
    weight = functional.pad(weight, (0, 0, 0, 0, 0, missing_inputs, 0, missing_outputs))
    return weight.to(dtype), functional.pad(bias, (0, missing_outputs)).to(dtype)


def correlate_luma(luma: Tensor, layer: Layer, dtype: torch.dtype) -> Tensor:
    """The first layer, on planes (batch, height, width). Its filters must sum to zero."""
    weight, bias = padded(layer, 1, aligned(len(layer[1])), dtype)
    kernel, taps = weight.shape[2], weight[0].numel()
    windows = luma.unfold(1, kernel, 1).unfold(2, kernel, 1)
    rows = luma.new_zeros(*windows.shape[:3], aligned(taps + 1), dtype=dtype)
    # Taking off the centre changes only what rounding costs.
    centres = windows[..., kernel // 2, kernel // 2, None, None]
    torch.sub(windows, centres, out=rows[..., :taps].view(windows.shape))
    rows[..., taps].fill_(1)
    matrix = torch.cat([weight.flatten(1), bias[:, None]], 1)
    return functional.linear(rows, functional.pad(matrix, (0, rows.shape[3] - taps - 1)))


def correlate_into_one(maps: Tensor, layer: Layer) -> Tensor:
    """Finds each pixel's share at each tap by one product, and then adds up the shares."""
    weight, bias = padded(layer, maps.shape[3], 1, maps.dtype)
    kernel, taps = weight.shape[2], weight.shape[2] ** 2
    matrix = functional.pad(weight[0].flatten(1), (0, aligned(taps) - taps))
    shares = (matrix.T @ maps.flatten(0, 2).T).view(-1, *maps.shape[:3]).unbind()
    height, width = maps.shape[1] - kernel + 1, maps.shape[2] - kernel + 1
    offsets = itertools.product(range(kernel), repeat=2)
    shifted = [shares[y * kernel + x][:, y : y + height, x : x + width] for y, x in offsets]
    return torch.stack(shifted).sum(0, dtype=torch.float32)[..., None] + bias


def correlate(maps: Tensor, layer: Layer) -> Tensor:
    """A later layer. Channels beyond its own, in or out, are zeros."""
    outputs, _, kernel, _ = layer[0].shape
    if outputs == 1:
        return correlate_into_one(maps, layer)
    weight, bias = padded(layer, maps.shape[3], aligned(outputs), maps.dtype)
    if kernel == 1:
        return functional.linear(maps, weight.flatten(1), bias)
    return functional.conv2d(maps.permute(0, 3, 1, 2), weight, bias).permute(0, 2, 3, 1)
