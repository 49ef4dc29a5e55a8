"""What cmake --install and cpack deliver, used as another project would."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from support import BUILD, ROOT, SAMPLE, difference, output_of, pixels, save, upscale

pytestmark = pytest.mark.slow

EXAMPLE = ROOT / "docs/example"


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    """Moved after installing, as an unpacked tarball would be."""
    folder = tmp_path_factory.mktemp("installed")
    output_of("cmake", "--install", BUILD, "--prefix", folder / "first")
    return (folder / "first").rename(folder / "moved")


def assert_enlarges(program, **options):
    y, x = np.mgrid[:32, :32] - 16
    expected = upscale(save("disc.png", np.where(x * x + y * y < 100, 220, 40)), "-s", 3)
    Path("found.pgm").write_bytes(subprocess.check_output(program, **options))
    assert difference(pixels("found.pgm"), expected) <= 1


@pytest.mark.parametrize("compiler", ["cc -std=c99", "c++ -x c++"])
@pytest.mark.parametrize("static", [False, True])
def test_the_example_by_pkg_config(prefix, compiler, static):
    [package] = prefix.rglob("srcnn.pc")
    flags = output_of(
        "pkg-config", "--cflags", "--libs", *["--static"] * static, package, text=True
    )
    flags = flags.replace("-lsrcnn", "-l:libsrcnn.a" if static else "-lsrcnn").split()
    warnings = ["-Wall", "-Wextra", "-Wpedantic", "-Werror"]
    output_of(*compiler.split(), *warnings, EXAMPLE / "enlarge.c", "-o", "enlarge", *flags)
    assert_enlarges("./enlarge", env={} if static else {"LD_LIBRARY_PATH": package.parents[1]})


def test_the_example_by_find_package(prefix):
    output_of("cmake", "-S", EXAMPLE, "-B", ".", f"-DCMAKE_PREFIX_PATH={prefix}")
    output_of("cmake", "--build", ".")
    assert_enlarges("./enlarge")
    assert_enlarges("./enlarge_static")


def test_the_example_by_fetch_content():
    """From a repository made of this tree, which need not be one itself."""
    for folder in ("src", "shaders", "models"):
        shutil.copytree(ROOT / folder, Path("origin", folder))
    shutil.copy(ROOT / "CMakeLists.txt", "origin")
    git = ["git", "-c", "user.name=test", "-c", "user.email=", "-c", "core.compression=0"]
    for step in ("init -q", "add .", "commit -q --no-gpg-sign --no-verify -m all"):
        output_of(*git, *step.split(), cwd="origin")
    url = Path("origin").resolve().as_uri()
    output_of("cmake", "-S", EXAMPLE, "-B", "b", f"-DSRCNN_URL={url}", "-DCMAKE_BUILD_TYPE=Debug")
    output_of("cmake", "--build", "b", "--parallel", os.cpu_count())
    assert_enlarges("b/enlarge")
    assert_enlarges("b/enlarge_static")


@pytest.mark.parametrize(("library", "table"), [("libsrcnn.so", "-D"), ("libsrcnn.a", "-g")])
def test_a_library_exports_the_header_alone(prefix, library, table):
    declared = re.findall(r"^\w.*?(srcnn_\w+)\(", (ROOT / "src/srcnn.h").read_text(), re.M)
    listed = output_of("nm", table, "--defined-only", next(prefix.rglob(library)), text=True)
    assert sorted(re.findall(r"^\w+ \w (.*)", listed, re.M)) == sorted(declared)


def test_the_packages():
    output_of("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", os.getcwd())
    [deb], [tarball] = Path().glob("srcnn_*.deb"), Path().glob("srcnn-*.tar.gz")
    depends = output_of("dpkg-deb", "--field", deb, "Depends", text=True)
    assert all(name in depends for name in ("libglfw3", "libavformat", "libheif", "libexempi"))
    output_of("dpkg-deb", "--extract", deb, "deb")
    shutil.unpack_archive(tarball, "tar")
    assert Path("deb/usr/share/zsh/vendor-completions/_srcnn").exists()
    for root in (Path("deb/usr"), *Path("tar").iterdir()):
        assert (root / "share/man/man1/srcnn.1").exists()
        subprocess.run([root / "bin/srcnn", SAMPLE, "-o", "output.jpg", "--scale", "3"], check=True)
        assert pixels("output.jpg").shape == (900, 1353, 3)
