"""A gallery's faces as columns of pixels, within a bounded amount of memory."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from eigenfaces.describers.pixels import pixel_columns
from eigenfaces.finder.faces import Face
from eigenfaces.finder.frame import Frame
from eigenfaces.matcher.nearest import Indices
from eigenfaces.pca import Array, FaceSpace, Floats
from eigenfaces.support.workers import Workers

# A face space is fitted to a sample of the gallery that fits in this many entries of A, and the
# rest are projected. It bounds memory: about 15,000 faces of 80 × 96.
FITTED_ENTRIES = 120_000_000
# Faces projected in one product: more reads the basis fewer times.
PROJECTED_BLOCK = 128


class Columns:
    """The gallery's columns. Those of a sample that fits in memory are held."""

    def __init__(
        self,
        faces: Sequence[Face],
        frame: Frame,
        workers: Workers,
        order: Indices,
    ) -> None:
        self._faces, self._frame, self._workers = faces, frame, workers
        self._convert = partial(_to_rows, frame=frame)
        self._example = self._convert([faces[0]])[0]
        self._sample = np.sort(order[: FITTED_ENTRIES // len(self._example)])
        self.held = self._make(self._sample)

    def of(self, photos: Indices) -> Array:
        """Return some photos' columns."""
        if len(self._sample) < len(self._faces):
            return self._make(photos)
        return self.held.T[photos].T

    def framed_faces(self) -> list[Face]:
        """Return the faces, each held one carrying its framed picture."""
        faces, shape = list(self._faces), self._frame.size[::-1]
        for i, pixels in zip(self._sample, self.held.T, strict=True):
            faces[i] = replace(faces[i], framed=(self._frame, pixels.reshape(shape)))
        return faces

    def fit(self, k: int | None, variance: float | None) -> tuple[FaceSpace, Floats]:
        """Return a face space, and every photo's scores as rows, shape (n, k)."""
        space, fitted = FaceSpace.fit_and_project(self.held, k, variance)
        scores = np.empty((len(self._faces), space.k), np.float32)
        scores[self._sample] = fitted.T
        rest = np.setdiff1d(np.arange(len(self._faces)), self._sample)
        work = partial(_to_scores, convert=self._convert, space=space)
        rows = self._workers.map(
            "Projecting", work, [self._faces[i] for i in rest], PROJECTED_BLOCK
        )
        for i, row in zip(rest, rows, strict=True):
            scores[i] = row
        return space, scores

    def _make(self, photos: Indices) -> Array:
        rows = np.empty((len(photos), len(self._example)), self._example.dtype)
        faces = [self._faces[i] for i in photos.tolist()]
        for i, row in enumerate(self._workers.map("Framing", self._convert, faces)):
            rows[i] = row
        return rows.T


def _to_rows(faces: list[Face], frame: Frame) -> Array:
    return pixel_columns([frame.place(face) for face in faces]).T


def _to_scores(
    faces: list[Face], convert: Callable[[list[Face]], Array], space: FaceSpace
) -> Array:
    return space.project(convert(faces).T).T


def shuffled_order(digests: Sequence[str]) -> Indices:
    """Return the order for drawing samples: it is random, and owes nothing to names or history."""
    return np.argsort(digests, kind="stable")
