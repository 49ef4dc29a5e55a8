import functools
import importlib.util
import os
import shutil
import subprocess

import pytest
from support import NO_DRIVER, SAMPLE, SHARED, srcnn


def unavailable(what):
    """CI sets SRCNN_NO_SKIPS, so that nothing there goes untested unnoticed."""
    (pytest.fail if os.environ.get("SRCNN_NO_SKIPS") else pytest.skip)(f"needs {what}")


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def shared():
    if not SHARED.is_dir():
        unavailable(f"the test sets in {SHARED}")
    return SHARED


@pytest.fixture(scope="session")
def reference(shared):
    """An implementation in numpy, written apart from the product."""
    spec = importlib.util.spec_from_file_location("reference", shared / "reference/reference.py")
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


@pytest.fixture(scope="session")
def tool():
    return lambda name: shutil.which(name) or unavailable(name)


@functools.cache
def missing_opengl(backend):
    options = ["-o", "-", "-m", "bicubic", "-s", 1, "--backend", backend]
    done = srcnn(SAMPLE, *options, status=None)
    return done.stderr if "see --list-devices" in done.stderr else None


def checked(backend):
    if missing_opengl(backend):
        unavailable(f"OpenGL: {missing_opengl(backend)}")
    return backend


@pytest.fixture(params=["compute", "fragment"])
def gl_backend(request):
    return checked(request.param)


@pytest.fixture(params=["cpu", "compute", "fragment"])
def backend(request):
    return checked(request.param)


@pytest.fixture(scope="session")
def display(tool):
    """The environment for a virtual X server, with EGL hidden so that GLFW must do the work."""
    reader, writer = os.pipe()
    arguments = [tool("Xvfb"), "-displayfd", str(writer), "-nolisten", "tcp", "-noreset"]
    with subprocess.Popen(arguments, pass_fds=[writer], stderr=subprocess.DEVNULL) as server:
        os.close(writer)
        with os.fdopen(reader) as announcement:
            number = announcement.readline().strip()
        # Mesa's GLX driver leaks when it is unloaded.
        yield {"DISPLAY": f":{number}", "LSAN_OPTIONS": "detect_leaks=0"} | NO_DRIVER
        server.terminate()
