"""Standard streams and named pipes."""

import io
import os
import pty
import subprocess
from pathlib import Path

import pytest
from marks import if_full
from support import PROGRAM, difference, environment, photo, pixels, save, srcnn, upscale

pytestmark = pytest.mark.threads


@pytest.mark.parametrize("extension", ["png", "jpg", "bmp", "ppm", "tga", *if_full("tif", "webp")])
def test_standard_input_to_standard_output_keeps_the_format(extension):
    source = save(f"a.{extension}", photo())
    srcnn(source, "--cpu")
    piped = srcnn("-", "--cpu", input=source.read_bytes()).stdout
    assert piped == Path(f"a_x2.{extension}").read_bytes()


def test_process_substitution_and_a_redirected_file():
    expected = upscale(save("a.png", photo()))
    script = '"$0" <(cat a.png) -o >(cat) -f bmp --cpu && "$0" - -o /dev/stdout --cpu <a.png >b.png'
    piped = subprocess.check_output(["bash", "-c", script, PROGRAM], env=environment())
    assert difference(pixels(io.BytesIO(piped)), expected) == 0
    assert difference(pixels("b.png"), expected) == 0


def test_named_pipes():
    """The picture is too large for a pipe to hold, so it must be read before `out` is opened."""
    expected = upscale(save("a.png", photo(300, 200), compress_level=0))
    os.mkfifo("in")
    os.mkfifo("out")
    with subprocess.Popen("cat a.png >in && cat out >b.png", shell=True):
        srcnn("in", "-o", "out", "--cpu")
    assert difference(pixels("b.png"), expected) == 0


def test_a_terminal_is_neither_written_nor_read():
    _, terminal = pty.openpty()
    source = save("a.png", photo())
    assert "terminal" in srcnn(source, "-o", "-", "--cpu", stdout=terminal, status=1).stderr
    assert "terminal" in srcnn("-", "-o", "b.png", "--cpu", stdin=terminal, status=1).stderr


def test_a_redirected_input_is_not_overwritten():
    source = save("a.png", photo())
    with source.open("rb") as stream:
        assert "is an input" in srcnn("-", "-o", source, "--cpu", stdin=stream, status=1).stderr


@pytest.mark.parametrize("arguments", ["- -o out/", "- --json", "/dev/stdin"])
def test_a_stream_needs_a_place_of_its_own(arguments):
    srcnn(*arguments.split(), input=save("a.png", photo()).read_bytes(), status=2)
