"""Describing and comparing pictures with no gallery, by a method's priors alone."""

import numpy as np

from eigenfaces.errors import InputError
from eigenfaces.gallery.likeness import Likeness
from eigenfaces.loader.images import ImageLike
from eigenfaces.matcher.base import squared_distances
from eigenfaces.matcher.calibration import Calibration
from eigenfaces.matcher.cohort import paired_evidence
from eigenfaces.methods import DEFAULT_METHOD, MethodName
from eigenfaces.model.answers import Verdict
from eigenfaces.model.verification import best_pair, required_faces
from eigenfaces.pca import Floats
from eigenfaces.support.workers import LOCAL
from eigenfaces.training.settings import Settings


def embed(picture: ImageLike, method: MethodName = DEFAULT_METHOD) -> Floats:
    """Return the column (m,) of a picture's main face, which depends on no gallery.

    Raises `ImageError` if the picture is unreadable or shows no face.
    """
    recipe, face = Settings(method).recipe, required_faces(picture)[0]
    describer = recipe.describer.fit(recipe.frame, [], LOCAL, None)
    return describer.describe([recipe.frame.place(face)])[:, 0].astype(np.float32)


def verify(
    first: ImageLike,
    second: ImageLike,
    method: MethodName = DEFAULT_METHOD,
    false_match_rate: float | None = None,
) -> Verdict:
    """Say whether two pictures show one person, with no model."""
    rate = Settings.false_match_rate if false_match_rate is None else false_match_rate
    recipe = Settings(method, false_match_rate=rate).recipe
    if recipe.without_gallery is not recipe:
        raise InputError(f"the {method} method needs a model to compare faces: train one first")
    pair, likeness = (required_faces(first), required_faces(second)), Likeness(recipe, LOCAL)
    a, b = (likeness.rows(faces) for faces in pair)
    distances = squared_distances(np.vstack([a, b]))[: len(a), len(a) :]
    evidence = paired_evidence(a[:, None], b, likeness.priors)
    calibration = Calibration(likeness.priors.pair_odds, rate)
    return best_pair(pair, distances, evidence, calibration).verdict
