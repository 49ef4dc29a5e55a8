"""Files that no program here writes, put together byte by byte, and what srcnn says of them."""

import io
import struct
import zlib
from pathlib import Path

import numpy as np
from PIL import Image
from support import json_lines, photo, srcnn

TIFF_TYPES = {"B": 1, "H": 3, "I": 4, "R": 5, "U": 7, "d": 12}


def written(path, data):
    Path(path).write_bytes(data)
    return Path(path)


def warnings_of(source, to, *options):
    """All of them, as one text."""
    (line,) = json_lines(srcnn(source, "-o", to, "--cpu", "-m", "bicubic", "--json", *options))
    return "\n".join(line.get("warnings", []))


def directory(tags, at, order):
    """A TIFF directory that will lie `at` an offset. A value is (type, numbers), text, or tags."""
    entries, values = b"", b""
    start = at + 2 + 12 * len(tags) + 4
    for tag, value in sorted(tags.items()):
        here = start + len(values)
        if isinstance(value, dict):
            kind, count, data = 4, 1, struct.pack(f"{order}I", here)
            values += directory(value, here, order)
        elif isinstance(value, str):
            kind, count, data = 2, len(value) + 1, value.encode() + b"\0"
        else:
            letter, numbers = value
            kind, count = TIFF_TYPES[letter], len(numbers)
            if letter == "R":
                numbers = [part for n in numbers for part in (round(n * 10000), 10000)]
            code = {"R": "I", "U": "B"}.get(letter, letter)
            data = struct.pack(f"{order}{len(numbers)}{code}", *numbers)
        if len(data) > 4:
            values += data + bytes(len(data) % 2)
            data = struct.pack(f"{order}I", here)
        entries += struct.pack(f"{order}HHI4s", tag, kind, count, data)
    return struct.pack(f"{order}H", len(tags)) + entries + bytes(4) + values


def tiff_block(tags, data=b"", order="<"):
    """What EXIF and TIFF share: a header, `data` at offset 8, and the tags."""
    data += bytes(len(data) % 2)
    header = (b"II" if order == "<" else b"MM") + struct.pack(f"{order}HI", 42, 8 + len(data))
    return header + data + directory(tags, 8 + len(data), order)


def tiff(samples, tags=None, order="<", data=None):
    """One strip, of the array's own type."""
    samples = np.atleast_3d(samples)
    height, width, channels = samples.shape
    data = data or samples.astype(samples.dtype.newbyteorder(order)).tobytes()
    form = {
        256: ("I", [width]),
        257: ("I", [height]),
        258: ("H", [8 * samples.itemsize] * channels),
    }
    form |= {262: ("H", [1 if channels < 3 else 2]), 273: ("I", [8]), 277: ("H", [channels])}
    form |= {279: ("I", [len(data)]), 339: ("H", [" uif".index(samples.dtype.kind)] * channels)}
    return tiff_block(form | (tags or {}), data, order)


def encoded(kind, samples=None, **options):
    file = io.BytesIO()
    samples = photo(48, 32) if samples is None else samples
    Image.fromarray(np.asarray(samples, np.uint8)).save(file, kind, **options)
    return file.getvalue()


def chunk(name, data=b""):
    body = name.encode() + data
    return struct.pack(">I", len(data)) + body + struct.pack(">I", zlib.crc32(body))


def png(*chunks, samples=None):
    plain = encoded("png", samples)
    return plain[:33] + b"".join(chunks) + plain[33:]


def segment(marker, data):
    return struct.pack(">BBH", 0xFF, marker, len(data) + 2) + data


def jpeg(*segments, samples=None, **options):
    plain = encoded("jpeg", samples, **options)
    return plain[:20] + b"".join(segments) + plain[20:]


def exif_segment(tags, order=">"):
    return segment(0xE1, b"Exif\0\0" + tiff_block(tags, order=order))


def xmp_packet(body, **spaces):
    declared = "".join(f' xmlns:{prefix}="{address}"' for prefix, address in spaces.items())
    return (
        '<x:xmpmeta xmlns:x="adobe:ns:meta/">'
        '<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">'
        f'<rdf:Description rdf:about=""{declared}>{body}</rdf:Description></rdf:RDF></x:xmpmeta>'
    ).encode()


def xmp_segment(packet):
    return segment(0xE1, b"http://ns.adobe.com/xap/1.0/\0" + packet)


def xmp_chunk(packet):
    return chunk("iTXt", b"XML:com.adobe.xmp\0\1\0\0\0" + zlib.compress(packet))


def resource(number, data):
    """One of Photoshop's."""
    return struct.pack(">4sHHI", b"8BIM", number, 0, len(data)) + data + bytes(len(data) % 2)


def tga(kind, size, bits, pixels, *, flags=0x20, palette=b"", first=0, palette_bits=24, label=b""):
    count = len(palette) // ((palette_bits + 7) // 8)
    fields = len(label), bool(palette), kind, first, count, palette_bits * bool(palette)
    return struct.pack("<3B2HB4x2H2B", *fields, *size, bits, flags) + label + palette + pixels


def tga_ending(at, alpha_kind, author=b""):
    extension = struct.pack("<H492sB", 495, author, alpha_kind)
    return extension + struct.pack("<2I", at, 0) + b"TRUEVISION-XFILE.\0"


def pam(samples, kind, maxval=255):
    height, width, depth = samples.shape
    header = f"P7\n# made here\nWIDTH {width}\nHEIGHT {height}\nDEPTH {depth}\nMAXVAL {maxval}\n"
    data = samples.astype(">u2" if maxval > 255 else "u1").tobytes()
    return f"{header}TUPLTYPE {kind}\nENDHDR\n".encode() + data


def deep_pnm(samples):
    """Grey or RGB, in 16 bits."""
    height, width = samples.shape[:2]
    magic = "P5" if samples.ndim == 2 else "P6"
    return f"{magic} {width} {height} 65535\n".encode() + samples.astype(">u2").tobytes()


def y4m(fields, frames, deep=False):
    """Each frame is a list of planes."""
    height, width = frames[0][0].shape
    stream = f"YUV4MPEG2 W{width} H{height} {fields}\n".encode()
    for planes in frames:
        stream += b"FRAME\n" + b"".join(p.astype("<u2" if deep else "u1").tobytes() for p in planes)
    return stream
