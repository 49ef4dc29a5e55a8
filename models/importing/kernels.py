"""Rewrites any convolution as the one kind that a model file has: dense, square, odd and centred.

That covers even, oblong, dilated, grouped and transposed kernels, and those that follow a pixel
shuffle. A finer picture is held as cells of channels, and each tap moves to the cell it falls in.
"""

import itertools
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from nodes import MAX_KERNEL, Floats
from problems import MisfitError, UnsupportedError


class Tap(NamedTuple):
    place: int  # in the source's kernel
    output_phase: int  # within a cell
    input_phase: int
    distance: int  # in cells


@dataclass(frozen=True)
class Axis:
    """A convolution's geometry along rows or columns."""

    kernel: int
    dilation: int = 1
    before: int = 0  # padding
    after: int = 0
    zoom: int = 1  # each sample is first followed by zoom - 1 zeros

    def span(self) -> int:
        return self.dilation * (self.kernel - 1)

    def lost(self) -> int:
        """How many pixels the result is short of, at both ends together."""
        return self.span() - self.before - self.after

    def reads_padding(self) -> bool:
        return self.before >= self.zoom or self.after > 0

    def padded(self, before: int, after: int) -> "Axis":
        return Axis(self.kernel, self.dilation, before, after, self.zoom)

    def same(self, *, lower: bool = False) -> "Axis":
        """Padded to keep the size. An odd pixel goes after, or with `lower` before."""
        before = (self.span() + lower) // 2
        return self.padded(before, self.span() - before)

    def transposed(self, stride: int, output_padding: int) -> "Axis":
        """The same geometry for a transposed convolution, whose kernel is then to be flipped."""
        after = self.span() - self.after + output_padding - (stride - 1)
        return Axis(self.kernel, self.dilation, self.span() - self.before, after, stride)

    def taps(self, cell: int) -> list[Tap]:
        origin = self.before + self.lost() // 2
        taps = []
        for place, output_phase in itertools.product(range(self.kernel), range(cell * self.zoom)):
            position, between = divmod(output_phase + place * self.dilation - origin, self.zoom)
            if not between:
                taps.append(Tap(place, output_phase, position % cell, position // cell))
        return taps


def ungrouped(weight: Floats, groups: int) -> Floats:
    """(out, in / groups, ...) as (out, in, ...), with zeros between the groups."""
    if groups < 1 or len(weight) % groups:
        raise MisfitError(f"{groups} groups of {len(weight)} channels")
    dense = np.zeros((groups, len(weight) // groups, groups, *weight.shape[1:]))
    for group, block in enumerate(np.split(weight, groups)):
        dense[group, :, group] = block
    return dense.reshape(len(weight), -1, *weight.shape[2:])


def centred(weight: Floats, rows: Axis, columns: Axis, cell: int) -> Floats:
    down, across = rows.taps(cell), columns.taps(cell)
    reach = max(abs(tap.distance) for tap in down + across)
    side, output_cell = 2 * reach + 1, cell * rows.zoom
    if side > MAX_KERNEL:
        raise UnsupportedError(f"a kernel that spans {side} pixels; the limit is {MAX_KERNEL}")
    outputs, inputs = weight.shape[:2]
    dense = np.zeros((outputs, output_cell, output_cell, inputs, cell, cell, side, side))
    for y, x in itertools.product(down, across):
        phase = dense[:, y.output_phase, x.output_phase, :, y.input_phase, x.input_phase]
        phase[..., reach + y.distance, reach + x.distance] = weight[..., y.place, x.place]
    return dense.reshape(outputs * output_cell**2, inputs * cell**2, side, side)
