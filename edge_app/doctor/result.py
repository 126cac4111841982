"""The result of one check: its grade, what was found and how to fix it."""

from dataclasses import dataclass
from enum import StrEnum


class Grade(StrEnum):
    OK = "ok"
    WARN = "warn"
    """The station works, but someone should see to this."""
    FAIL = "FAIL"


@dataclass(frozen=True)
class Diagnosis:
    grade: Grade
    found: str
    fix: str = ""


def ok(found: str) -> Diagnosis:
    return Diagnosis(Grade.OK, found)


def warning(found: str, fix: str = "") -> Diagnosis:
    """Return a warning. Omit `fix` only where `found` already says what to do."""
    return Diagnosis(Grade.WARN, found, fix)


def failure(found: str, fix: str = "") -> Diagnosis:
    return Diagnosis(Grade.FAIL, found, fix)
