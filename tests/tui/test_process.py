"""The real command on a real pseudo-terminal."""

import fcntl
import os
import select
import signal
import struct
import subprocess
import sys
import termios
import time
from contextlib import contextmanager, suppress

import pytest

from edge_app.config import station_home
from edge_app.errors import UsageError
from edge_app.station.live import LiveStation
from edge_app.tui.launch import open_console

WHERE_IS_THE_CURSOR = b"\x1b[6n"
LEAVE_SCREEN = b"\x1b[?1049l"


@contextmanager
def running(*arguments, prelude="pass", size=(24, 80), kind="tmux-256color"):
    """The terminal is not the process's controlling one, so closing it sends no hang-up signal."""
    near, far = os.openpty()
    fcntl.ioctl(far, termios.TIOCSWINSZ, struct.pack("4H", *size, 0, 0))
    command = [sys.executable, "-c", f"{prelude}; from edge_app.cli.main import main; main()", *arguments]
    environment = os.environ | {"TERM": kind}
    process = subprocess.Popen(command, stdin=far, stdout=far, stderr=far, env=environment, start_new_session=True)
    os.close(far)
    try:
        with os.fdopen(near, "r+b", buffering=0) as terminal:
            yield process, terminal
    finally:
        process.kill()
        process.wait()


def read_until(terminal, wanted):
    seen, deadline = b"", time.monotonic() + 90
    while wanted not in seen and time.monotonic() < deadline:
        if select.select([terminal], [], [], 0.1)[0]:
            with suppress(OSError):
                seen += terminal.read(65536)
                continue
            break
    assert wanted in seen, seen[-3000:]


def test_a_dropped_link_ends_the_console_and_frees_the_camera():
    with running("--camera", "simulated") as (process, terminal):
        read_until(terminal, b"Set up this station")
        terminal.close()
        assert process.wait(60) == 128 + signal.SIGHUP
    with LiveStation(station_home(), "simulated") as station:
        assert station.capture().saved


def test_so_does_a_link_that_only_falls_silent_and_the_demo_leaves_nothing(tmp_path, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    with running("demo", prelude="from edge_app.tui import connection; connection.STALL_SECONDS = 1") as (
        process,
        terminal,
    ):
        read_until(terminal, WHERE_IS_THE_CURSOR)
        assert list(tmp_path.glob("endgrain-demo-*"))
        terminal.write(b"\x1b[1;1R")  # its first answer and its last
        assert process.wait(60) == 128 + signal.SIGHUP
    assert not list(tmp_path.glob("endgrain-demo-*"))


def test_it_runs_on_a_serial_line_and_restores_the_terminal_when_told_to_stop():
    with running("--camera", "simulated", "--language", "pt", size=(0, 0), kind="xterm-256color") as (
        process,
        terminal,
    ):
        read_until(terminal, b"Sair")
        process.terminate()
        read_until(terminal, LEAVE_SCREEN)
        assert process.wait(60) == 0


def test_without_a_terminal_the_console_says_what_to_use(home):
    with pytest.raises(UsageError, match="endgrain identify"):
        open_console(home, camera="simulated")
    assert not home.exists()
