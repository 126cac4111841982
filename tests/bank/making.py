"""Small banks for tests of the format and the store. They are well formed, but cannot recognise anything."""

import zipfile

from edge_app.bank.bank import Bank, NewParts
from edge_app.bank.manifest import (
    FORMAT,
    DescriptorParts,
    ExtractorSettings,
    Manifest,
    Model,
    Setup,
    Species,
    encode_manifest,
)


def hollow_bank(name="hollow", contents=(b"oak", b"ash")):
    parts = NewParts()
    manifest = Manifest(
        format=FORMAT,
        name=name,
        credit="",
        simulated=True,
        setup=Setup(),
        model=Model(
            pool="classic",
            seed=0,
            aspect=1.0,
            extractors=(ExtractorSettings(kind="lpq", side=64),),
            augmentations=0,
            descriptors=(DescriptorParts(name="lpq", lda=parts.add(b"{}"), matcher=parts.add(b"{}")),),
            as_published=False,
            selector="frame",
        ),
        calibration=parts.add(b"{}"),
        species=tuple(
            Species(label=f"species {index}", images=1, specimens=1, vectors=parts.add(content), pictures=())
            for index, content in enumerate(contents)
        ),
        tables={},
        known_answers=None,
        accuracy=None,
    )
    return Bank(encode_manifest(manifest), parts.__getitem__)


def members(bank):
    parts = {f"parts/{part.sha256}": bank.read(part) for part in bank.manifest.parts()}
    return {"manifest.json": bank.manifest_bytes, **parts}


def write_zip(path, files, compression=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(path, "w", compression) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return path


def read_all(bank):
    return [bank.read(part) for part in bank.manifest.parts()]
