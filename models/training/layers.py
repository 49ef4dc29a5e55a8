"""A layer on maps (batch, height, width, channels), in the forms that train fastest on a GPU."""

import itertools
from typing import Any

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
    if missing_outputs or missing_inputs:
        weight = functional.pad(weight, (0, 0, 0, 0, 0, missing_inputs, 0, missing_outputs))
        bias = functional.pad(bias, (0, missing_outputs))
    return weight.to(dtype, memory_format=torch.channels_last), bias.to(dtype)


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


class FusedLayer(torch.autograd.Function):
    """cuDNN's convolution with bias and ReLU in one kernel, for which PyTorch has no gradient."""

    @staticmethod
    def forward(context: Any, maps: Tensor, weight: Tensor, bias: Tensor) -> Tensor:  # noqa: ANN401
        result = torch.cudnn_convolution_relu(maps, weight, bias, (1, 1), (0, 0), (1, 1), 1)
        context.save_for_backward(maps, weight, result)
        return result

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[Tensor, ...]:  # noqa: ANN401
        maps, weight, result = context.saved_tensors
        passed = torch.ops.aten.threshold_backward(gradients[0], result, 0)
        geometry = ((1, 1), (0, 0), (1, 1), False, (0, 0), 1)
        backward = torch.ops.aten.convolution_backward
        return tuple(backward(passed, maps, weight, [len(weight)], *geometry, [True] * 3))


def correlate_with_relu(maps: Tensor, layer: Layer) -> Tensor:
    if maps.dtype != torch.bfloat16 or layer[0].shape[2] == 1:
        return correlate(maps, layer).relu()
    weight, bias = padded(layer, maps.shape[3], aligned(len(layer[1])), maps.dtype)
    result: Tensor = FusedLayer.apply(maps.permute(0, 3, 1, 2), weight, bias)  # type: ignore[no-untyped-call]
    return result.permute(0, 2, 3, 1)
