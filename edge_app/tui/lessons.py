"""The demo's three consignments."""

from dataclasses import dataclass

from edge_app.cameras.simulated import NEW_TREE, SimulatedCamera
from edge_app.records.entries import Consignment
from edge_app.taxonomy.declared import Declaration
from edge_app.text import Message

CAUTION = Message("This is simulated wood. Nothing is kept, and nothing here shows how well real wood is identified.")


@dataclass(frozen=True)
class Lesson:
    title: Message
    story: Message
    papers: Consignment
    boards: tuple[str, ...]
    """What the wood really is."""

    def place(self, camera: SimulatedCamera, board: int) -> None:
        """Put a board, counted from 0, under the microscope. Each is of a tree that the bank has not seen."""
        camera.place(self.boards[board % len(self.boards)], NEW_TREE + board)


LESSONS = (
    Lesson(
        Message("An honest consignment"),
        Message("The papers say European beech, and that is what is in the container."),
        Consignment("DEMO-1", declaration=Declaration(("Fagus sylvatica",), ("France",), "sawn wood")),
        ("Fagus sylvatica", "Fagus sylvatica"),
    ),
    Lesson(
        Message("A false declaration"),
        Message("The papers say andiroba, which needs no permit. Protected mahogany is hidden behind the first board."),
        Consignment("DEMO-2", declaration=Declaration(("Carapa guianensis",), ("Peru",), "sawn wood")),
        ("Carapa guianensis", "Swietenia macrophylla"),
    ),
    Lesson(
        Message("An unknown wood"),
        Message("The papers say iroko, but this wood is not in the bank at all. The station must not guess a name."),
        Consignment("DEMO-3", declaration=Declaration(("Milicia excelsa",), ("Ghana",), "logs")),
        ("Ochroma pyramidale",),
    ),
)
