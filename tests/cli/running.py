"""Running a command line in this process, which costs far less than starting one."""

import io
import json
import sys
from contextlib import redirect_stderr, redirect_stdout
from typing import NamedTuple
from unittest.mock import patch

import pytest


class Printed(NamedTuple):
    out: str
    err: str

    def objects(self):
        return [json.loads(line) for line in self.out.splitlines()]


def run(main, *arguments, status=0):
    out, err = io.StringIO(), io.StringIO()
    with (
        patch.object(sys, "argv", ["command", *map(str, arguments)]),
        redirect_stdout(out),
        redirect_stderr(err),
        pytest.raises(SystemExit) as stop,
    ):
        main()
    assert stop.value.code == status, out.getvalue() + err.getvalue()
    return Printed(out.getvalue(), err.getvalue())


def endgrain(*arguments, status=0):
    from edge_app.cli.main import main

    return run(main, *arguments, status=status)


def identify(*arguments, status=0):
    return endgrain("identify", *arguments, status=status)
