"""Picture files to 8-bit BGR pixels and back.

Pillow reads the header, so that limits apply before any decoding. OpenCV decodes, because it is faster and keeps
16-bit colour, except where it is known to go wrong.
"""

import hashlib
import io
import stat
import struct
import warnings
from pathlib import Path
from typing import TYPE_CHECKING

import cv2
import numpy as np
import PIL.Image
from PIL.ExifTags import Base as Tag

from edge_app.arrays import Image
from edge_app.errors import ImageError
from edge_app.limits import IMAGE_BYTES, IMAGE_PIXELS, MEGABYTE

if TYPE_CHECKING:
    from PIL.ImageFile import ImageFile

PIL.Image.MAX_IMAGE_PIXELS = None  # IMAGE_PIXELS takes its place; Pillow's own would warn about pictures we accept.
# The libraries' own remarks on a damaged file would scribble over the console; an ImageError says it instead.
warnings.filterwarnings("ignore", category=UserWarning, module=r"PIL\.")
getattr(cv2.utils, "logging", cv2).setLogLevel(0)  # OpenCV 4.11 has it at the top.

IMAGE_SUFFIXES = frozenset({".jpg", ".jpeg", ".jpe", ".jfif", ".png", ".tif", ".tiff", ".bmp", ".webp"})
_FORMATS = ("JPEG", "PNG", "BMP", "TIFF", "WEBP")
# By EXIF orientation: whether to swap rows and columns, and then the axis for cv2.flip.
_UPRIGHT = {2: (False, 1), 3: (False, -1), 4: (False, 0), 5: (True, None), 6: (True, 1), 7: (True, -1), 8: (True, 0)}


def load_image(path: Path) -> Image:
    """The upright 8-bit BGR pixels of a JPEG, PNG, TIFF, BMP or WebP file. Raises `ImageError`."""
    try:
        status = path.stat()
        if not stat.S_ISREG(status.st_mode):
            raise ImageError(f"{path} is not a file.")
        _check_length(status.st_size, str(path))
        content = path.read_bytes()
    except OSError as error:
        raise ImageError(f"{path} cannot be read: {error.strerror}.") from error
    except ValueError as error:
        raise ImageError(f"{str(path)!r} is not a file name.") from error
    return decode_image(content, str(path))


def decode_image(content: bytes, name: str) -> Image:
    """As `load_image`, for a file's bytes. `name` is only for messages: the content decides the format."""
    _check_length(len(content), name)
    stream = io.BytesIO(content)
    try:
        header = PIL.Image.open(stream, formats=_FORMATS)
        if header.width * header.height > IMAGE_PIXELS:
            raise ImageError(
                f"{name} is {header.width}×{header.height} pixels; the limit is {IMAGE_PIXELS // 10**6} megapixels."
            )
        # libjpeg paints grey whatever a scan lacks. Pillow has stopped at the first scan, past any thumbnail's end.
        if header.format in ("JPEG", "MPO") and content.rfind(b"\xff\xd9", stream.tell()) < 0:
            raise OSError("no end-of-image marker")
        pixels = _pixels(header, content, name)
    except PIL.UnidentifiedImageError as error:
        raise ImageError(f"{name} is not a JPEG, PNG, TIFF, BMP or WebP picture, or is cut short.") from error
    except (OSError, ValueError, SyntaxError, cv2.error) as error:
        raise ImageError(f"{name} is damaged or cut short.") from error
    return _upright(_eight_bits(pixels), header)


def encode_png(image: Image) -> bytes:
    return cv2.imencode(".png", image)[1].tobytes()


def encode_jpeg(image: Image, quality: int = 92) -> bytes:
    return cv2.imencode(".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, quality])[1].tobytes()


def image_hash(image: Image) -> str:
    """SHA-256, in hex, of shape and pixels: the same for a picture in any lossless format."""
    digest = hashlib.sha256(repr(image.shape).encode())
    digest.update(np.ascontiguousarray(image).data)
    return digest.hexdigest()


def _check_length(length: int, name: str) -> None:
    if length == 0:
        raise ImageError(f"{name} is empty.")
    if length > IMAGE_BYTES:
        raise ImageError(f"{name} is {length / MEGABYTE:.0f} MB; the limit is {IMAGE_BYTES // MEGABYTE} MB.")


def _pixels(header: "ImageFile", content: bytes, name: str) -> Image:
    tiff = dict(header.getexif()) if header.format == "TIFF" else {}
    deep = np.max(tiff.get(Tag.BitsPerSample, 1)) > 8
    planar = tiff.get(Tag.PlanarConfiguration) == 2 and len(header.getbands()) > 1
    # Neither decoder reads these truly: signed or 32-bit values, and 16 bits as separate planes or with white as zero.
    if header.mode in ("I", "F") or (deep and (planar or tiff.get(Tag.PhotometricInterpretation) == 0)):
        raise ImageError(f"{name} is an unusual kind of TIFF; save it as PNG, with 8 or 16 bits a channel.")
    # OpenCV converts CMYK roughly. It darkens an 8-bit TIFF by its alpha, and fails on a tiled one.
    if header.mode == "CMYK" or (tiff and not deep and (header.has_transparency_data or Tag.TileWidth in tiff)):
        return cv2.cvtColor(np.asarray(header.convert("RGB")), cv2.COLOR_RGB2BGR)
    flags = cv2.IMREAD_COLOR | cv2.IMREAD_ANYDEPTH | cv2.IMREAD_IGNORE_ORIENTATION
    pixels = cv2.imdecode(np.frombuffer(content, np.uint8), flags)
    if pixels is None:
        raise OSError("OpenCV could not decode it")
    return pixels


def _eight_bits(pixels: Image) -> Image:
    if pixels.dtype == np.uint8:
        return pixels
    # Microscope cameras store 10, 12 or 14 bits in 16 without saying so; the brightest pixel tells.
    bits = int(pixels.max()).bit_length()
    eight: Image = (pixels >> max(0, bits + bits % 2 - 8)).astype(np.uint8)
    return eight


def _upright(image: Image, header: "ImageFile") -> Image:
    """Apply the EXIF orientation. A TIFF has no EXIF block, and both decoders have applied its own tag already."""
    tags = PIL.Image.Exif()
    try:
        tags.load(header.info.get("exif", b""))
        swap, flip = _UPRIGHT.get(tags.get(Tag.Orientation, 1), (False, None))
    except (SyntaxError, struct.error):  # Editors leave broken EXIF beside sound pixels.
        return image
    if swap:
        image = cv2.transpose(image)
    return image if flip is None else cv2.flip(image, flip)
