"""One snapshot of how the station is doing."""

from dataclasses import dataclass
from pathlib import Path

from edge_app.cameras.state import CameraState
from edge_app.installed.sync.status import SyncStatus
from edge_app.records.log import Log, Space
from edge_app.station.banks import LoadedBank
from edge_app.station.log_state import LogState
from edge_app.text import Message

THERMOMETER = Path("/sys/class/thermal/thermal_zone0/temp")
HOT_CELSIUS = 80
"""Where a Raspberry Pi starts to slow down."""
OLD_CITES_DAYS = 3 * 365
"""The Parties meet, and amend the appendices, about every three years."""


@dataclass(frozen=True, kw_only=True)
class Status(LogState):
    """A snapshot of the station. The camera's state is of this instant, and the rest at most about a second old."""

    name: str
    camera: CameraState
    camera_name: str
    field_width_mm: float | None
    """None until the scale is calibrated."""
    bank: LoadedBank | None
    """The bank that will judge the next board."""
    bank_problem: Message | None
    """Why there is no bank, why it does not suit the camera, or why a newer one will not load."""
    bank_fits: bool
    sync: SyncStatus
    space: Space | None
    """None if the disk does not answer."""
    unprotected: bool
    """A real camera's records have no backup folder."""
    clock_synchronised: bool | None
    temperature_celsius: float | None

    @property
    def ready(self) -> bool:
        """Whether a capture would give a finding."""
        return self.camera.ok and self.bank_fits

    @property
    def problems(self) -> list[Message]:
        """Everything that someone should see to, the most pressing first."""
        cites_age = self.bank.cites_age_days if self.bank else None
        applies = (
            (not self.camera.ok, self.camera.message),
            (True, self.bank_problem),
            (not self.setup_trusted, Message("The last check failed: claims are inconclusive until one passes.")),
            (True, self.space.warning if self.space else Message("The disk for records does not answer.")),
            (self.clock_synchronised is False, Message("The clock is not synchronised: recorded times may be wrong.")),
            ((self.temperature_celsius or 0) >= HOT_CELSIUS, Message("The station is hot: give it shade and air.")),
            (self.sync.cause is not None, self.sync.message),
            (
                (cites_age or 0) > OLD_CITES_DAYS,
                Message("The CITES table is over three years old: ask for a new bank."),
            ),
            (self.unprotected, Message("The records have no backup: set backup.folder in the settings.")),
        )
        return [message for flagged, message in applies if flagged and message]


def read_space(log: Log) -> Space | None:
    try:
        return log.space()
    except OSError:
        return None


def read_temperature() -> float | None:
    try:
        return int(THERMOMETER.read_text()) / 1000
    except (OSError, ValueError):
        return None
