"""Which frames are looked at, and which of those are searched for new faces."""

import math
from datetime import datetime
from numbers import Real
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from eigenfaces.errors import InputError
from eigenfaces.loader.images import Picture

# The least seconds between two frames that are looked at. Shorter follows faster moves, and is
# slower.
LOOK_EVERY = 0.09
# The least seconds between two searches of the whole frame. Shorter notices people sooner.
SEARCH_EVERY = 0.29
# The seconds between two searches of an empty scene in which nothing moves. Shorter is slower, and
# gives a face that keeps quite still more chances to be found.
SEARCH_STILL_EVERY = 2.0
# Motion is detected by frame differencing, on the means of square cells with this side in pixels.
# Larger cells ignore more noise, and the movement of smaller faces.
CELL = 8
# A cell has changed if its mean moved by more grey levels than this. More overlooks dim faces.
STILL_LEVELS = 3
# Everybody has left if no frame at all comes for this many seconds.
LONGEST_GAP = 10.0


class Moment(NamedTuple):
    """When a frame was taken.

    Attributes:
        seconds: from the start of the source.
        time: by the clock, if the source is live.
        span: the seconds of the source that the frame stands for.
    """

    seconds: float
    time: datetime | None
    span: float


class Look(NamedTuple):
    """How a frame is to be looked at.

    Attributes:
        search: whether a search of all of it is due.
        follows: whether the faces of the look before can be followed into it.
        interrupted: whether it comes so long after the look before that everybody has left.
        lingered: the seconds that the frame before turns out to have stood for, if that is far more
            than it was given, as for the first frame of a time-lapse; or else 0.
    """

    picture: Picture
    moment: Moment
    search: bool
    follows: bool
    interrupted: bool
    lingered: float


class Schedule:
    """Plans the looks at one source."""

    def __init__(self) -> None:
        self._looked = self._searched = -math.inf
        self._gap = self._span = math.inf
        self._size: tuple[int, int] | None = None
        self._empty_cells: NDArray[np.int16] | None = None

    def wants(self, seconds: float) -> bool:
        """Say whether a frame of this time is to be looked at. Time may not go back."""
        # OpenCV's `read` returns (True, frame), which looks like a frame with its time.
        is_number = isinstance(seconds, Real) and not isinstance(seconds, bool)
        if not (is_number and self._looked <= seconds and math.isfinite(seconds)):
            raise InputError(f"a frame's time is in seconds and never goes back, not {seconds!r}")
        return seconds - self._looked >= LOOK_EVERY

    def plan(self, picture: Picture, seconds: float, time: datetime | None) -> Look:
        """Return how to look at a frame that is wanted."""
        gap = seconds - self._looked
        interrupted = gap > LONGEST_GAP
        follows = not interrupted and picture.size == self._size
        search = not follows or self._search_is_due(picture, seconds - self._searched)
        # One long wait for a frame is a hitch, and not a long look at whoever that frame shows.
        span = min(gap, self._gap) if self._size else LOOK_EVERY
        lingered = span if span > 2 * self._span else 0
        return Look(picture, Moment(seconds, time, span), search, follows, interrupted, lingered)

    def record(self, look: Look, searched: bool, empty: bool) -> None:
        """Note that a look was taken, whether it came to a search, and whether it showed nobody."""
        seconds = look.moment.seconds
        self._looked, self._gap, self._size = seconds, seconds - self._looked, look.picture.size
        self._span = look.moment.span
        if searched:
            self._searched, self._empty_cells = seconds, _cells(look.picture) if empty else None

    def _search_is_due(self, picture: Picture, waited: float) -> bool:
        if waited < SEARCH_EVERY:
            return False
        if self._empty_cells is None or waited >= SEARCH_STILL_EVERY:
            return True
        return bool(abs(_cells(picture) - self._empty_cells).max() > STILL_LEVELS)


def _cells(picture: Picture) -> NDArray[np.int16]:
    return np.asarray(picture.image.reduce(CELL), np.int16)
