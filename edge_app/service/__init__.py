"""The headless station."""
