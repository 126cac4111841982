"""A laboratory's private keys: one Ed25519 key a role, each a PEM file that only its owner can read."""

from pathlib import Path

from cryptography.hazmat.primitives.serialization import load_pem_private_key
from securesystemslib.signer import CryptoSigner, Key  # type: ignore[attr-defined]
from tuf.api.metadata import Metadata, Root  # type: ignore[attr-defined]

from edge_app.config import station_home
from edge_app.errors import SyncError, UsageError
from edge_app.files import make_folder, write_durably
from edge_app.installed.sync.trust import fingerprint


def default_keys_folder(first_root: Metadata[Root]) -> Path:
    """Return the default folder for the keys. It is named by fingerprint, so that the repository can move."""
    return station_home() / "signing-keys" / fingerprint(first_root)


def require_outside(served: Path, *key_folders: Path) -> None:
    for folder in key_folders:
        if folder.resolve().is_relative_to(served.resolve()):
            raise UsageError(f"private keys must stay outside the served folder: {folder} is within {served}")


def save_key(signer: CryptoSigner, role: str, folder: Path) -> None:
    if not folder.exists():
        make_folder(folder)
        folder.chmod(0o700)
    write_durably(_key_file(signer.public_key, role, folder), signer.private_bytes, mode=0o600)


def load_key(root: Root, role: str, folder: Path) -> CryptoSigner:
    public = root.keys[root.roles[role].keyids[0]]
    path = _key_file(public, role, folder)
    try:
        signer = CryptoSigner(load_pem_private_key(path.read_bytes(), password=None))
    except FileNotFoundError as error:
        remedy = (
            "give its folder with --root-keys"
            if role == Root.type
            else f"if it is lost, run `repo rotate-key` for {role}"
        )
        raise SyncError(f"the {role} key {path} is missing: {remedy}") from error
    except (ValueError, TypeError) as error:
        raise SyncError(f"the {role} key {path} is damaged or encrypted") from error
    if signer.public_key.keyid != public.keyid:
        raise SyncError(f"{path} is not this repository's {role} key")
    return signer


def _key_file(public: Key, role: str, folder: Path) -> Path:
    return folder / f"{role}-{public.keyid[:12]}.pem"
