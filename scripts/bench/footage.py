"""Footage made from photos: heads that sway before a noisy camera."""

import io
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from pathlib import Path

import av
import numpy as np
import skimage.data
from PIL import Image

import eigenfaces

# The side of the square that is cut out around a face, in widths of the face.
HEAD = 2.0
# The deviation of the camera's noise, in grey levels.
NOISE = 3


@cache
def head(photo: Path) -> Image.Image:
    """Return the square around a photo's most central face, or all of a crop that shows none."""
    picture = Image.open(photo).convert("RGB")
    middle, width = complex(*picture.size) / 2, picture.width
    boxes = [face.box for face in eigenfaces.find_faces(picture)]
    places = [(complex(b.left + b.right, b.top + b.bottom) / 2, b.right - b.left) for b in boxes]
    centre, width = min(places, key=lambda place: abs(place[0] - middle), default=(middle, width))
    half = HEAD * width / 2
    edges = (centre.real - half, centre.imag - half, centre.real + half, centre.imag + half)
    return picture.crop(edges).resize((256, 256))


@cache
def _room(size: tuple[int, int], mode: str) -> Image.Image:
    return Image.fromarray(skimage.data.coffee()).resize(size).convert(mode)


@cache
def _grain(shape: tuple[int, ...]) -> np.ndarray:
    taller = (2 * shape[0], *shape[1:])
    return np.random.default_rng(0).normal(0, NOISE, taller).round().astype(np.int16)


def frame(
    seconds: float,
    heads: Sequence[tuple[Image.Image, complex, float]],
    size: tuple[int, int],
    mode: str = "L",
) -> np.ndarray:
    """Return a room with (head, centre, width of the face) in it, each swaying in its own time."""
    room = _room(size, mode).copy()
    for i, (picture, centre, width) in enumerate(heads):
        side, phase = round(HEAD * width), 2 * seconds + i
        moved = picture.convert(mode).resize((side, side), Image.Resampling.BILINEAR)
        moved = moved.rotate(5 * np.sin(1.3 * phase), Image.Resampling.BILINEAR)
        corner = centre + 0.2 * width * complex(np.sin(phase), np.cos(0.7 * phase) / 2)
        room.paste(moved, (round(corner.real - side / 2), round(corner.imag - side / 2)))
    pixels, top = np.asarray(room), round(7919 * seconds) % size[1]
    return (pixels + _grain(pixels.shape)[top : top + size[1]]).clip(0, 255).astype(np.uint8)


def visit(photos: Sequence[Path], seconds: float, widths: tuple[int, int]) -> Iterator[bytes]:
    """Yield a webcam's JPEG frames, ten a second, of photos in turn as the face's width changes."""
    count = round(10 * seconds)
    for i, width in enumerate(np.geomspace(*widths, count)):
        placed = (head(photos[i * len(photos) // count]), 120 + 100j, width)
        Image.fromarray(frame(i / 10, [placed], (240, 200))).save(jpeg := io.BytesIO(), "JPEG")
        yield jpeg.getvalue()


def encode(file: Path, frames: Iterable[np.ndarray], rate: int) -> Path:
    """Write colour frames as H.264."""
    with av.open(file, "w") as container:
        stream = container.add_stream("libx264", rate, {"preset": "veryfast", "g": str(2 * rate)})
        for i, pixels in enumerate(frames):
            if not i:
                stream.codec_context.height, stream.codec_context.width = pixels.shape[:2]
            container.mux(stream.encode(av.VideoFrame.from_ndarray(pixels)))
        container.mux(stream.encode())
    return file
