"""Columns that a network makes: embeddings, of unit length."""

import hashlib
from abc import abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import product
from typing import ClassVar, Self

import numpy as np

from eigenfaces.describers.base import Describer
from eigenfaces.finder.faces import Face
from eigenfaces.finder.frame import Frame
from eigenfaces.loader.images import Grey
from eigenfaces.pca import Array, Floats, unit
from eigenfaces.support.state import State, stored
from eigenfaces.support.workers import Workers

# The numbers in an embedding, and the bytes in the hash that a face is known by.
LENGTH, KEY_BYTES = 128, 16


@dataclass(frozen=True, eq=False)
class Embedder(Describer):
    """Never runs its network twice on a face that it was fitted to.

    Attributes:
        known: embeddings, by a hash of the framed face that gave them.
        gallery: the keys of the faces of the last fit, in order. Only their embeddings are stored.
    """

    # Rows and columns of the patches that are hidden in turn to explain an answer. Each costs one
    # run of the network.
    HIDDEN_PATCHES: ClassVar[tuple[int, int]]

    known: Mapping[bytes, Floats] = field(default_factory=dict)
    gallery: Sequence[bytes] = ()

    @staticmethod
    @abstractmethod
    def embed(faces: Sequence[Grey]) -> Floats:
        """Run the network on framed faces, and return rows of unit length, shape (n, 128)."""

    @classmethod
    def fit(
        cls, frame: Frame, faces: Sequence[Face], workers: Workers, earlier: Describer | None
    ) -> Self:
        known = earlier.known if isinstance(earlier, cls) else {}
        work = partial(cls(known)._keyed_rows, frame)
        embedded = list(workers.map("Describing", work, list(faces)))
        return cls({**known, **dict(embedded)}, [key for key, _ in embedded])

    @classmethod
    def restore(cls, frame: Frame, state: State) -> Self:
        count = len(state["keys"])
        keys = list(map(bytes, stored(state, "keys", (count, KEY_BYTES), "u1")))
        return cls(dict(zip(keys, stored(state, "embeddings", (count, LENGTH)), strict=True)), keys)

    def state(self) -> State:
        return {
            "keys": np.frombuffer(b"".join(self.gallery), np.uint8).reshape(-1, KEY_BYTES),
            "embeddings": self.gallery_rows(),
        }

    def gallery_rows(self) -> Floats:
        """Return the embeddings of the faces of the last fit, shape (n, 128)."""
        return np.array([self.known[key] for key in self.gallery], np.float32).reshape(-1, LENGTH)

    @property
    def length(self) -> int:
        return LENGTH

    def knowing(self, other: Describer) -> Self:
        theirs = other.known if isinstance(other, type(self)) else {}
        return replace(self, known={**self.known, **theirs})

    def describe(self, faces: Sequence[Grey]) -> Floats:
        return np.array([self._keyed_row(face)[1] for face in faces]).reshape(-1, LENGTH).T

    def mean(self, columns: Array, weights: Sequence[float]) -> Floats:
        return unit(super().mean(columns, weights))

    def explain(self, face: Grey, parts: Floats, gradient: Floats) -> Floats:
        """Share the distance out by occlusion: by how far hiding each patch moves it."""
        lines = map(np.array_split, map(np.arange, face.shape), self.HIDDEN_PATCHES)
        patches = [np.ix_(*patch) for patch in product(*lines)]
        hidden = np.repeat(face[None], len(patches), axis=0)
        for copy, patch in zip(hidden, patches, strict=True):
            copy[patch] = face[patch].mean()
        moved = self._keyed_row(face)[1] - self.embed(list(hidden))
        regions = np.zeros(face.shape, np.float32)
        # A squared distance is quadratic, so this is exactly what it falls by with a patch hidden.
        effects = moved @ gradient - np.vecdot(moved, moved)
        for patch, effect in zip(patches, effects, strict=True):
            regions[patch] = effect / face[patch].size
        return np.asarray(regions + (parts.sum() - regions.sum()) / regions.size)

    def _keyed_row(self, face: Grey) -> tuple[bytes, Floats]:
        key = hashlib.sha256(face.tobytes()).digest()[:KEY_BYTES]
        return key, self.known[key] if key in self.known else self.embed([face])[0]

    def _keyed_rows(self, frame: Frame, faces: list[Face]) -> list[tuple[bytes, Floats]]:
        return [self._keyed_row(frame.place(face)) for face in faces]
