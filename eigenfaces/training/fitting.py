"""Gallery faces → every fitted stage of the pipeline."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple, Self

import numpy as np

from eigenfaces.describers.base import Describer
from eigenfaces.describers.embeddings import Embedder
from eigenfaces.finder.faces import Face
from eigenfaces.finder.frame import Frame, choose_frame
from eigenfaces.matcher.base import Matcher, Sample, photo_owners
from eigenfaces.matcher.calibration import Calibration, Priors, Trials
from eigenfaces.matcher.nearest import Indices
from eigenfaces.pca import Array, FaceSpace, Floats
from eigenfaces.support.workers import Workers
from eigenfaces.training.columns import Columns
from eigenfaces.training.settings import Settings, check_rate

# Eigenfaces kept, just for viewing, where the columns that are matched are not pixels.
VIEWING_K = 100
# Faces tried for calibration, and the most from one person. Trials take time as their square.
TRIAL_FACES = 1500
TRIAL_FACES_EACH = 10
# Of those, the faces that are also compared in pairs.
PAIRED_FACES = 200

# Given the places of some faces in the gallery, returns their columns of pixels.
ColumnsOf = Callable[[Indices], Array]


@dataclass(frozen=True, eq=False)
class Pipeline:
    """The fitted stages, from a face to a decision.

    Attributes:
        calibration: for a probe against the gallery.
        pair_calibration: for two faces against each other.
    """

    frame: Frame
    describer: Describer
    matcher: Matcher
    calibration: Calibration
    pair_calibration: Calibration

    def at(self, false_match_rate: float | None) -> Self:
        """Return the pipeline as stricter or laxer about strangers; for None, as it is."""
        if false_match_rate is None:
            return self
        check_rate(false_match_rate)
        return replace(
            self,
            calibration=self.calibration.at(false_match_rate),
            pair_calibration=self.pair_calibration.at(false_match_rate),
        )


class LabelledFaces(NamedTuple):
    """A gallery as fitting sees it.

    Attributes:
        faces: grouped by person.
        counts: each person's number of faces.
        order: in which to draw samples of the faces.
        confirmed: the places in `faces` of those whose label the user has vouched for.
    """

    faces: Sequence[Face]
    counts: Indices
    order: Indices
    confirmed: Collection[int]


def fit(
    gallery: LabelledFaces,
    settings: Settings,
    workers: Workers,
    earlier: Describer | None = None,
) -> tuple[Pipeline, FaceSpace]:
    """Return the pipeline and the face space of pixels.

    Work that an `earlier` describer has done on the same faces is not repeated.
    """
    method, faces, order = settings.recipe, gallery.faces, gallery.order
    frame = choose_frame([faces[i] for i in order], method.trusts_crops, method.frame)
    framing = replace(workers, scheduler=None, parallel=workers.parallel and not frame.is_a_copy)
    pixels = Columns(faces, frame, framing, order)
    framed = faces if frame.is_a_copy else pixels.framed_faces()
    describer = method.describer.fit(frame, framed, workers, earlier)
    k = settings.k or (None if settings.variance else method.k)
    if isinstance(describer, Embedder):
        viewed = FaceSpace.fit(pixels.held, settings.k or VIEWING_K)
        columns = describer.gallery_rows().T
        space = FaceSpace.fit(columns, k, settings.variance)
        # A small gallery spans little. With a whole basis, a distance means the same in any model.
        space = space if settings.k or settings.variance else space.completed()
        scores = np.ascontiguousarray(space.project(columns).T)
    else:
        space, scores = pixels.fit(k, settings.variance)
        viewed = space
    matching = _fit_matcher(gallery, space, scores, pixels.of, method.priors, settings)
    return Pipeline(frame, describer, *matching), viewed


def relabel(
    pipeline: Pipeline, gallery: LabelledFaces, scores: Floats, settings: Settings, workers: Workers
) -> Pipeline:
    """Fit again to the same faces and their `scores` (n, k), of which some have changed person.

    The face space owes nothing to the labels, so it is kept.
    """
    frame, describer, matcher = pipeline.frame, pipeline.describer, pipeline.matcher

    def columns_of(photos: Indices) -> Array:
        faces, order = [gallery.faces[i] for i in photos], np.arange(len(photos))
        return Columns(faces, frame, workers, order).of(order)

    matching = _fit_matcher(gallery, matcher.space, scores, columns_of, matcher.priors, settings)
    return Pipeline(frame, describer, *matching)


def _fit_matcher(
    gallery: LabelledFaces,
    space: FaceSpace,
    scores: Floats,
    columns_of: ColumnsOf,
    priors: Priors,
    settings: Settings,
) -> tuple[Matcher, Calibration, Calibration]:
    """Return the matcher, and its calibrations for a probe and for a pair."""
    photos, people = _trial_faces(gallery.counts, gallery.order)
    sample = Sample(photos, people, partial(columns_of, photos), gallery.confirmed)
    matcher, trials = settings.recipe.matcher.fit(space, scores, gallery.counts, priors, sample)
    rate, weight = settings.false_match_rate, (int(people[-1]) + 1) / priors.people
    calibration = Calibration.fit(priors.odds, rate, trials, weight)
    return matcher, calibration, _pair_calibration(matcher, columns_of, sample, rate)


def _pair_calibration(
    matcher: Matcher, columns_of: ColumnsOf, sample: Sample, rate: float
) -> Calibration:
    """Learn how alike two strangers are in photos like these, from pairs of different people.

    A cohort says that for photos of any kind, and so the gallery is not asked.
    """
    if matcher.priors.cohort:
        return Calibration(matcher.priors.pair_odds, rate)
    turns = np.arange(len(sample.people)) - np.searchsorted(sample.people, sample.people)
    chosen = np.argsort(turns, kind="stable")[:PAIRED_FACES]
    people = sample.people[chosen]
    strangers = matcher.compare(columns_of(sample.photos[chosen]))[1][people[:, None] < people]
    trials = Trials(strangers)
    weight = (int(people.max()) + 1) / matcher.priors.people
    return Calibration.fit(matcher.priors.pair_odds, rate, trials, weight)


def _trial_faces(counts: Indices, shuffled: Indices) -> tuple[Indices, Indices]:
    """Choose faces for calibration, and number their people from 0 in rising order."""
    owners = photo_owners(counts)
    albums: dict[int, list[int]] = {}
    for photo in shuffled.tolist():
        albums.setdefault(int(owners[photo]), []).append(photo)
    chosen = [album[:TRIAL_FACES_EACH] for album in albums.values()]
    photos = np.concatenate(chosen)[:TRIAL_FACES]
    people = np.arange(len(chosen)).repeat([len(album) for album in chosen])[:TRIAL_FACES]
    return photos, people
