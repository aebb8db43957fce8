"""The faces in one frame: followed from the frame before, or found by a search."""

import math
from collections.abc import Sequence
from functools import cache, cached_property

import numpy as np

from eigenfaces.describers.student import Student
from eigenfaces.finder.detection import box_of, is_legible, sightings_in
from eigenfaces.finder.faces import Face, cut_face
from eigenfaces.finder.frame import FACE_FRAME
from eigenfaces.finder.landmarks import LANDMARKS, MEAN_SHAPE
from eigenfaces.finder.overlap import suppress, untried
from eigenfaces.finder.proposals import Guess
from eigenfaces.finder.pyramid import Pyramid
from eigenfaces.finder.refinement import Sighting, refine
from eigenfaces.finder.search import CONVINCING
from eigenfaces.loader.images import Picture
from eigenfaces.matcher.calibration import ILLEGIBLE_CHANCES
from eigenfaces.pca import Floats, unit

# The refiner's log odds at which a face is still followed. Lower holds on to covered faces, and to
# the wall that somebody stood in front of.
STILL_THERE = 0.0
# Many frames give clutter many chances to pass for a face, so a search's score counts for a face
# only above this. Higher overlooks more strangers who are covered or far away.
EVEN_ODDS = 2 * CONVINCING
# A head's thumbnail: its side, and the distance between its eyes, in pixels. Finer takes more small
# moves for a change of face.
THUMBNAIL = (38, 12)
# The side and eye distance of the close-up, from brows to lips, that shows whether a face is sharp.
CLOSE_UP = (36, 16)
# The share of a sharp close-up's contrast that lies in its finest detail. Higher takes more faces
# for blurred.
SHARP = 0.2
# The refiner's log odds for a face that nothing covers. A lower score lowers a face's quality.
UNCOVERED = 5.0
# Quality falls by a factor of e when the nose is this far off its place, in eye distances, sideways
# and up or down: a turn of about 25°. Less trusts fewer frames.
TURN = (0.75, 0.45)
# The quality at which an enrolled person is expected to match, so that failing to counts against a
# name. Lower doubts people who look aside.
CLEAR = 0.45

_NOSE = LANDMARKS.index("nose_tip")
_CHEEKS = [LANDMARKS.index("left_cheek"), LANDMARKS.index("right_cheek")]


class Observation:
    """One face in one frame. What is costly is worked out only when it is asked for.

    Attributes:
        certainty: from −1 for what is more likely clutter to 1 for what is surely a face, by the
            score that a search gave it; 0 if it was only followed.
        thumbnail: its coarse pattern of light and dark, at unit length.
        quality: how well it could be recognised, whoever it is.
    """

    def __init__(
        self, picture: Picture, pyramid: Pyramid, sighting: Sighting, search_score: float | None
    ) -> None:
        self._picture, self._pyramid = picture, pyramid
        self.certainty = 0 if search_score is None else min(search_score / EVEN_ODDS - 1, 1)
        self.guess, self.box = sighting.guess, box_of(sighting, picture)
        self.legible = is_legible(sighting)
        head, close_up = (
            pyramid.patch(self.guess.centre, self.guess.axis / eyes, side).astype(np.float32)
            for side, eyes in (THUMBNAIL, CLOSE_UP)
        )
        pattern = (_box_blur(head, 3)[2:-2, 2:-2] - _box_blur(head, 7)).ravel()
        # Strong edges are flattened, or two people in sunglasses would have one thumbnail.
        self.thumbnail: Floats = unit(np.tanh(pattern / (1e-3 + 2 * np.median(abs(pattern)))))
        sharp = math.tanh(fine_detail(close_up) / SHARP) / math.tanh(1)
        uncovered = min(max(sighting.score / UNCOVERED, 0.1), 1)
        self.quality = _frontal(sighting) * sharp * uncovered
        if not self.legible:  # Such a face then needs as much more evidence as it does in a photo.
            self.quality = min(self.quality, CLEAR / ILLEGIBLE_CHANCES)

    @property
    def clear(self) -> bool:
        """Whether an enrolled person would be expected to match in this frame."""
        return self.quality >= CLEAR

    @cached_property
    def face(self) -> Face:
        """The face, cut out as it would be from a photo."""
        (sighting,) = refine(self._pyramid, [self.guess], mirror=True)
        return cut_face(self._picture, sighting)

    @cached_property
    def appearance(self) -> Floats:
        """The default method's column, which tells cheaply whether two frames show one face."""
        return np.asarray(Student.embed([FACE_FRAME.place(self.face)])[0])


def observe(
    picture: Picture, expected: Sequence[Guess], search: bool, min_face: int | None
) -> tuple[list[Observation], bool]:
    """Return a frame's faces, and whether it was searched.

    The finder's refiner alone follows the `expected` faces. The whole frame is searched if that is
    asked for, or if one of them is not there.
    """
    if not (expected or search):
        return [], False
    pyramid = Pyramid(picture.image)
    followed = [face.guess for face in refine(pyramid, expected) if face.score > STILL_THERE]
    search = search or len(followed) < len(expected)
    found = [face.guess for face in sightings_in(picture, pyramid, min_face)] if search else []
    followed = untried([followed[i] for i in suppress(followed, math.inf)], found, found)
    scores = [guess.log_odds for guess in found] + [None] * len(followed)
    faces = zip(refine(pyramid, found + followed), scores, strict=True)
    return [Observation(picture, pyramid, face, score) for face, score in faces], search


def fine_detail(square: Floats) -> float:
    """Return the share of a square's contrast that a slight blur takes away."""
    return float((square[1:-1, 1:-1] - _box_blur(square, 3)).std() / (square.std() + 1))


def _frontal(sighting: Sighting) -> float:
    """Return 1 for a face that looks at the camera, and less the further it is turned."""
    offset = (sighting.points[_NOSE] - sighting.points[_CHEEKS].mean()) / sighting.guess.axis
    offset -= MEAN_SHAPE[_NOSE] - MEAN_SHAPE[_CHEEKS].mean()
    return math.exp(-((offset.real / TURN[0]) ** 2) - (offset.imag / TURN[1]) ** 2)


def _box_blur(square: Floats, side: int) -> Floats:
    """Return the mean of every window of this side that fits in a square."""
    means = _window_means(len(square), side)
    return means @ square @ means.T


@cache
def _window_means(length: int, side: int) -> Floats:
    windows = length - side + 1
    band = np.tri(windows, length, side - 1) - np.tri(windows, length, -1)
    return (band / side).astype(np.float32)
