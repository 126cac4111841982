"""Arrays as parts of a bank: `.npy` files, never pickles."""

import io
from typing import Any

import numpy as np
from numpy.typing import NDArray

from edge_app.errors import BankError


def encode_array(array: NDArray[Any]) -> bytes:
    file = io.BytesIO()
    np.save(file, array, allow_pickle=False)
    return file.getvalue()


def decode_array(content: bytes) -> NDArray[Any]:
    try:
        return np.lib.format.read_array(io.BytesIO(content), allow_pickle=False)
    except (ValueError, MemoryError) as error:
        raise BankError(f"an array in the bank is malformed: {error}") from error
