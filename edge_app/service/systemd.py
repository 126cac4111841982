"""What the service tells systemd: log lines for the journal, its status, and signs of life for the watchdog."""

import logging
import os
import socket

from edge_app.text import printable

_PRIORITIES = {logging.INFO: 6, logging.WARNING: 4}
_ERROR = 3

logger = logging.getLogger(__name__)


class _OneLine(logging.Formatter):
    """Keeps a record to one line, so that a file or declared name cannot forge another or send escape codes."""

    def format(self, record: logging.LogRecord) -> str:
        line = printable(super().format(record)).replace("\n", " | ")
        if "JOURNAL_STREAM" in os.environ:
            return f"<{_PRIORITIES.get(record.levelno, _ERROR)}>{line}"
        return f"{self.formatTime(record, '%H:%M:%S')} {line}"


def start_journal() -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(_OneLine())
    logging.basicConfig(level=logging.INFO, handlers=[handler])


def notify(**fields: object) -> None:
    """Send assignments such as `READY=1` by sd_notify(3). Does nothing outside systemd, and never blocks."""
    address = os.environ.get("NOTIFY_SOCKET")
    if not address:
        return
    # A newline in a value, such as a file name in a status, would begin another assignment.
    message = "\n".join(f"{name}={' '.join(str(value).split())}" for name, value in fields.items())
    try:
        with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM | socket.SOCK_NONBLOCK) as channel:
            channel.sendto(message.encode(errors="replace"), "\0" + address[1:] if address[0] == "@" else address)
    except OSError as error:
        logger.warning("cannot notify systemd: %s", error)


def watchdog_seconds() -> float | None:
    """How long systemd waits for a sign of life from this process, if it does."""
    if os.environ.get("WATCHDOG_PID", str(os.getpid())) != str(os.getpid()):
        return None
    return int(os.environ.get("WATCHDOG_USEC", "0")) / 1e6 or None
