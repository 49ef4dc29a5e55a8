"""The training loop, and the score on the validation pictures."""

import time
from collections.abc import Callable
from functools import partial

import torch
from colours import luma
from network import Network
from pairs import CHUNK, PairMaker, Pairs
from recipes import Recipe
from soap import Soap
from torch import Tensor

WARM_UP_STEPS = 300
EXACT_SHARE = 0.1  # of the steps, at the end
REPORTS = 3
LUMA_SHARE = 0.7  # of the loss on clean pictures, whose colours are seldom far off
LOSS_SCALE = 2.0**15  # lifts the gradients into the range of half precision


def squared_errors(network: Network, recipe: Recipe, pairs: Pairs, *, exact: bool) -> Tensor:
    """For each crop, without a border as wide as the scale."""
    inner = slice(network.scale, -network.scale)
    errors = (network(pairs.inputs, exact=exact) - pairs.details)[..., inner, inner]
    overall = errors.square().mean((1, 2, 3))
    if recipe.worn or network.architecture.colours == 1:
        return overall
    return overall.lerp(luma(errors).square().mean((1, 2, 3)), LUMA_SHARE)


def validation_psnr(network: Network, recipe: Recipe, pairs: Pairs) -> float:
    chunks = map(Pairs, torch.split(pairs.inputs, CHUNK), torch.split(pairs.details, CHUNK))
    with torch.no_grad():
        errors = torch.cat([squared_errors(network, recipe, chunk, exact=True) for chunk in chunks])
    return -20 * errors.sqrt().mean().log10().item()


def replayable(step: Callable[[], None], device: torch.device) -> Callable[[], None]:
    """On a GPU, records the step as one CUDA graph: launching its kernels singly costs more."""
    if device.type != "cuda":
        return step
    torch.set_float32_matmul_precision("high")  # enough for the optimiser, but not for resampling
    step()  # picks kernels and makes handles, which a recording must not do
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        step()
    torch.set_float32_matmul_precision("highest")
    return graph.replay


def train(name: str, network: Network, maker: PairMaker, validation: Pairs) -> None:
    recipe = maker.recipe
    optimiser = Soap(network.stacks, recipe.weight_decay)
    batches = maker.batches()
    batch = next(batches)  # a recording reads the same memory each time

    def step(exact: bool) -> None:
        errors = squared_errors(network, recipe, batch, exact=exact)
        # The root keeps busy crops from drowning out calm ones, as a mean of PSNRs does.
        optimiser.step(LOSS_SCALE * (errors + 1e-4).sqrt().mean())

    started = time.monotonic()
    rough_steps = int(recipe.steps * (1 - EXACT_SHARE))
    for done in range(recipe.steps):
        if done in (0, rough_steps):
            take_step = replayable(partial(step, exact=done == rough_steps), batch.inputs.device)
        if done % (10 if done < 100 else 100) == 0:
            optimiser.update_bases()
        warmth = min(1, (done + 1) / WARM_UP_STEPS)
        optimiser.rate.fill_(recipe.peak_rate * warmth * (1 - done / recipe.steps))
        take_step()
        for held, fresh in zip(batch, next(batches), strict=True):
            held.copy_(fresh)
        if (done + 1) * REPORTS % recipe.steps < REPORTS:
            psnr = validation_psnr(network, recipe, validation)
            seconds = time.monotonic() - started
            report = f"step {done + 1}: {psnr:.3f} dB on validation, {seconds:.0f} s"
            print(f"  {name}, {report}", flush=True)
