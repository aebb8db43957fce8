"""A decoded frame, which is converted and set upright only if somebody looks at it."""

from dataclasses import dataclass
from datetime import datetime
from fractions import Fraction
from typing import Any

import av
import numpy as np
from av.video.reformatter import ColorRange, VideoReformatter
from numpy.typing import NDArray
from PIL import Image

from eigenfaces.errors import VideoError
from eigenfaces.loader.orientation import TURNS

# Twice the pixels of 8K video. A larger frame is refused from its header, before it is decoded.
MOST_PIXELS = 2 * 7680 * 4320
# A header that claims pixels more times wider than they are high is held to this. It bounds memory.
WIDEST_PIXEL = 4
# FFmpeg's numbers for the colour matrices that it can convert by: RGB, BT.709, unspecified, FCC,
# BT.470, SMPTE 170M, SMPTE 240M and BT.2020. Every other one also has the brightness first.
_CONVERTIBLE, _UNSPECIFIED = (0, 1, 2, 4, 5, 6, 7, 9), 2
# The EXIF orientation for the signs of a display matrix's a, b, c and d. The matrix shows the point
# (x, y) at (ax + cy, bx + dy).
_ORIENTATIONS = {
    (-1, 0, 0, 1): 2,
    (-1, 0, 0, -1): 3,
    (1, 0, 0, -1): 4,
    (0, 1, 1, 0): 5,
    (0, 1, -1, 0): 6,
    (0, -1, -1, 0): 7,
    (0, -1, 1, 0): 8,
}


class Converter:
    """Turns one stream's frames into pictures as a player shows them."""

    def __init__(self, pixel_aspect: Fraction | None, label: str) -> None:
        self._pixel_aspect, self._label = pixel_aspect or 1, label
        # Each keeps the tables for its own conversion, which take longer to make than to use.
        self._reformatters = {"gray": VideoReformatter(), "rgb24": VideoReformatter()}

    def convert(self, frame: av.VideoFrame, form: str) -> NDArray[np.uint8]:
        """Return new pixels of a frame, upright, square and whole, as `gray` or `rgb24`."""
        width = max(1, min(round(frame.width * self._pixel_aspect), WIDEST_PIXEL * frame.width))
        size = {"width": width, "height": frame.height, "format": form}
        converted = reformatted(
            frame, self._label, self._reformatters[form], **size, dst_color_range=ColorRange.JPEG
        )
        pixels = deinterlaced(np.asarray(converted.to_ndarray(), np.uint8))
        if (turn := TURNS.get(_orientation(frame))) is not None:
            return np.array(Image.fromarray(pixels).transpose(turn))
        return pixels


def reformatted(
    frame: av.VideoFrame, label: str, by: VideoReformatter | None = None, **wanted: Any
) -> av.VideoFrame:
    """Convert a frame. A colour matrix that FFmpeg lacks is taken for the usual one."""
    if frame.colorspace not in _CONVERTIBLE:
        frame.colorspace = _UNSPECIFIED
    try:
        return (by or VideoReformatter()).reformat(frame, threads=1, **wanted)
    except av.FFmpegError as error:
        raise VideoError(f"{label} has frames that cannot be converted: {error.strerror}") from None


def deinterlaced(pixels: NDArray[np.uint8]) -> NDArray[np.uint8]:
    """Return a copy without the comb that interlacing makes of whatever moves.

    An odd row is brought between the even rows beside it, wherever it and the next or the last odd
    row both stand out from theirs. Other pictures hardly change, so no flag in the file is needed:
    interlaced footage that was encoded again has none.
    """
    whole = pixels.copy()
    above, below, odd = pixels[:-2:2], pixels[2::2], whole[1:-1:2]
    bright = odd - np.minimum(odd, np.maximum(above, below))
    dark = np.maximum(odd, np.minimum(above, below)) - odd
    for excess in (bright, dark):
        beside = np.zeros_like(excess)
        beside[1:] = excess[:-1]
        beside[:-1] |= excess[1:]
        excess *= beside > 0
    odd += dark - bright
    return whole


@dataclass(frozen=True, eq=False)
class VideoFrame:
    """One frame of a video.

    Attributes:
        seconds: from the start of the source.
        time: when it arrived, if the source is live.
    """

    seconds: float
    time: datetime | None
    _decoded: av.VideoFrame
    _converter: Converter

    def grey(self) -> Image.Image:
        """Return the picture in grey."""
        return Image.fromarray(self._converter.convert(self._decoded, "gray"))

    def rgb(self) -> NDArray[np.uint8]:
        """Return the picture in colour, shape (height, width, 3). The caller may draw on it."""
        return self._converter.convert(self._decoded, "rgb24")


def _orientation(frame: av.VideoFrame) -> int:
    """Return how a phone was held. `frame.rotation` takes a mirrored frame for a turned one."""
    data = frame.side_data.get("DISPLAYMATRIX")
    if data is None:
        return 1
    matrix = np.frombuffer(bytes(data), np.int32)[[0, 1, 3, 4]].astype(float)
    a, b, c, d = np.round(matrix / max(abs(matrix).max(), 1)).astype(int).tolist()
    return _ORIENTATIONS.get((a, b, c, d), 1)
