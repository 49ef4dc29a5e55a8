"""SOAP (Vyas et al., arXiv:2409.11321): Adam in the eigenbasis of the gradients' covariances.

Neighbouring pixels are so alike that plain Adam crawls along the directions that hold the detail.
"""

from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor

import torch
from torch import Tensor

MOMENTUM_DECAY = 0.95
VARIANCE_DECAY = 0.99


def eigenvectors(covariance: Tensor) -> Tensor:
    vectors: Tensor = torch.linalg.eigh(covariance.double()).eigenvectors
    return vectors.float()


class Side:
    """The covariance along one side of a stack of matrices, and the basis that it last gave."""

    def __init__(self, matrices: Tensor, size: int) -> None:
        self.covariance = matrices.new_zeros(len(matrices), size, size)
        self.basis = torch.eye(size, device=matrices.device).repeat(len(matrices), 1, 1)
        self.coming: list[Future[Tensor]] = []

    def observe(self, gradient: Tensor) -> None:
        self.covariance.baddbmm_(gradient, gradient.mT, beta=VARIANCE_DECAY)

    def change_basis(self, solvers: ThreadPoolExecutor) -> Tensor:
        """Adopts the basis ordered by the last call, so that the GPU never waits for a solver.

        Returns how much of each old direction's variance falls to each new one.
        """
        basis = self.basis
        if self.coming:
            basis = torch.stack([vectors.result() for vectors in self.coming]).to(basis.device)
        overlap = (basis.mT @ self.basis).square()
        self.basis.copy_(basis)
        snapshot = self.covariance.to("cpu", copy=True)
        self.coming = [solvers.submit(eigenvectors, matrix) for matrix in snapshot]
        return overlap


class Moments:
    def __init__(self, matrices: Tensor) -> None:
        self.mean = torch.zeros_like(matrices)
        self.variance = torch.zeros_like(matrices)
        self.left = Side(matrices, matrices.shape[1])
        self.right = Side(matrices, matrices.shape[2])

    def direction(self, gradient: Tensor) -> Tensor:
        left, right = self.left.basis, self.right.basis
        self.left.observe(gradient)
        self.right.observe(gradient.mT)
        self.mean.lerp_(gradient, 1 - MOMENTUM_DECAY)
        self.variance.lerp_((left.mT @ gradient @ right).square(), 1 - VARIANCE_DECAY)
        return left @ (left.mT @ self.mean @ right / (self.variance.sqrt() + 1e-12)) @ right.mT

    def change_basis(self, solvers: ThreadPoolExecutor) -> None:
        left, right = self.left.change_basis(solvers), self.right.change_basis(solvers)
        self.variance.copy_(left @ self.variance @ right.mT)


class Soap:
    """Optimises stacks of matrices. All state is in tensors, so a CUDA graph can replay `step`."""

    def __init__(self, stacks: Sequence[Tensor], weight_decay: float) -> None:
        self.stacks = stacks
        self.weight_decay = weight_decay
        self.moments = [Moments(stack.detach()) for stack in stacks]
        self.rate = stacks[0].new_zeros(())
        self.steps = stacks[0].new_zeros(())
        self.solvers = ThreadPoolExecutor(initializer=torch.set_num_threads, initargs=(1,))

    def step(self, loss: Tensor) -> None:
        gradients = torch.autograd.grad(loss, self.stacks)
        with torch.no_grad():
            self.steps += 1
            unbiasing = (1 - VARIANCE_DECAY**self.steps).sqrt() / (1 - MOMENTUM_DECAY**self.steps)
            rate, kept = self.rate * unbiasing, 1 - self.rate * self.weight_decay
            for stack, moments, gradient in zip(self.stacks, self.moments, gradients, strict=True):
                finite = gradient.nan_to_num(0, 0, 0)  # half precision may overflow
                stack.mul_(kept).addcmul_(moments.direction(finite), rate, value=-1)

    def update_bases(self) -> None:
        for moments in self.moments:
            moments.change_basis(self.solvers)
