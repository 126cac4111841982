import re
import subprocess
import sys

import pytest

from edge_app.bank.archive import write_bank
from edge_app.config import load_settings, set_setting, station_home
from edge_app.errors import Refusal
from edge_app.installed.banks import bank_to_use
from edge_app.installed.sync.trust import fingerprint, read_root, trusted_root
from tests.bank.making import members, write_zip
from tests.sync.laboratory import Laboratory, assert_in_use, with_other_answers


def test_from_a_bank_file_to_a_synced_station_and_back_by_withdrawal(run, first, second, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_bank(first, tmp_path / "first.bank")
    write_bank(second, tmp_path / "second.bank")
    shown = re.search("Fingerprint: (.*)", run("endgrain-lab repo init repo"))[1]
    run("endgrain-lab repo publish repo first.bank")
    assert shown in run("endgrain sync repo --trust repo/root.json")
    assert load_settings(station_home()).sync.source == str(tmp_path / "repo")
    run("endgrain-lab repo rotate-key repo root timestamp")
    run("endgrain-lab repo publish repo second.bank --note 'More oak'")
    assert "Installed second" in run("endgrain sync")
    assert re.search(r"(?s)release 2 of stable, signed.*Published:.*More oak.*Last sync: 2", run("endgrain bank info"))
    assert f"Withdrawn: bank {second.hash[:12]}" in run("endgrain-lab repo publish repo --release 1")
    assert "Signed until" in run("endgrain-lab repo refresh repo")
    assert re.search(f"{second.hash[:12]} +withdrawn", run("endgrain-lab repo history repo"))
    run("endgrain sync")
    assert re.fullmatch(r"\* .* first .*release 3.*\n  .* second .*withdrawn\)\n", run("endgrain bank list"))


def test_with_no_source_the_timer_has_nothing_to_fail_at(run, home):
    assert "No source" in run("endgrain sync")
    assert not home.exists()


def test_with_no_bank_the_error_says_what_to_do(home):
    with pytest.raises(Refusal, match=r"endgrain sync.*--bank.*endgrain demo"):
        bank_to_use(home)
    assert not home.exists()


def test_a_failed_sync_exits_1_and_shows_in_the_banks_status(run, lab):
    lab.faults[""] = lambda handler: None
    assert "cannot be reached" in run(f"endgrain sync {lab.url}", status=1)
    assert re.search("Last try: .*cannot be reached", run("endgrain bank info"))


def test_a_usb_stick_does_not_replace_the_saved_source(run, lab):
    run(f"endgrain sync {lab.url} --save")
    run(f"endgrain sync {lab.folder}")
    assert load_settings(station_home()).sync.source == lab.url


def test_the_fingerprint_is_checked_however_the_file_was_saved_or_it_was_typed(run, tmp_path):
    lab = Laboratory(tmp_path).create()
    copy = tmp_path / "copy.json"
    copy.write_bytes(b"\xef\xbb\xbf" + lab.layout.root_file.read_bytes().replace(b",", b",\r\n"))
    assert "not the fingerprint" in run(f"endgrain sync --trust {copy} --fingerprint 1234", status=1)
    assert trusted_root(station_home()) is None
    typed = fingerprint(read_root(lab.layout.root_file)).upper().replace("-", " ")
    run(f"endgrain sync --trust {copy} --fingerprint '{typed}'")
    assert trusted_root(station_home()) == read_root(lab.layout.root_file)


@pytest.mark.parametrize("name", ["served/metadata/timestamp.json", "home/sync/status.json", "keys", "absent"])
def test_only_a_root_file_can_be_trusted(run, lab, tmp_path, name):
    assert "root file" in run(f"endgrain sync --trust {tmp_path / name} --replace-trust", status=1)
    assert trusted_root(station_home()) == read_root(lab.layout.root_file)


def test_trust_moves_to_another_laboratory_only_when_told(run, lab, first, second, tmp_path):
    other = Laboratory(tmp_path / "other").create()
    other.publish(second)
    command = f"endgrain sync {other.folder} --trust {other.layout.root_file}"
    assert "--replace-trust" in run(command, status=1)
    assert_in_use(first)
    run(f"{command} --replace-trust")
    assert_in_use(second)


def test_an_unsigned_file_needs_the_flag_is_marked_and_can_be_rolled_back(run, lab, first, second, tmp_path):
    write_bank(second, file := tmp_path / "second.bank")
    assert "--unsigned" in run(f"endgrain bank install {file}", status=2)
    assert_in_use(first)
    run(f"endgrain bank install {file} --unsigned")
    lab.sync()
    assert (
        bank_to_use(station_home()).bank.hash,
        bank_to_use(station_home()).unsigned,
        bank_to_use(station_home(), file).unsigned,
    ) == (second.hash, True, True)
    run("endgrain bank rollback")
    assert_in_use(first)
    assert "no earlier bank" in run("endgrain bank rollback", status=1)
    assert "unsigned" in run(f"endgrain bank info {second.hash[:6]}")
    assert second.manifest.species[0].label in run(f"endgrain bank info {file} --species")


@pytest.mark.parametrize(
    ("spoil", "words"),
    [
        (lambda bank: members(bank) | {"../escaped": b"x"}, "no part of the bank"),
        (
            lambda bank: members(bank) | {f"parts/{bank.manifest.calibration.sha256}": bytes(20_000_000)},
            "unpacks to more",
        ),
        (lambda bank: members(with_other_answers(bank)), "self-test"),
    ],
    ids=["escaping path", "huge unpacked size", "failed self-test"],
)
def test_a_bad_archive_is_refused_and_leaves_the_old_bank(run, lab, first, second, tmp_path, spoil, words):
    file = write_zip(tmp_path / "bad.bank", spoil(second))
    assert words in run(f"endgrain bank install {file} --unsigned", status=1)
    assert_in_use(first)
    assert not list(tmp_path.rglob("escaped"))


@pytest.mark.parametrize(("content", "words"), [('{"version": 2}', "upgrade endgrain"), ("{", "damaged")])
def test_a_state_file_that_cannot_be_read_is_named_and_left_alone(run, lab, home, content, words):
    (home / "banks/state.json").write_text(content)
    assert words in run(f"endgrain sync {lab.url}", status=1)
    assert (home / "banks/state.json").read_text() == content


def test_opening_the_installed_bank_imports_nothing_heavy(lab):
    program = "import sys; from edge_app.installed.banks import bank_to_use; from edge_app.config import station_home; "
    program += "bank_to_use(station_home()); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True).stdout.split()
    assert not {"tuf", "filelock", "urllib3", "numpy"} & set(loaded)


def test_a_saved_password_is_hidden_from_other_users(run, lab, home):
    run(f"endgrain sync {lab.url.replace('//', '//port:secret@')} --save")
    assert (home / "settings.toml").stat().st_mode & 0o007 == 0


def test_a_folder_of_an_unknown_user_is_a_plain_error(run, lab, home):
    set_setting(home, "sync.source", "~nobody-here/banks")
    assert "the folder is not there" in run("endgrain sync", status=1)
    assert "a folder or video that exists" in run("endgrain serve --camera ~nobody-here/pictures", status=2)
