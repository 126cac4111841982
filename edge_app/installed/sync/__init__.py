"""Bringing signed banks from a laboratory's TUF repository to a station."""
