"""The network as it is trained."""

import itertools
from dataclasses import dataclass
from typing import Literal

import torch
from layers import Layer, correlate, correlate_luma, correlate_with_relu
from torch import Tensor
from torch.nn import functional

# Local differences of luma are small beside a step of the biases, which would then kill channels.
CONTRAST = 12.0


@dataclass(frozen=True)
class Shape:
    inputs: int
    outputs: int
    kernel: int


@dataclass(frozen=True)
class Architecture:
    upsample: Literal["bicubic", "shuffle"]
    kernels: tuple[int, ...]
    channels: tuple[int, ...]  # between the layers, as the model file has them

    def trained_shapes(self, scale: int) -> list[Shape]:
        if self.upsample == "bicubic":  # one channel is kept for `with_input_carried`
            widths = [1, *(count - 1 for count in self.channels), 1]
        else:
            widths = [1, *self.channels, scale * scale]
        pairs = itertools.pairwise(widths)
        return [Shape(*pair, kernel) for pair, kernel in zip(pairs, self.kernels, strict=True)]


def initial_matrix(shape: Shape, is_last: bool) -> Tensor:
    """A layer as SOAP sees it: a row for each output, of weights (k, k, in) and then the bias."""
    taps = shape.inputs * shape.kernel**2
    weight = torch.randn(shape.outputs, shape.kernel, shape.kernel, shape.inputs)
    weight *= (2 / taps) ** 0.5
    if is_last:
        weight *= 0.01
    elif shape.inputs == shape.outputs:  # a deep chain without shortcuts must start near identity
        weight *= 0.3
        weight[:, shape.kernel // 2, shape.kernel // 2] += 0.9 * torch.eye(shape.inputs)
    return functional.pad(weight.flatten(1), (0, 1))


def flat_response(layers: list[Layer]) -> Tensor:
    """The outputs for a flat picture of any level, to which the first layer is blind."""
    response = layers[0][1]
    for weight, bias in layers[1:]:
        response = torch.addmv(bias, weight.sum((2, 3)), response.relu())
    return response


class Network:
    """Yields the detail that bicubic lacks. On a flat picture that is zero, by construction."""

    def __init__(self, architecture: Architecture, scale: int, device: torch.device) -> None:
        self.architecture = architecture
        self.scale = scale
        self.shapes = architecture.trained_shapes(scale)
        last = len(self.shapes) - 1
        matrices = [initial_matrix(shape, i == last) for i, shape in enumerate(self.shapes)]
        # Layers of one shape share a tensor, which the optimiser steps in one go.
        groups = itertools.groupby(matrices, key=lambda matrix: matrix.shape)
        self.stacks = [torch.stack(list(group)).to(device).requires_grad_() for _, group in groups]

    def matrices(self) -> list[Tensor]:
        return [matrix for stack in self.stacks for matrix in stack.unbind()]

    def layers(self) -> list[Layer]:
        layers = []
        for shape, matrix in zip(self.shapes, self.matrices(), strict=True):
            weight = matrix[:, :-1].view(-1, shape.kernel, shape.kernel, shape.inputs)
            layers.append((weight.permute(0, 3, 1, 2), matrix[:, -1]))
        weight, bias = layers[0]
        layers[0] = (CONTRAST * (weight - weight.mean((2, 3), keepdim=True)), bias)
        weight, bias = layers[-1]
        layers[-1] = (weight / CONTRAST, bias / CONTRAST)
        return layers

    def adopt(self, layers: list[Layer]) -> int:
        """The reverse of `layers`, for those whose shapes fit. Returns how many do."""
        gains = [1 / CONTRAST, *[1.0] * (len(layers) - 2), CONTRAST]
        taken = 0
        for (weight, bias), gain, matrix in zip(layers, gains, self.matrices(), strict=False):
            rows = torch.cat([gain * weight.permute(0, 2, 3, 1).flatten(1), bias[:, None]], 1)
            if rows.shape == matrix.shape:
                matrix.copy_(rows)
                taken += 1
        return taken

    def __call__(self, source: Tensor, enlarged: Tensor) -> Tensor:
        """Sharpens planes (batch, height, width), given also as bicubic enlarged them."""
        shuffles = self.architecture.upsample == "shuffle"
        reach = sum(shape.kernel // 2 for shape in self.shapes)
        layers = self.layers()
        luma = functional.pad(source if shuffles else enlarged, [reach] * 4, "replicate")
        quick = luma.is_cuda and torch.is_grad_enabled()
        maps = correlate_luma(luma, layers[0], torch.bfloat16 if quick else torch.float32)
        maps = maps.relu()
        for layer in layers[1:-1]:
            maps = correlate_with_relu(maps, layer)
        maps = correlate(maps, layers[-1])
        flat = flat_response(layers)
        detail = (maps[..., : len(flat)] - flat).permute(0, 3, 1, 2)
        return enlarged + functional.pixel_shuffle(detail, self.scale if shuffles else 1)[:, 0]
