"""Writes small files of every kind for the fuzzers to start from: seeds.py FOLDER"""

import io
import sys
from pathlib import Path

import numpy as np
from PIL import Image, PngImagePlugin

sys.path.append(str(Path(__file__).parents[1] / "cli"))
import support

XMP = (
    b"<x:xmpmeta><rdf:Description tiff:Orientation=\"6\" exif:PixelXDimension='9'>"
    b"<tiff:ImageWidth>9</tiff:ImageWidth><xmp:Thumbnails>x</xmp:Thumbnails>"
    b"</rdf:Description></x:xmpmeta>"
)
VARIANTS = {
    "jpeg": ("L RGB CMYK", [{}, {"progressive": True}]),
    "png": ("1 L LA P RGB RGBA I;16", [{}]),
    "webp": ("RGB RGBA", [{}, {"lossless": True}]),
    "tiff": ("1 L LA P RGB RGBA CMYK I;16", [{}, {"compression": "tiff_lzw", "exif": b""}]),
    "gif": ("L P", [{}, {"transparency": 0, "interlace": True}]),
    "bmp": ("1 L P RGB RGBA", [{}]),
    "tga": ("L LA P RGB RGBA", [{}, {"rle": True}]),
    "ppm": ("1 L RGB", [{}]),
}


def exif():
    tags = Image.Exif()
    tags.update({0x112: 6, 0x10F: "Acme", 0x11A: 300, 0x11B: 300, 0x128: 2})
    tags[0x8769] = {0xA002: 9, 0xA003: 5, 0x9003: "2001:02:03 04:05:06"}
    tags[0x8825] = {1: "N"}
    return tags.tobytes()


def pictures(kind):
    modes, variants = VARIANTS[kind]
    texts = PngImagePlugin.PngInfo()
    texts.add_itxt("XML:com.adobe.xmp", XMP.decode(), zip=True)
    texts.add_text("Raw profile type exif", f"\nexif\n{len(exif())}\n{exif().hex()}\n")
    texts.add(b"gAMA", (50000).to_bytes(4, "big"))
    described = {"exif": exif(), "xmp": XMP, "dpi": (300, 300), "pnginfo": texts}
    image = Image.fromarray(support.photo(9, 5).astype(np.uint8))
    for mode in modes.split():
        converted = (image.convert("L") if mode == "I;16" else image).convert(mode)
        for options in variants:
            for more in ({}, described, {"icc_profile": support.srgb_profile()}):
                file = io.BytesIO()
                converted.save(file, kind, **more | options)
                yield file.getvalue()
    if kind == "ppm":
        yield from (b"P1 2 1 0 1", b"P2 #c\n1 2 999 5 999", b"P3 1 1 7 1 2 3", b"P5 1 1 999 \1\2")


def models(scratch):
    for kernels, channels, upsample in [
        ((3, 1, 3), (5, 5, 1), "bicubic"),
        ((1, 3, 1), (8, 8, 4), "shuffle"),
        ((3,), (4,), "subpixel"),
    ]:
        for dtype, luma in ((np.float16, "full"), (np.float32, "studio")):
            tensors = support.random_tensors(kernels, channels, dtype)
            metadata = support.model_metadata(2, upsample, luma)
            yield support.write_safetensors(scratch, tensors, metadata).read_bytes()
    scratch.unlink()


def videos():
    for space, size in (("420mpeg2", 6), ("mono", 4), ("444p10", 24), ("411", 8)):
        yield (
            f"W2 H2 F25:1 Ip C{space} XCOLORRANGE=FULL\n".encode() + (b"FRAME\n" + bytes(size)) * 2
        )


def main():
    root = Path(sys.argv[1])
    root.mkdir(parents=True, exist_ok=True)
    seeds = {kind: pictures(kind) for kind in VARIANTS}
    seeds |= {"model": models(root / "scratch"), "y4m": videos()}
    seeds["metadata"] = [exif(), exif()[6:], XMP]
    for name, files in seeds.items():
        (root / name).mkdir(exist_ok=True)
        for number, contents in enumerate(dict.fromkeys(files)):
            (root / name / f"seed-{number}").write_bytes(contents)


if __name__ == "__main__":
    main()
