"""A video that has an end: every frame of it, at its own time."""

import time
import zlib
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import PurePath

import av

from eigenfaces.errors import VideoError
from eigenfaces.loader.video.containers import Connection, reason
from eigenfaces.loader.video.frames import Converter, VideoFrame, reformatted
from eigenfaces.loader.video.sources import Source
from eigenfaces.support.cpus import cores

# Frames a second, where a file gives neither times nor a rate.
USUAL_RATE = 25
# A file that ends this many seconds before its header says is cut short. Less takes a header
# that is rounded up for damage.
MISSING_SECONDS = 0.5
# Where time goes back by more than this many seconds, two recordings were joined.
RESTART_SECONDS = 1.0
# The seconds by which a frame follows the last, even if both carry one time.
LEAST_STEP = 0.001


class Recording:
    """Yields what can be decoded. If anything could not, it raises `VideoError` at the end.

    A file with fewer than two frames is refused at once, before anybody writes a report of it.

    Attributes:
        duration: in seconds, if the header says.
        identity: a name that this recording has whenever it is read, and that others do not.
    """

    live = False

    def __init__(self, source: Source, connection: Connection) -> None:
        container, stream, _, playlist = connection
        self.source, self._container, self._stream = source, container, stream
        self.duration = playlist.duration if playlist else self._stated_duration()
        self._seconds = self._reached = self._longest_step = 0.0
        self._first_fault: float | None = None
        self._failure: str | None = None
        decoder = stream.codec_context
        decoder.thread_type, decoder.thread_count = "AUTO", cores()
        frames = self._decoded()
        first = list(islice(frames, 2))
        if len(first) < 2:
            self.close()
            raise VideoError(f"{source.label} {self._problem(len(first))}")
        self._frames = chain(first, frames)
        # Recorders reuse names, and HLS playlists are often of one size.
        length = playlist.size if playlist else container.size
        size = f"{length} bytes" if length else time.ctime()
        opening = zlib.crc32(
            reformatted(first[0], source.label, format="gray").to_ndarray().tobytes()
        )
        self.identity = f"{PurePath(source.label).name} ({size}, {opening:08x})"

    def frames(self, every: float = 0) -> Iterator[VideoFrame]:
        """Yield all the frames. `every` is for a live source: here, skipping would save nothing."""
        stream, count = self._stream, 0
        converter = Converter(stream.sample_aspect_ratio, self.source.label)
        step = 1 / float(stream.guessed_rate or USUAL_RATE)
        unit, shuffled = float(stream.time_base or 0), False
        origin = stream.start_time and stream.start_time * unit
        # `origin` is the time stamp, in seconds, at which the recording began.
        for frame in self._frames:
            seconds = self._seconds + step * bool(count)
            if (stamp := frame.dts if shuffled else frame.pts) is not None:
                if origin is None or stamp * unit - origin < self._seconds - RESTART_SECONDS:
                    origin = stamp * unit - seconds
                # AVI keeps no times of showing, and FFmpeg's guesses at them come out of order.
                shuffled |= stamp * unit - origin < self._seconds
                seconds = max(stamp * unit - origin, self._seconds + LEAST_STEP * bool(count))
            self._longest_step = max(self._longest_step, seconds - self._seconds)
            self._seconds, count = seconds, count + 1
            yield VideoFrame(seconds, None, frame, converter)
        if problem := self._problem(count):
            raise VideoError(f"{self.source.label} {problem}")

    def close(self) -> None:
        """Close the file."""
        self._container.close()

    def _decoded(self) -> Iterator[av.VideoFrame]:
        started = False
        for packet in self._packets():
            try:
                frames = self._stream.codec_context.decode(packet)
                # A decoder marks the frames in which it has painted over damage.
                faulty = any(each.is_corrupt for each in [*frames, packet] if each is not None)
            except av.FFmpegError:
                frames, faulty = [], True
            # A recording of a stream may well begin between key frames.
            if faulty and started and self._first_fault is None:
                self._first_fault = self._seconds
            started |= bool(frames)
            yield from frames

    def _packets(self) -> Iterator["av.Packet[av.VideoStream] | None"]:
        """Yield the video's packets, and then None, which makes a decoder give up what it holds."""
        try:
            for packet in self._container.demux():
                if packet.pts is not None and packet.time_base:  # The sound may outlast the video.
                    end = float((packet.pts + (packet.duration or 0)) * packet.time_base)
                    self._reached = max(self._reached, end)
                if packet.size and packet.stream is self._stream:
                    yield packet  # type: ignore[misc]
        except (av.FFmpegError, VideoError) as error:
            self._failure = reason(error)
        yield None

    def _problem(self, frames: int) -> str | None:
        # Some formats do not say how long a frame lasts, so the last may be as long as any other.
        reached = max(self._reached, self._seconds + self._longest_step)
        if not frames:
            return "has no frame that can be decoded"
        if self.duration and reached + MISSING_SECONDS < self.duration:
            cause = f" ({self._failure})" if self._failure else ""
            read = f"{self._seconds:.1f} of its {self.duration:.1f} s"
            return f"is cut short: only {read} were read{cause}"
        if self._failure:
            return f"could not be read past {self._seconds:.1f} s: {self._failure}"
        if self._first_fault is not None:
            return f"is damaged, first at about {self._first_fault:.1f} s; the rest was read"
        return "is a single picture: `eigenfaces identify` reads those" if frames == 1 else None

    def _stated_duration(self) -> float | None:
        stream, duration = self._stream, self._container.duration
        # FFmpeg shortens an AVI file's duration to fit its size, but keeps its count of frames.
        if self._container.format.name == "avi" and stream.frames and stream.time_base:
            return float(stream.frames * stream.time_base)
        return duration and duration / av.time_base
