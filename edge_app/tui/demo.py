"""`endgrain demo`: the console on the simulated microscope, in a home that is thrown away afterwards."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from tempfile import TemporaryDirectory

from edge_app.bank.archive import practice_bank_path
from edge_app.cameras.simulated import SimulatedCamera
from edge_app.config import load_settings
from edge_app.locale import _, set_language
from edge_app.station import Station
from edge_app.text import say
from edge_app.tui import words
from edge_app.tui.lessons import CAUTION, LESSONS
from edge_app.tui.terminal import is_interactive


def run_demo(language: str | None) -> None:
    set_language(language or load_settings().station.language)
    with ExitStack() as held:
        held.enter_context(_throw_away_home())
        station = held.enter_context(Station("simulated", practice_bank_path()))
        assert isinstance(station.driver, SimulatedCamera)
        if is_interactive():
            from edge_app.tui.launch import run
            from edge_app.tui.tutor import Tutor

            run(station, Tutor(station.driver), held)
        else:
            _narrate(station, station.driver)


@contextmanager
def _throw_away_home() -> Iterator[None]:
    """For the rest of this process, so that nothing late can reach the real one."""
    with TemporaryDirectory(prefix="endgrain-demo-", ignore_cleanup_errors=True) as folder:
        os.environ["ENDGRAIN_HOME"] = folder
        yield


def _narrate(station: Station, camera: SimulatedCamera) -> None:
    say(_(CAUTION))
    for lesson in LESSONS:
        say(f"\n{words.joined(_(lesson.title), words.declared(lesson.papers.declaration))}\n{_(lesson.story)}")
        station.open_consignment(lesson.papers)
        for board in range(len(lesson.boards)):
            lesson.place(camera, board)
            finding = station.capture().finding
            if finding.another_spot:
                camera.move()
                finding = station.capture(another_spot=True).finding
            advice = _(words.ADVICE[finding.advice].words).upper()
            say("  " + words.joined(_("Board {number}", number=board + 1), advice, words.claim(finding)))
            say(f"    {words.outcome(finding)}. {_(finding.reason)}")
        summary = station.close_consignment()
        counts = {_("Boards checked"): summary.boards, _("Mismatches"): summary.mismatches}
        say("  " + words.joined(*(f"{label}: {count}" for label, count in counts.items())))
