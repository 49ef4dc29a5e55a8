"""A build for another system, under its emulator, against this system's. See tests/cross/run."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

sys.path.append(str(Path(__file__).parents[1] / "cli"))
from support import difference, files_here, photo, pixels, save, srcnn, upscale

EMULATED = os.environ["SRCNN_EMULATED"].splitlines()
NAME = "\u0444\u043e\u0442\u043e \u732b \U0001f600"
on_windows = pytest.mark.skipif(not EMULATED[-1].endswith(".exe"), reason="for Windows")


def emulated(*arguments, status=0, **options):
    done = subprocess.run(
        [*EMULATED, *map(str, arguments)], capture_output=True, timeout=200, **options
    )
    assert done.returncode == status, done.stderr
    return done


@pytest.fixture(autouse=True)
def source(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return save("a.png", photo())


@pytest.mark.parametrize("model", ["srcnn", "fast"])
def test_results_match(source, model):
    said = emulated(source, "-o", "b.png", "-s", 3, "-m", model, "-v").stderr
    assert b"backend cpu" in said and b"portable" not in said
    assert difference(pixels("b.png"), upscale(source, "-s", 3, "-m", model)) <= 1


def test_names_in_any_script():
    Path(NAME, "sub").mkdir(parents=True)
    save(f"{NAME}/sub/{NAME}.jpg", photo())
    line = json.loads(emulated(NAME, "-r", "--json").stdout)
    assert line["output"] == f"{NAME}_x2/sub/{NAME}.jpg"
    assert pixels(line["output"]).shape == (32, 48, 3)


def test_pipes_carry_every_byte():
    every = bytes(range(256)) + b"\r\n" * 8
    picture = b"P5\n16 17\n255\n" + every
    assert emulated("-", "-s", 1, input=picture).stdout.endswith(every)
    video = b"YUV4MPEG2 W16 H17 Cmono\n" + (b"FRAME\n" + every) * 3
    assert emulated("-", "-s", 1, input=video).stdout == video
    Path("v.y4m").write_bytes(video)
    assert emulated("v.y4m", "-s", 1, "-o", "-").stdout == video


def test_outputs_are_guarded(source):
    os.link(source, "twin.png")
    assert b"is an input" in emulated(source, "-o", "twin.png", status=1).stderr
    Path("a_x2.png").write_text("earlier")
    Path("cut.png").write_bytes(source.read_bytes()[:-99])
    emulated(source, status=1)
    emulated("cut.png", "-o", "a_x2.png", status=1)
    assert Path("a_x2.png").read_text() == "earlier"
    emulated(source, "--overwrite")
    assert pixels("a_x2.png").shape == (32, 48, 3)
    assert files_here() == ["a.png", "a_x2.png", "cut.png", "twin.png"]


def test_eval_and_its_report(source):
    found, expected = (
        json.loads(run("eval", source, "--json", "--report", "r.html").stdout.splitlines()[-1])
        for run in (srcnn, emulated)
    )
    assert found["psnr"] == pytest.approx(expected["psnr"], abs=0.01)
    assert Path("r.html").read_text().count('class="picture"') == 3


@on_windows
def test_windows_paths_and_wildcards(source):
    absolute = "Z:" + str(Path.cwd()).replace("/", "\\")
    emulated(f"{absolute}\\a.png", "-o", "out\\deep\\")
    emulated(f"{absolute}\\out\\deep\\")
    emulated("*.png", "-o", "NUL", "-f", "bmp")
    assert b"is an input" in emulated(source, "-o", f"{absolute}\\A.PNG", status=1).stderr
    assert files_here() == ["a.png", "out/deep/a.png", "out/deep_x2/a.png"]


@on_windows
@pytest.mark.parametrize("backend", ["compute", "fragment"])
def test_opengl_through_a_window_and_its_cache(source, backend, monkeypatch):
    monkeypatch.delenv("XDG_CACHE_HOME", raising=False)
    monkeypatch.setenv("MESA_SHADER_CACHE_DIR", os.getcwd())  # or Mesa may offer no binaries
    [cache] = (
        local / "srcnn"
        for local in Path(os.environ["WINEPREFIX"]).glob("drive_c/users/*/AppData/Local")
    )
    shutil.rmtree(cache, ignore_errors=True)
    listings = []
    for _ in ("compiles", "loads"):
        emulated(source, "-o", "b.png", "-s", 3, "--backend", backend)
        assert difference(pixels("b.png"), upscale(source, "-s", 3)) <= 1
        listings.append({path: path.stat().st_ino for path in cache.iterdir()})
    assert listings[0] == listings[1] and {path.suffix for path in listings[0]} == {".program"}


@on_windows
def test_the_window_is_listed():
    assert re.match(rb"-  (soft|hard)ware  .*OpenGL", emulated("--list-devices").stdout)
