"""Writes small files of every kind for the fuzzers to start from: seeds.py FOLDER"""

import io
import subprocess
import sys
from pathlib import Path

import numpy as np
from PIL import Image, PngImagePlugin

sys.path.append(str(Path(__file__).parents[1] / "cli"))
import graphs
import handmade
import support

XMP = handmade.xmp_packet(
    "<t:Orientation>6</t:Orientation><t:XResolution>72/1</t:XResolution><c:MotionPhoto/>"
    "<e:SubjectArea><rdf:Seq><rdf:li>1</rdf:li><rdf:li>2</rdf:li></rdf:Seq></e:SubjectArea>"
    '<m:Regions rdf:parseType="Resource"><m:RegionList><rdf:Bag><rdf:li rdf:parseType="Resource">'
    '<m:Area a:x="0.1" a:y="0.2" a:unit="pixel"/></rdf:li></rdf:Bag></m:RegionList></m:Regions>',
    t="http://ns.adobe.com/tiff/1.0/",
    e="http://ns.adobe.com/exif/1.0/",
    c="http://ns.google.com/photos/1.0/camera/",
    m="http://www.metadataworkinggroup.com/schemas/regions/",
    a="http://ns.adobe.com/xmp/sType/Area#",
)
RESOURCES = handmade.resource(1028, b"abc") + handmade.resource(2000, b"de")
DETAILS = {0x9214: ("H", [1, 2, 3]), 0xA20E: ("R", [9]), 0xA20F: ("R", [9]), 0xA005: {1: "R03"}}
TAGS = {33550: ("d", [1, 1, 0]), 33922: ("d", [0] * 6), 34264: ("d", [1] * 16), 34737: "a|"}
TAGS |= {34735: ("H", [1, 1, 0, 1, 1025, 0, 1, 2]), 34377: ("B", RESOURCES), 0x8769: DETAILS}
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


def unusual_pictures():
    """Those that Pillow does not write."""
    dots, chunk, segment = support.photo(4, 3), handmade.chunk, handmade.segment
    for kind in ("u1", "i1", "i2", "u4", "f2", "f4", "f8"):
        yield "tiff", handmade.tiff(dots.astype(kind), TAGS)
    yield "tiff", handmade.tiff(dots.astype("u2"), {262: ("H", [8])}, ">")
    for codes in (b"\x0c\x0d\0\1", b"\x09\x10\0\0"):
        tags = chunk("cICP", codes), chunk("cLLI", bytes(8)), chunk("tRNS", bytes(6))
        yield "png", handmade.png(*tags, samples=dots)
    listed = segment(0xE2, b"MPF\0" + handmade.tiff_block({0xB002: ("U", bytes(32))}))
    for more in (listed, segment(0xED, b"Photoshop 3.0\0" + RESOURCES), handmade.xmp_segment(XMP)):
        yield "jpeg", handmade.jpeg(more, samples=dots) + b"\0\0\0\0ftyp"
    indexed = handmade.tga(
        9, (2, 2), 8, b"\x83\2", flags=1, palette=bytes(4), first=2, palette_bits=16
    )
    yield "tga", indexed + handmade.tga_ending(len(indexed), 4)
    yield "gif", handmade.encoded("gif", dots)[:-1] + b"!\xff\x0bICCRGBG1012\1a\0;"
    yield "pam", handmade.pam(dots, "RGB")
    yield "pam", handmade.pam(np.dstack([dots, dots[..., :2]]), "CMYK_ALPHA", 999)


def sequences():
    """A tail of padding makes each go to every format in turn."""
    dots = support.photo(6, 4, "RGBA").astype(np.uint8)
    frames = [Image.fromarray(samples) for samples in (dots, dots // 2, dots[::-1] | 128)]
    moving = {"save_all": True, "append_images": frames[1:], "duration": 40, "loop": 2}
    variants = [("gif", {"disposal": [1, 2, 3]}), ("png", {"disposal": [0, 1, 2], "blend": 1})]
    variants += [("png", {"default_image": True}), ("webp", {}), ("tiff", {})]
    for kind, options in variants:
        file = io.BytesIO()
        frames[0].save(file, kind, **moving | options)
        yield from ((kind, file.getvalue() + bytes(tail)) for tail in range(6))


def box(name, *contents):
    return (8 + sum(map(len, contents))).to_bytes(4, "big") + name.encode() + b"".join(contents)


def boxes():
    properties = box("ipco", box("ispe", bytes(4), b"\0\0\0\x09" * 2), box("clli", bytes(4)))
    meta = box("meta", bytes(4), box("iinf", b"tmap"), box("iprp", properties))
    for version in (b"\0", b"\1"):
        edits = box("edts", box("elst", version, b"\0\0\1" + b"\0\0\0\1" * 5))
        track = box("trak", box("tkhd", version, bytes(range(39))), edits)
        yield (
            box("ftyp", b"avis") + meta + box("moov", track) + b"\0\0\0\1mdat" + bytes(7) + b"\x10"
        )


def phone_pictures(scratch):
    source = scratch.with_suffix(".png")
    support.save(source, support.photo(16, 16, "RGBA"), exif=exif())
    encoders = {
        "avif": ["avifenc", source],
        "heif": ["heif-enc", source, "-o"],
        "jxl": ["cjxl", source],
    }
    for kind, encoder in encoders.items():
        subprocess.run([*encoder, scratch], check=True, capture_output=True)
        yield kind, scratch.read_bytes()
    source.unlink()
    scratch.unlink()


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
    for seed in range(10):
        graph = graphs.RandomGraph(seed, **graphs.settings_for(seed) | {"scale": 1 + seed % 2})
        graph.conv(["input"], 8 if seed < 2 else 2, 3)
        for kind in graphs.BODIES[seed % len(graphs.BODIES)]:
            graph.grow(kind)
        graph.finish()
        yield graph.write(scratch).read_bytes()
    scratch.unlink()


def videos():
    for space, size in (("420mpeg2", 6), ("mono", 4), ("444p10", 24), ("411", 8)):
        yield (
            f"W2 H2 F25:1 Ip C{space} XCOLORRANGE=FULL\n".encode() + (b"FRAME\n" + bytes(size)) * 2
        )


def main():
    root = Path(sys.argv[1])
    root.mkdir(parents=True, exist_ok=True)
    seeds = {kind: list(pictures(kind)) for kind in VARIANTS}
    for kind, contents in [*unusual_pictures(), *sequences(), *phone_pictures(root / "scratch")]:
        seeds.setdefault(kind, []).append(contents)
    seeds |= {"model": models(root / "scratch"), "y4m": videos(), "boxes": boxes()}
    seeds["metadata"] = [exif(), exif()[6:], XMP, RESOURCES, handmade.tiff_block(TAGS)]
    for name, files in seeds.items():
        (root / name).mkdir(exist_ok=True)
        for number, contents in enumerate(dict.fromkeys(files)):
            (root / name / f"seed-{number}").write_bytes(contents)


if __name__ == "__main__":
    main()
