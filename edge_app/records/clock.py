"""Whether the system clock is synchronised. A Pi has no clock battery and may boot with a date in the past."""

import subprocess
import time
from functools import lru_cache
from pathlib import Path

SYSTEMD = Path("/run/systemd")
RECHECK_SECONDS = 60


def clock_synchronised() -> bool | None:
    """Ask systemd, since the service's sandbox blocks `adjtimex`. Returns None where the system does not say."""
    if (SYSTEMD / "timesync/synchronized").exists():
        return True
    return _ask_timedatectl(time.monotonic() // RECHECK_SECONDS) if (SYSTEMD / "system").exists() else None


@lru_cache(maxsize=1)
def _ask_timedatectl(_period: float) -> bool | None:
    """Ask about chrony or ntpd, which leave no marker file. The answer is cached until `_period` changes."""
    command = ["timedatectl", "show", "--property=NTPSynchronized", "--value"]
    try:
        answer = subprocess.run(command, capture_output=True, timeout=1, stdin=subprocess.DEVNULL).stdout
    except (OSError, subprocess.TimeoutExpired):
        return None
    return {b"yes": True, b"no": False}.get(answer.strip())
