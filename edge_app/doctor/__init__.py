"""Checks of a whole station, each failure with its fix. `examine.examine` runs them in order."""
