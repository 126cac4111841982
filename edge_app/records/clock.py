"""Whether the clock can be believed. A Pi has no battery for its own and may boot in the past."""

import subprocess
import time
from functools import lru_cache
from pathlib import Path

SYSTEMD = Path("/run/systemd")
RECHECK_SECONDS = 60


def clock_synchronised() -> bool | None:
    """None where the system does not say. systemd is asked because the service's sandbox blocks `adjtimex`."""
    if (SYSTEMD / "timesync/synchronized").exists():
        return True
    return _ask_timedatectl(time.monotonic() // RECHECK_SECONDS) if (SYSTEMD / "system").exists() else None


@lru_cache(maxsize=1)
def _ask_timedatectl(_period: float) -> bool | None:
    """Covers chrony and ntpd, which leave no file."""
    command = ["timedatectl", "show", "--property=NTPSynchronized", "--value"]
    try:
        answer = subprocess.run(command, capture_output=True, timeout=1, stdin=subprocess.DEVNULL).stdout
    except (OSError, subprocess.TimeoutExpired):
        return None
    return {b"yes": True, b"no": False}.get(answer.strip())
