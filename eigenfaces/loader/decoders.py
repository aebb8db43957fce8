"""Choosing Pillow's decoder for a file, without touching Pillow's settings.

`Image.open` applies `Image.MAX_IMAGE_PIXELS`, which belongs to the host program and by default is
below a 200-megapixel phone photo. So the decoders are called directly, and the caller checks the
size from the header.
"""

import io
import re
import struct
from contextlib import suppress
from functools import cache
from typing import IO, Any

from PIL import Image, ImageFile

from eigenfaces.errors import ImageError, MissingExtraError, NotAnImageError
from eigenfaces.loader.raw import refuse_raw_file, refuse_raw_name
from eigenfaces.loader.video.sources import A_VIDEO, has_video_suffix

JPEG_START = b"\xff\xd8\xff"
HEIC_BRANDS = (b"ftyphei", b"ftyphev", b"ftypmif1", b"ftypmsf1")
JPEG_XL_STARTS = (b"\xff\x0a", b"\0\0\0\x0cJXL \r\n\x87\n")
# The entry that declares an AVIF file's EXIF block, up to the block's type.
AVIF_EXIF = re.compile(rb"(infe\x02.{5}\0\0)Exif", re.DOTALL)
# How a decoder says that a file is not of its format.
NOT_MINE = (SyntaxError, IndexError, TypeError, struct.error)
# The TIFF tags for width and height, and those that point to EXIF, GPS and interoperability data.
TIFF_SIZE = (256, 257)
TIFF_METADATA = (34665, 34853, 40965)


def open_image(stream: IO[bytes], name: str = "") -> ImageFile.ImageFile:
    """Read a file's header. The stream must stay open until the image is loaded.

    The decoder is not told the file's name: it would map an uncompressed TIFF into memory, which
    scrambles one that is stored sideways.
    """
    refuse_raw_file(stream, name)
    stream.seek(0)
    start = stream.read(32)
    image = _decoder_for(stream, start)
    # Pillow recognises MPEG video, and cannot decode it.
    if image.format == "MPEG" if image else start and has_video_suffix(name):
        raise NotAnImageError(A_VIDEO)
    if image is None:
        if start.startswith(JPEG_XL_STARTS):
            raise ImageError(str(MissingExtraError("reading JPEG XL", "jxl")))
        refuse_raw_name(name)
        raise NotAnImageError("not an image" if start else "empty file")
    if image.format == "EPS":  # A program, which Pillow would hand to Ghostscript to run.
        raise NotAnImageError("PostScript is not read")
    return image


def prepare_tiff(image: Any) -> None:
    """Spare a TIFF two steps of loading: Pillow's pixel limit, and parsing unused metadata."""
    width, height = (image.tag_v2[tag] for tag in TIFF_SIZE)
    image.im = Image.new(image.mode, (width, height), None).im
    exif = image.getexif()
    for tag in TIFF_METADATA:
        exif.pop(tag, None)


def _decoder_for(stream: IO[bytes], start: bytes) -> ImageFile.ImageFile | None:
    stream.seek(0)
    with suppress(*NOT_MINE):
        if start.startswith(JPEG_START):
            return _jpeg_decoder()(stream)
        if start[4:].startswith(HEIC_BRANDS) and b"avif" not in start:
            return _heic_decoder()(stream)
    if start[4:].startswith(b"ftypavi"):
        # libavif refuses a malformed EXIF block, and AVIF keeps its orientation elsewhere.
        stream = io.BytesIO(AVIF_EXIF.sub(rb"\1skip", stream.read(), count=1))
    if start.startswith(JPEG_XL_STARTS):
        with suppress(ImportError):
            import pillow_jxl  # noqa: F401 (importing it registers it with Pillow)
    for import_plugins in (Image.preinit, Image.init):  # The five commonest, and then all.
        import_plugins()
        for decoder, accepts in list(Image.OPEN.values()):
            with suppress(*NOT_MINE):
                accepted = accepts is None or accepts(start[:16])
                if accepted and not isinstance(accepted, str):  # A string says why it cannot.
                    stream.seek(0)
                    return decoder(stream, "")
    return None


@cache
def _jpeg_decoder() -> type[ImageFile.ImageFile]:
    from PIL.JpegImagePlugin import JpegImageFile

    class Jpeg(JpegImageFile):
        def _read_dpi_from_exif(self) -> None:
            """Leave the EXIF block unparsed: a malformed resolution would reject the photo."""

    return Jpeg


def _heic_decoder() -> type[ImageFile.ImageFile]:
    try:
        from pillow_heif import HeifImageFile
    except ImportError:
        raise ImageError(str(MissingExtraError("reading HEIC", "heic"))) from None
    decoder: type[ImageFile.ImageFile] = HeifImageFile
    return decoder
