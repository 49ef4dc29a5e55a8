"""The training loop, and the score on the validation pictures."""

import time
from collections.abc import Callable

import torch
from jpeg import JpegDamage
from network import Network
from pictures import CropSampler, Pictures
from recipes import Recipe
from resampling import Resizer
from soap import Soap
from torch import Tensor

WARM_UP_STEPS = 300
REPORTS = 3


def whole_levels(planes: Tensor) -> Tensor:
    return (planes.clamp(0, 1) * 255).round() / 255


class Exercise:
    """Reduces originals of one size, and measures how well a network restores them."""

    def __init__(
        self,
        source_size: tuple[int, int],
        scale: int,
        damage: JpegDamage | None,
        device: torch.device,
    ) -> None:
        self.damage = damage
        original_size = (source_size[0] * scale, source_size[1] * scale)
        self.reduce = Resizer(original_size, source_size, device)
        self.enlarge = Resizer(source_size, original_size, device)

    def squared_errors(self, network: Network, originals: Tensor) -> Tensor:
        sources = whole_levels(self.reduce(originals))
        if self.damage:
            sources = self.damage(sources)
        results = network(sources, self.enlarge(sources))
        inner = slice(network.scale, -network.scale)
        return (results - originals)[:, inner, inner].square().mean((1, 2))


def validation_psnr(
    network: Network, planes: list[Tensor], qualities: tuple[int, int] | None
) -> float:
    scale, errors = network.scale, []
    middle = sum(qualities or ()) // 2
    damage = JpegDamage((middle, middle), planes[0].device) if qualities else None
    with torch.no_grad():
        for plane in planes:
            height, width = plane.shape[0] // scale, plane.shape[1] // scale
            if min(height, width) > 2:
                exercise = Exercise((height, width), scale, damage, plane.device)
                original = plane[None, : height * scale, : width * scale]
                errors.append(exercise.squared_errors(network, original).item())
    return -10 * torch.tensor(errors).clamp(min=1e-10).log10().mean().item()


def replayable(step: Callable[[], None], device: torch.device) -> Callable[[], None]:
    """On a GPU, records the step as one CUDA graph: launching its kernels singly costs more."""
    if device.type != "cuda":
        return step
    step()  # picks kernels and makes handles, which a recording must not do
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        step()
    return graph.replay


def train(network: Network, recipe: Recipe, pictures: Pictures) -> None:
    device = network.stacks[0].device
    crops = CropSampler(pictures.training, recipe.crop * network.scale)
    damage = JpegDamage(recipe.qualities, device) if recipe.qualities else None
    exercise = Exercise((recipe.crop, recipe.crop), network.scale, damage, device)
    optimiser = Soap(network.stacks)

    def step() -> None:
        errors = exercise.squared_errors(network, crops.draw(recipe.batch))
        # The root keeps busy crops from drowning out calm ones, as a mean of PSNRs does.
        optimiser.step((errors + 1e-4).sqrt().mean())

    started = time.monotonic()
    take_step = replayable(step, device)
    for done in range(recipe.steps):
        share = done / recipe.steps
        if done % (10 if done < 100 else 100) == 0:
            optimiser.update_bases()
        optimiser.rate.fill_(recipe.peak_rate * min(1, (done + 1) / WARM_UP_STEPS) * (1 - share))
        take_step()
        if (done + 1) * REPORTS % recipe.steps < REPORTS:
            psnr = validation_psnr(network, pictures.validation, recipe.qualities)
            seconds = time.monotonic() - started
            print(f"  step {done + 1}: {psnr:.3f} dB on validation, {seconds:.0f} s", flush=True)
