"""Selectors: which descriptors' matchers to believe."""
