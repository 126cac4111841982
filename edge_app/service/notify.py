"""Telling systemd how the service is doing, by the datagram protocol of sd_notify(3)."""

import logging
import os
import socket

logger = logging.getLogger(__name__)


def notify(**fields: object) -> None:
    """Send assignments such as `READY=1`. Does nothing outside systemd, and never blocks."""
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
