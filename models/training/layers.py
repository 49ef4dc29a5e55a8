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


def correlate_pictures(pictures: Tensor, layer: Layer, dtype: torch.dtype) -> Tensor:
    """The first layer, on pictures (batch, colours, height, width), as one product."""
    weight, bias = layer
    _, colours, kernel, _ = weight.shape
    taps = weight[0].numel()
    windows = pictures.unfold(2, kernel, 1).unfold(3, kernel, 1).permute(0, 2, 3, 1, 4, 5)
    # The centre has columns of its own. Taking it off the taps changes only what rounding costs.
    centres = windows[..., kernel // 2, kernel // 2]
    rows = pictures.new_zeros(*windows.shape[:3], aligned(taps + colours + 1), dtype=dtype)
    torch.sub(windows, centres[..., None, None], out=rows[..., :taps].view(windows.shape))
    rows[..., taps : taps + colours] = centres
    rows[..., taps + colours].fill_(1)
    matrix = torch.cat([weight.flatten(1), weight.sum((2, 3)), bias[:, None]], 1)
    missing = (0, rows.shape[3] - matrix.shape[1], 0, aligned(len(bias)) - len(bias))
    return functional.linear(rows, functional.pad(matrix, missing).to(dtype))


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


def correlate(maps: Tensor, layer: Layer, padding: int = 0) -> Tensor:
    """A later layer. Channels beyond its own, in or out, are zeros."""
    outputs, _, kernel, _ = layer[0].shape
    if outputs == 1:
        return correlate_into_one(maps, layer)
    weight, bias = padded(layer, maps.shape[3], aligned(outputs), maps.dtype)
    if kernel == 1:
        return functional.linear(maps, weight.flatten(1), bias)
    result = functional.conv2d(maps.permute(0, 3, 1, 2), weight, bias, padding=padding)
    return result.permute(0, 2, 3, 1)


class FusedLayer(torch.autograd.Function):
    """cuDNN's convolution with bias and ReLU in one kernel, for which PyTorch has no gradient."""

    @staticmethod
    def forward(context: Any, maps: Tensor, weight: Tensor, bias: Tensor, padding: int) -> Tensor:  # noqa: ANN401
        context.padding = (padding, padding)
        result = torch.cudnn_convolution_relu(
            maps, weight, bias, (1, 1), context.padding, (1, 1), 1
        )
        context.save_for_backward(maps, weight, result)
        return result

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[Tensor | None, ...]:  # noqa: ANN401
        maps, weight, result = context.saved_tensors
        passed = torch.ops.aten.threshold_backward(gradients[0], result, 0)
        geometry = ((1, 1), context.padding, (1, 1), False, (0, 0), 1)
        backward = torch.ops.aten.convolution_backward
        by_maps, by_weight, _ = backward(passed, maps, weight, None, *geometry, [True, True, False])
        # Rows first: as PyTorch's one sum, this took a fifth of a step on an H100.
        by_bias = passed.permute(0, 2, 3, 1).sum(1).sum((0, 1))
        return by_maps, by_weight, by_bias, None


def correlate_with_relu(maps: Tensor, layer: Layer, padding: int) -> Tensor:
    if maps.dtype == torch.float32 or layer[0].shape[2] == 1:
        return correlate(maps, layer, padding).relu()
    weight, bias = padded(layer, maps.shape[3], aligned(len(layer[1])), maps.dtype)
    result: Tensor = FusedLayer.apply(maps.permute(0, 3, 1, 2), weight, bias, padding)  # type: ignore[no-untyped-call]
    return result.permute(0, 2, 3, 1)
