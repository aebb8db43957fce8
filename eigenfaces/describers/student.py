"""The default method's column: the embedding that our own small network gives a face.

The network is a student of SFace's, and `scripts/train_network.py` trains it.
"""

import zlib
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from eigenfaces.describers.embeddings import Embedder
from eigenfaces.loader.images import Grey
from eigenfaces.pca import Floats, unit
from eigenfaces.support.networks import open_network

NETWORK = Path(__file__).with_name("student.onnx")


class Student(Embedder):
    """Describes faces in `FACE_FRAME`."""

    HIDDEN_PATCHES = (8, 7)

    @staticmethod
    def embed(faces: Sequence[Grey]) -> Floats:
        # One at a time: a batch is no faster, and its rounding could depend on its size.
        inputs = ({"grey": face[None, None].astype(np.float32)} for face in faces)
        return unit(np.array([_session().run(None, each)[0][0] for each in inputs]))

    @classmethod
    @cache
    def version(cls) -> str:
        return f"{zlib.crc32(NETWORK.read_bytes()):08x}"

    @classmethod
    def require(cls) -> None:
        _session()


@cache
def _session() -> Any:
    return open_network(str(NETWORK))
