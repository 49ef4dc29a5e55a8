"""State dicts. They hold no operations, so a ReLU between each two layers is taken on trust."""

from pathlib import Path

import torch
from chain import Chain, UnsupportedError, make_layer


def read(path: Path) -> Chain:
    state = torch.load(path, map_location="cpu", weights_only=True)
    for key in ("state_dict", "model_state_dict", "model", "params"):
        if isinstance(state, dict) and key in state:
            state = state[key]
    if not isinstance(state, dict):
        raise UnsupportedError("it is no state dict")
    for key, value in state.items():
        stem, _, kind = str(key).rpartition(".")
        if (
            not torch.is_tensor(value)
            or kind not in ("weight", "bias")
            or f"{stem}.weight" not in state
        ):
            raise UnsupportedError(f"{key} is not the weight or bias of a convolution")
    arrays = {key: value.detach().float().numpy() for key, value in state.items()}
    stems = [key.removesuffix(".weight") for key in arrays if key.endswith(".weight")]
    return Chain([make_layer(s, arrays[f"{s}.weight"], arrays.get(f"{s}.bias")) for s in stems])
