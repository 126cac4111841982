import json

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from edge_app import limits
from edge_app.bank.manifest import FORMAT, Part, decode_manifest, encode_manifest
from edge_app.errors import BankError
from tests.bank.making import hollow_bank

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=150)
BANK = hollow_bank()
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | st.text(max_size=8),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=4), inner, max_size=3),
    max_leaves=4,
)


def places(node):
    for key in node if isinstance(node, dict) else range(len(node)):
        yield node, key
        if isinstance(node[key], dict | list):
            yield from places(node[key])


@seeded
@given(st.text(), st.lists(st.binary(max_size=4), min_size=2, max_size=5))
def test_a_manifest_survives_encoding_and_names_each_part_once(name, contents):
    manifest = hollow_bank(name, contents).manifest
    assert manifest.name == name
    assert decode_manifest(encode_manifest(manifest)) == manifest
    assert manifest.parts() == sorted(map(Part.of, {*contents, b"{}"}), key=lambda part: part.sha256)


@seeded
@given(st.permutations(["a.csv", "b.csv", "é.csv"]))
def test_the_order_of_tables_does_not_change_the_hash(names):
    def encoded(order):
        return encode_manifest(replace(BANK.manifest, tables={name: Part.of(name.encode()) for name in order}))

    assert encoded(names) == encoded(sorted(names))


@seeded
@given(st.data(), JSON, st.booleans())
def test_any_field_changed_or_removed_gives_a_manifest_or_a_bank_error(data, value, remove):
    document = json.loads(BANK.manifest_bytes)
    every = list(places(document))
    node, key = every[data.draw(st.integers(0, len(every) - 1))]
    if remove:
        del node[key]
    else:
        node[key] = value
    try:
        manifest = decode_manifest(json.dumps(document).encode())
    except BankError:
        return
    assert decode_manifest(encode_manifest(manifest)) == manifest
    assert all(len(part.sha256) == 64 and part.size >= 0 for part in manifest.parts())


@seeded
@given(st.binary(max_size=40) | st.integers(0, len(BANK.manifest_bytes) - 1).map(lambda n: BANK.manifest_bytes[:n]))
def test_noise_or_a_cut_manifest_is_a_bank_error(content):
    with pytest.raises(BankError):
        decode_manifest(content)


def test_deep_nesting_is_a_bank_error():
    with pytest.raises(BankError, match="malformed"):
        decode_manifest(b'{"x":' + b"[" * 100_000)


def test_a_newer_format_is_named_whatever_else_it_holds():
    with pytest.raises(BankError, match="upgrade endgrain"):
        decode_manifest(msgspec.json.encode({"format": FORMAT + 1, "species": "another shape"}))


@pytest.mark.parametrize("sha256", ["../" + "a" * 61, "a" * 64 + "\n", "A" * 64, ""])
def test_a_part_cannot_be_named_by_a_path(sha256):
    with pytest.raises(BankError, match="malformed"):
        decode_manifest(encode_manifest(replace(BANK.manifest, calibration=Part(sha256=sha256, size=1))))


def test_parts_that_add_up_to_too_much_are_refused():
    count = limits.BANK_BYTES // limits.PART_BYTES + 1
    tables = {str(index): Part(sha256=f"{index:064x}", size=limits.PART_BYTES) for index in range(count)}
    with pytest.raises(BankError, match="over the limit"):
        decode_manifest(encode_manifest(replace(BANK.manifest, tables=tables)))
