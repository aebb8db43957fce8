"""Stage 2: a network judges an upright patch around each guess, and places the face's landmarks."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from eigenfaces.finder.landmarks import MIRROR, Points
from eigenfaces.finder.networks import run
from eigenfaces.finder.pose import Pose
from eigenfaces.finder.proposals import Guess
from eigenfaces.finder.pyramid import Pyramid

# As the network was trained: the side of a patch, and the length of a guess's axis in it.
PATCH, PATCH_UNIT = 64, 21
# From hairline to chin, in lengths of a guess's axis.
HEIGHT = 2.9
# Patches judged in one call. More take more memory, and are no faster.
BATCH = 16


@dataclass(frozen=True, eq=False)
class Sighting:
    """A closer look at a guess.

    Attributes:
        points: the landmarks, in the order of `LANDMARKS`.
        guess: a better guess at the face. Unlike `pose`, it keeps its size in profile.
    """

    points: Points
    guess: Guess

    @property
    def score(self) -> float:
        """The log odds that this is a face."""
        return self.guess.log_odds

    @cached_property
    def pose(self) -> Pose:
        """Where the face sits."""
        return Pose.of(self.points)

    @cached_property
    def head_pose(self) -> Pose:
        """The pose to cut the head out by. Unlike `pose`, it keeps a profile's chin in view."""
        return Pose.of(self.points, by_height=True)

    def rescored(self, score: float) -> "Sighting":
        """Return this sighting with another score."""
        return Sighting(self.points, self.guess._replace(log_odds=score))


def refine(pyramid: Pyramid, guesses: Sequence[Guess], mirror: bool = False) -> list[Sighting]:
    """Look at each guess. With `mirror`, average that with a look at its mirror image."""
    sightings = []
    for start in range(0, len(guesses), BATCH):
        batch = guesses[start : start + BATCH]
        patches = np.stack([pyramid.patch(g.centre, g.axis / PATCH_UNIT, PATCH) for g in batch])
        scores, shapes = _judge(patches)
        if mirror:
            other_scores, other_shapes = _judge(patches[:, :, ::-1])
            scores = (scores + other_scores) / 2
            shapes = (shapes - other_shapes[:, [*MIRROR, -2, -1]].conj()) / 2
        for guess, shape, score in zip(batch, shapes, scores.tolist(), strict=True):
            points = guess.centre + guess.axis * shape
            top, bottom = points[-2:].tolist()
            better = Guess((top + bottom) / 2, (bottom - top) / (1j * HEIGHT), score)
            sightings.append(Sighting(points[:-2], better))
    return sightings


def _judge(patches: NDArray[np.uint8]) -> tuple[NDArray[np.float64], Points]:
    """Return each patch's score, and its landmarks, hairline and chin relative to its guess."""
    answers = run("refiner", patches).astype(np.float64)
    return answers[:, 0], answers[:, 1::2] + 1j * answers[:, 2::2]
