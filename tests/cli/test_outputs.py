"""What an output may replace, and what it must leave as it was."""

import contextlib
import json
import os
import re
import resource
import subprocess
from pathlib import Path

import numpy as np
import pytest
from handmade import y4m
from marks import with_each_kind_of_draft
from support import (
    SIMPLE_FILE_SYSTEM,
    command,
    environment,
    exif_with,
    files_here,
    json_lines,
    photo,
    pixels,
    save,
    srcnn,
)


@pytest.fixture(autouse=True)
def source(in_empty_folder):
    return save("a.png", photo())


@pytest.fixture
def result(source):
    return srcnn(source, "-o", "-", "--cpu").stdout


def shell(redirections):
    """A prefix that runs the program with those."""
    return ["sh", "-c", f'exec "$@" {redirections}', "-"]


def statuses(done):
    return {line["input"]: line["status"] for line in json_lines(done)}


def video(width, height, frames=1):
    return y4m("Cmono", [[np.zeros((height, width))]] * frames)


@pytest.mark.parametrize("closed", ["2>&-", ">&- 2>&-"])
def test_messages_stay_out_of_a_file_when_standard_error_is_closed(source, result, closed):
    srcnn("-", "-o", "b.png", "-v", "--cpu", input=source.read_bytes(), prefix=shell(closed))
    assert Path("b.png").read_bytes() == result


@pytest.mark.threads
def test_a_folder_run_with_every_stream_closed(result):
    Path("in").mkdir()
    for index in range(30):
        save(f"in/{index}.png", photo())
    srcnn("in", "-v", "--cpu", "-j", 4, prefix=shell("<&- >&- 2>&-"))
    assert [path.read_bytes() for path in Path("in_x2").iterdir()] == [result] * 30


@pytest.mark.parametrize(
    ("arguments", "closed"),
    [
        ("- -o b.png", "<&-"),
        ("a.png -o -", ">&-"),
        ("a.png -o /dev/stdout", ">&-"),
        ("a.png -o /dev/fd/3", "3>&-"),
        ("a.png -o /dev/null --json", ">&-"),
    ],
)
def test_using_a_closed_descriptor_fails(source, arguments, closed):
    before = source.read_bytes()
    srcnn(*arguments.split(), "--cpu", prefix=shell(closed), status=1)
    assert (files_here(), source.read_bytes()) == (["a.png"], before)


@pytest.mark.parametrize(
    ("output", "redirections"), [("-", ">b.png 2>&1"), ("/dev/stderr", "2>b.png")]
)
def test_messages_stay_out_of_a_result_that_shares_their_stream(result, output, redirections):
    srcnn("a.png", "-o", output, "-v", "--cpu", prefix=shell(redirections))
    assert Path("b.png").read_bytes() == result


@pytest.mark.parametrize("output", ["/dev/fd/1", "/dev/fd/3"])
def test_json_stays_out_of_the_result(output):
    said = srcnn("a.png", "-o", output, "--json", prefix=shell("3>&1"), status=2).stderr
    assert "cannot share" in said


@pytest.mark.parametrize("output", ["-", "/dev/stdout", "/dev/fd/3", "/dev/./fd/1", "link.png"])
def test_a_log_is_added_to(result, output):
    os.symlink("/dev/stdout", "link.png")
    Path("log").write_text("earlier")
    srcnn("a.png", "-o", output, "--cpu", prefix=shell(">>log 3>&1"))
    assert Path("log").read_bytes() == b"earlier" + result


def test_a_descriptor_is_written_from_where_it_stands(result):
    with open("log", "wb", 0) as log:
        log.write(b"before")
        srcnn("a.png", "-o", f"/dev/fd/{log.fileno()}", "--cpu", pass_fds=[log.fileno()])
        log.write(b"after")
    assert Path("log").read_bytes() == b"before" + result + b"after"


@pytest.mark.parametrize("size", [(48, 31), (32, 48), (24, 16), None])
def test_an_input_named_like_a_result_is_kept(size):
    other = Path("a_x2.png")
    if size:
        save(other, photo(*size))
    else:
        other.write_text("notes")
    before = other.read_bytes()
    done = srcnn("a.png", other, "--overwrite", "--cpu", "--json", status=1)
    assert "a_x2.png: it is an input, and no earlier result, which would be 48x32" in done.stderr
    assert statuses(done) == {"a.png": "failed", "a_x2.png": "skipped"}
    assert other.read_bytes() == before


def test_an_earlier_result_is_made_again_and_is_said_to_be_passed_over(result):
    save("a_x2.png", 0 * photo(48, 32))
    done = srcnn("a.png", "a_x2.png", "--overwrite", "--cpu", "--json")
    assert Path("a_x2.png").read_bytes() == result
    assert "a_x2.png: warning: passed over" in done.stderr
    [line] = [line for line in json_lines(done) if line["input"] == "a_x2.png"]
    assert (line["status"], line["output"], len(line["warnings"])) == ("skipped", None, 1)


def test_one_shard_tells_of_an_input_that_is_passed_over():
    save("a_x2.png", photo(48, 32))
    arguments = ["a.png", "a_x2.png", "--skip-existing", "--cpu", "--json", "--shard"]
    told = [name for i in (1, 2, 3) for name in statuses(srcnn(*arguments, f"{i}/3"))]
    assert sorted(told) == ["a.png", "a_x2.png"]


def test_an_earlier_result_is_known_by_its_upright_size():
    save("b.jpg", photo(), exif=exif_with(6))
    for _ in range(2):
        srcnn(*Path().glob("b*"), "--overwrite", "--cpu")
    save("b_x2.jpg", photo(48, 32))
    srcnn("b.jpg", "b_x2.jpg", "--overwrite", "--cpu", status=1)


@pytest.mark.parametrize(("side", "status"), [(8, 0), (6, 1)])
def test_a_video_too_replaces_only_an_input_of_its_size(side, status):
    Path("v.y4m").write_bytes(video(4, 4))
    Path("v_x2.y4m").write_bytes(video(side, side, frames=3))
    srcnn("v.y4m", "v_x2.y4m", "--overwrite", "--cpu", status=status)
    assert Path("v_x2.y4m").read_bytes().count(b"FRAME") == (3 if status else 1)


def attributes(path):
    found, extended = os.stat(path), {}
    with contextlib.suppress(OSError):
        extended = {name: os.getxattr(path, name) for name in os.listxattr(path)}
    return found.st_uid, found.st_gid, found.st_mode, extended


def test_a_replaced_file_keeps_whatever_this_system_let_it_have(result):
    earlier = Path("b.png")
    earlier.write_text("earlier")
    earlier.chmod(0o660)
    with contextlib.suppress(OSError):
        os.setxattr(earlier, "user.rating", b"five\0stars")
    with contextlib.suppress(OSError):
        os.chown(earlier, 1234, 5678)
    before = attributes(earlier)
    srcnn("a.png", "-o", earlier, "--cpu")
    assert (attributes(earlier), earlier.read_bytes()) == (before, result)


def test_extended_attributes_are_kept_unless_refused_or_about_the_old_bytes():
    Path("b.png").write_text("earlier")
    names = "user.rating trusted.mark security.ima system.posix_acl_access"
    env = SIMPLE_FILE_SYSTEM | {"FILE_ATTRIBUTES": names}
    said = srcnn("a.png", "-o", "b.png", "--cpu", env=env).stderr
    kept = re.findall(r"\[attribute\] (.*)=\1\n", said)
    assert kept == ["user.rating", "system.posix_acl_access"]


@with_each_kind_of_draft
@pytest.mark.parametrize("options", ["", "--skip-existing", "--overwrite", "-o a_x2.png"])
def test_a_dangling_link_is_followed(result, options, env):
    Path("store").mkdir()
    os.symlink("store/next", "a_x2.png")
    os.symlink("end.png", "store/next")
    srcnn("a.png", "--cpu", *options.split(), env=env)
    assert Path("a_x2.png").is_symlink() and Path("store/next").is_symlink()
    assert Path("store/end.png").read_bytes() == result


@pytest.mark.parametrize(("target", "cause"), [("b.png", "levels"), ("no/c.png", "No such")])
def test_a_link_that_leads_nowhere_is_left(target, cause):
    os.symlink(target, "b.png")
    assert cause in srcnn("a.png", "-o", "b.png", "--cpu", status=1).stderr
    assert os.readlink("b.png") == target


@pytest.mark.parametrize("kind", ["hard", "soft", "dangling", "to the other"])
def test_outputs_that_are_links_to_one_file_collide(kind):
    save("b.png", photo())
    if kind in ("hard", "soft"):
        Path("one.png").write_text("earlier")
    if kind == "hard":
        os.link("one.png", "a_x2.png")
        os.link("one.png", "b_x2.png")
    elif kind == "to the other":
        os.symlink("b_x2.png", "a_x2.png")
    else:
        os.symlink("one.png", "a_x2.png")
        os.symlink("./one.png", "b_x2.png")
    before = files_here()
    said = srcnn("a.png", "b.png", "--overwrite", "--cpu", status=2).stderr
    assert "a_x2.png and b_x2.png are linked" in said
    assert files_here() == before


def test_linked_outputs_that_are_skipped_do_not_collide():
    save("b.png", photo())
    os.link(save("a_x2.png", photo()), "b_x2.png")
    done = srcnn("a.png", "b.png", "--skip-existing", "--cpu", "--json")
    assert statuses(done) == {"a.png": "skipped", "b.png": "skipped"}


@with_each_kind_of_draft
@pytest.mark.parametrize("arguments", ["a.png", "a.png -o a_x2.png", "a.png a_x2.png"])
def test_an_empty_file_is_not_done(result, arguments, env):
    Path("a_x2.png").touch()
    srcnn(*arguments.split(), "--skip-existing", "--cpu", env=env)
    assert Path("a_x2.png").read_bytes() == result


def test_an_empty_picture_of_differences_is_not_done():
    Path("d.png").touch()
    srcnn("compare", "a.png", "a.png", "--diff", "d.png", "--skip-existing")
    assert pixels("d.png").shape == (16, 24, 3)


@pytest.mark.parametrize("options", [[], ["-o", "a_x2.png"]])
def test_a_named_pipe_is_skipped_and_not_waited_for(options):
    os.mkfifo("a_x2.png")
    done = srcnn("a.png", *options, "--skip-existing", "--cpu", "--json", timeout=60)
    assert statuses(done) == {"a.png": "skipped"}


def test_standard_output_is_never_skipped(result):
    assert srcnn("a.png", "-o", "/dev/stdout", "--skip-existing", "--cpu").stdout == result


@with_each_kind_of_draft
@pytest.mark.parametrize("was_empty", [False, True])
@pytest.mark.parametrize("sent", [0, 3_000_000], ids=["before it is opened", "while it is written"])
def test_a_file_that_another_run_finishes_meanwhile_is_skipped(sent, was_empty, env):
    """The input is a pipe, so the run stands still where the test wants it."""
    os.mkfifo("v.y4m")
    theirs, whole = Path("v_x1.y4m"), video(1000, 1000, frames=4)
    if was_empty:
        theirs.touch()
    arguments = command("v.y4m", "-s", 1, "--skip-existing", "--cpu", "--json")
    with subprocess.Popen(arguments, stdout=subprocess.PIPE, env=environment(env)) as child:
        with contextlib.suppress(BrokenPipeError), open("v.y4m", "wb") as pipe:
            pipe.write(whole[:sent])
            theirs.write_text("theirs")
            pipe.write(whole[sent:])
        assert (json.load(child.stdout)["status"], child.wait()) == ("skipped", 0)
    assert theirs.read_text() == "theirs"
    assert files_here() == ["a.png", "v.y4m", "v_x1.y4m"]


@pytest.mark.slow
@pytest.mark.parametrize("limit", [12, 64])
def test_files_wait_for_descriptors(limit):
    def lower_limit():
        resource.setrlimit(resource.RLIMIT_NOFILE, (limit, limit))

    Path("in").mkdir()
    for index in range(80):
        os.link("a.png", f"in/{index}.png")
    srcnn("in", "--cpu", "-j", 64, "-s", 4, preexec_fn=lower_limit)
    assert len(files_here("in_x4")) == 80


@pytest.mark.parametrize("name", ["x.pdf", "x.SVG", "x.mp4", "x.avi", "x.zip"])
def test_a_folder_named_like_a_file_is_remarked_on(name):
    assert f"{name} will be a folder" in srcnn("a.png", "-o", name, "--cpu").stderr
    assert files_here(name) == ["a.png"]
    assert "folder" not in srcnn("a.png", "-o", name, "--cpu", "--overwrite").stderr


def test_a_folders_results_are_a_folder_whatever_its_name():
    assert "x.png will be a folder" in srcnn(".", "-o", "x.png", "--cpu").stderr


@pytest.mark.parametrize("name", ["x.pdf/", "large", "2024.06", "v1.final"])
def test_other_folders_are_not_remarked_on(name):
    assert "folder" not in srcnn("a.png", "-o", name, "--cpu").stderr


@pytest.mark.parametrize("name", ["scan.264", "a.ts", "a.mp4"])
def test_a_picture_with_a_videos_extension_is_a_picture(name):
    os.mkdir("in")
    os.rename("a.png", f"in/{name}")
    srcnn("in", "--cpu")
    srcnn("in", "--cpu", "-f", "bmp")
    srcnn(f"in/{name}", "--cpu")
    assert files_here("in_x2") == [name, f"{name}.bmp"]
    assert Path(f"in_x2/{name}").read_bytes() == Path(f"in/{name}_x2.png").read_bytes()
