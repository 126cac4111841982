"""Each way in which a source can fail or lie. `refused` also checks that the old bank stays whole and in use."""

import shutil
from datetime import timedelta
from types import SimpleNamespace

import pytest
from msgspec.structs import replace

from edge_app import limits
from edge_app.bank import bank as bank_module
from edge_app.bank.bank import NewParts
from edge_app.bank.manifest import FORMAT, Part
from edge_app.installed.releases import Channel
from edge_app.installed.sync import causes, fetchers, update
from edge_app.installed.sync.status import Cause
from export.repository import publishing, signing
from tests.bank.graph_bytes import model, tensor
from tests.sync.laboratory import (
    LIFE,
    Laboratory,
    assert_in_use,
    clock_moved,
    edition,
    own_parts,
    reply,
    with_other_answers,
)


@pytest.fixture
def new_part(lab, first, second):
    """The last part that the station needs for a newly published bank."""
    lab.publish(second)
    return own_parts(second, first)[-1]


def sign_unchecked(lab, bank):
    """As a laboratory with other software, or a thief with its keys, could."""
    with lab.opened() as repository:
        channel = repository.channels["stable"]
        release = publishing.new_release(channel, "stable", bank, "")
        publishing.sign_channel(repository, bank, Channel((*channel.releases, release)), LIFE)


def test_altered_bank(lab, refused, new_part):
    lab.file_of(new_part).write_bytes(bytes(new_part.size))
    refused(Cause.UNTRUSTED, "altered")


def test_altered_manifest(lab, refused, second, new_part):
    lab.file_of(Part.of(second.manifest_bytes)).write_bytes(second.manifest_bytes.replace(b"second", b"SECOND"))
    refused(Cause.UNTRUSTED, "altered")


def test_altered_metadata(lab, refused, new_part):
    path = lab.layout.metadata("timestamp")
    path.write_bytes(path.read_bytes().replace(b'"expires":"2', b'"expires":"3'))
    refused(Cause.UNTRUSTED, "not signed by the laboratory")


def test_wrong_key(lab, refused, second, tmp_path):
    stranger = Laboratory(tmp_path / "stranger").create()
    stranger.refresh()
    stranger.publish(second)
    shutil.copytree(stranger.folder, lab.folder, dirs_exist_ok=True)
    refused(Cause.UNTRUSTED, "not signed by the laboratory")


def test_a_new_root_that_the_old_one_did_not_sign(lab, refused, tmp_path):
    stranger = Laboratory(tmp_path / "stranger").create()
    stranger.rotate("root")
    shutil.copytree(stranger.folder, lab.folder, dirs_exist_ok=True)
    refused(Cause.UNTRUSTED, "not signed by the laboratory")


def test_a_key_that_has_been_rotated_out(lab, refused, second, tmp_path):
    thief = Laboratory(tmp_path / "thief")
    shutil.copytree(lab.folder, thief.folder)
    shutil.copytree(lab.keys, thief.keys)
    lab.rotate("targets", "snapshot", "timestamp")
    assert lab.sync().cause is None
    thief.refresh()
    thief.publish(second)
    with thief.serving():
        refused(Cause.UNTRUSTED, "not signed by the laboratory", source=thief.url)


def test_replayed_old_metadata(lab, refused, first, second):
    lab.publish(second)
    offering_second = lab.layout.metadata("timestamp").read_bytes()
    lab.publish(first)
    assert lab.sync().cause is None
    lab.layout.metadata("timestamp").write_bytes(offering_second)
    refused(Cause.UNTRUSTED, "older than what this station has already seen")


def test_expired_metadata(lab, refused, second, new_part):
    lab.refresh(life=-timedelta(seconds=5))
    refused(Cause.EXPIRED, "must refresh")
    lab.refresh()
    assert lab.sync().cause is None
    assert_in_use(second)


def test_a_clock_far_ahead_is_told_from_expiry(lab, refused, monkeypatch):
    # The laboratory and its server live 100 days behind the station.
    lab.clock_error = timedelta(days=-100)
    monkeypatch.setattr(signing, "datetime", clock_moved(lab.clock_error))
    lab.refresh()
    refused(Cause.WRONG_CLOCK, "clock")


def test_a_clock_in_the_past_is_reported_but_holds_back_no_release(lab, second, new_part, monkeypatch):
    for module in (update, causes):
        monkeypatch.setattr(module, "datetime", clock_moved(timedelta(days=-900)))
    assert lab.sync().cause is Cause.WRONG_CLOCK
    assert_in_use(second)


def test_truncated_download(lab, refused, first, second, new_part):
    lab.faults[new_part.sha256] = lambda handler: reply(handler, b"a start", Content_Length=new_part.size)
    refused(Cause.NO_NETWORK, "broke off")
    lab.faults.clear()
    assert lab.sync().cause is None
    assert_in_use(second)
    assert [path[-64:] for path in lab.requests if "parts" in path] == [new_part.sha256]


def test_truncated_file(lab, refused, second, new_part):
    lab.file_of(new_part).write_bytes(second.read(new_part)[:-1])
    refused(Cause.UNTRUSTED, "cut short")


@pytest.mark.parametrize("path", ["timestamp.json", "root.json", "targets/parts"])
def test_endless_download(lab, refused, new_part, path):
    def pour(handler):
        reply(handler)
        while not lab.finished.is_set():
            handler.wfile.write(bytes(65_536))

    lab.faults[path] = pour
    refused(Cause.UNTRUSTED, "more data than it should")


@pytest.mark.parametrize(
    ("start", "drip"),
    [
        (b"", b""),
        (b"HTTP/1.1 200 OK\r\n\r\nsome", b""),
        (b"HTTP/1.1 200 OK\r\n\r\n", b"x"),
        (b"HTTP/1.1 200 OK\r\nX: ", b"x"),
    ],
    ids=["silent", "stops", "dripping body", "dripping header"],
)
def test_stalled_download(lab, refused, new_part, monkeypatch, start, drip):
    def stall(handler):
        handler.wfile.write(start)
        while not lab.finished.wait(0.02):
            handler.wfile.write(drip)

    monkeypatch.setattr(fetchers, "PATIENCE_SECONDS", 0.3)
    lab.faults["targets/parts"] = stall
    refused(Cause.NO_NETWORK, "stalled")


def test_bank_in_a_newer_format(lab, refused, second, monkeypatch):
    with monkeypatch.context() as newer_software:
        newer_software.setattr("edge_app.bank.manifest.FORMAT", FORMAT + 1)
        sign_unchecked(lab, edition(second, "future", format=FORMAT + 1))
    refused(Cause.BAD_BANK, "upgrade endgrain")


@pytest.mark.parametrize(
    ("tables", "words"),
    [
        ({"x": Part(sha256="../../../escaped", size=1)}, "malformed"),
        ({str(n): Part(sha256=f"{n:064x}", size=limits.PART_BYTES) for n in range(99)}, "over the limit"),
    ],
    ids=["escaping path", "huge size"],
)
def test_bank_with_escaping_paths_or_a_huge_size(lab, refused, second, monkeypatch, tables, words):
    """The same faults in a `.bank` archive are among the tests of `endgrain bank install`."""
    with monkeypatch.context() as careless:
        careless.setattr(bank_module, "decode_manifest", lambda _: second.manifest)
        sign_unchecked(lab, second.derive(replace(second.manifest, tables=tables), {}))
    refused(Cause.BAD_BANK, words)
    assert sum("parts" in path for path in lab.requests) == 1


def test_onnx_graph_that_points_at_outside_files(lab, refused, second):
    parts = NewParts()
    graph = parts.add(model(tensor(file=b"outside")))
    descriptors = tuple(replace(each, matcher=graph) for each in second.manifest.model.descriptors)
    changed = replace(second.manifest, model=replace(second.manifest.model, descriptors=descriptors))
    sign_unchecked(lab, second.derive(changed, parts))
    refused(Cause.BAD_BANK, "points at a file outside")


def test_bank_that_fails_its_self_test(lab, refused, second):
    sign_unchecked(lab, with_other_answers(second))
    refused(Cause.BAD_BANK, "self-test")


def test_full_disk_is_noticed_before_downloading(lab, refused, new_part, monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=update.SPARE_BYTES))
    refused(Cause.DISK, "too full")
    assert not any(new_part.sha256 in path for path in lab.requests)


def test_no_network(lab, refused, tmp_path):
    lab.faults[""] = lambda handler: None
    refused(Cause.NO_NETWORK, "cannot be reached")
    refused(Cause.NO_NETWORK, "not there", source=str(tmp_path / "unplugged"))


def test_a_networks_sign_in_page(lab, refused):
    lab.faults[""] = lambda handler: reply(handler, b"<html>Welcome to the port</html>")
    refused(Cause.NO_NETWORK, "sign-in page")


def test_endless_redirects(lab, refused):
    lab.faults[""] = lambda handler: reply(handler, status=302, Location="/again")
    refused(Cause.NO_NETWORK, "too many redirects")


def test_an_address_that_is_no_repository(lab, refused):
    refused(Cause.SETTINGS, "not a whole repository", source=f"{lab.url}/elsewhere")


def test_an_empty_channel(refused):
    refused(Cause.SETTINGS, "nothing on the channel trial", channel="trial")


def test_nothing_is_trusted_on_first_use(lab, tmp_path):
    status = lab.sync(tmp_path / "new station")
    assert (status.cause, lab.requests) == (Cause.SETTINGS, [])
    assert "--trust" in str(status.message)
