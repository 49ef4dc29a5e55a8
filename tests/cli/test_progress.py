"""What a log and a terminal are shown while the work goes on."""

import os
import pty
import re
import subprocess
import time
from pathlib import Path

import pytest
from support import all_shown, command, environment, photo, save, srcnn


@pytest.mark.threads
def test_a_log_gets_plain_lines_and_quiet_gets_none():
    Path("in").mkdir()
    for name in ("a", "b"):
        save(f"in/{name}.png", photo(12, 8))
    said = srcnn("in", "--cpu").stderr
    assert "in/a.png -> in_x2/a.png" in said and "\x1b" not in said and "\r" not in said
    assert srcnn("in", "--overwrite", "--quiet", "--cpu").stderr == ""


@pytest.mark.threads
def test_a_terminal_gets_count_rate_and_time_left():
    save("a.png", photo(12, 8))
    os.mkfifo("slow.png")
    screen, terminal = pty.openpty()
    arguments, env = command("a.png", "slow.png", "--cpu"), environment({"TERM": "xterm"})
    with subprocess.Popen(arguments, stderr=terminal, env=env), open("slow.png", "wb") as slow:
        os.close(terminal)
        time.sleep(0.5)  # the line is not shown before 0.3 s
        slow.write(Path("a.png").read_bytes())
    shown = all_shown(screen)
    assert re.search(rb"\d/2 files, [\d.]+/s, \d+:\d\d:\d\d left.*2 done", shown)


def test_long_work_shows_progress_on_a_terminal():
    """The work is made long by a reader that lets its pipe fill up."""
    source = save("a.png", photo(1200, 1000))
    screen, terminal = pty.openpty()
    arguments = command(source, "-o", "-", "-f", "ppm", "-m", "bicubic", "--cpu")
    env = environment({"TERM": "xterm"})
    with subprocess.Popen(arguments, stdout=subprocess.PIPE, stderr=terminal, env=env) as child:
        os.close(terminal)
        child.stdout.read(1)
        time.sleep(0.5)
        child.stdout.read()
    shown = all_shown(screen)
    assert re.search(rb"\] +\d+%  \d+:\d\d:\d\d left", shown)
    assert shown.endswith(b"\r\x1b[K")
