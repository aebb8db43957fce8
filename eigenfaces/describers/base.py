"""What every kind of column offers the rest of the program."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Self

import numpy as np

from eigenfaces.finder.faces import Face
from eigenfaces.finder.frame import Frame
from eigenfaces.loader.images import Grey
from eigenfaces.pca import Array, Floats
from eigenfaces.support.state import State
from eigenfaces.support.workers import Workers


class Describer(ABC):
    """Turns faces of one frame into columns of one length, m."""

    @classmethod
    @abstractmethod
    def fit(
        cls, frame: Frame, faces: Sequence[Face], workers: Workers, earlier: "Describer | None"
    ) -> Self:
        """Return a describer that is ready for these faces.

        A face's column never depends on the others. A slow describer does its work on them here,
        less any that an `earlier` one has done, and stores the results.
        """

    @classmethod
    @abstractmethod
    def restore(cls, frame: Frame, state: State) -> Self:
        """Return the describer that `state` came from."""

    @abstractmethod
    def state(self) -> State:
        """Return what a model keeps of this describer."""

    @property
    @abstractmethod
    def length(self) -> int:
        """The entries in a column, m."""

    @classmethod
    def version(cls) -> str:
        """Return a text that changes whenever the columns do. A model is then fitted again."""
        return ""

    @classmethod  # noqa: B027 (pixels need nothing)
    def require(cls) -> None:
        """Make sure that whatever `describe` needs from outside is at hand, or raise an error."""

    def knowing(self, other: "Describer") -> Self:
        """Return this describer, with any slow work that `other` has done on faces at hand."""
        return self

    @abstractmethod
    def describe(self, faces: Sequence[Grey]) -> Array:
        """Return n framed faces as columns, shape (m, n)."""

    def mean(self, columns: Array, weights: Sequence[float]) -> Floats:
        """Return the one column (m,) that stands for several of one face."""
        return np.asarray(np.average(columns, axis=1, weights=weights), np.float32)

    @abstractmethod
    def explain(self, face: Grey, parts: Floats, gradient: Floats) -> Floats:
        """Share out a distance over the pixels (h, w) of the face that it was measured from.

        `parts` (m,) are the entries' shares of the distance, and their sum is kept. `gradient` (m,)
        is how the distance changes with each entry.
        """
