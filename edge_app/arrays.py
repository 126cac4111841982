"""Names for the arrays that pass between steps."""

from typing import Any, TypeAlias

from numpy.typing import NDArray

# Element types stay open because OpenCV's and NumPy's annotations disagree about them from release to release.
Image: TypeAlias = NDArray[Any]
"""8-bit pixels: `[height, width, 3]` in blue, green, red order, or `[height, width]` where grey is asked for."""

Floats: TypeAlias = NDArray[Any]
Integers: TypeAlias = NDArray[Any]
Flags: TypeAlias = NDArray[Any]
