"""Playing live HLS, which comes in segments of several seconds, as if it came frame by frame."""

import threading
import time
from collections import deque
from collections.abc import Iterator
from itertools import dropwhile
from typing import Any

import av

# How much faster than life it is played, so that the lag from a hitch is made up again. Faster
# makes it up sooner, and leaves a longer pause after each segment.
SPEED = 1.1
# A longer step from one packet to the next, in seconds, is a jump in the stream's clock, and is not
# waited out.
LONGEST_STEP = 1.0
# Packets that are known again after reconnecting. They must cover a segment.
REMEMBERED = 3000


class Playback:
    """Paces the packets of one stream, over all its connections, until `closed` is set."""

    def __init__(self, closed: threading.Event) -> None:
        self._closed = closed
        self._played: deque[tuple[int | None, int]] = deque(maxlen=REMEMBERED)

    def paced(self, packets: Iterator["av.Packet[Any]"]) -> Iterator["av.Packet[Any]"]:
        """Yield each packet at its own time.

        Those that were played before are left out: a server whose camera has died goes on offering
        its last segment, and whoever is in it would arrive again and again.
        """
        due, previous = time.monotonic(), None
        for packet in dropwhile(lambda packet: (packet.dts, packet.size) in self._played, packets):
            if packet.dts is not None and packet.time_base:
                seconds = float(packet.dts * packet.time_base)
                step = 0 if previous is None else min(max(seconds - previous, 0), LONGEST_STEP)
                due, previous = max(due + step / SPEED, time.monotonic()), seconds
                self._closed.wait(due - time.monotonic())
            self._played.append((packet.dts, packet.size))
            yield packet
