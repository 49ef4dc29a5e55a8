"""The fragment engine on OpenGL ES 3.0, with float targets and with no extension at all."""

from pathlib import Path

import numpy as np
import pytest
from graphs import random_graph
from marks import if_thorough
from oracle import expected_levels
from support import difference, gl_faults, json_lines, photo, save, srcnn, upscale

pytestmark = pytest.mark.parametrize("gl_backend", ["fragment"], indirect=True)

ONLY_ES = {"MESA_GL_VERSION_OVERRIDE": "2.1", "MESA_GLES_VERSION_OVERRIDE": "3.0"}


@pytest.fixture(params=["float targets", "bare_es"])
def es(request):
    return ONLY_ES | gl_faults(request.param)


def verified(source, *options, env):
    done = srcnn(source, "--backend", "fragment", "--verify", "--json", "-v", *options, env=env)
    assert "OpenGL ES 3.0" in done.stderr
    return json_lines(done)[0]["max_difference"]


def test_the_default_model(gl_backend, es):
    assert verified(save("a.png", photo(37, 21)), "-s", 3, "--tile", 48, env=es) <= 1


@pytest.mark.parametrize("magic", [b"P5", b"P6"])
def test_16_bits_keep_their_precision(gl_backend, es, magic):
    samples = np.random.default_rng(0).bytes(2 * 13 * 7 * (3 if magic == b"P6" else 1))
    Path("a.pnm").write_bytes(magic + b" 13 7 65535\n" + samples)
    assert verified("a.pnm", "-s", 3, env=es) <= 0.05


@pytest.mark.parametrize("seed", [0, *if_thorough(*range(1, 12))])
def test_a_random_graph(gl_backend, es, seed):
    model, samples = random_graph(seed).write("m.safetensors"), photo(41, 23)
    found = upscale(save("a.png", samples), "-m", model, "--backend", gl_backend, env=es)
    assert difference(found, expected_levels(samples, model)) <= 1


def test_through_a_glfw_window(gl_backend, display):
    assert verified(save("a.png", photo()), "-s", 3, env=ONLY_ES | display) <= 1
