from datetime import UTC, datetime

import pytest

from edge_app.bank.manifest import Part
from edge_app.errors import SyncError, UsageError
from edge_app.installed.releases import Channel, Release, channel_target, decode_channel


@pytest.mark.parametrize(
    ("published", "withdrawn"),
    [
        ("abc", {}),
        ("aba", {"b": 3}),
        ("abca", {"b": 4, "c": 4}),
        ("abab", {}),
        ("abacb", {}),
        ("abaca", {"b": 3, "c": 5}),
    ],
)
def test_going_back_withdraws_what_came_between_until_it_is_published_again(published, withdrawn):
    now = datetime.now(UTC)
    releases = tuple(
        Release(channel="stable", number=number, manifest=Part(sha256=bank, size=1), name="", published=now)
        for number, bank in enumerate(published, 1)
    )
    assert {bank: release.number for bank, release in Channel(releases).withdrawn().items()} == withdrawn


def test_a_channel_in_a_newer_format_asks_for_an_upgrade():
    with pytest.raises(SyncError, match="upgrade endgrain"):
        decode_channel(b'{"format": 2, "releases": 0}')


@pytest.mark.parametrize("name", ["", "../up", "a/b", "Stable", "x" * 41, "stable\n"])
def test_a_channels_name_cannot_be_a_path(name):
    with pytest.raises(UsageError):
        channel_target(name)
