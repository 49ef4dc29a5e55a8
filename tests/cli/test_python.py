"""The Python package, against the command line."""

import importlib
import pickle
import re
import subprocess
import sys
import textwrap
from pathlib import Path

import numpy as np
import pytest
from handmade import deep_pnm
from PIL import Image
from support import (
    BUILD,
    NO_DRIVER,
    ROOT,
    difference,
    disc,
    environment,
    model_metadata,
    photo,
    random_tensors,
    save,
    srcnn,
    srgb_profile,
    upscale,
    write_safetensors,
)

pytestmark = pytest.mark.slow

PHOTO = photo().astype(np.uint8)
PRELUDE = """
import multiprocessing, os, threading
import numpy as np, srcnn
picture = np.random.default_rng(0).integers(0, 256, (16, 24, 3), np.uint8)
"""


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """The package's files as a wheel would hold them, with this build's library."""
    folder = tmp_path_factory.mktemp("site")
    install = ["cmake", "--install", BUILD, "--component", "python", "--prefix", folder]
    subprocess.check_output(install)
    return folder


@pytest.fixture(scope="module")
def package(site):
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(site)
        return importlib.import_module("srcnn")


@pytest.fixture(scope="module")
def upscaler(package):
    with package.Upscaler(backend="cpu") as opened:
        yield opened


@pytest.fixture
def program(site):
    """Runs code in a process of its own, which must end well and in silence."""

    def run(code, env=None):
        done = subprocess.run(
            [sys.executable, "-c", PRELUDE + textwrap.dedent(code)],
            env=environment({"PYTHONPATH": str(site)} | (env or {})),
            capture_output=True,
            text=True,
            timeout=300,
        )
        assert (done.returncode, done.stderr) == (0, "")
        return done.stdout

    return run


@pytest.mark.parametrize(
    ("samples", "keywords", "options"),
    [
        (PHOTO, {}, ""),
        (PHOTO, {"scale": 3, "model": "best"}, "-s 3 -m best"),
        (photo(25, 15), {"scale": 1.1}, "-s 1.1"),
        (photo(9, 700), {"scale": np.float32(2.5), "model": "fast"}, "-s 2.5 -m fast"),
        (photo(mode="L"), {"size": (72, 48)}, "--width 72"),
        (PHOTO, {"wrap": True}, "--wrap"),
        (disc(), {}, ""),
        (disc()[..., [0, 3]], {}, ""),
        (disc(), {"alpha": "data"}, "--alpha data"),
    ],
)
def test_the_command_line_s_bytes(package, samples, keywords, options):
    found = package.upscale(samples.astype(np.uint8), backend="cpu", **keywords)
    assert found.dtype == np.uint8
    assert difference(found, upscale(save("a.png", samples), *options.split())) == 0


def test_deep_samples(upscaler):
    deep = (photo(mode="L") * 251).astype(">u2")
    Path("a.pgm").write_bytes(deep_pnm(deep))
    expected = upscale("a.pgm")
    found = upscaler.upscale(deep)
    assert found.dtype == np.uint16 and difference(found, expected) == 0
    floats = upscaler.upscale((deep / 65535).astype(np.float32))
    assert floats.dtype == np.float32 and difference(floats.clip(0, 1) * 65535, expected) < 0.6


def unaligned(array):
    return np.frombuffer(b"?" + array.tobytes(), array.dtype, offset=1).reshape(array.shape)


@pytest.mark.parametrize("dtype", [np.uint8, np.uint16, np.float32])
@pytest.mark.parametrize(
    "view",
    [
        lambda a: a[2:9, 3:11],
        lambda a: a[::2],
        lambda a: a[::-1],
        lambda a: a[:, ::-2],
        lambda a: a[..., ::-1],
        lambda a: a[..., 1],
        lambda a: a[..., 1:2],
        lambda a: a[None, 3],
        lambda a: a[:, 3, None],
        lambda a: a[:1].transpose(1, 0, 2),
        lambda a: a[:, :1].copy().transpose(1, 0, 2),
        lambda a: np.broadcast_to(a[0], a.shape),
        lambda a: a.astype(a.dtype.newbyteorder()),
        np.asfortranarray,
        unaligned,
    ],
)
def test_any_strides(upscaler, view, dtype):
    source = view(PHOTO.astype(dtype))
    plain = np.array(source.tolist(), dtype)
    found = upscaler.upscale(source)
    assert found.shape == (2 * source.shape[0], 2 * source.shape[1], *source.shape[2:])
    assert (found == upscaler.upscale(plain)).all() and (source == plain).all()


@pytest.mark.parametrize(
    ("mode", "options"),
    [
        *((mode, {}) for mode in ("1", "L", "LA", "P", "RGB", "RGBA")),
        ("L", {"transparency": 76}),
        ("P", {"transparency": 0}),
        ("RGB", {"transparency": (0, 255, 0)}),
    ],
)
def test_pillow_s_modes(upscaler, mode, options):
    Image.fromarray(disc().astype(np.uint8)).convert(mode).save("a.png", **options)
    with Image.open("a.png") as image:
        found = upscaler.upscale(image)
    assert "transparency" not in found.info
    assert difference(np.asarray(found), upscale("a.png", "-m", "srcnn")) == 0


def test_pillow_s_16_bits(upscaler):
    Image.fromarray((photo(mode="L") * 251).astype(np.uint16)).save("a.png")
    with Image.open("a.png") as image:
        found = upscaler.upscale(image)
    assert found.mode == "I;16" and difference(np.asarray(found), upscale("a.png")) == 0


def test_a_profile_is_kept(upscaler):
    profile = srgb_profile()
    with Image.open(save("a.png", PHOTO, icc_profile=profile)) as image:
        upscaler.upscale(image).save("b.png")
    with Image.open("b.png") as image:
        assert image.info["icc_profile"] == profile


def test_a_model_file_sets_the_scale_and_may_warn(package):
    tensors = random_tensors([3, 3], [4, 1]) | {"spare": np.zeros(1, np.float32)}
    model = write_safetensors("m.safetensors", tensors, model_metadata(scale=3))
    with pytest.warns(UserWarning, match="spare"):
        found = package.upscale(PHOTO, model=model, backend="cpu")
    assert difference(found, upscale(save("a.png", PHOTO), "-m", model)) == 0


@pytest.mark.parametrize(
    ("image", "keywords", "message"),
    [
        (PHOTO / 255, {}, "not float64"),
        (PHOTO.transpose(2, 0, 1), {}, r"not \(3, 16, 24\)"),
        (PHOTO[None], {}, "the shape must be"),
        (PHOTO[:0], {}, "sides must be from 1"),
        (Image.new("CMYK", (4, 4)), {}, "mode CMYK"),
        (Image.new("I", (4, 4), 70000), {}, "within 0 to 65535"),
        (PHOTO, {"scale": 17}, "408 pixels are more than 16 times 24"),
        (PHOTO, {"scale": 0}, "above 0"),
        (PHOTO, {"scale": float("nan")}, "above 0"),
        (PHOTO, {"size": (2**32 + 48, 32)}, "width must be from 1"),
        (PHOTO, {"size": (48, 32), "scale": 2}, "not both"),
        (PHOTO, {"alpha": "none"}, "one of cover, data"),
        (PHOTO, {"backend": "metal"}, "one of auto, "),
        (PHOTO, {"model": "bset"}, "model bset: neither a file nor one of srcnn, "),
    ],
)
def test_wrong_arguments(package, image, keywords, message):
    with pytest.raises(ValueError, match=message) as raised:
        package.upscale(image, **{"backend": "cpu"} | keywords)
    assert raised.type is package.InputError


def test_a_damaged_model_gets_the_library_s_message(package):
    Path("m.safetensors").write_bytes((ROOT / "models/srcnn-x2.safetensors").read_bytes()[:-9])
    with pytest.raises(package.InputError) as raised:
        package.Upscaler("m.safetensors")
    assert str(raised.value) in srcnn(save("a.png", PHOTO), "-m", "m.safetensors", status=1).stderr
    with pytest.raises(FileNotFoundError):
        package.Upscaler("absent.safetensors")


def test_a_missing_gpu(program):
    said = program(
        """
        print(srcnn.Upscaler().backend)
        try:
            srcnn.Upscaler(backend="gpu")
        except srcnn.DeviceError as error:
            print(error)
        """,
        env=NO_DRIVER,
    )
    assert said.startswith("cpu\n") and "OpenGL" in said


def test_a_closed_upscaler_refuses(package):
    with package.Upscaler(backend="cpu") as closed:
        closed.close()
    with pytest.raises(package.InputError, match="closed"):
        closed.upscale(PHOTO)


def test_a_pickled_upscaler_keeps_its_model(package):
    fast = package.Upscaler("fast", backend="cpu")
    assert (pickle.loads(pickle.dumps(fast)).upscale(PHOTO) == fast.upscale(PHOTO)).all()


def test_the_gil_is_released(program):
    """With no forced switches, the main thread runs again only once the worker lets go."""
    program("""
        import sys, time
        sys.setswitchinterval(1e6)
        upscaler, seen = srcnn.Upscaler(backend="cpu"), threading.Event()
        def work():
            while not seen.is_set():
                upscaler.upscale(picture)
        worker = threading.Thread(target=work)
        worker.start()
        while sys._current_frames()[worker.ident].f_code.co_name != "checked":
            time.sleep(0.001)
        seen.set()
    """)


def test_threads_share_an_upscaler_or_have_their_own(program, backend):
    model = write_safetensors("m.safetensors", random_tensors([3, 3], [4, 1]), model_metadata())
    program(f"""
        from concurrent.futures import ThreadPoolExecutor
        settings = dict(model="{model}", backend="{backend}")
        pictures = [np.roll(picture, shift, 0) for shift in range(8)]
        with ThreadPoolExecutor(4) as threads:
            shared = threads.submit(srcnn.Upscaler, **settings).result()
            expected = np.array([shared.upscale(each) for each in pictures])
            assert (list(threads.map(shared.upscale, pictures)) == expected).all()
            apart = threads.map(lambda each: srcnn.upscale(each, **settings), pictures[:3])
            assert (list(apart) == expected[:3]).all()
        assert shared.backend == "{backend}"
    """)


def test_a_child_of_fork_carries_on_though_a_thread_was_at_work(program):
    program("""
        upscaler = srcnn.Upscaler(backend="cpu", threads=2)
        expected = upscaler.upscale(picture)
        with upscaler._lock:
            if os.fork() == 0:
                os._exit(int((upscaler.upscale(picture) != expected).any()))
        assert os.wait()[1] == 0 and (upscaler.upscale(picture) == expected).all()
    """)


def test_a_child_of_fork_keeps_off_its_parent_s_opengl(program, gl_backend):
    said = program(f"""
        upscaler = srcnn.Upscaler("bicubic", backend="{gl_backend}")
        def child():
            print(srcnn.Upscaler().backend)
            try:
                upscaler.upscale(picture)
            except srcnn.DeviceError as error:
                print(error)
        multiprocessing.get_context("fork").Process(target=child).start()
    """)
    assert said.startswith("cpu\n") and "before fork()" in said


def test_the_manual_s_example(program):
    [example] = re.findall(r"```python\n(.*?)```", (ROOT / "docs/python.md").read_text(), re.S)
    Path("samples").mkdir()
    save("samples/cat.jpg", PHOTO)
    assert program(example + "print(large.shape)", env=NO_DRIVER) == "(360, 640, 3)\n"
    with Image.open("cat_x3.png") as image:
        assert image.size == (72, 48)


def test_a_wheel_in_a_fresh_environment(torch_python):
    """The environment borrows the package's dependencies, so that nothing is downloaded."""
    offline = ["--no-deps", "--no-index", "--no-cache-dir"]
    settings = ["build-type=None", "define.SRCNN_OPENGL=OFF"]
    quick = [f"--config-settings=cmake.{setting}" for setting in settings]
    torch_python("-m", "pip", "wheel", *offline, "--no-build-isolation", *quick, ROOT)
    [wheel] = Path().glob("srcnn-*-py3-none-*.whl")
    assert wheel.name.split("-")[1] in srcnn("--version").stdout.decode()
    torch_python("-m", "venv", "--without-pip", "fresh")
    borrowed = torch_python("-c", "import site; print(*site.getsitepackages(), sep='\\n')").stdout
    (next(Path("fresh").glob("lib/*/site-packages")) / "borrowed.pth").write_text(borrowed)

    def run(name, *arguments):
        return subprocess.check_output([f"fresh/bin/{name}", *arguments], text=True)

    run("python", "-m", "pip", "install", *offline, "--no-compile", "--ignore-installed", wheel)
    write_safetensors("theirs.safetensors", random_tensors([3, 3], [4, 1]), {})
    run("srcnn-import", "theirs.safetensors", "--scale", "3", "-o", "m.safetensors")
    np.save("a.npy", PHOTO)
    enlarge = "srcnn.upscale(numpy.load('a.npy'), model='m.safetensors')"
    run("python", "-c", f"import numpy, srcnn; numpy.save('b.npy', {enlarge})")
    assert difference(np.load("b.npy"), upscale(save("a.png", PHOTO), "-m", "m.safetensors")) == 0
    assert run("srcnn-train", "--help").startswith("usage: srcnn-train")
    assert "scale 2" in run("srcnn-export-mpv", "fast", "-o", "fast.glsl")
    assert next(Path("fresh").rglob("srcnn/py.typed"), None)
