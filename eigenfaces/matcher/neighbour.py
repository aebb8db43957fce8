"""The textbook's nearest-neighbour rule: a person is as near as their nearest photo."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from eigenfaces.matcher.base import Matcher, Sample, by_person, photo_owners, squared_distances
from eigenfaces.matcher.calibration import Evidence, Priors, Trials
from eigenfaces.matcher.nearest import Indices
from eigenfaces.pca import Array, FaceSpace, Floats
from eigenfaces.support.spill import LazyArray
from eigenfaces.support.state import State


@dataclass(frozen=True, eq=False)
class NeighbourMatcher(Matcher):
    """Matches pixels, with every photo as a reference.

    A small gallery spans so little that a stranger's scores can land on anyone's. The evidence
    therefore comes from that distance plus the distance from face space.

    Attributes:
        contrast: a typical gallery face's sum of squares about its own mean grey. It stands for
            the reach of every face.
    """

    COUNTS_RESIDUAL = True

    contrast: float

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
        matcher = cls(space, by_person(scores, counts), counts, priors, contrast_of(columns))
        return matcher, matcher._trials(columns, sample.people)

    @classmethod
    def restore(
        cls, space: FaceSpace, scores: Sequence[LazyArray], counts: Indices, state: State
    ) -> Self:
        priors = Priors(**state["priors"])
        return cls(space, scores, counts, priors, float(state["contrast"]))

    def state(self) -> State:
        return super().state() | {"contrast": self.contrast}

    @property
    def usual_reach(self) -> float:
        return self.contrast

    def compare(self, columns: Array) -> tuple[Floats, Evidence]:
        whole = squared_distances(columns.T - self.space.mean)
        return self._between(columns), self.priors.evidence(whole, self.contrast, 1)

    def _reference_scores(self) -> tuple[Floats, Indices]:
        return self.gallery_scores(), photo_owners(self.counts)

    def _evidence(self, columns: Array, references: Indices, distances: Floats) -> Evidence:
        return self.priors.evidence(distances, self.contrast, self.counts.sum())

    def _trials(self, columns: Array, people: Indices) -> Trials:
        """Try some of the gallery's columns, whose `people` are given, against the others."""
        scores, residuals = self.space.decompose(columns)
        distances = squared_distances(scores.T) + residuals[:, None]
        np.fill_diagonal(distances, np.inf)
        same = people == people[:, None]
        others, own = (np.where(mask, distances, np.inf).min(axis=1) for mask in (~same, same))
        strange, known = np.isfinite(others), np.isfinite(own)
        return Trials(
            self.priors.evidence(others[strange], self.contrast, (~same).sum(axis=1)[strange]),
            self.priors.evidence(np.minimum(own, others)[known], self.contrast, len(people)),
            (own < others)[known],
        )


def contrast_of(columns: Array) -> float:
    """Return a typical column's sum of squares about its own mean."""
    return float(np.median(columns.var(axis=0, dtype=np.float32))) * len(columns) or 1.0
