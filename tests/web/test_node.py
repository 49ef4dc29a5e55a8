"""The packed package, installed in an empty project."""

import json
import subprocess

import numpy as np
import pytest
from support import (
    difference,
    model_metadata,
    photo,
    random_tensors,
    save,
    upscale,
    write_safetensors,
)
from web_support import BUILD, samples_of, translucent

PRELUDE = """
    import { readFileSync } from "node:fs";
    import { upscale } from "srcnn";
    const given = JSON.parse(readFileSync(0));
    const plain = (result) => ({ ...result, data: Buffer.from(result.data).toString("base64") });
    const black = (width, height) =>
        ({ data: new Uint8Array(width * height), width, height, channels: 1 });
"""


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    folder = tmp_path_factory.mktemp("project")
    (folder / "package.json").write_text("{}")
    packed = max(BUILD.glob("srcnn-*.tgz"), key=lambda path: path.stat().st_mtime)
    subprocess.run(["npm", "install", "--offline", "--no-audit", packed], cwd=folder, check=True)
    return folder


@pytest.fixture
def node(project):
    def run(body, given=None):
        script = PRELUDE + f"console.log(JSON.stringify(await (async () => {{ {body} }})()));"
        command = ["node", "--input-type=module", "--eval", script]
        return json.loads(
            subprocess.check_output(command, cwd=project, input=json.dumps(given), text=True)
        )

    return run


def enlarged(node, samples, **options):
    height, width, channels = samples.shape
    image = {"width": width, "height": height, "channels": channels}
    script = """
        const { image, data, options } = given;
        if (options.file) options.model = readFileSync(options.file);
        return plain(await upscale({ ...image, data: Uint8Array.from(data) }, options));"""
    data = samples.astype(np.uint8).ravel().tolist()
    return node(script, {"image": image, "data": data, "options": options})


@pytest.mark.parametrize("channels", [[1], [1, 3], [0, 1, 2], [0, 1, 2, 3]], ids=len)
def test_any_channels_match_the_program(node, channels):
    samples = translucent()[..., channels]
    expected = upscale(save("source.png", samples.squeeze()), "-s", 3, "--denoise", "off")
    result = enlarged(node, samples, scale=3)
    assert difference(samples_of(result).squeeze(), expected) <= 1
    assert result["device"] == "wasm, 1 thread"


def test_bands_leave_no_seam(node):
    samples = photo(500, 140)
    expected = upscale(save("source.png", samples), "-m", "fast", "-s", 3.3, "--denoise", "off")
    assert difference(samples_of(enlarged(node, samples, model="fast", scale=3.3)), expected) <= 1


def test_a_model_file_runs_at_its_own_scale(node):
    model = write_safetensors("own.st", random_tensors([5, 3], [8, 1]), model_metadata(scale=3))
    expected = upscale(save("source.png", photo()), "-m", model.resolve())
    result = enlarged(node, photo(), file=str(model.resolve()))
    assert difference(samples_of(result), expected) <= 1


def test_progress_rises_to_one_and_a_timer_can_cancel(node):
    script = """
        const told = [], cancel = new AbortController(), { signal } = cancel;
        const tell = (done) => told.push(done);
        const whole = upscale(black(500, 300), { model: "bicubic", onProgress: tell });
        const onProgress = () => setImmediate(() => cancel.abort("enough"));
        const cancelled = upscale(black(500, 300), { model: "bicubic", signal, onProgress });
        const late = upscale(black(4, 4), { signal });
        const outcomes = await Promise.allSettled([whole, cancelled, late]);
        return [told, outcomes.map(({ reason }) => reason)];"""
    told, reasons = node(script)
    assert len(told) > 1 and told == sorted(told) and told[-1] == 1
    assert reasons == [None, "enough", "enough"]


def test_mistakes_are_named_and_do_no_harm(node):
    mistakes = {
        "'cat.jpg'": ("argument", "must be decoded"),
        "{ ...small, width: 5 }": ("argument", "take 20 bytes"),
        "{ ...small, data: new Float32Array(16) }": ("argument", "Uint8Array"),
        "{ ...small, width: 2, height: 1, channels: 8 }": ("argument", "unknown pixel format"),
        "small, { scale: 17 }": ("argument", "from 1 to 16"),
        "small, { scale: NaN }": ("argument", "from 1 to 16"),
        "small, { model: 'bets' }": ("argument", 'named "bets"'),
        "small, { model: 3 }": ("argument", "must be a name"),
        "small, { model: new Uint8Array(99) }": ("data", ""),
        "small, { backend: 'cuda' }": ("argument", 'named "cuda"'),
        "small, { backend: 'gpu' }": ("unavailable", "no WebGL 2"),
        "black(1000, 1000), { scale: 12 }": ("limit", "12000x12000"),
    }
    calls = ", ".join(f"upscale({arguments})" for arguments in mistakes)
    script = f"""
        const small = black(4, 4), outcomes = await Promise.allSettled([{calls}]);
        await upscale(small);
        return outcomes.map(({{ reason }}) => [reason.code, reason.message]);"""
    for (code, message), expected in zip(node(script), mistakes.values(), strict=True):
        assert code == expected[0] and expected[1] in message


def test_the_library_and_the_default_model_are_under_500_kb(project):
    package = project / "node_modules/srcnn"
    files = [*package.glob("*.js"), package / "srcnn.wasm", *package.glob("models/srcnn-x*")]
    assert sum(file.stat().st_size for file in files) < 500_000
