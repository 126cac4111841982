"""Installed."""
