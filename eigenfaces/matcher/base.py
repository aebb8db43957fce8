"""The matcher: people are ranked by the squared distance between scores, ‖α_j − α‖².

The α_j are a method's *references*: each photo's scores, or those of each person's mean.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Sequence
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from typing import ClassVar, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from eigenfaces.matcher.calibration import Evidence, Priors, Trials
from eigenfaces.matcher.nearest import Indices, ScoreIndex
from eigenfaces.pca import Array, FaceSpace, Floats
from eigenfaces.support.spill import LazyArray
from eigenfaces.support.state import State


class Ranking(NamedTuple):
    """The people nearest one probe.

    Attributes:
        people: their numbers, nearest first.
        distances: their squared score distances.
        photos: for each, the number in the gallery of the photo most like the probe.
        residual: the probe's squared distance from face space.
        evidence: for the first person, on the scale of `calibration`.
    """

    people: list[int]
    distances: list[float]
    photos: list[int]
    residual: float
    evidence: float


class Stray(NamedTuple):
    """A gallery photo whose label is in doubt.

    Attributes:
        photo: its number in the gallery.
        resembles: the other person whom it matches; None if it is merely unlike its own.
        discounted: whether it counts for little in recognising its person.
    """

    photo: int
    resembles: int | None
    discounted: bool


class Sample(NamedTuple):
    """Some of the gallery's photos, for a matcher to try against each other.

    Attributes:
        photos: their numbers in the gallery, grouped by person.
        people: whose each is, numbered from 0 in rising order.
        columns: makes their columns of pixels, shape (m, photos).
        confirmed: the numbers of the photos, tried or not, whose labels are not to be doubted.
    """

    photos: Indices
    people: Indices
    columns: Callable[[], Array]
    confirmed: Collection[int] = ()


@dataclass(frozen=True, eq=False)
class Matcher(ABC):
    """A face space and the gallery's scores in it.

    Attributes:
        space: μ and U_k.
        scores: for each person, their photos' scores as rows, shape (photos, k).
        counts: each person's number of photos.
        priors: the method's, as they were when the model was fitted.
    """

    # Whether the threshold applies to the distance plus the distance from face space.
    COUNTS_RESIDUAL: ClassVar[bool] = False

    space: FaceSpace
    scores: Sequence[LazyArray]
    counts: Indices
    priors: Priors

    @classmethod
    @abstractmethod
    def fit(
        cls, space: FaceSpace, scores: Floats, counts: Indices, priors: Priors, sample: Sample
    ) -> tuple[Self, Trials]:
        """Fit to the gallery's scores (n, k), grouped by person, and try the sample."""

    @classmethod
    @abstractmethod
    def restore(
        cls, space: FaceSpace, scores: Sequence[LazyArray], counts: Indices, state: State
    ) -> Self:
        """Return the matcher that `state` came from."""

    def state(self) -> State:
        """Return every number that the answers depend on, besides the space and the scores."""
        return {"priors": asdict(self.priors)}

    @cached_property
    def starts(self) -> Indices:
        """The number in the gallery of each person's first photo."""
        return first_photos(self.counts)

    def owners_of(self, photos: ArrayLike) -> Indices:
        """Return the person of each photo, given the photos' numbers in the gallery."""
        return np.searchsorted(self.starts, np.asarray(photos), side="right") - 1

    def gallery_scores(self) -> Floats:
        """Return every photo's scores as rows, shape (n, k)."""
        return np.concatenate([np.asarray(rows) for rows in self.scores])

    def strays(self) -> Sequence[Stray]:
        """Return the photos whose labels are in doubt, if the matcher can tell."""
        return ()

    def leading(self, k: int) -> Self:
        """Return the matcher as if only `k` components had been kept."""
        scores = [np.asarray(rows)[:, :k] for rows in self.scores]
        return replace(self, space=self.space.leading(k), scores=scores)

    def reordered(self, people: Indices) -> Self:
        """Return the matcher with the same people in a new order, given by their old numbers."""
        return replace(self, scores=[self.scores[i] for i in people], counts=self.counts[people])

    def rank(self, columns: Array, top: int) -> list[Ranking]:
        """Return the `top` people nearest each column."""
        scores, residuals = self.space.decompose(columns)
        points, residuals = self._compared(scores.T, residuals)
        owners = self._references[1]
        # This many references must be of at least `top` people.
        enough = int(np.sort(np.bincount(owners))[::-1][: top - 1].sum()) + 1
        nearest, distances = self._index.nearest(points.T, enough)
        evidence = self._evidence(columns, nearest[:, 0], distances[:, 0] + residuals).tolist()
        rankings = []
        for i, people in enumerate(owners[nearest]):
            firsts = np.sort(np.unique(people, return_index=True)[1])[:top]
            photos = [self._photo(each, scores[:, i]) for each in nearest[i, firsts].tolist()]
            found = people[firsts].tolist(), distances[i, firsts].tolist(), photos
            rankings.append(Ranking(*found, float(residuals[i]), evidence[i]))
        return rankings

    def contributions(self, column: Array, person: int) -> tuple[Floats, Floats]:
        """Return each entry's part (m,) in a column's distance from a person, and its gradient."""
        references, owners = self._references
        offsets = self.space.project(column) - references[owners == person]
        difference = self.space.basis @ offsets[np.vecdot(offsets, offsets).argmin()]
        return np.square(difference), 2 * difference

    def usual_distance(self, evidence: float) -> float:
        """Return the distance that gives a typical face this much evidence."""
        return self.usual_reach * self.priors.share_of_reach(evidence, len(self._references[1]))

    @property
    @abstractmethod
    def usual_reach(self) -> float:
        """The reach, as `calibration` defines it, of a typical gallery face."""

    @abstractmethod
    def compare(self, columns: Array) -> tuple[Floats, Evidence]:
        """Return the distance, and the evidence of being one person, for all pairs: (n, n)."""

    @abstractmethod
    def _reference_scores(self) -> tuple[Floats, Indices]:
        """Return the references' scores as rows, and the person of each."""

    @abstractmethod
    def _evidence(self, columns: Array, references: Indices, distances: Floats) -> Evidence:
        """Return the evidence for columns' nearest references. `distances` include residuals."""

    def _photo(self, reference: int, scores: Floats) -> int:
        """Return the photo that stands for a reference, beside a probe with these scores."""
        return reference

    def _compared(self, scores: Floats, residuals: Floats | float) -> tuple[Floats, Floats]:
        """Return the points that rows of scores are ranked by, and their whole residuals."""
        return scores, np.asarray(residuals, np.float32)

    def _between(self, columns: Array) -> Floats:
        return squared_distances(self._compared(self.space.project(columns).T, 0)[0])

    @cached_property
    def _references(self) -> tuple[Floats, Indices]:
        scores, owners = self._reference_scores()
        return self._compared(scores, 0)[0], owners

    @cached_property
    def _index(self) -> ScoreIndex:
        return ScoreIndex(self._references[0].T)


def first_photos(counts: Indices) -> Indices:
    """Return where each person starts among photos that are grouped by person."""
    return np.cumsum(counts) - counts


def photo_owners(counts: Indices) -> Indices:
    """Return the person of each of those photos."""
    return np.arange(len(counts)).repeat(counts)


def by_person(scores: Floats, counts: Indices) -> list[Floats]:
    """Split rows that are grouped by person."""
    return np.split(scores, np.cumsum(counts)[:-1])


def squared_distances(rows: Array) -> Floats:
    """Return the squared distances between all pairs of rows, shape (n, n)."""
    products = rows @ rows.T
    norms = products.diagonal()
    return np.asarray((norms + norms[:, None] - 2 * products).clip(min=0), np.float32)
