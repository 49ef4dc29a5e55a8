"""Many files in one run."""

import os
import shutil
import signal
import subprocess
import time
from pathlib import Path

import pytest
from marks import with_each_kind_of_draft
from support import (
    PROGRAM,
    allow_ctrl_c,
    command,
    environment,
    files_here,
    find_tool,
    json_lines,
    photo,
    pixels,
    save,
    srcnn,
    without_root_powers,
)

pytestmark = pytest.mark.threads

PICTURES = [
    "-dash.png",
    ".hidden.png",
    "B.JPG",
    "a.jpg",
    "line\nbreak.png",
    "no extension",
    "one/two/deep.bmp",
    "one/with space.png",
    "quo\"te's\\.png",
    "кот 猫.png",
    os.fsdecode(b"latin\xe9.png"),
]


def make_pictures(folder, names, size=(12, 8)):
    for index, name in enumerate(names):
        path = Path(folder, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        save(path, photo(*size) ^ (index % 256), format=None if path.suffix else "PNG")


def numbered(count):
    return [f"{index % 3}/{index}.png" for index in range(count)]


def contents(folder):
    return {name: Path(folder, name).read_bytes() for name in files_here(folder)}


def test_a_messy_tree():
    make_pictures("in", PICTURES)
    Path("in/.DS_Store").write_bytes(b"\0\0\0\1Bud1" + bytes(99))
    Path("in/._a.jpg").write_bytes(b"\0\5\x16\7\0\2\0\0Mac OS X" + bytes(99))
    Path("in/Thumbs.db").write_bytes(b"\xd0\xcf\x11\xe0" + bytes(99))
    Path("in/notes.txt").write_text("BMW P1 tour")
    Path("in/raw.NEF").write_bytes(b"MM\0*" + bytes(99))
    Path("in/corrupt.jpg").write_bytes(Path("in/a.jpg").read_bytes()[:-30])
    os.symlink("..", "in/one/loop")
    os.symlink("self.png", "in/self.png")
    os.mkfifo("in/pipe.png")

    done = srcnn("in", "-r", "-o", "out", "--cpu", "--json", "-j", 4, status=1)
    assert files_here("out") == sorted(PICTURES)
    assert all(pixels(Path("out", name)).shape == (16, 24, 3) for name in PICTURES)
    lines = {line["input"]: line for line in json_lines(done)}
    assert len(lines) == len(PICTURES) + 1
    assert "in/latin\ufffd.png" in lines and "in/line\nbreak.png" in lines
    assert lines["in/a.jpg"] | {"seconds": 0} == {
        "input": "in/a.jpg",
        "output": "out/a.jpg",
        "status": "ok",
        "error": None,
        "warnings": [],
        "width": 24,
        "height": 16,
        "model": "srcnn",
        "backend": "cpu",
        "denoised": True,
        "seconds": 0,
    }
    assert lines["in/corrupt.jpg"]["status"] == "failed"
    assert "cut off" in lines["in/corrupt.jpg"]["error"]
    assert "11 done, 0 skipped, 1 failed" in done.stderr
    assert done.stderr.splitlines()[-1].startswith("srcnn: failed: in/corrupt.jpg")
    assert len(done.stderr.splitlines()) == 3


@pytest.mark.parametrize(
    ("folder", "spelling"), [(".", "in"), (".", "in//"), ("in", "."), ("in/sub", "..")]
)
def test_the_default_folder_is_beside_the_input(folder, spelling):
    make_pictures("in", ["a.png", "b.gif", "sub/c.png"])
    srcnn(spelling, "-s", 3, "--cpu", cwd=folder)
    assert files_here("in_x3") == ["a.png", "b.png"]


def test_a_folder_without_pictures_says_so():
    make_pictures("in", ["sub/a.png"])
    assert "-r looks in subfolders" in srcnn("in", "--cpu").stderr


def test_an_unreadable_folder_is_a_failure():
    make_pictures("in", ["a.png", "locked/b.png"])
    Path("in/locked").chmod(0)
    done = srcnn("in", "-r", "--cpu", prefix=without_root_powers(), status=1)
    assert "Permission denied" in done.stderr
    assert files_here("in_x2") == ["a.png"]


@pytest.mark.parametrize("shard", ["1/1", "1/2", "2/2"])
def test_a_collision_stops_every_shard_before_any_work(shard):
    make_pictures("in", ["a.jpg", "a.png", "b.png"])
    said = srcnn("in", "-o", "out", "-f", "png", "--shard", shard, "--overwrite", status=2).stderr
    assert "in/a.jpg and in/a.png would both be written to out/a.png" in said
    assert not Path("out").exists()


def test_an_input_given_twice_is_done_once():
    make_pictures(".", ["a.png"])
    assert len(json_lines(srcnn("a.png", "./a.png", "-o", "out/", "--cpu", "--json"))) == 1


def test_originals_are_replaced_only_on_request():
    make_pictures("thumbs", ["a.png", "b.png"])
    make_pictures("originals", ["a.png"], size=(50, 50))
    before = contents("originals")
    srcnn("thumbs/", "-o", "originals/", "--cpu", status=1)
    assert contents("originals")["a.png"] == before["a.png"]
    done = srcnn("thumbs/", "-o", "originals/", "--cpu", "--skip-existing", "--json")
    assert [line["status"] for line in json_lines(done)] == ["skipped"] * 2
    srcnn("thumbs/", "-o", "originals/", "--cpu", "--overwrite")
    assert pixels("originals/a.png").shape == (16, 24, 3)


def test_an_output_folder_inside_the_input_is_not_read():
    make_pictures("in", ["a.png", "out/stranger.png"])
    for _ in range(2):
        srcnn("in", "-r", "-o", "in/out", "--cpu", "--overwrite")
    assert files_here("in") == ["a.png", "out/a.png", "out/stranger.png"]


def test_a_rerun_over_its_own_results_makes_no_more():
    make_pictures(".", ["a.jpg", "b.png"])
    for _ in range(3):
        srcnn(*files_here(), "--cpu", "--overwrite")
    assert files_here() == ["a.jpg", "a_x2.jpg", "b.png", "b_x2.png"]


@pytest.mark.parametrize("shard", ["1/1", "1/2", "2/2"])
@pytest.mark.parametrize("output", ["in", "link", "links", "."])
def test_no_input_is_overwritten(output, shard):
    make_pictures("in", ["a.png", "b.png", "in/a.png"])
    os.symlink("in", "link")
    os.mkdir("links")
    os.symlink("../in/b.png", "links/a.png")
    os.link("in/a.png", "links/b.png")
    before = contents("in")
    srcnn("in", "-r", "-o", output, "--overwrite", "--cpu", "--shard", shard, status=None)
    assert contents("in") == before


@with_each_kind_of_draft
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_an_interrupted_run_resumes_to_the_same_bytes(number, env):
    make_pictures("in", numbered(6))
    os.mkfifo("stalled.y4m")  # holds one output open, and the run unfinished
    srcnn("in", "-r", "-o", "unbroken", "--cpu")
    arguments = command("stalled.y4m", "in", "-r", "-o", "out", "--cpu", "-j", 3)
    options = {"env": environment(env), "preexec_fn": allow_ctrl_c}
    with subprocess.Popen(arguments, **options) as child, open("stalled.y4m", "wb", 0) as video:
        video.write(b"YUV4MPEG2 W2 H2\n")
        while len(list(Path().glob("out/*/*.png"))) < 2 and child.poll() is None:
            time.sleep(0.005)
        child.send_signal(number)
        assert child.wait(30) == -number
    if number == signal.SIGKILL and env:
        for draft in Path("out").rglob(".srcnn-draft-*"):
            draft.unlink()
    assert contents("out").items() <= contents("unbroken").items()
    srcnn("in", "-r", "-o", "out", "--cpu", "--skip-existing")
    assert contents("out") == contents("unbroken")


def test_shards_are_disjoint_complete_and_depend_on_the_relative_path_alone():
    make_pictures("in", numbered(60))
    for shard in (1, 2, 3):
        srcnn("in", "-r", "-o", shard, "--shard", f"{shard}/3", "--cpu")
    shares = [files_here(shard) for shard in "123"]
    assert sorted(name for share in shares for name in share) == files_here("in")
    assert min(map(len, shares)) >= 10
    shutil.move("in", "elsewhere")
    Path("elsewhere", shares[0][0]).unlink()
    srcnn(Path("elsewhere").resolve(), "-r", "-o", "again", "--shard", "2/3", "--cpu")
    assert files_here("again") == shares[1]


def test_the_gnu_parallel_recipe():
    make_pictures("photos", numbered(12))
    job = [PROGRAM, "photos", "-r", "-o", "large", "--skip-existing", "--shard", "{}/4", "--cpu"]
    recipe = [find_tool("parallel"), "--quote", "-j", "4", "--sshlogin", ":", *job, ":::", *"1234"]
    subprocess.run(recipe, check=True, env=environment({"PARALLEL_HOME": os.getcwd()}))
    srcnn("photos", "-r", "-o", "alone", "--cpu")
    assert contents("large") == contents("alone")


@pytest.mark.full
def test_every_format_at_once():
    names = [
        f"{i}.{e}" for i in range(4) for e in ("jpg", "png", "webp", "tif", "bmp", "tga", "gif")
    ]
    make_pictures("in", [f"{index}-{name}" for index, name in enumerate(names)], size=(40, 30))
    for threads in (1, 6):
        srcnn("in", "-o", threads, "-s", 2.5, "--cpu", "-j", threads)
    assert len(contents("1")) == len(names)
    assert contents("1") == contents("6")
