"""Matching embeddings: a person's one reference is their template, the mean of their photos.

It is scaled to unit length like any embedding, so that people with many photos have no advantage.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from eigenfaces.matcher.base import Matcher, Sample, Stray, by_person, first_photos
from eigenfaces.matcher.calibration import Evidence, Priors, Trials
from eigenfaces.matcher.cohort import paired_evidence, reach
from eigenfaces.matcher.nearest import Indices
from eigenfaces.matcher.strays import HeldOut
from eigenfaces.pca import Array, FaceSpace, Floats, unit
from eigenfaces.support.spill import LazyArray
from eigenfaces.support.state import State, require, stored

# What a doubted photo counts for in its person's mean: next to nothing, in case all are doubted.
STRAY_WEIGHT = 0.001


@dataclass(frozen=True, eq=False)
class TemplateMatcher(Matcher):
    """Ranks people by their templates, and judges the nearest against the cohort.

    Attributes:
        templates: each person's, as a column's entries in a row, shape (people, m).
        doubted: the photos whose labels are in doubt.
    """

    templates: Floats
    doubted: Sequence[Stray]

    @classmethod
    def fit(
        cls, space: FaceSpace, scores: Floats, counts: Indices, priors: Priors, sample: Sample
    ) -> tuple[Self, Trials]:
        rows = _rebuilt(space, scores)
        held_out = HeldOut(rows, counts, priors)
        strays = [stray for stray in held_out.strays() if stray.photo not in sample.confirmed]
        trials = held_out.trials(np.setdiff1d(sample.photos, [stray.photo for stray in strays]))
        templates = _templates(rows, counts, strays)
        return cls(space, by_person(scores, counts), counts, priors, templates, strays), trials

    @classmethod
    def restore(
        cls, space: FaceSpace, scores: Sequence[LazyArray], counts: Indices, state: State
    ) -> Self:
        strays = [Stray(*stray) for stray in state["strays"]]
        templates = stored(state, "templates", (len(counts), len(space.mean)))
        require(all(stray.photo < counts.sum() for stray in strays))
        return cls(space, scores, counts, Priors(**state["priors"]), templates, strays)

    def state(self) -> State:
        return super().state() | {"templates": self.templates, "strays": self.doubted}

    def strays(self) -> Sequence[Stray]:
        return self.doubted

    def leading(self, k: int) -> Self:
        cut = super().leading(k)
        rows = _rebuilt(cut.space, cut.gallery_scores())
        return replace(cut, templates=_templates(rows, self.counts, self.doubted))

    def reordered(self, people: Indices) -> Self:
        moved, places = super().reordered(people), np.argsort(people)
        shifts = (moved.starts[places] - self.starts).repeat(self.counts)
        doubted = [
            Stray(int(photo + shifts[photo]), None if other is None else int(places[other]), little)
            for photo, other, little in self.doubted
        ]
        return replace(moved, templates=self.templates[people], doubted=doubted)

    def compare(self, columns: Array) -> tuple[Floats, Evidence]:
        rows = columns.T
        return self._between(columns), paired_evidence(rows[:, None], rows, self.priors)

    @property
    def usual_reach(self) -> float:
        return float(np.median(reach(self.templates, self.priors)))

    def _reference_scores(self) -> tuple[Floats, Indices]:
        return self.space.project(self.templates.T).T, np.arange(len(self.counts))

    def _evidence(self, columns: Array, references: Indices, distances: Floats) -> Evidence:
        nearest = self.templates[references]
        return paired_evidence(columns.T, nearest, self.priors, len(self.counts))

    def _photo(self, reference: int, scores: Floats) -> int:
        offsets = np.asarray(self.scores[reference]) - scores
        return int(self.starts[reference] + np.vecdot(offsets, offsets).argmin())


def _rebuilt(space: FaceSpace, scores: Floats) -> Floats:
    """Return the embeddings that rows of scores stand for. With a whole basis they are exact."""
    return unit(space.reconstruct(scores.T).T)


def _templates(rows: Floats, counts: Indices, strays: Sequence[Stray]) -> Floats:
    weights = np.ones((len(rows), 1), np.float32)
    weights[[stray.photo for stray in strays if stray.discounted]] = STRAY_WEIGHT
    return unit(np.add.reduceat(rows * weights, first_photos(counts)))
