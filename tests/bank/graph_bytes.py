"""Tiny ONNX graphs written field by field, since a station has no onnx package."""

import struct


def field(number, value, pad=False):
    if isinstance(value, int):
        return _varint(number << 3) + _varint(value)
    length = bytes([len(value) | 0x80, 0]) if pad else _varint(len(value))
    return _varint(number << 3 | 2) + length + value


def _varint(value):
    return bytes([value]) if value < 128 else bytes([value & 127 | 128]) + _varint(value >> 7)


def tensor(name=b"weights", file=None, pad=False):
    """One float: 1.5, or else the first four bytes of a file."""
    head = field(1, 1) + field(2, 1) + field(8, name)
    if file is None:
        return head + field(9, struct.pack("<f", 1.5))
    return head + field(13, field(1, b"location", pad) + field(2, file)) + field(14, 1)


def model(weights, name=b"weights", as_constant=False):
    """A graph whose output is the tensor."""
    if as_constant:
        attribute = field(1, b"value") + field(5, weights) + field(20, 4)
        source = field(1, field(2, name) + field(4, b"Constant") + field(5, attribute))
    else:
        source = field(5, weights)
    identity = field(1, field(1, name) + field(2, b"out") + field(4, b"Identity"))
    output = field(12, field(1, b"out") + field(2, field(1, field(1, 1))))
    return field(1, 8) + field(7, source + identity + field(2, b"test") + output) + field(8, field(2, 17))
