"""Cutting one face out of a frame as a photo that `add` takes, and keeping those of strangers."""

import io
import logging
from collections import deque
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import NamedTuple

from PIL import Image

from eigenfaces.errors import InputError
from eigenfaces.finder.pose import Box
from eigenfaces.support.files import reported, write_new
from eigenfaces.tracking.events import Event
from eigenfaces.tracking.watching import Step

# The margin on each side, as a share of the face's box. With less, a portrait would pass for a
# ready-made crop, which is framed differently.
MARGIN = 0.45
# Portraits are shrunk to this long, which is three times the detail that a model keeps.
LONGEST_SIDE = 512
# Higher keeps more detail, in larger files.
JPEG_QUALITY = 95
# A face replaces a visit's best so far if it is this many times better. Less converts more frames.
BETTER = 1.05
# Faces that wait in memory while their folder cannot be written. It bounds that to about 50 MB.
MOST_WAITING = 1000

_log = logging.getLogger(__name__)


def portrait(frame: Image.Image, box: Box, everybody: Iterable[Box]) -> Image.Image:
    """Return a face with its surroundings, in which other faces are painted over."""
    across, down = round(MARGIN * (box.right - box.left)), round(MARGIN * (box.bottom - box.top))
    left, top = max(box.left - across, 0), max(box.top - down, 0)
    right, bottom = min(box.right + across, frame.width), min(box.bottom + down, frame.height)
    cut = frame.crop((left, top, right, bottom))
    for other in everybody:
        edges = (other.left - left, other.top - top, other.right - left, other.bottom - top)
        cut.paste("grey", edges)
    cut.paste(frame.crop(box), (box.left - left, box.top - top))
    cut.thumbnail((LONGEST_SIDE, LONGEST_SIDE))
    return cut


class _Best(NamedTuple):
    quality: float
    picture: Image.Image


class UnknownFaces:
    """Writes the best face of each visit that ends unknown into a folder, as a new private file.

    A folder that is moved away is made again. Faces that cannot be written wait for the next one.
    """

    def __init__(self, folder: Path, source_name: str) -> None:
        with reported(folder, InputError):
            folder.mkdir(parents=True, exist_ok=True)
            write_new(folder, "trial", b"").unlink()
        self._folder, self._source_name = folder, source_name
        self._best: dict[int, _Best] = {}
        self._waiting: deque[tuple[str, bytes]] = deque(maxlen=MOST_WAITING)

    def take(self, step: Step, open_tracks: Collection[int]) -> None:
        """Write the faces of those who have left, and remember any better ones of the rest."""
        for event in step.events:
            if event.event == "leave" and not event.name and event.track in self._best:
                self._write(event, self._best[event.track].picture)
        self._best = {track: best for track, best in self._best.items() if track in open_tracks}
        better = [
            face
            for face in step.faces or []
            if face.track not in self._best
            or (not face.name and face.quality > BETTER * self._best[face.track].quality)
        ]
        if better and step.frame and step.faces:
            frame, boxes = Image.fromarray(step.frame.rgb()), [face.box for face in step.faces]
            for face in better:
                self._best[face.track] = _Best(face.quality, portrait(frame, face.box, boxes))

    def _write(self, left: Event, picture: Image.Image) -> None:
        when = f"{self._source_name}-{left.seconds:.0f}s"
        if left.time:
            when = f"{left.time:%Y-%m-%d-%H%M%S}"
        picture.save(jpeg := io.BytesIO(), "JPEG", quality=JPEG_QUALITY)
        self._waiting.append((f"{when}-track-{left.track}.jpg", jpeg.getvalue()))
        try:
            self.save()
        except InputError as error:
            if len(self._waiting) == 1:
                _log.warning("%s; trying again with the next face.", error)

    def save(self) -> None:
        """Write the faces that wait. Raises `InputError` if they cannot be."""
        while self._waiting:
            with reported(self._folder, InputError):
                self._folder.mkdir(parents=True, exist_ok=True)
                write_new(self._folder, *self._waiting[0])
            self._waiting.popleft()
