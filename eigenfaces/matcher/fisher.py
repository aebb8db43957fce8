"""Fisherfaces: linear discriminant analysis (LDA) of the scores, and then the nearest neighbour.

Belhumeur, Hespanha and Kriegman, "Eigenfaces vs. Fisherfaces", 1997. For c people, the c − 1
discriminants W maximise the scatter between people over the scatter within them. The paper keeps
the second invertible by keeping few components; here it is shrunk instead, which also works where
people have one photo each.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple, Self

import numpy as np

from eigenfaces.matcher.base import (
    Sample,
    by_person,
    first_photos,
    squared_distances,
)
from eigenfaces.matcher.calibration import Priors, Trials
from eigenfaces.matcher.nearest import Indices
from eigenfaces.matcher.neighbour import NeighbourMatcher, contrast_of
from eigenfaces.pca import Array, FaceSpace, Floats, leading_eigenvectors
from eigenfaces.support.spill import LazyArray
from eigenfaces.support.state import State, stored

# Added to the eigenvalues of the scatter within people, as a share of their mean. Less is nearer
# the paper, and fits the gallery's own photos too closely.
SHRINKAGE = 0.1
# Scatter within people that is under this share of the whole is only rounding.
NEGLIGIBLE = 1e-6
# Each round of trials holds out one in this many people: more rounds leave the gallery nearer its
# real size, and each costs a fit.
FOLDS = 5


class _Tried(NamedTuple):
    """What became of faces that were tried against discriminants fitted without them.

    Attributes:
        distances: from the nearest photo, with the residual.
        shortening: that distance as a share of what it is before LDA.
        right: whether the photo is of the same person.
        photos: the size of the gallery.
    """

    distances: Array
    shortening: Array
    right: Array
    photos: Array


@dataclass(frozen=True, eq=False)
class FisherMatcher(NeighbourMatcher):
    """Ranks by ‖Wᵀ(α_j − α)‖². What the discriminants leave out counts as the residual.

    Attributes:
        axes: shape (k, k), as `discriminants` gives them. W is the first c − 1 columns.
    """

    axes: Floats

    @classmethod
    def fit(
        cls,
        space: FaceSpace,
        scores: Floats,
        counts: Indices,
        priors: Priors,
        sample: Sample,
    ) -> tuple[Self, Trials]:
        columns = sample.columns()
        tried, residuals = space.decompose(columns)
        held_out = partial(_held_out, tried.T, residuals, sample.people)
        splits = list(_folds(sample.people))
        # One more photo of each person changes LDA much, so strangers meet them with all of theirs.
        strangers = held_out([(kept | known, ~(kept | known)) for kept, known in splits])
        known = held_out([(kept, known) for kept, known in splits if known.any()])
        # The priors are stated for distances between pixels, which whitening shortens.
        shortening = float(np.median(strangers.shortening)) if splits else 1
        contrast, axes = contrast_of(columns) * (shortening or 1), discriminants(scores, counts)
        matcher = cls(space, by_person(scores, counts), counts, priors, contrast, axes)
        evidence = (
            priors.evidence(each.distances, contrast, each.photos) for each in (strangers, known)
        )
        return matcher, Trials(next(evidence), next(evidence), known.right)

    @classmethod
    def restore(
        cls, space: FaceSpace, scores: Sequence[LazyArray], counts: Indices, state: State
    ) -> Self:
        priors, axes = Priors(**state["priors"]), stored(state, "axes", (space.k,) * 2)
        return cls(space, scores, counts, priors, float(state["contrast"]), axes)

    def state(self) -> State:
        return super().state() | {"axes": self.axes}

    def leading(self, k: int) -> Self:
        cut = super().leading(k)
        return replace(cut, axes=discriminants(cut.gallery_scores(), self.counts))

    def contributions(self, column: Array, person: int) -> tuple[Floats, Floats]:
        offsets = self.space.project(column) - np.asarray(self.scores[person])
        steps = self._compared(offsets, 0)[0]
        nearest = np.vecdot(steps, steps).argmin()
        direction = self.space.basis @ (self.axes[:, : steps.shape[1]] @ steps[nearest])
        return direction * (self.space.basis @ offsets[nearest]), 2 * direction

    def _compared(self, scores: Floats, residuals: Floats | float) -> tuple[Floats, Floats]:
        return _split(scores @ self.axes, residuals, len(self.counts))


def discriminants(scores: Floats, counts: Indices, shrinkage: float = SHRINKAGE) -> Floats:
    """Return axes (k, k) for scores (n, k) that are grouped by person, the most telling first.

    They whiten the scatter within people, and leave a direction that has none at its own scale.
    """
    rows, k = scores.astype(np.float64), scores.shape[1]
    means = np.add.reduceat(rows, first_photos(counts)) / counts[:, None]
    within = rows - means.repeat(counts, axis=0)
    variances, directions = leading_eigenvectors(within.T @ within, k)
    rank = max(1, min(k, len(rows) - len(counts)))
    floor = max(shrinkage * variances.sum() / rank, NEGLIGIBLE * np.square(rows).sum(), 1e-12)
    whitening = directions.T / np.sqrt(1 + variances / floor)
    between = (means - rows.mean(axis=0)) @ whitening * np.sqrt(counts)[:, None]
    return np.asarray(whitening @ leading_eigenvectors(between.T @ between, k)[1].T, np.float32)


def _split(points: Floats, residuals: Floats | float, people: int) -> tuple[Floats, Floats]:
    """Return the part of points (n, k) along the discriminants, and the residuals with the rest.

    One person alone has no discriminant, so then every axis is kept.
    """
    kept, rest = np.hsplit(points, [people - 1 if people > 1 else points.shape[1]])
    return kept, np.asarray(residuals + np.vecdot(rest, rest))


def _folds(people: Indices) -> Iterator[tuple[Array, Array]]:
    """For photos that are grouped by their `people`, yield which to fit, and which known to try.

    Each fold holds out some people altogether, as strangers, and one photo of each of the rest.
    """
    _, first, person, counts = np.unique(people, True, True, True)
    turn = np.arange(len(people)) - first[person]
    for fold in range(min(FOLDS, len(counts)) if len(counts) > 1 else 0):
        absent = person % FOLDS == fold
        known = ~absent & (counts[person] > 1) & (turn == fold % counts[person])
        yield ~absent & ~known, known


def _held_out(
    scores: Floats, residuals: Floats, people: Indices, splits: list[tuple[Array, Array]]
) -> _Tried:
    """Fit to the first faces of each split, and try the second."""
    plain = squared_distances(scores) + residuals[:, None]
    parts = [_Tried(np.empty(0), np.empty(0), np.empty(0, bool), np.empty(0, int))]
    for kept, probes in splits:
        counts, cells = np.unique(people[kept], return_counts=True)[1], np.ix_(probes, kept)
        points = (scores - scores[kept].mean(axis=0)) @ discriminants(scores[kept], counts)
        points, outside = _split(points, residuals, len(counts))
        distances = (squared_distances(points) + outside[:, None])[cells]
        nearest, right = distances.min(axis=1), people[kept][distances.argmin(axis=1)]
        shortening = nearest / plain[cells].min(axis=1).clip(min=1e-9)
        parts.append(
            _Tried(nearest, shortening, right == people[probes], np.full(len(right), kept.sum()))
        )
    return _Tried(*map(np.concatenate, zip(*parts, strict=True)))
