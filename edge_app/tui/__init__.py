"""The inspector's console."""
