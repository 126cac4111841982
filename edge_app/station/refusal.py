"""A command that the station will not carry out as things stand."""

from edge_app.errors import EndgrainError
from edge_app.text import Message


class Refusal(EndgrainError):
    """Nothing was recorded. `message` tells the inspector why, and can be translated."""

    def __init__(self, message: Message) -> None:
        super().__init__(str(message))
        self.message = message
