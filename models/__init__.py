"""Banks that ship with the package."""
