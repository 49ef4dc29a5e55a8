"""The network as it is trained."""

import itertools
from dataclasses import dataclass
from typing import Literal

import torch
from layers import Layer, correlate, correlate_pictures, correlate_with_relu
from torch import Tensor
from torch.nn import functional

# Local differences are small beside a step of the biases, which would then kill channels.
CONTRAST = 12.0

Upsample = Literal["bicubic", "shuffle"]


@dataclass(frozen=True)
class Shape:
    inputs: int
    outputs: int
    kernel: int


@dataclass(frozen=True)
class Architecture:
    upsample: Upsample
    colours: int
    kernels: tuple[int, ...]
    channels: tuple[int, ...]  # between the layers, as the model file has them
    level_filters: int  # the last ones of the first layer, which see levels as well as differences

    def trained_shapes(self, scale: int) -> list[Shape]:
        if self.upsample == "bicubic":  # one channel is kept for `with_input_carried`
            widths = [1, *(count - 1 for count in self.channels), 1]
        else:
            widths = [self.colours, *self.channels, self.colours * scale * scale]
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


def unstacked(stack: Tensor, shape: Shape, dtype: torch.dtype) -> list[Layer]:
    weights = (
        stack[..., :-1].to(dtype).view(-1, shape.outputs, shape.kernel, shape.kernel, shape.inputs)
    )
    return list(zip(weights.permute(0, 1, 4, 2, 3), stack[..., -1].to(dtype), strict=True))


def highest_flat_sum(weight: Tensor) -> Tensor:
    """For each filter of a first layer, over flat pictures of all colours."""
    return weight.sum((2, 3)).relu().sum(1)


def as_first_layer(layer: Layer, sees_levels: Tensor) -> Layer:
    """Yields the same for flat pictures of all colours.

    A filter either sums to zero, or has so low a bias that no flat picture passes its ReLU.
    """
    weight, bias = layer
    mean = weight.mean((2, 3), keepdim=True)
    weight = CONTRAST * (weight - mean) + mean * sees_levels.view(-1, 1, 1, 1)
    return weight, torch.where(sees_levels, -highest_flat_sum(weight) - bias.abs(), bias)


def from_first_layer(layer: Layer) -> Layer:
    weight, bias = layer
    mean = weight.mean((2, 3), keepdim=True)
    return (weight - mean) / CONTRAST + mean, bias + highest_flat_sum(weight)


def flat_response(layers: list[Layer]) -> Tensor:
    """The outputs for a flat picture of any colour."""
    response = layers[0][1]
    for weight, bias in layers[1:]:
        response = torch.addmv(bias, weight.sum((2, 3)), response.relu())
    return response


class Network:
    """Yields the detail that bicubic lacks. On a flat picture that is zero, by construction."""

    def __init__(self, architecture: Architecture, scale: int, device: torch.device) -> None:
        self.architecture = architecture
        self.scale = scale
        first, *inner, last = self.shapes = architecture.trained_shapes(scale)
        blind_filters = first.outputs - architecture.level_filters
        self.sees_levels = torch.arange(first.outputs, device=device) >= blind_filters
        # Layers of one shape share a tensor, which is converted and stepped in one go.
        groups = [[first], *(list(group) for _, group in itertools.groupby(inner)), [last]]
        self.stack_shapes = [group[0] for group in groups]
        stacks = [[initial_matrix(shape, shape is last) for shape in group] for group in groups]
        self.stacks = [torch.stack(stack).to(device).requires_grad_() for stack in stacks]

    def layers(self, inner_dtype: torch.dtype = torch.float32) -> list[Layer]:
        dtypes = [torch.float32, *[inner_dtype] * (len(self.stacks) - 2), torch.float32]
        groups = map(unstacked, self.stacks, self.stack_shapes, dtypes)
        first, *inner, (weight, bias) = itertools.chain.from_iterable(groups)
        return [
            as_first_layer(first, self.sees_levels),
            *inner,
            (weight / CONTRAST, bias / CONTRAST),
        ]

    def adopt(self, layers: list[Layer]) -> int:
        """The reverse of `layers`, for those whose shapes fit. Returns how many do."""
        first, *inner, (last_weight, last_bias) = layers
        last = (CONTRAST * last_weight, CONTRAST * (last_bias - flat_response(layers)))
        layers = [from_first_layer(first), *inner, last]
        matrices = [matrix for stack in self.stacks for matrix in stack.detach()]
        taken = 0
        for (weight, bias), matrix in zip(layers, matrices, strict=True):
            rows = torch.cat([weight.permute(0, 2, 3, 1).flatten(1), bias[:, None]], 1)
            if rows.shape == matrix.shape:
                matrix.copy_(rows)
                taken += 1
        return taken

    def __call__(self, inputs: Tensor, *, exact: bool) -> Tensor:
        """Unless `exact`, inner layers pad with zeros and flat pictures may drift: far cheaper."""
        dtype = torch.float16 if inputs.is_cuda and torch.is_grad_enabled() else torch.float32
        first, *inner, last = layers = self.layers(torch.float32 if exact else dtype)
        paddings = [0 if exact else shape.kernel // 2 for shape in self.shapes[1:-1]]
        margin = sum(shape.kernel // 2 for shape in self.shapes) - sum(paddings)
        pictures = functional.pad(inputs.float(), [margin] * 4, "replicate")
        maps = correlate_pictures(pictures, first, dtype).relu()
        for layer, padding in zip(inner, paddings, strict=True):
            maps = correlate_with_relu(maps, layer, padding)
        cells = correlate(maps, last)[..., : self.shapes[-1].outputs].float()
        if exact:
            cells = cells - flat_response(layers)
        cell = self.scale if self.architecture.upsample == "shuffle" else 1
        return functional.pixel_shuffle(cells.permute(0, 3, 1, 2), cell)
