"""Timing work in this process or in another."""

import time
from collections.abc import Callable, Sequence
from statistics import fmean
from typing import NamedTuple

Work = Callable[[], object]
Clock = Callable[[], float]


class Timing(NamedTuple):
    """In seconds."""

    wall: float
    cpu: float

    def __str__(self) -> str:
        return f"{duration(self.wall)} (CPU {duration(self.cpu)})"


def duration(seconds: float) -> str:
    if seconds >= 1:
        return f"{seconds:.{1 if seconds >= 10 else 2}f} s"
    return f"{seconds * 1000:.{0 if seconds >= 0.1 else 1}f} ms"


def once(work: Work, cpu: Clock = time.process_time) -> Timing:
    used, started = cpu(), time.perf_counter()
    work()
    return Timing(time.perf_counter() - started, cpu() - used)


def by_turns(*works: Work, rounds: int, cpu: Clock = time.process_time) -> list[Timing]:
    """Each one's mean, after a round to warm up. Taking turns spreads a busy spell of the machine over them all."""
    laps = [[once(work, cpu) for work in works] for _ in range(1 + rounds)]
    return [mean(timings) for timings in zip(*laps[1:], strict=True)]


def repeated(work: Work, rounds: int, cpu: Clock = time.process_time) -> Timing:
    return by_turns(work, rounds=rounds, cpu=cpu)[0]


def mean(timings: Sequence[Timing]) -> Timing:
    return Timing(*map(fmean, zip(*timings, strict=True)))


def share_of_a_core(work: Work, seconds: float, cpu: Clock = time.process_time) -> float:
    """While the work is done over and over."""

    def keep_on() -> None:
        end = time.monotonic() + seconds
        while time.monotonic() < end:
            work()

    timing = once(keep_on, cpu)
    return timing.cpu / timing.wall
