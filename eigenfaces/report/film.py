"""A copy of a video with each face boxed and named."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from fractions import Fraction
from io import FileIO
from pathlib import Path
from typing import IO

import av
import numpy as np
from av.container import OutputContainer
from av.video.reformatter import VideoReformatter
from PIL import Image, ImageOps

from eigenfaces.errors import InputError
from eigenfaces.finder.pose import Box
from eigenfaces.loader.video.containers import open_input, reason
from eigenfaces.loader.video.frames import VideoFrame
from eigenfaces.loader.video.sources import Source
from eigenfaces.report.annotation import Mark, patches
from eigenfaces.report.output import check_output
from eigenfaces.report.signatures import SIGNATURE
from eigenfaces.support.cpus import cores
from eigenfaces.support.files import replacing
from eigenfaces.tracking.events import FaceInView
from eigenfaces.tracking.watching import Step

# Times are kept to this many parts of a second, which the usual whole frame rates divide.
TICKS = 3000
# A longer gap between two frames is cut to this, a day: MP4 keeps a frame's length in 31 bits.
LONGEST_GAP = 86_400 * TICKS
# The film is written in pieces of two seconds, so that one which breaks off can be played. It
# becomes an ordinary MP4 file when it is closed.
FRAGMENTED = {
    "movflags": "hybrid_fragmented+delay_moov",
    "frag_duration": "2000000",
    "video_track_timescale": str(TICKS),
}
# FFmpeg's number for the matrix that it converts RGB by. Players guess another for large frames.
BT_601 = 6
# x264's presets: for a recording, and for a live source that must not be kept waiting. Slower ones
# make smaller files.
RECORDING_PRESET, LIVE_PRESET = "veryfast", "ultrafast"

_log = logging.getLogger(__name__)


@contextmanager
def annotated_film(path: Path, source: Source, live: bool) -> Iterator["Film"]:
    """Yield a film that becomes the private file `path` when the block ends.

    Only an earlier film of ours is replaced.
    """
    if path.suffix.lower() != ".mp4":
        raise InputError(f"cannot write {path}: the name must end in .mp4")
    inputs = [Path(source.target)] if source.kind == "file" else []
    if not _is_our_film(path) or any(map(path.samefile, inputs)):
        check_output(path, inputs)
    failure: Exception | None = None
    with replacing(path, InputError) as draft:
        sink = _Sink(draft, path)
        with av.open(sink, "w", "mp4", container_options=FRAGMENTED) as container:
            film = Film(container, LIVE_PRESET if live else RECORDING_PRESET, sink)
            try:
                yield film
            except Exception as error:  # Such as a closed pipe: hours of film are not thrown away.
                if not film.has_frames:
                    raise
                failure = error
            if not film.has_frames:
                raise InputError(f"{path} was not written: {source.label} gave no frame")
            film.finish()
        if sink.trouble and not _has_a_frame(sink.name):
            raise InputError(f"cannot write {path}: {sink.trouble}")
    if failure:
        raise failure
    if sink.trouble:
        raise InputError(f"{path} holds only the start of the film: {sink.trouble}")


class _Sink:
    """A file that takes nothing more after its first trouble, and raises no error."""

    def __init__(self, draft: IO[bytes], path: Path) -> None:
        # Unbuffered, so that nothing is left to fail when the draft is closed.
        self._file, self._path = FileIO(draft.fileno(), "w", closefd=False), path
        self.name, self.seek, self.tell = draft.name, self._file.seek, self._file.tell
        self.trouble: str | None = None

    def write(self, data: bytes) -> int:
        try:
            return len(data) if self.trouble else self._file.write(data)
        except OSError as error:
            self.give_up(error)
            return len(data)

    def give_up(self, error: Exception) -> None:
        if not self.trouble:
            self.trouble = reason(error)
            _log.warning("Cannot write more of %s (%s); still watching.", self._path, self.trouble)


class Film:
    """Encodes marked frames as H.264, each at its own time.

    A frame that the tracker passed over waits for the next that it looks at. It shows only the
    faces that both its neighbours have, so no name is drawn on the wrong side of a cut.
    """

    def __init__(self, container: OutputContainer, preset: str, sink: _Sink) -> None:
        container.metadata["comment"] = SIGNATURE
        self._container, self._sink, self._reformatter = container, sink, VideoReformatter()
        self._stream = container.add_stream("libx264", options={"preset": preset})
        self._encoder = encoder = self._stream.codec_context
        encoder.pix_fmt, encoder.thread_count, encoder.colorspace = "yuv420p", cores(), BT_601
        self._stream.time_base = encoder.time_base = Fraction(1, TICKS)
        self._waiting: list[VideoFrame] = []
        self._faces: list[FaceInView] = []
        self._looked, self._tick, self._skipped = 0.0, -1, 0

    @property
    def has_frames(self) -> bool:
        """Whether anything has been written."""
        return self._tick >= 0

    def take(self, step: Step) -> None:
        """Add a step's frame."""
        if step.frame is None or self._sink.trouble:
            return
        if step.faces is None:
            self._waiting.append(step.frame)
            return
        later = {face.track: face.box for face in step.faces}
        for frame in self._waiting:
            share = (frame.seconds - self._looked) / (step.frame.seconds - self._looked)
            staying = [face for face in self._faces if face.track in later]
            self._write(frame, [_mark(f, _between(f.box, later[f.track], share)) for f in staying])
        self._write(step.frame, [_mark(face, face.box) for face in step.faces])
        self._waiting, self._faces, self._looked = [], step.faces, step.frame.seconds

    def finish(self) -> None:
        """Write the frames that are still held."""
        for frame in self._waiting:
            self._write(frame, [])
        self._encode(None)

    def _encode(self, frame: av.VideoFrame | None) -> None:
        try:
            self._container.mux(self._stream.encode(frame))
        except av.FFmpegError as error:
            self._sink.give_up(error)

    def _write(self, frame: VideoFrame, marks: list[Mark]) -> None:
        pixels, encoder = frame.rgb(), self._encoder
        height, width, _ = pixels.shape
        # Boxes from before a change of the stream's size may lie outside the frame.
        marks = [mark for mark in marks if mark.box.right <= width and mark.box.bottom <= height]
        for (left, top, right, bottom), patch in patches(marks, (width, height)):
            pixels[top:bottom, left:right] = patch
        even = (width + width % 2, height + height % 2)  # H.264 halves the colour's resolution.
        if not self.has_frames:
            encoder.width, encoder.height = even
        if even != (encoder.width, encoder.height):  # A stream may come back at another size.
            pixels = np.array(
                ImageOps.pad(Image.fromarray(pixels), (encoder.width, encoder.height))
            )
        elif even != (width, height):
            pixels = np.pad(pixels, ((0, height % 2), (0, width % 2), (0, 0)), "edge")
        marked = av.VideoFrame.from_numpy_buffer(pixels, "rgb24")
        encoded = self._reformatter.reformat(marked, format="yuv420p", threads=1)
        tick = round(frame.seconds * TICKS)
        self._skipped = max(self._skipped, tick - self._tick - LONGEST_GAP)
        self._tick = max(tick - self._skipped, self._tick + 1)
        encoded.pts, encoded.time_base = self._tick, Fraction(1, TICKS)
        self._encode(encoded)


def _mark(face: FaceInView, box: Box) -> Mark:
    return Mark(box, face.status, face.name, face.confidence)


def _between(first: Box, second: Box, share: float) -> Box:
    return Box(*(round(a + share * (b - a)) for a, b in zip(first, second, strict=True)))


def _has_a_frame(file: str) -> bool:
    with suppress(av.FFmpegError, LookupError), open_input(f"file:{file}", "mp4") as film:
        return any(film.decode(video=0))
    return False


def _is_our_film(path: Path) -> bool:
    with suppress(av.FFmpegError):
        if path.is_file():
            with open_input(f"file:{path.absolute()}", "mp4") as film:
                return film.metadata.get("comment") == SIGNATURE
    return False
