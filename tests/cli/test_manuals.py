"""The man page and the completions, in the programs that read them."""

import os
import pty
import re
import shlex
import subprocess
from pathlib import Path

import pytest
from support import BUILD, ROOT, find_tool, output_of, photo, save, srcnn

pytestmark = pytest.mark.slow


def options_of(*command):
    return set(re.findall(r"^ +(?:-\w,)? +(--[\w-]+)", srcnn(*command, "-h").stdout.decode(), re.M))


def bash(program, line):
    script = f"""source {shlex.quote(str(BUILD))}/srcnn.bash
        COMP_WORDS=("$@") COMP_CWORD=$(($# - 1))
        _srcnn srcnn "${{@: -1}}" "${{@: -2:1}}"
        printf '%s\\n' "${{COMPREPLY[@]}}" """
    return subprocess.check_output([program, "-c", script, "-", *line.split(" ")], text=True)


def fish(program, line):
    script = f"source {shlex.quote(str(BUILD))}/srcnn.fish; complete -C '{line}'"
    env = os.environ | {"HOME": os.path.abspath("../fish")}
    return re.sub(r"\t.*", "", subprocess.check_output([program, "-c", script], text=True, env=env))


def zsh(program, line):
    """It completes only at a terminal. The widget inserts every match, and saves the line."""
    Path("../zsh").mkdir(exist_ok=True)
    Path("../zsh/.zshrc").write_text(f"""
        fpath=({shlex.quote(str(BUILD))} $fpath); autoload compinit; compinit -u -D
        all() {{ _main_complete; compstate[insert]=all }}; zle -C all complete-word all
        zle-line-init() {{
            LBUFFER='{line}'; zle all; print -r -- $BUFFER >$ZDOTDIR/line; kill -9 $$
        }}
        zle -N zle-line-init""")
    master, terminal = pty.openpty()
    env = os.environ | {"ZDOTDIR": os.path.abspath("../zsh"), "TERM": "xterm"}
    subprocess.run(
        [program, "-d", "-i"],
        stdin=terminal,
        stdout=terminal,
        env=env,
        timeout=60,
        start_new_session=True,
    )
    os.close(master)
    os.close(terminal)
    return Path("../zsh/line").read_text()[line.rindex(" ") :]


@pytest.fixture(params=[bash, zsh, fish])
def complete(request, monkeypatch):
    Path("here").mkdir()
    monkeypatch.chdir("here")
    program = find_tool(request.param.__name__)
    return lambda line: {word.rstrip("=") for word in request.param(program, line).split()}


@pytest.mark.parametrize("command", ["", "compare", "eval", "bench"])
def test_completions_offer_the_options_of_the_help(complete, command):
    assert complete(" ".join(["srcnn", *command.split(), "--"])) == options_of(*command.split())


def test_completions_offer_commands_files_and_values(complete):
    assert complete("srcnn co") == {"compare"}
    assert complete("srcnn --denoise o") == {"on", "off"}
    save("fast.png", photo())
    assert complete("srcnn -m f") == {"fast", "fast.png"}
    assert complete("srcnn compare f") == {"fast.png"}


def test_every_value_that_is_offered_is_accepted():
    for option in ("--model", "--denoise", "--format", "--background", "--backend"):
        values = bash(find_tool("bash"), f"srcnn {option} ").split()
        assert len(values) >= 3
        for value in values:
            srcnn("missing.png", option, value, status=1)
    listed = re.findall(r"^(\w+) +\d", srcnn("--list-models").stdout.decode(), re.M)
    assert bash("bash", "srcnn -m ").split() == listed


def test_the_man_page_and_the_docs_have_the_options_of_the_help():
    every = set().union(*(options_of(*c.split()) for c in ("", "compare", "eval", "bench")))
    page = output_of("mandoc", "-W", "error", "-T", "ascii", BUILD / "srcnn.1")
    assert set(re.findall(r"--[\w-]+", re.sub(r".\x08", "", page.decode()))) == every
    for name in ("usage", "comparing", "formats", "video", "models"):
        text = re.sub(r"parallel.*? srcnn", "", (ROOT / f"docs/{name}.md").read_text())
        assert set(re.findall(r"--\w[\w-]*", text)) <= every
