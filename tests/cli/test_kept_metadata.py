"""Metadata that is kept stays true of the new picture."""

from pathlib import Path

import numpy as np
import pytest
from handmade import (
    exif_segment,
    jpeg,
    png,
    resource,
    segment,
    tiff,
    warnings_of,
    written,
    xmp_chunk,
    xmp_packet,
    xmp_segment,
)
from PIL import Image
from support import pixels, srcnn

pytestmark = pytest.mark.full

GOOGLE = "http://ns.google.com/photos/1.0/"
SPACES = {  # none has its usual prefix
    "t": "http://ns.adobe.com/tiff/1.0/",
    "e": "http://ns.adobe.com/exif/1.0/",
    "d": "http://purl.org/dc/elements/1.1/",
    "m": "http://www.metadataworkinggroup.com/schemas/regions/",
    "area": "http://ns.adobe.com/xmp/sType/Area#",
    "dim": "http://ns.adobe.com/xap/1.0/sType/Dimensions#",
    "w": "http://ns.microsoft.com/photo/1.2/",
    "wi": "http://ns.microsoft.com/photo/1.2/t/RegionInfo#",
    "wr": "http://ns.microsoft.com/photo/1.2/t/Region#",
    "i": "http://iptc.org/std/Iptc4xmpExt/2008-02-29/",
    "note": "http://ns.adobe.com/xmp/note/",
    "gain": "http://ns.adobe.com/hdr-gain-map/1.0/",
    "pano": f"{GOOGLE}panorama/",
    "cam": f"{GOOGLE}camera/",
    "box": f"{GOOGLE}container/",
    "depth": f"{GOOGLE}depthmap/",
}


def fields(prefix, **values):
    return "".join(f"<{prefix}:{name}>{value}</{prefix}:{name}>" for name, value in values.items())


def struct_of(name, body):
    return f'<{name} rdf:parseType="Resource">{body}</{name}>'


def list_of(name, *bodies):
    items = "".join(struct_of("rdf:li", body) for body in bodies)
    return f"<{name}><rdf:Bag>{items}</rdf:Bag></{name}>"


def described(body, *more, **options):
    return written("a.jpg", jpeg(*more, xmp_segment(xmp_packet(body, **SPACES)), **options))


def numbers(text):
    return [float(word) for word in text.replace(",", " ").split()]


@pytest.mark.parametrize("orientation", range(1, 9))
def test_every_kind_of_region_stays_on_its_subject(tags, orientation):
    """The subject is a white patch of 16x8 at 8,0 in a picture of 48x32."""
    samples = np.zeros((32, 48))
    samples[:8, 8:24] = 255
    area = fields("area", x=16 / 48, y=4 / 32, w=16 / 48, h=8 / 32, unit="normalized")
    size = struct_of("m:AppliedToDimensions", fields("dim", w=48, h=32, unit="pixel"))
    body = struct_of("m:Regions", size + list_of("m:RegionList", struct_of("m:Area", area)))
    rectangle = fields("wr", Rectangle=f"{8 / 48}, 0, {16 / 48}, 0.25")
    body += struct_of("w:RegionInfo", list_of("wi:Regions", rectangle))
    shapes = [
        fields("i", rbUnit="pixel", rbX=8, rbY=0, rbW=16, rbH=8),
        fields("i", rbUnit="relative", rbX=16 / 48, rbY=4 / 32, rbRx=4 / 48),
        fields("i", rbUnit="pixel") + list_of("i:rbVertices", fields("i", rbX=16, rbY=4)),
    ]
    body += list_of("i:ImageRegion", *(struct_of("i:RegionBoundary", shape) for shape in shapes))
    body += fields(
        "e", SubjectLocation="<rdf:Seq>" + fields("rdf", li=16) + fields("rdf", li=4) + "</rdf:Seq>"
    )
    exif = {0x112: ("H", [orientation]), 0x8769: {0x9214: ("H", [16, 4, 16, 8])}}
    assert not warnings_of(described(body, exif_segment(exif), samples=samples), "b.png", "-s", 3)

    result = pixels("b.png")
    whole = np.array(result.shape[::-1])
    places = np.argwhere(result > 127)[:, ::-1]
    corner, extent = places.min(0), np.ptp(places, axis=0) + 1
    centre = corner + extent / 2
    found = tags("b.png")
    assert numbers(found["EXIF:SubjectArea"]) == [*centre, *extent]
    assert found["XMP:SubjectLocation"] == [*centre]
    regions = found["XMP:RegionInfo"]
    assert [regions["AppliedToDimensions"][key] for key in "WH"] == [*whole]
    area = [regions["RegionList"][0]["Area"][key] for key in "XYWH"]
    assert area == pytest.approx([*centre / whole, *extent / whole], abs=1e-5)
    rectangle = numbers(found["XMP:RegionInfoMP"]["Regions"][0]["Rectangle"])
    assert rectangle == pytest.approx([*corner / whole, *extent / whole], abs=1e-5)
    box, circle, polygon = (region["RegionBoundary"] for region in found["XMP:ImageRegion"])
    assert [box[f"Rb{key}"] for key in "XYWH"] == [*corner, *extent]
    circle = [float(circle[key]) for key in ("RbX", "RbY", "RbRx")]
    assert circle == pytest.approx([*centre / whole, 12 / whole[0]], abs=1e-5)
    assert [polygon["RbVertices"][0][key] for key in ("RbX", "RbY")] == [*centre]


def test_a_panorama_and_the_sensor_scale(tags):
    pano = {
        "CroppedAreaImageWidthPixels": 48,
        "FullPanoHeightPixels": 48,
        "CroppedAreaTopPixels": 8,
    }
    body = fields("pano", **pano) + fields(
        "e", FocalPlaneXResolution="1001/4", FocalPlaneYResolution="3/1"
    )
    exif = {0x8769: {0xA20E: ("R", [250.25]), 0xA20F: ("R", [3])}}
    assert not warnings_of(described(body, exif_segment(exif)), "b.jpg", "-s", 1.5)
    found = tags("b.jpg")
    assert [found[f"XMP:{name}"] for name in pano] == [72, 72, 12]
    assert found["XMP:FocalPlaneXResolution"] == found["EXIF:FocalPlaneXResolution"] == 375.375


def test_a_subject_that_exif_cannot_place_is_named(tags):
    exif = {0x8769: {0x9214: ("H", [40000, 0]), 0xA002: ("H", [48])}}
    assert "subject's place" in warnings_of(written("a.jpg", jpeg(exif_segment(exif))), "b.png")
    found = tags("b.png")
    assert "EXIF:SubjectArea" not in found and found["EXIF:ExifImageWidth"] == 96


def test_pointers_go_with_what_they_point_at(tags):
    body = fields("cam", MotionPhoto=1, MotionPhotoVersion=1, MicroVideoOffset=99, BurstID="b")
    body += fields("gain", Version="1.0", GainMapMax=2) + fields("note", HasExtendedXMP="A" * 32)
    body += list_of("box:Directory", fields("box", Item="x")) + fields("depth", Mime="image/png")
    extension = segment(0xE1, b"http://ns.adobe.com/xmp/extension/\0" + b"A" * 50)
    assert "extension of the XMP" in warnings_of(described(body, extension), "b.jpg")
    assert {key for key in tags("b.jpg") if key.startswith("XMP:")} == {
        "XMP:XMPToolkit",
        "XMP:BurstID",
    }


def test_a_depth_map_is_kept_unless_the_picture_turns(tags):
    body = fields("depth", Mime="image/png", Data="AAAA")
    assert not warnings_of(described(body), "b.jpg")
    assert "XMP:Mime" in tags("b.jpg")
    assert "GDepth" in warnings_of(described(body, exif_segment({0x112: ("H", [3])})), "b.jpg")
    assert "XMP:Mime" not in tags("b.jpg")


def test_xmp_that_needs_no_change_keeps_its_bytes():
    body = fields("t", Orientation=1) + fields("d", source="tiff:ImageWidth='48'")
    assert not warnings_of(described(body), "b.jpg")
    assert xmp_packet(body, **SPACES) in Path("b.jpg").read_bytes()


def test_the_faults_of_ordinary_xmp_are_borne(tags):
    packet = xmp_packet(fields("t", ImageWidth=48) + fields("d", source="caf?\1"), **SPACES)
    packet = b"\xef\xbb\xbf" + packet.replace(b"?", b"\xe9") + b"\0\0"
    assert not warnings_of(written("a.jpg", jpeg(xmp_segment(packet))), "b.jpg")
    found = tags("b.jpg")
    assert found["XMP:ImageWidth"] == 96 and found["XMP:Source"].strip() == "café"


@pytest.mark.parametrize(
    "body",
    [
        "<t:ImageWidth>48</t:ImageLength>",
        fields("t", ImageWidth=48) + fields("t", ImageWidth=47),
        '<d:a rdf:parseType="Resource">' * 100_000 + "</d:a>" * 100_000,
        fields("d", **{f"a{n}": 1 for n in range(5000)}),
    ],
    ids=["not XML", "not XMP", "deep", "wide"],
)
def test_xmp_that_cannot_be_edited_is_named(body):
    source = written("a.png", png(xmp_chunk(xmp_packet(body, **SPACES))))
    assert "XMP is lost" in warnings_of(source, "b.png")
    assert b"xmpmeta" not in Path("b.png").read_bytes()


@pytest.mark.threads
def test_one_files_xmp_leaves_no_trace_in_anothers():
    Path("in").mkdir()
    for n in range(8):
        body = fields("t", ImageWidth=48) + fields(f"own{n}", a=1)
        packet = xmp_packet(body, t=SPACES["t"], **{f"own{n}": "urn:same"})
        written(f"in/{n}.jpg", jpeg(xmp_segment(packet)))
    srcnn("in", "-o", "out/", "--cpu", "-m", "bicubic", "-j", 4, "--strict")
    for n in range(8):
        assert f'own{n}:a="1"'.encode() in Path(f"out/{n}.jpg").read_bytes()


@pytest.mark.parametrize("order", "<>")
@pytest.mark.parametrize("raster_type", [1, 2], ids=["areas", "points"])
def test_a_map_stays_in_its_place(exiftool, raster_type, order):
    """A map of points counts from the first pixel's centre, which moves as pixels shrink."""
    keys = {34735: ("H", [1, 1, 0, 2, 1025, 0, 1, raster_type, 1026, 34737, 4, 0]), 34737: "UTM|"}
    shift = (raster_type - 1) * 2.5

    def enlarged(more, *names):
        source = written("a.tif", tiff(np.zeros((4, 6), "u1"), keys | more, order))
        assert not warnings_of(source, "b.tif")
        assert exiftool("-s3", "-GTCitation", "b.tif").strip() == b"UTM"
        return [numbers(exiftool("-s3", f"-{name}", "b.tif").decode()) for name in names]

    tied = {33550: ("d", [10, 10, 0]), 33922: ("d", [2, 1, 0, 520, 3990, 0])}
    size, (i, j, _, x, y, _) = enlarged(tied, "PixelScale", "ModelTiePoint")
    assert size == [5, 5, 0] and (x - 5 * i, y + 5 * j) == (500 - shift, 4000 + shift)
    matrix = [10, 0, 0, 500, 0, -10, 0, 4000, 0, 0, 0, 0, 0, 0, 0, 1]
    (found,) = enlarged({34264: ("d", matrix)}, "ModelTransform")
    assert found == [5, 0, 0, 500 - shift, 0, -5, 0, 4000 + shift, *matrix[8:]]
    assert "georeferencing is lost" in warnings_of("a.tif", "b.png")
    written("a.tif", tiff(np.zeros((4, 6), "u1"), keys | tied | {274: ("H", [6])}, order))
    assert "georeferencing is lost" in warnings_of("a.tif", "b.tif")


@pytest.mark.parametrize("to", ["jpg", "png", "webp", "tif", "bmp"])
@pytest.mark.parametrize(("option", "dpi"), [("scale", 600), (254, 254)])
def test_every_place_states_the_same_resolution(exiftool, option, dpi, to):
    body = fields("t", XResolution="300/1", YResolution="300/1", ResolutionUnit=2)
    exif = exif_segment({282: ("R", [300]), 283: ("R", [300]), 296: ("H", [2])})
    block = segment(0xED, b"Photoshop 3.0\0" + resource(1005, b"\1\x2c\0\0\0\1\0\1" * 2))
    source = described(body, exif, block, dpi=(300, 300))
    places = {"jpg": 3, "png": 3, "webp": 2, "tif": 2, "bmp": 1}[to]
    for options, count in (([], places), (["--strip"], 1)):
        srcnn(source, "-o", f"b.{to}", "--cpu", "--dpi", option, *options)
        found = numbers(exiftool("-a", "-s3", "-XResolution", f"b.{to}").decode())
        if to in ("png", "bmp"):
            with Image.open(f"b.{to}") as image:
                found.append(image.info["dpi"][0])
        assert found == pytest.approx([dpi] * count, abs=0.02)
    assert "resolution is lost" in warnings_of(source, "b.tga", "--dpi", option, "--strip")
