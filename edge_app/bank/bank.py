"""A bank in use: a manifest, and a way to fetch the parts it names."""

import hashlib
from collections.abc import Callable, Mapping
from functools import cached_property

from edge_app.bank.manifest import Manifest, Part, decode_manifest, encode_manifest
from edge_app.errors import BankError


class Bank:
    """A species bank. It is immutable, and its parts may lie in a file, a station's store or memory."""

    def __init__(self, manifest_bytes: bytes, fetch: Callable[[Part], bytes]) -> None:
        self.manifest_bytes = manifest_bytes
        self.manifest = decode_manifest(manifest_bytes)
        self._fetch = fetch

    @cached_property
    def hash(self) -> str:
        """The hash of the manifest, by which records cite the bank."""
        return hashlib.sha256(self.manifest_bytes).hexdigest()

    def read(self, part: Part) -> bytes:
        """Return a part's content. Raises `BankError` if it is missing or does not match its hash."""
        content = self._fetch(part)
        if Part.of(content) != part:
            raise BankError(f"part {part.sha256[:12]} of the bank is damaged or has been altered")
        return content

    def pictures(self, label: str) -> list[bytes]:
        """The reference pictures of a class, as JPEG files."""
        return [self.read(part) for entry in self.manifest.species if entry.label == label for part in entry.pictures]

    def derive(self, manifest: Manifest, new_parts: Mapping[Part, bytes]) -> "Bank":
        """A bank whose manifest names some of this one's parts and some new ones."""
        if manifest == self.manifest:  # Encoded again, a manifest of an older format would gain keys and a new hash.
            return self
        return Bank(encode_manifest(manifest), lambda part: new_parts[part] if part in new_parts else self._fetch(part))


class NewParts(dict[Part, bytes]):
    """Parts in memory, on their way into a bank."""

    def add(self, content: bytes) -> Part:
        part = Part.of(content)
        self[part] = content
        return part
