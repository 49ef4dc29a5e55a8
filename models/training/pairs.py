"""Pairs of what a network reads and what it should yield, and batches of them."""

from collections.abc import Iterator
from typing import NamedTuple

import torch
from colours import luma, recoloured, sometimes, whole_levels
from crops import CropSampler
from lossy import compressed
from recipes import Recipe
from resampling import bicubic_matrix, resampled
from torch import Tensor
from wear import any_reduction, noisy

CHUNK = 64  # crops that are worked on together
LARGEST_POOL = 2048
REDUCTIONS = 512
ORIENTATIONS = 8
GREY_SHARE = 0.05
NOISY_SHARE = 0.3


class Pairs(NamedTuple):
    """Both are (count, colours, side, side), in half precision as a matrix engine has them."""

    inputs: Tensor
    details: Tensor  # what the source's bicubic enlargement lacks


class PairMaker:
    def __init__(
        self, pictures: list[Tensor], recipe: Recipe, scale: int, device: torch.device
    ) -> None:
        side = recipe.crop
        self.recipe = recipe
        self.crops = CropSampler(pictures, side * scale, device)
        self.enlargement = bicubic_matrix(side, side * scale).to(device)
        if recipe.worn:
            reductions = [any_reduction(side, scale) for _ in range(REDUCTIONS)]
        else:
            reductions = [bicubic_matrix(side * scale, side)]
        self.reductions = torch.stack(reductions).to(device)

    def draw_originals(self, count: int) -> Tensor:
        crops = self.crops.draw(count, turned_share=0.6 if self.recipe.varied else 0)
        if self.recipe.varied:
            crops = recoloured(crops)
        return sometimes(GREY_SHARE, luma(crops), crops).clamp(0, 1)

    def reduce(self, originals: Tensor) -> Tensor:
        chosen = torch.randint(len(self.reductions), (len(originals), 1), device=originals.device)
        sources = resampled(originals, self.reductions[chosen])
        if self.recipe.worn:
            sources = sometimes(NOISY_SHARE, noisy(sources), sources)
        return whole_levels(sources)

    def as_seen(self, crops: Tensor) -> Tensor:
        return crops if self.recipe.architecture.colours == 3 else luma(crops)

    def make(self, count: int) -> Pairs:
        originals, reduced = [], []
        for start in range(0, count, CHUNK):
            chunk = self.draw_originals(min(CHUNK, count - start))
            originals.append(self.as_seen(chunk).half())
            reduced.append(self.reduce(chunk))
        sources = torch.cat(reduced)
        sources = self.as_seen(compressed(sources) if self.recipe.worn else sources)
        enlarged = resampled(sources, self.enlargement)
        inputs = enlarged if self.recipe.architecture.upsample == "bicubic" else sources
        return Pairs(inputs.half(), torch.cat(originals).sub_(enlarged))

    def batches(self) -> Iterator[Pairs]:
        """Without end. A pool of pairs serves once in each orientation, as making it is dear."""
        batch = self.recipe.batch
        wanted = self.recipe.steps // ORIENTATIONS + 1
        count = batch * max(1, min(wanted, LARGEST_POOL // batch))
        while True:
            pool = self.make(count)
            for served in range(ORIENTATIONS):
                for chosen in torch.randperm(count, device=pool.inputs.device).view(-1, batch):
                    yield Pairs(*(maps.index_select(0, chosen) for maps in pool))
                if served % 2:
                    pool = Pairs(*(maps.flip(3) for maps in pool))
                else:
                    pool = Pairs(*(maps.mT.contiguous() for maps in pool))
