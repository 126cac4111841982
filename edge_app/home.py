"""Where a station keeps its state."""

import os
from pathlib import Path

import platformdirs


def station_home() -> Path:
    """The folder for settings, banks, keys and the log: `ENDGRAIN_HOME`, or the user's data folder."""
    return Path(os.environ.get("ENDGRAIN_HOME") or platformdirs.user_data_dir("endgrain"))
