import tempfile
from contextlib import contextmanager
from pathlib import Path

from hypothesis import given, settings
from hypothesis import strategies as st

from edge_app.errors import LogError
from edge_app.records.bundle import write_bundle
from edge_app.records.cases import Query
from edge_app.records.copies import Copy
from edge_app.records.entries import Closing, Consignment, Correction
from edge_app.records.log import Log
from edge_app.records.selection import spans_of
from edge_app.records.verify import verify_log
from edge_app.taxonomy.declared import Declaration
from tests.records.making import SHIFT, add_board, add_consignment, tamper

seeded = settings(max_examples=30, derandomize=True, database=None, deadline=None)
texts = st.text(max_size=20)
papers = st.builds(Consignment, texts, texts, st.builds(Declaration, st.tuples(texts)))


@contextmanager
def scratch_log():
    with tempfile.TemporaryDirectory() as folder, Log(Path(folder)) as log:
        yield log


@seeded
@given(st.lists(st.tuples(st.sampled_from(["open", "board", "board", "correct", "close"]), papers), max_size=10))
def test_any_days_work_reads_back_is_found_verifies_and_travels(steps):
    with scratch_log() as log:
        current, known, boards = None, {}, {}
        for step, entry in steps:
            if step == "open":
                current = log.append(entry, shift=SHIFT).sequence
                known[current] = entry
            elif step == "board":
                boards[add_board(log, current, seal=entry.reference)] = current, entry.reference
            elif step == "correct" and current:
                known[current] = log.append(Correction("typo", entry), current, shift=SHIFT).entry.replacement
            elif current:
                log.append(Closing(), current, shift=SHIFT)
                current = None
            record = log.open_consignment()
            assert (record and record.entry) == known.get(current)
        for board, (consignment, seal) in boards.items():
            words = f"{seal} {known[consignment].reference if consignment else ''}"
            assert board in [case.specimen.sequence for case in log.cases(Query(text=words))]
            assert log.case(board).decision.seal == seal
        assert verify_log(log).faults == []
        write_bundle(log, spans_of(range(1, log.head().sequence + 1)), log.folder / "all.zip")
        with Copy(log.folder / "all.zip").open({log.key.public}) as history:
            assert history.cases() == log.cases()


@seeded
@given(st.integers(1, 5), st.randoms(use_true_random=False))
def test_any_changed_character_is_pinned_on_its_entry(sequence, chance):
    with scratch_log() as log:
        add_board(log, add_consignment(log), seal="S-1")
        body = log.link(sequence).body
        place = chance.choice([place for place in range(len(body)) if body[place : place + 1].isalnum()])
        altered = body[:place] + bytes([body[place] ^ 1]) + body[place + 1 :]
        dropped = [f"DROP INDEX by_{name}" for name in ("image", "source", "bank")]
        tamper(log, *dropped, f"UPDATE entries SET body = CAST(x'{altered.hex()}' AS TEXT) WHERE sequence = {sequence}")
        assert verify_log(log).faults[0] == f"entry {sequence} has been altered"


@seeded
@given(st.randoms(use_true_random=True))
def test_a_flipped_bit_in_a_bundle_is_refused_or_changes_nothing(chance):
    with scratch_log() as log:
        add_board(log, add_consignment(log))
        path = log.folder / "all.zip"
        write_bundle(log, [(1, 4)], path)
        sound = path.read_bytes()
        for _ in range(10):
            content = bytearray(sound)
            content[int(chance.random() * len(content))] ^= 1 << chance.randrange(8)
            path.write_bytes(content)
            try:
                history = Copy(path).open({log.key.public})
            except LogError:
                continue
            with history:
                assert history.cases() == log.cases()


@seeded
@given(st.sets(st.integers(1, 40)))
def test_spans_hold_exactly_their_sequence_numbers(sequences):
    assert [each for first, last in spans_of(sequences) for each in range(first, last + 1)] == sorted(sequences)
