"""Whoever moves the wood. Under a real microscope that is the officer; under the simulated one, the console."""

from contextlib import suppress
from typing import TYPE_CHECKING, Any

from edge_app.errors import UsageError

if TYPE_CHECKING:
    from edge_app.cameras.simulated import SimulatedCamera
    from edge_app.station import Inspection
    from edge_app.tui.page import Page


class Stage:
    """The officer's own, which the console has no need to move."""

    known_block = ""

    def next_board(self) -> None: ...

    def another_spot(self) -> None: ...

    def place(self, species: str) -> None: ...

    def place_ruler(self) -> None: ...

    def restore(self) -> None:
        """Put back the board that a block or ruler displaced."""

    def lead(self, aim: "Page[Any]") -> bool:
        """Whether a lesson has taken over the screen."""
        return False

    def coach(self, inspection: "Inspection", board: int) -> str:
        """What a lesson suggests after this finding."""
        return ""


class SimulatedStage(Stage):
    known_block = "Quercus alba"

    def __init__(self, camera: "SimulatedCamera") -> None:
        self.camera = camera

    def next_board(self) -> None:
        self.camera.next_board()

    def another_spot(self) -> None:
        self.camera.move()

    def place(self, species: str) -> None:
        with suppress(UsageError):  # It cannot draw that one, so what lies there stays.
            self.camera.place(species)

    def place_ruler(self) -> None:
        self.camera.place_ruler()

    def restore(self) -> None:
        self.next_board()
