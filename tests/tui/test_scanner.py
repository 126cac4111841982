import pytest
from textual.events import Key

from edge_app.tui.scanner import GAP_SECONDS, ScannerGuard


def acted(*runs, typing=False):
    """Which keys act, given runs of `(seconds after the last key, key)`, and whether a scan was reported."""
    guard, now, keys, reported, last = ScannerGuard(), 0.0, [], False, None
    for delay, name in [*(stroke for run in runs for stroke in run), (9, None)]:
        if last and delay >= guard.wait:
            released, scanned = guard.settle(last)
            keys, reported = keys + released, reported or scanned
        now += delay
        if name:
            last = Key(name, " " if name == "space" else name if len(name) == 1 else None)
            last.time = now
            if guard.admit(last, typing=typing):
                keys.append(last)
    return [key.key for key in keys], reported


def run(names, gap):
    return [(1 if place == 0 else gap, name) for place, name in enumerate(names)]


@pytest.mark.parametrize("gap", [0, 0.005, 0.05])
@pytest.mark.parametrize("ending", [[], ["enter"], ["tab"], ["enter", "ctrl+j"], ["enter", "enter"], ["down"]])
def test_a_scan_does_nothing(gap, ending):
    assert acted(run([*"qen", "space", *"42", *ending], gap)) == ([], True)


def test_nor_does_a_late_enter_or_a_one_letter_code():
    assert acted(run("qen42", 0.01), [(0.25, "enter")]) == ([], True)
    assert acted(run(["q", "enter"], 0.01)) == ([], True)


def test_a_hand_is_obeyed_even_when_quick_and_in_order():
    assert acted(run(["n", "space", "d", "1", "enter"], 0.12)) == (["n", "space", "d", "1", "enter"], False)
    assert acted(run(["n", "space"], 0.03)) == (["n", "space"], False)
    assert acted(run(["h", "escape"], 0.03)) == (["h", "escape"], False)
    assert acted(run("qen42", 0.01), run("n", 0)) == (["n"], True)


def test_a_code_that_begins_with_a_space_takes_no_picture():
    assert acted(run(["space", *"42", "enter"], 0.004)) == ([], True)


def test_arrows_do_not_wait_and_capture_hardly_does():
    guard = ScannerGuard()
    assert all(guard.admit(Key("down", None), typing=False) for _ in range(5))
    guard.admit(Key("space", " "), typing=False)
    assert guard.wait < GAP_SECONDS / 4


def test_a_key_held_down_acts_once():
    assert acted([(1, "n"), (0.3, "n"), *[(0.033, "n")] * 30]) == (["n"], False)


def test_a_field_takes_the_whole_scan():
    assert acted(run([*"qen42", "enter"], 0.005), typing=True) == ([*"qen42", "enter"], False)
