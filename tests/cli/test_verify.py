"""--verify, with sound engines and wrong ones."""

import re
from pathlib import Path

import pytest
from handmade import y4m
from support import disc, files_here, gl_faults, json_lines, photo, save, srcnn, upscale

WRONG = gl_faults("wrong_weights")


def video(bits):
    levels = photo(mode="L") << (bits - 8)
    space = "Cmono" if bits == 8 else f"Cmono{bits}"
    Path("v.y4m").write_bytes(y4m(space, [[levels]] * 3, deep=bits > 8))
    return "v.y4m"


@pytest.mark.parametrize("options", [[], ["-s", 2.5, "--wrap"]])
def test_a_sound_engine_passes_and_writes_its_own_picture(backend, options):
    source, options = save("a.png", disc(side=12)), ["--backend", backend, *options]
    done = srcnn(source, "-o", "-", "--verify", *options)
    checker = "reference" if backend == "cpu" else "cpu"
    assert re.search(rf"difference of [01]; {backend} took \S+ s, and {checker} \S+ s", done.stderr)
    upscale(source, *options)
    assert done.stdout == Path("result.png").read_bytes()


def test_a_wrong_engine_fails_and_writes_nothing(gl_backend):
    options = [save("a.png", photo()), "--backend", gl_backend]
    assert srcnn(*options, "-o", "-", env=WRONG).stdout  # nothing else notices
    done = srcnn(*options, "--verify", "--json", env=WRONG, status=1)
    assert json_lines(done)[0]["max_difference"] > 1
    assert f"{gl_backend} and cpu differ by" in done.stderr
    assert srcnn(*options, "--verify", "-o", "-", env=WRONG, status=1).stdout == b""
    assert files_here() == ["a.png"]


@pytest.mark.parametrize("bits", [8, 10])
def test_video(gl_backend, bits):
    options = [video(bits), "--backend", gl_backend, "--verify", "--json"]
    srcnn(*options, env=WRONG, status=1)
    assert files_here() == ["v.y4m"]
    [line] = json_lines(srcnn(*options))
    assert line["frames"] == 3 and line["max_difference"] <= 1 and line["verify_seconds"] > 0
