"""What JPEG does to luma, on the device."""

import io

import torch
from PIL import Image
from PIL.JpegImagePlugin import JpegImageFile
from torch import Tensor
from torch.nn import functional

BLOCK = 8


def standard_table() -> list[int]:
    """The standard's example table, which libjpeg uses as it is at quality 50."""
    file = io.BytesIO()
    Image.new("L", (BLOCK, BLOCK)).save(file, "JPEG", quality=50)
    return list(JpegImageFile(io.BytesIO(file.getvalue())).quantization[0])


class JpegDamage:
    """Compresses each of the planes (batch, height, width) at a random quality within a range."""

    def __init__(self, qualities: tuple[int, int], device: torch.device) -> None:
        self.lowest, self.highest = qualities
        self.table = torch.tensor(standard_table(), device=device).view(BLOCK, BLOCK)
        index = torch.arange(BLOCK, device=device)
        cosines = torch.cos((index + 0.5) * index[:, None] * torch.pi / BLOCK)
        self.transform = cosines / cosines.norm(dim=1, keepdim=True)

    def __call__(self, planes: Tensor) -> Tensor:
        batch, height, width = planes.shape
        share = torch.rand(batch, 1, 1, 1, 1, device=planes.device)
        quality = self.lowest + (self.highest - self.lowest) * share
        steps = self.table * torch.where(quality < 50, 50 / quality, 2 - quality / 50)
        steps = steps.round().clamp(1, 255)

        whole = functional.pad(planes, (0, -width % BLOCK, 0, -height % BLOCK), "replicate")
        blocks = (whole * 255 - 128).unfold(1, BLOCK, BLOCK).unfold(2, BLOCK, BLOCK)
        kept = (self.transform @ blocks @ self.transform.T / steps).round() * steps
        decoded: Tensor = (
            (self.transform.T @ kept @ self.transform).transpose(2, 3).reshape(whole.shape)
        )
        return (decoded[:, :height, :width] + 128).round().clamp(0, 255) / 255
