"""What the program says about a face."""

import math
from dataclasses import dataclass, field, fields
from typing import Any, Literal

from eigenfaces.finder.pose import Box
from eigenfaces.loader.images import Grey

Status = Literal["match", "unknown", "no_face", "error"]
# Calibration rests on too few trials to claim more, or less.
CONFIDENCE_RANGE = (0.001, 0.999)


@dataclass(frozen=True)
class Candidate:
    """A person, their squared score distance, and their photo most like the probe."""

    name: str
    distance: float
    photo: str


@dataclass(frozen=True)
class Edges:
    """A rectangle in the pixels of the upright picture."""

    left: int
    top: int
    right: int
    bottom: int


@dataclass(frozen=True)
class Record:
    """One face, or a picture without one, as `eigenfaces identify --format json` prints it."""

    image: str
    status: Status
    name: str | None
    confidence: float | None
    box: Edges | None
    candidates: list[Candidate]
    error: str | None


@dataclass(frozen=True)
class Answer:
    """The answer for one face, or for a picture that has none or cannot be read.

    It is true only for a match.

    Attributes:
        image: the picture's path, or its place in the input if it has none.
        status: `match`, `unknown`, `no_face` or `error`.
        name: the person, for a match.
        confidence: the probability that the first candidate is the right person.
        box: where the face is.
        candidates: distinct people, nearest first.
        error: why the picture could not be read.
        residual: the face's squared distance from face space.
        framed: the face as it was compared, shape (h, w).
        margin: how far the first candidate passes the model's own threshold, or falls short of it.
    """

    image: str
    status: Status
    name: str | None = None
    confidence: float | None = None
    box: Box | None = None
    candidates: tuple[Candidate, ...] = ()
    error: str | None = None
    residual: float | None = field(default=None, repr=False)
    framed: Grey | None = field(default=None, repr=False, compare=False)
    margin: float = field(default=-math.inf, repr=False)

    def __bool__(self) -> bool:
        return self.status == "match"

    def record(self) -> dict[str, Any]:
        """Return the JSON record that the command line prints."""
        values = {each.name: getattr(self, each.name) for each in fields(Record)}
        candidates = [dict(vars(candidate)) for candidate in self.candidates]
        return values | {"box": self.box and self.box._asdict(), "candidates": candidates}


@dataclass(frozen=True)
class DoubtfulLabel:
    """A gallery photo that is probably filed under the wrong name.

    Attributes:
        resembles: the other person whom it matches; None if it is merely unlike its own.
        discounted: whether it counts for little in recognising its person.
    """

    name: str
    photo: str
    resembles: str | None
    discounted: bool


@dataclass(frozen=True)
class Verdict:
    """Whether two pictures show one person. It is true only if they do.

    Attributes:
        same: whether they are alike enough to say so.
        distance: between the two faces that were the most likely to be one person's.
        confidence: the probability that they are.
        boxes: where each of those faces is in its picture.
        faces: how many faces each picture shows.
        legible: False if one of the two is tiny or in profile, so that a refusal says little.
    """

    same: bool
    distance: float
    confidence: float
    boxes: tuple[Box, Box]
    faces: tuple[int, int]
    legible: bool

    def __bool__(self) -> bool:
        return self.same

    def record(self) -> dict[str, Any]:
        """Return the JSON record that the command line prints."""
        return vars(self) | {"boxes": [box._asdict() for box in self.boxes]}


def rounded(distance: float) -> float:
    """Keep the digits of a distance that float32 can vouch for."""
    return float(f"{distance:.5g}")


def stated(confidence: float) -> float:
    """Return a probability as it is shown."""
    return round(min(max(confidence, CONFIDENCE_RANGE[0]), CONFIDENCE_RANGE[1]), 3)
