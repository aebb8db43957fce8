"""A camera or a stream: only its newest frame, and a new connection whenever one is lost."""

import logging
import math
import threading
import time
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from typing import Any, NamedTuple

import av

from eigenfaces.errors import VideoError
from eigenfaces.loader.video.containers import Connection, connect, reason
from eigenfaces.loader.video.frames import Converter, VideoFrame
from eigenfaces.loader.video.pacing import Playback
from eigenfaces.loader.video.sources import Source

# The seconds before a try to reconnect, which double from the first to the longest. Shorter is back
# sooner, and pesters a camera that is starting up.
FIRST_RETRY, LONGEST_RETRY = 0.25, 4.0
# While no frame comes, the caller gets a turn this often, in seconds.
HEARTBEAT = 0.2
# Packets kept for a caller who has fallen behind, where key frames are rare. It bounds memory.
MOST_WAITING = 1000
# The seconds between asking a camera that has no frame ready, and asking again.
POLL = 0.005
# Packets that give no picture for this many seconds are reported. Cameras send key frames sooner.
LONGEST_GOP = 15

_log = logging.getLogger(__name__)
_log.addHandler(logging.NullHandler())


class Silence(NamedTuple):
    """A moment at which no frame has come.

    Attributes:
        seconds: from the start of the source.
        length: for how many seconds there has been no frame.
        lost: for how many seconds there has been no connection, or 0.
    """

    seconds: float
    length: float
    lost: float


class _Arrival(NamedTuple):
    packet: "av.Packet[Any]"
    decoder: av.VideoCodecContext
    converter: Converter
    seconds: float
    time: datetime


class Live:
    """A thread takes packets as they come, so that none queue up in the network.

    It drops all that came before the latest key frame. The caller decodes the rest, and sees only
    the last of them.
    """

    live = True
    duration = None

    def __init__(self, source: Source, connection: Connection, start: float) -> None:
        self.source, self.identity, self._start = source, source.label, start
        self._waiting: deque[_Arrival] = deque(maxlen=MOST_WAITING)
        self._changed, self._closed = threading.Condition(), threading.Event()
        self._lost_at: float | None = None
        self._playback = Playback(self._closed)
        self._reader = threading.Thread(target=self._read, args=(connection,), daemon=True)
        self._reader.start()

    def frames(self, every: float = 0) -> Iterator[VideoFrame | Silence]:
        """Yield the newest frame, for ever, with at least `every` seconds between two."""
        latest, undecoded_since, undecoded_for = -math.inf, math.inf, 0.0

        def is_due() -> bool:
            return bool(self._waiting) and self._waiting[-1].seconds - latest >= every

        while self._reader.is_alive():
            with self._changed:
                due = self._changed.wait_for(is_due, HEARTBEAT)
                arrivals = [self._waiting.popleft() for _ in range(len(self._waiting) * due)]
                lost = 0 if self._lost_at is None else time.monotonic() - self._lost_at
            newest = None
            for packet, decoder, converter, seconds, clock in arrivals:
                with suppress(av.FFmpegError):  # The next key frame mends what a network loses.
                    for frame in decoder.decode(packet):
                        newest, latest = VideoFrame(seconds, clock, frame, converter), seconds
            now = time.monotonic() - self._start
            if newest or lost:
                undecoded_since = math.inf
            elif arrivals:
                undecoded_since = min(undecoded_since, now)
                if now - undecoded_since > LONGEST_GOP > undecoded_for:
                    _log.warning("%s sends nothing that can be decoded.", self.source.label)
                undecoded_for = now - undecoded_since
            yield newest or Silence(now, now - latest, lost)
        raise VideoError(f"{self.source.label} can no longer be read")

    def close(self) -> None:
        """Let go of the source. One that is silent is let go when its time runs out."""
        self._closed.set()
        self._reader.join(2 * HEARTBEAT)

    def _read(self, connection: Connection) -> None:
        wait = FIRST_RETRY
        while True:
            with connection.container:
                problem = self._receive(connection)
            if self._closed.is_set():
                return
            if self._lost_at is None:
                self._lost_at, wait = time.monotonic(), FIRST_RETRY
                _log.warning("Lost %s (%s); reconnecting.", self.source.label, problem)
            again = None
            while again is None:
                if self._closed.wait(wait):
                    return
                wait, again = min(2 * wait, LONGEST_RETRY), self._reconnect()
            connection = again

    def _reconnect(self) -> Connection | None:
        with suppress(VideoError):
            connection = connect(self.source)
            if not connection.has_an_end:
                return connection
            connection.container.close()  # What a finished stream leaves behind shows the past.
        return None

    def _receive(self, connection: Connection) -> str:
        """Pass on one connection's packets, and return why they stopped."""
        container, stream, _, playlist = connection
        decoder, converter = (
            stream.codec_context,
            Converter(stream.sample_aspect_ratio, self.source.label),
        )
        while not self._closed.is_set():
            try:
                packets = (packet for packet in container.demux(stream) if packet.size)
                for packet in self._playback.paced(packets) if playlist else packets:
                    if self._closed.is_set():
                        break
                    self._hand_over(packet, decoder, converter)
            except BlockingIOError:  # How macOS says that the next frame is not ready.
                time.sleep(POLL)
            except (av.FFmpegError, VideoError) as error:
                return reason(error)
            else:
                break
        return "the stream ended"

    def _hand_over(
        self,
        packet: "av.Packet[Any]",
        decoder: av.VideoCodecContext,
        converter: Converter,
    ) -> None:
        if self._lost_at is not None:
            self._lost_at = None
            _log.warning("Reconnected to %s.", self.source.label)
        is_key = packet.is_keyframe
        if self.source.kind == "camera":  # The driver's own memory goes when the camera does.
            packet = av.Packet(bytes(packet))
        seconds, clock = time.monotonic() - self._start, datetime.now().astimezone()
        with self._changed:
            if is_key:
                self._waiting.clear()
            self._waiting.append(_Arrival(packet, decoder, converter, seconds, clock))
            self._changed.notify()
