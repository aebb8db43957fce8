"""Whether a face is too blurred to be anyone's."""

from functools import cache

import numpy as np

from eigenfaces.finder.faces import Face
from eigenfaces.finder.frame import FACE_FRAME
from eigenfaces.pca import Floats

# The rows and columns of `FACE_FRAME` between the brows, the cheeks and the lips.
MIDDLE = np.s_[23:79, 14:66]
# The widths in pixels of the Gaussians whose differences are the fine band, and the coarse one.
FINE, COARSE = (0.7, 1.4), (2.8, 5.6)
# The least contrast in the fine band, as a share of that in the coarse. Photos in focus have 0.3 or
# more. Higher skips more soft photos, and more small faces.
SHARP_ENOUGH = 0.2


def is_blurred(face: Face) -> bool:
    """Say whether a face has lost the detail that tells one person from another."""
    pixels = FACE_FRAME.place(face).astype(np.float32)

    def blurred(width: float) -> Floats:
        down, across = (_gaussian(length, width) for length in pixels.shape)
        return down[MIDDLE[0]] @ pixels @ across[MIDDLE[1]].T

    fine, coarse = ((blurred(a) - blurred(b)).std() for a, b in (FINE, COARSE))
    return bool(fine < SHARP_ENOUGH * coarse)


@cache
def _gaussian(length: int, width: float) -> Floats:
    """Return the matrix that blurs a line of pixels."""
    steps = np.subtract.outer(range(length), range(length)) / width
    weights = np.exp(-(steps**2) / 2) * (abs(steps) < 4)
    return np.asarray(weights / weights.sum(axis=1, keepdims=True), np.float32)
