"""The package in Chromium, whose WebGL runs in software."""

import base64
import io

import numpy as np
import pytest
from PIL import Image
from support import THOROUGH, difference, exif_with, photo, pixels, save, upscale
from web_support import encoded, samples_of, translucent

NETWORKS = [name + variant for name in ("srcnn", "fast", "best") for variant in ("", "-jpeg")]
EVERY_CASE = [
    (name, scale) for name in [*NETWORKS, "bicubic", "nearest"] for scale in (2, 3, 4, 2.5)
]
FEW_CASES = [("srcnn", 2), ("srcnn-jpeg", 3), ("fast", 2.5), ("best", 2), ("nearest", 3)]
UPSCALE = "return plain(await upscale(fileOf(given.file), given.options));"

# What a script in a worker begins with, to take software for a GPU, and to lose it at will.
ON_A_GPU = """
    const gl = WebGL2RenderingContext.prototype, { getParameter } = gl;
    let lose;
    gl.getParameter = function (name) {
        if (name !== 0x9246) return getParameter.call(this, name);
        const loser = this.getExtension("WEBGL_lose_context");
        lose = () => loser.loseContext();
        return "Some GPU";
    };
"""


def by_program(source, model="srcnn", scale=2):
    """RGBA."""
    upscale(source, "-m", model, "-s", scale, "--denoise", "off", "--overwrite")
    with Image.open("result.png") as image:
        return np.asarray(image.convert("RGBA")).astype(int)


@pytest.mark.parametrize(("model", "scale"), EVERY_CASE if THOROUGH else FEW_CASES)
def test_both_engines_are_within_a_level_of_the_program(tab, model, scale):
    size = (27, 17) if THOROUGH else (13, 8)
    for source in save("opaque.png", photo(*size)), save("alpha.png", translucent(*size)):
        expected = by_program(source, model, scale)
        for backend in "cpu", "fragment":
            options = {"model": model, "scale": scale, "backend": backend}
            result = tab.in_window(UPSCALE, {"file": encoded(source), "options": options})
            assert difference(samples_of(result), expected) <= 1
            assert result["backend"] == backend


def test_webgl_needs_no_float_targets(tab):
    without_extensions = """
        WebGL2RenderingContext.prototype.getSupportedExtensions = () => [];"""
    source = save("source.png", translucent())
    given = {"file": encoded(source), "options": {"backend": "fragment"}}
    result = tab.in_worker(without_extensions + UPSCALE, given)
    assert difference(samples_of(result), by_program(source)) <= 1


def test_auto_prefers_the_cpu_to_software_and_fetches_only_the_file_that_it_needs(tab):
    given = {"file": encoded(save("source.png", photo())), "options": {"scale": 3}}
    results = [tab.in_window(UPSCALE, given) for _ in range(2)]
    assert [result["backend"] for result in results] == ["cpu", "cpu"]
    assert "only in software" in results[0]["fallbackReason"]
    models = [path for path in tab.server.asked if "models" in path]
    assert models == ["/srcnn/models/srcnn-x3.safetensors"]


def test_a_failed_fetch_is_named_and_tried_again(tab):
    given = {"file": encoded(save("source.png", photo())), "options": {}}
    tab.server.extra["/srcnn/models/srcnn-x2.safetensors"] = None
    assert "srcnn-x2.safetensors: status 404" in tab.in_window(UPSCALE, given)["message"]
    tab.server.extra.clear()
    assert tab.in_window(UPSCALE, given)["width"] == 48


MOMENTS = ["createProgram", "drawArrays", "readPixels"]
OPENING = ["getSupportedExtensions", "createFramebuffer"]  # a GPU lost then counts as missing
MORE_MOMENTS = [*OPENING, "createShader", "linkProgram", "getUniformLocation", "createBuffer"]
MORE_MOMENTS += ["createTexture", "texImage2D", "useProgram"]


@pytest.mark.parametrize("moment", MOMENTS + MORE_MOMENTS * THOROUGH)
def test_a_context_lost_in_the_middle_leaves_the_picture_to_the_cpu(tab, moment):
    script = """
        const original = gl[given.moment];
        gl[given.moment] = function (...values) {
            if (!lose) return original.apply(this, values);
            gl[given.moment] = original;
            lose();
            return original.apply(this, values);
        };
        const run = () => upscale(fileOf(given.file)).then(plain);
        return [await run(), await run()];"""
    source = save("source.png", photo())
    results = tab.in_worker(ON_A_GPU + script, {"file": encoded(source), "moment": moment})
    for result in results:
        assert difference(samples_of(result), by_program(source)) <= 1
    assert results[0]["backend"] == "cpu" and results[0]["fallbackReason"]
    assert results[1]["backend"] == ("cpu" if moment in OPENING else "fragment")


def test_a_named_backend_reports_a_lost_context_and_then_recovers(tab):
    script = """
        const run = () => upscale(fileOf(given), { backend: "gpu" }).then(
            (result) => result.backend, (error) => error.code);
        const first = await run();
        lose();
        return [first, await run(), await run()];"""
    outcomes = tab.in_worker(ON_A_GPU + script, encoded(save("source.png", photo())))
    assert outcomes == ["fragment", "device", "fragment"]


@pytest.mark.parametrize("where", ["in_window", "in_worker"])
def test_cancelling_rejects_and_spares_the_next_picture(tab, where):
    script = """
        const cancel = new AbortController(), told = [];
        const onProgress = (done) => (told.push(done), cancel.abort());
        const cancelled = upscale(new ImageData(1000, 1000), { signal: cancel.signal, onProgress });
        const next = upscale(new ImageData(5, 4));
        return [await cancelled.catch((error) => error.name), (await next).width, told];"""
    name, width, told = getattr(tab, where)(script)
    assert (name, width, len(told)) == ("AbortError", 10, 1) and 0 < told[0] < 1


def test_a_canvas_is_a_picture_and_a_number_is_not(tab):
    script = """
        const canvas = Object.assign(document.createElement("canvas"), { width: 3, height: 2 });
        Object.assign(canvas.getContext("2d"), { fillStyle: "#f80" }).fillRect(0, 0, 3, 2);
        const result = await upscale(canvas, { model: "nearest" });
        return [plain(result), await upscale(7).catch((error) => error.code)];"""
    result, code = tab.in_window(script)
    assert np.array_equal(samples_of(result), np.tile([255, 136, 0, 255], (4, 6, 1)))
    assert code == "argument"


def test_a_file_is_turned_upright(tab):
    source = save("turned.png", translucent(), exif=exif_with(6))
    result = tab.in_window(UPSCALE, {"file": encoded(source), "options": {}})
    assert difference(samples_of(result), by_program(source)) <= 1


def test_a_png_keeps_the_colours_of_faint_pixels(tab):
    script = """
        const result = await upscale(fileOf(given));
        return [plain(result), (await (await toPng(result)).bytes()).toBase64()];"""
    result, file = tab.in_window(script, encoded(save("source.png", translucent())))
    assert np.array_equal(pixels(io.BytesIO(base64.b64decode(file))), samples_of(result))
