"""How near strangers come to a face, by a fixed cohort of them (adaptive score normalisation).

A network takes all babies for fairly alike, and all blurred faces. The cohort has examples of each,
so such a face has near neighbours in it, and must come nearer still to be a match. A cohort ships
for each network. It holds embeddings, and no photos.
"""

from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from eigenfaces.matcher.calibration import Evidence, Priors
from eigenfaces.pca import Floats, unit

# The nearest of the cohort that a face's reach is averaged over. More is steadier, and follows a
# rare kind of face less closely.
NEAREST = 10
# Faces measured at a time, which keeps their table of likenesses in the processor's cache.
BLOCK = 64


def cohort_file(name: str) -> Path:
    """Return where a cohort is kept, as rows of 8-bit integers."""
    return Path(__file__).with_name(f"{name}-cohort.npy")


def reach(rows: Floats, priors: Priors) -> Floats:
    """Return each unit row's mean squared distance from the strangers who are most like it."""
    assert priors.cohort
    cohort, cosines = _cohort(priors.cohort), np.empty(len(rows), np.float32)
    for start in range(0, len(rows), BLOCK):
        table = rows[start : start + BLOCK] @ cohort.T
        table.partition(-NEAREST)
        cosines[start : start + BLOCK] = table[:, -NEAREST:].mean(axis=1)
    return 2 - 2 * cosines


def paired_evidence(a: Floats, b: Floats, priors: Priors, references: ArrayLike = 1) -> Evidence:
    """Return the evidence that unit rows (..., m) of `a` and `b` are one person.

    The two broadcast. `references` counts the candidates that each pair was the best of.
    """
    first, second = (
        reach(x.reshape(-1, x.shape[-1]), priors).reshape(x.shape[:-1]) for x in (a, b)
    )
    return priors.evidence(2 - 2 * np.vecdot(a, b), (first + second) / 2, references)


@cache
def _cohort(name: str) -> Floats:
    return unit(np.load(cohort_file(name)).astype(np.float32))
