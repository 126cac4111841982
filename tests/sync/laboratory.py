"""A real repository behind a real HTTP server on loopback, whose replies a test can spoil."""

import json
import threading
from contextlib import contextmanager, suppress
from datetime import UTC, datetime, timedelta

from msgspec.structs import replace

from edge_app.bank.bank import NewParts
from edge_app.config import SyncSettings, station_home
from edge_app.installed.banks import bank_to_use
from edge_app.installed.releases import part_target
from edge_app.installed.sync.trust import accept, fingerprint, read_root
from edge_app.installed.sync.update import sync
from export.repository import publishing, signing
from export.repository.layout import Layout
from export.repository.server import RepositoryHandler, make_server

LIFE = timedelta(days=30)


def edition(bank, name, pictures=1, **changes):
    """The same recogniser under another name and with some parts of its own."""
    parts = NewParts()
    first, *others = bank.manifest.species
    extra = tuple(parts.add(bank.read(first.pictures[0]) + f"{name} {n}".encode()) for n in range(pictures))
    species = (replace(first, pictures=first.pictures + extra), *others)
    return bank.derive(replace(bank.manifest, **{"name": name, "species": species, **changes}), parts)


def own_parts(bank, other):
    return [part for part in bank.manifest.parts() if part not in other.manifest.parts()]


def clock_moved(by):
    """A stand-in for the `datetime` class."""

    class Moved(datetime):
        @classmethod
        def now(cls, tz=UTC):
            return datetime.now(tz) + by

    return Moved


class Laboratory:
    def __init__(self, folder):
        self.folder, self.keys = folder / "served", folder / "keys"
        self.layout = Layout(self.folder)
        self.requests = []
        self.faults = {}
        """A function that answers in the server's place, by a piece of the path."""
        self.clock_error = timedelta()
        self.finished = threading.Event()

    def create(self):
        signing.create(self.folder, LIFE, self.keys)
        return self

    def opened(self):
        return signing.opened(self.folder, self.keys)

    def publish(self, bank, channel="stable", **options):
        with self.opened() as repository:
            return publishing.publish(repository, bank, channel, LIFE, **options)

    def refresh(self, life=LIFE):
        with self.opened() as repository:
            repository.commit(life)

    def rotate(self, *roles):
        with self.opened() as repository:
            repository.rotate(list(roles), LIFE)

    def file_of(self, part):
        return self.layout.target(part_target(part), part.sha256)

    def be_trusted(self, home=None):
        root = self.layout.root_file
        accept(home or station_home(), root, fingerprint(read_root(root)), replacing=True)

    def sync(self, home=None, **settings):
        self.requests.clear()
        return sync(SyncSettings(**{"source": self.url, **settings}), home or station_home())

    @contextmanager
    def serving(self, tls=None):
        lab = self

        class Handler(RepositoryHandler):
            def do_GET(self):
                lab.requests.append(self.path)
                for piece, fault in lab.faults.items():
                    if piece in self.path:
                        self.close_connection = True
                        with suppress(OSError):  # the station hangs up
                            fault(self)
                        return
                super().do_GET()

            def date_time_string(self, timestamp=None):
                return super().date_time_string((datetime.now(UTC) + lab.clock_error).timestamp())

            def log_message(self, *_):
                pass

        with make_server(self.folder, "127.0.0.1", 0, Handler) as server:
            server.handle_error = lambda *_: None
            if tls:
                server.socket = tls.wrap_socket(server.socket, server_side=True)
            self.url = f"{'https' if tls else 'http'}://127.0.0.1:{server.server_port}"
            threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
            try:
                yield self
            finally:
                self.finished.set()
                server.shutdown()


def reply(handler, body=b"", status=200, **headers):
    handler.send_response(status)
    for name, value in headers.items():
        handler.send_header(name.replace("_", "-"), str(value))
    handler.end_headers()
    handler.wfile.write(body)


def assert_in_use(bank, home=None):
    in_use = bank_to_use(home or station_home())
    assert (in_use.bank.hash, in_use.unsigned) == (bank.hash, False)
    for part in in_use.bank.manifest.parts():
        in_use.bank.read(part)


def with_other_answers(bank):
    """As if its matchers computed differently here than in the laboratory."""
    answers, parts = json.loads(bank.read(bank.manifest.known_answers)), NewParts()
    answers["log_odds"][0][0] += 1
    return bank.derive(replace(bank.manifest, known_answers=parts.add(json.dumps(answers).encode())), parts)
