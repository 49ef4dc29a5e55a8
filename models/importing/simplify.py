"""Rewrites that leave a graph's result as it is, and give the engines less to do."""

from collections import Counter
from dataclasses import replace

import numpy as np
from nodes import Ending, Node, affine, convolution, needed_for


def as_silu(node: Node) -> Node | None:
    """x times sigmoid(x), which is how SiLU is exported."""
    if node.op == "multiply" and node.ending.kind == "none":
        for x, gate in (node.inputs, node.inputs[::-1]):
            if gate.only_ends() and gate.ending.kind == "sigmoid" and gate.inputs == [x]:
                return replace(affine(x), ending=Ending("silu"))
    return None


def affine_after(first: Node, second: Node) -> Node | None:
    """Activations, gains and batch norms go into the node before them."""
    if second.only_ends():
        return first
    if first.op not in ("conv", "affine"):
        return None
    weight = (first.weight.T * second.weight).T
    return replace(first, weight=weight, bias=first.bias * second.weight + second.bias)


def conv_after(first: Node, second: Node) -> Node | None:
    """Two linear steps are one, if either keeps to its own pixel and no more work comes of it."""
    # The input's affine is better left for the file's gain and offset.
    if first.op == "affine" and first.inputs[0].op != "input":
        inner = np.diag(first.weight)[..., None, None]
    elif first.op == "conv":
        inner = first.weight
    else:
        return None
    # Zero padding has no bias, so a kernel that reads padding cannot take one in.
    if second.reach() and (first.reach() or first.bias.any()):
        return None
    side = max(inner.shape[2], second.weight.shape[2])
    if second.channels * inner.shape[1] * side**2 > inner.size + second.weight.size:
        return None
    weight = np.einsum("om...,mi...->oi...", second.weight, inner)
    return convolution(first.inputs, weight, second.bias + second.weight.sum((2, 3)) @ first.bias)


MERGERS = {"affine": affine_after, "conv": conv_after}


def merge_pairs(output: Node) -> bool:
    """Merges each node with the one before, where it is that one's only reader."""
    nodes = needed_for(output)
    readers = Counter(operand for node in nodes for operand in node.inputs)
    changed = False
    for node in nodes:
        if node.op not in MERGERS or len(node.inputs) != 1:
            continue
        [before] = node.inputs
        if before.op == "input" or before.ending.kind != "none" or readers[before] != 1:
            continue
        if merged := MERGERS[node.op](before, node):
            node.become(replace(merged, ending=node.ending))
            changed = True
    return changed


def simplify(output: Node) -> None:
    for node in needed_for(output):
        if silu := as_silu(node):
            node.become(silu)
    while merge_pairs(output):
        pass
