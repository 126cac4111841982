"""What the service says on standard error, which systemd puts in the journal."""

import logging
import os

from edge_app.locale import ENGLISH
from edge_app.presentation.wording import cautions, headline
from edge_app.station import Inspection
from edge_app.text import printable

_PRIORITIES = {logging.INFO: 6, logging.WARNING: 4}
_ERROR = 3

logger = logging.getLogger(__name__)


class _OneLine(logging.Formatter):
    """A file name or a declared name cannot forge a line or send escape codes."""

    def format(self, record: logging.LogRecord) -> str:
        line = printable(super().format(record)).replace("\n", " | ")
        if "JOURNAL_STREAM" in os.environ:
            return f"<{_PRIORITIES.get(record.levelno, _ERROR)}>{line}"
        return f"{self.formatTime(record, '%H:%M:%S')} {line}"


def start_journal() -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(_OneLine())
    logging.basicConfig(level=logging.INFO, handlers=[handler])


def announce(inspection: Inspection, trigger: str) -> None:
    finding = inspection.finding
    said = " ".join(map(str, (finding.reason, *cautions(finding))))
    line = f"{headline(ENGLISH, finding)}. {said}"
    if inspection.saved:
        logger.info("specimen %d (%s): %s", inspection.specimen, trigger, line)
    else:
        logger.error("%s (%s): %s", inspection.not_saved, trigger, line)
