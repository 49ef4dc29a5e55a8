"""A failure names its cause, exits non-zero, and leaves the folder as it was."""

import resource
import struct
from pathlib import Path

import numpy as np
import pytest
from marks import if_full, with_each_kind_of_draft
from support import (
    files_here,
    model_metadata,
    photo,
    random_tensors,
    save,
    srcnn,
    without_root_powers,
    write_safetensors,
)

FORMATS = ["jpg", "png", "bmp", "tga", "ppm", *if_full("webp", "tif")]


def assert_fails_cleanly(cause, *arguments, extension="png", **keywords):
    earlier = Path(f"old.{extension}")
    earlier.write_text("earlier")
    before = files_here()
    for name in (earlier, f"new.{extension}"):
        assert cause in srcnn(*arguments, "-o", name, "--cpu", status=1, **keywords).stderr
    assert files_here() == before
    assert earlier.read_text() == "earlier"


def test_missing_input():
    assert_fails_cleanly("a.png: cannot open: No such file", "a.png")


@pytest.mark.parametrize(
    ("text", "cause"),
    [("", "is empty"), *((t, "not a picture") for t in ("hello", "BMW parts list\n", "P1 of 3"))],
)
def test_input_that_is_no_picture(text, cause):
    Path("a.png").write_text(text)
    assert_fails_cleanly(cause, "a.png")


@pytest.mark.parametrize("share", [0.03, 0.5, 0.95])
@pytest.mark.parametrize("extension", [*FORMATS, "gif"])
def test_cut_off_input(extension, share):
    source = save(f"a.{extension}", photo(60, 40))
    source.write_bytes(source.read_bytes()[: int(share * source.stat().st_size)])
    assert_fails_cleanly("cut off", source)


@with_each_kind_of_draft
@pytest.mark.parametrize("extension", FORMATS)
@pytest.mark.parametrize("size", [(6, 4), (90, 60)], ids=["on the last flush", "midway"])
def test_a_disk_that_fills_up(extension, env, size):
    def cap_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))

    source, cause = save("a.png", photo(*size)), f".{extension}: cannot write: File too large"
    assert_fails_cleanly(cause, source, extension=extension, env=env, preexec_fn=cap_file_size)


@pytest.mark.parametrize("extension", FORMATS)
def test_a_full_device(extension):
    done = srcnn(save("a.png", photo()), "-o", "/dev/full", "-f", extension, "--cpu", status=1)
    assert "/dev/full: cannot write: No space left" in done.stderr


def test_unwritable_folder():
    source = save("a.png", photo())
    Path("old.png").touch()
    Path().chmod(0o555)
    assert_fails_cleanly("Permission denied", source, prefix=without_root_powers())


def test_missing_folder():
    done = srcnn(save("a.png", photo()), "-o", "nowhere/b.png", "--cpu", status=1)
    assert "nowhere/b.png: cannot create: No such file" in done.stderr


def weights(*shape, value=0.0, dtype=np.float32):
    return np.full(shape, value, dtype)


@pytest.mark.parametrize(
    ("cause", "tensors", "metadata"),
    [
        ('format "srcnn/99"', {}, {"format": "srcnn/99"}),
        ('upsample "lanczos"', {}, {"upsample": "lanczos"}),
        ('luma "linear"', {}, {"luma": "linear"}),
        ('scale "2.5"', {}, {"scale": "2.5"}),
        ("conv1.weight", {"conv1.weight": weights(4, 1, 3, 3, value=np.nan)}, {}),
        ("conv2.bias", {"conv2.bias": weights(1, value=np.inf, dtype=np.float16)}, {}),
        ("conv1.bias", {"conv1.bias": weights(4, dtype=np.float64)}, {}),
        ("conv1.bias has 3 values", {"conv1.bias": weights(3)}, {}),
        ("odd", {"conv1.weight": weights(4, 1, 2, 2)}, {}),
        ("takes 5 channels", {"conv2.weight": weights(1, 5, 3, 3)}, {}),
        ("1000000 channels", {"conv1.weight": weights(1_000_000, 1, 1, 1)}, {}),
        ("need 4", {}, {"upsample": "shuffle"}),
        ("conv3.weight", {"conv4.weight": weights(1, 1, 1, 1)}, {}),
    ],
)
def test_senseless_model(cause, tensors, metadata):
    tensors = random_tensors((3, 3), (4, 1)) | tensors
    model = write_safetensors("m.safetensors", tensors, model_metadata() | metadata)
    assert_fails_cleanly(cause, save("a.png", photo()), "-m", model)


@pytest.mark.parametrize(
    "damage",
    [
        lambda whole: b"",
        lambda whole: whole[:40],
        lambda whole: whole[:-1],
        lambda whole: struct.pack("<Q", 2**63) + whole[8:],
        lambda whole: whole.replace(b"[0, 144]", b"[-4,140]"),
        lambda whole: whole.replace(b"__metadata__", b"__something_"),
    ],
)
def test_damaged_model(damage):
    model = write_safetensors("m.safetensors", random_tensors((3, 3), (4, 1)), model_metadata())
    model.write_bytes(damage(model.read_bytes()))
    assert_fails_cleanly("model m.safetensors: ", save("a.png", photo()), "-m", model)
