"""Widgets that several screens share. None of them knows the station."""
