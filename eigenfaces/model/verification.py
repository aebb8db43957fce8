"""Whether two pictures show one person.

Every face of one is compared with every face of the other. The chances that this gives a stranger
are shared out by prominence, so the false-match rate holds for the pair of pictures.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from eigenfaces.errors import NoFaceError
from eigenfaces.finder.faces import Face, Size, faces_in
from eigenfaces.loader.images import ImageLike, label_of, naming_errors, read_picture
from eigenfaces.matcher.calibration import ILLEGIBLE_CHANCES, Calibration, Evidence
from eigenfaces.model.answers import Verdict, rounded, stated
from eigenfaces.pca import Array
from eigenfaces.training.fitting import Pipeline

# The evidence for two faces that are both in profile or tiny, which makes any two people alike.
NO_EVIDENCE = -100.0

# The faces of two pictures.
FacePair = tuple[Sequence[Face], Sequence[Face]]


class Comparison(NamedTuple):
    """A verdict, and the evidence beyond its threshold: under zero, the pair was refused."""

    verdict: Verdict
    margin: float


def required_faces(
    source: ImageLike, crop_size: Size | None = None, trusts_crops: bool = False
) -> list[Face]:
    """Return a picture's faces, the main one first, or raise an error that names the picture."""
    with naming_errors(label_of(source)):
        if faces := faces_in(read_picture(source), crop_size, trusts_crops):
            return faces
        raise NoFaceError("no face found")


def compare_pairs(pipeline: Pipeline, pairs: Sequence[FacePair]) -> list[Comparison]:
    """Compare pairs of pictures."""
    faces = list(dict.fromkeys(face for pair in pairs for side in pair for face in side))
    number = {face: i for i, face in enumerate(faces)}
    columns = pipeline.describer.describe([pipeline.frame.place(face) for face in faces])
    distances, evidence = pipeline.matcher.compare(columns)
    calibration = pipeline.pair_calibration
    cells = (np.ix_(*([number[face] for face in side] for side in pair)) for pair in pairs)
    return [
        best_pair(pair, distances[cell], evidence[cell], calibration)
        for pair, cell in zip(pairs, cells, strict=True)
    ]


def best_pair(
    pair: FacePair, distances: Array, evidence: Evidence, calibration: Calibration
) -> Comparison:
    """Decide from the distances and evidence (a, b) between two pictures' a and b faces."""
    weights = [np.square([face.prominence for face in side]) for side in pair]
    shares = np.outer(*(weight / weight.sum() for weight in weights))
    illegible = np.add.outer(*([int(not face.legible) for face in side] for side in pair))
    evidence = np.where(illegible == 2, NO_EVIDENCE, evidence)
    margins = calibration.margin(evidence, ILLEGIBLE_CHANCES**illegible / shares)
    a, b = divmod(int(margins.argmax()), len(pair[1]))
    best = float(margins[a, b])
    verdict = Verdict(
        same=best >= 0,
        distance=rounded(float(distances[a, b])),
        confidence=stated(calibration.confidence(best)),
        boxes=(pair[0][a].box, pair[1][b].box),
        faces=(len(pair[0]), len(pair[1])),
        legible=not illegible[a, b],
    )
    return Comparison(verdict, best)
