"""The deep method's column: the embedding that SFace gives a face."""

from collections.abc import Sequence

import numpy as np

from eigenfaces.describers import sface
from eigenfaces.describers.embeddings import Embedder
from eigenfaces.finder.faces import CHIP_POSE
from eigenfaces.finder.frame import reframe
from eigenfaces.loader.images import Grey
from eigenfaces.pca import Floats, unit

# SFace was trained on well-lit faces, so a dark one is brightened. A gain raises a quantile of the
# face's middle to a level, and then a gamma does so for a darker quantile. Brighter shows more of
# the face, and more noise.
HIGHLIGHTS, SHADOWS = (0.98, 0.85), (0.35, 0.3)
# Highlights count as at least this bright, and the gamma is at least this. Both bound the noise.
DARKEST, LEAST_GAMMA = 0.05, 0.35
# The rows and columns of the network's input that lie between the brows, the cheeks and the lips.
MIDDLE = np.s_[40:100, 30:82]


class Deep(Embedder):
    """Describes faces in `HEAD_FRAME`."""

    HIDDEN_PATCHES = (4, 3)

    @staticmethod
    def embed(faces: Sequence[Grey]) -> Floats:
        return unit(sface.embed(np.array([_presented(face) for face in faces])))

    @classmethod
    def version(cls) -> str:
        return sface.SHA256

    @classmethod
    def require(cls) -> None:
        sface.require()


def _presented(head: Grey) -> Grey:
    """Return a head as the network expects it: well lit, and black where the picture ends."""
    margin = max(head.shape) // 2
    pose = CHIP_POSE.moved(1, complex(margin, margin))
    levels = reframe(np.pad(head, margin), pose, sface.INPUT_POSE, sface.INPUT_SIZE) / 255
    (high, bright), (low, dim) = HIGHLIGHTS, SHADOWS
    highlights, shadows = np.quantile(levels[MIDDLE], [high, low]).clip(min=1 / 255)
    gain = max(1, bright / max(highlights, DARKEST))
    gamma = np.log(dim) / np.log(min(gain * shadows, dim))
    lit = (gain * levels).clip(max=1) ** max(gamma, LEAST_GAMMA)
    return np.asarray(255 * lit + 0.5, np.uint8)
