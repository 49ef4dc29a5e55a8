"""Exported shaders, in ffmpeg's libplacebo filter and in mpv, against the program's own luma."""

import subprocess
from pathlib import Path

import numpy as np
import pytest
from handmade import y4m
from support import (
    ROOT,
    environment,
    find_tool,
    model_metadata,
    photo,
    pixels,
    psnr,
    random_tensors,
    srcnn,
    unavailable,
    write_safetensors,
)

pytestmark = pytest.mark.slow

EXPORT = ROOT / "models/exporting/export_mpv.py"
WIDTH, HEIGHT = 48, 40
SHOOT_AND_QUIT = """
mp.register_event("playback-restart", function()
    mp.commandv("screenshot-to-file", "window.png", "window")
    mp.command("quit")
end)
"""


def write_video(video_range):
    """One grey frame, so that no colour is clipped on its way through RGB."""
    grey = photo(WIDTH, HEIGHT, "L")
    luma, tag = (grey, "FULL") if video_range == "full" else (16 + grey * 219 // 255, "LIMITED")
    chroma = np.full((HEIGHT // 2, WIDTH // 2), 128)
    Path("in.y4m").write_bytes(y4m(f"F25:1 A1:1 C420 XCOLORRANGE={tag}", [[luma, chroma, chroma]]))


def luma_of(path, scale):
    frame = Path(path).read_bytes().split(b"\nFRAME\n")[1]
    return np.frombuffer(frame, np.uint8, WIDTH * HEIGHT * scale**2).reshape(HEIGHT * scale, -1)


def own_luma(model, scale):
    srcnn("in.y4m", "-o", "own.y4m", "-m", model, "-s", scale, "--cpu")
    return luma_of("own.y4m", scale).astype(float)


def assert_alike(found, expected, scale):
    inner = np.s_[8 * scale : -8 * scale, 8 * scale : -8 * scale]
    assert expected[inner].std() > 5 and psnr(found[inner], expected[inner]) >= 45


def write_model(channels, dtype=np.float32, **settings):
    tensors = random_tensors((3, 1, 3), channels, dtype)
    if settings["upsample"] == "shuffle":  # a difference, which must not leave the range
        tensors["conv3.bias"] -= 0.25
    if settings["upsample"] == "bicubic":  # which would be nearly flat
        tensors["conv1.weight"] *= 8
    return write_safetensors("m.safetensors", tensors, model_metadata(**settings))


@pytest.fixture
def through_libplacebo():
    lavapipe = next(Path("/usr/share/vulkan/icd.d").glob("lvp_icd*.json"), None)
    driver = {"VK_ICD_FILENAMES": str(lavapipe or unavailable("Mesa's lavapipe"))}

    def run(scale):
        scaling = f"libplacebo=w=iw*{scale}:h=ih*{scale}:custom_shader_path=s.glsl"
        filters = f"hwupload,{scaling},hwdownload,format=yuv420p"
        arguments = f"-v error -init_hw_device vulkan -i in.y4m -vf {filters} out.y4m"
        subprocess.run(
            [find_tool("ffmpeg"), *arguments.split()], env=environment(driver), check=True
        )
        return luma_of("out.y4m", scale)

    return run


@pytest.mark.parametrize(
    ("name", "scale"),
    [
        pytest.param(
            name, scale, marks=[] if (name, scale) == ("fast", 2) else pytest.mark.thorough
        )
        for name in ("fast", "srcnn")
        for scale in (2, 3, 4)
    ],
)
def test_built_in_models(torch_python, through_libplacebo, name, scale):
    write_video("studio")
    torch_python(EXPORT, name, "-s", scale, "-o", "s.glsl")
    assert_alike(through_libplacebo(scale), own_luma(name, scale), scale)


@pytest.mark.parametrize(
    ("channels", "scale", "settings", "video_range"),
    [
        ([5, 6, 1], 3, {"upsample": "bicubic", "luma": "studio"}, "full"),
        ([4, 3, 9], 3, {"upsample": "shuffle", "dtype": np.float16}, "studio"),
        ([4, 4, 4], 2, {"upsample": "subpixel"}, "studio"),
    ],
)
def test_model_files(torch_python, through_libplacebo, channels, scale, settings, video_range):
    write_video(video_range)
    model = write_model(channels, scale=scale, **settings)
    torch_python(EXPORT, model, "--range", video_range, "-o", "s.glsl")
    assert_alike(through_libplacebo(scale), own_luma(model, scale), scale)


@pytest.mark.parametrize("output", ["gpu", "gpu-next"])
def test_mpv_shows_a_wide_network_s_result_and_does_not_warn(torch_python, display, output):
    write_video("full")
    model = write_model([64, 4, 4], upsample="shuffle").rename("a\n!HOOK MAIN.safetensors")
    torch_python(EXPORT, model, "--range", "full", "-o", "shaders/s.glsl")
    Path("mpv.conf").write_text('glsl-shaders="~~/shaders/s.glsl"\n')
    Path("shoot.lua").write_text(SHOOT_AND_QUIT)
    options = f"""--config-dir=. --vo={output} --gpu-context=x11egl --gpu-sw=yes --ao=null --pause
        --msg-level=all=warn --osc=no --osd-level=0 --geometry={2 * WIDTH}x{2 * HEIGHT}
        --screenshot-high-bit-depth=no --script=shoot.lua in.y4m"""
    said = subprocess.check_output(
        [find_tool("mpv"), *options.split()],
        env=environment({"DISPLAY": display["DISPLAY"]}),
        stdin=subprocess.DEVNULL,
        text=True,
        timeout=300,
    )
    assert [line for line in said.splitlines() if "software renderer" not in line] == []
    assert_alike(pixels("window.png")[..., 1], own_luma(model, 2), 2)


def changed(tensors=None, metadata=None):
    tensors = random_tensors([3, 3], [4, 1]) | (tensors or {})
    return write_safetensors("m.safetensors", tensors, model_metadata() | (metadata or {}))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (lambda: ["bicubic"], "neither a file nor one of best, "),
        (lambda: ["fast", "-s", 5], "the scales 2, 3 and 4"),
        (lambda: [changed(), "-s", 3], "for scale 2, not 3"),
        (lambda: [ROOT / "samples/cat.jpg"], "header"),
        (lambda: [changed(metadata={"format": "srcnn/2"})], "only a srcnn/1 chain on luma"),
        (lambda: [changed(metadata={"format": "pt"})], "import it first"),
        (lambda: [changed(metadata={"luma": "log"})], "its luma cannot be 'log'"),
        (lambda: [changed(metadata={"upsample": "shuffle"})], "a last layer of 4 channels"),
        (lambda: [changed({"conv1.bias": np.ones(3, np.float32)})], "conv1 do not fit"),
        (lambda: [changed({"conv2.bias": np.full(1, np.nan, np.float32)})], "not finite"),
        (lambda: [changed({"slope": np.ones(3, np.float32)})], "'slope' is no part of the chain"),
        (lambda: [write_model([4, 4, 64], scale=8, upsample="shuffle")], "mpv can read 15"),
    ],
)
def test_refusals(torch_python, arguments, message):
    said = torch_python(EXPORT, *arguments(), "-o", "s.glsl", status=1).stderr
    assert said.startswith("cannot export") and message in said
    assert not Path("s.glsl").exists()
