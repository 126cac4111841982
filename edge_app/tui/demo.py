"""`endgrain demo`: the console on the simulated microscope, in a home that is thrown away afterwards."""

from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

from edge_app.bank.archive import practice_bank_path
from edge_app.cameras.simulated import SimulatedCamera
from edge_app.locale import Language
from edge_app.presentation import wording
from edge_app.station import LiveStation
from edge_app.text import say
from edge_app.tui.lessons import CAUTION, LESSONS
from edge_app.tui.terminal import is_interactive


def run_demo(language: Language) -> None:
    with ExitStack() as held:
        home = Path(held.enter_context(TemporaryDirectory(prefix="endgrain-demo-", ignore_cleanup_errors=True)))
        station = held.enter_context(LiveStation(home, "simulated", practice_bank_path()))
        assert isinstance(station.driver, SimulatedCamera)
        if is_interactive():
            from edge_app.tui.launch import run
            from edge_app.tui.tutor import Tutor

            run(station, Tutor(station.driver), language, held)
        else:
            _narrate(language, station, station.driver)


def _narrate(_: Language, station: LiveStation, camera: SimulatedCamera) -> None:
    say(_(CAUTION))
    for lesson in LESSONS:
        say(f"\n{wording.joined(_(lesson.title), wording.declared(_, lesson.papers.declaration))}\n{_(lesson.story)}")
        station.open_consignment(lesson.papers)
        for board in range(len(lesson.boards)):
            lesson.place(camera, board)
            finding = station.capture().finding
            if finding.another_spot:
                camera.move()
                finding = station.capture(another_spot=True).finding
            say("  " + wording.joined(_("Board {number}", number=board + 1), wording.headline(_, finding)))
            say(f"    {_(finding.reason)}")
        summary = station.close_consignment()
        counts = {_("Boards checked"): summary.boards, _("Mismatches"): summary.mismatches}
        say("  " + wording.joined(*(f"{label}: {count}" for label, count in counts.items())))
