"""The strangers whom every likeness is judged against. A cohort cures what it has examples of."""

from random import Random

import cv2
import numpy as np

from eigenfaces.describers.student import Student
from eigenfaces.finder.faces import CHIP_POSE
from eigenfaces.finder.frame import ALIGNED_POSE, ALIGNED_SIZE, reframe
from eigenfaces.finder.landmarks import Points
from eigenfaces.loader.images import Grey
from eigenfaces.matcher.cohort import cohort_file
from eigenfaces.pca import Array, Floats
from eigenfaces.support.workers import LOCAL

from . import hardships
from .material import Heads

# Faces as they came. More measure a face's neighbourhood more finely, and are slower.
PLAIN = 8000
# Faces under each hardship.
CHANGED = {"mask": 400, "sunglasses": 400, "glasses": 300, "lamp": 700, "infrared": 200}
CHANGED |= {"soft": 500, "blurred": 1000}
# The Gaussians' widths, in the pixels of a stored head.
BLURS = {"soft": (1.2, 2.2), "blurred": (2.4, 5)}


def chosen(heads: Heads, ages: list[str]) -> tuple[Array, Grey]:
    """Return the numbers of the plain heads, and the changed ones.

    Every baby is among the plain: they are the most alike, and would otherwise be too few.
    """
    random, kinds = Random(0), [kind for kind, count in CHANGED.items() for _ in range(count)]
    rest = zip(kinds, heads.pixels[PLAIN:], heads.points[PLAIN:], strict=False)
    canvases = [
        _under(kind, head.astype(np.float32), points, random) for kind, head, points in rest
    ]
    plain = np.argsort(np.array(ages) != "0-2", kind="stable")[:PLAIN]
    return plain, np.array(canvases).clip(0, 255).round().astype(np.uint8)


def by_the_student(heads: Grey) -> Floats:
    """Return the embeddings that the package's network gives stored heads."""
    faces = [reframe(head, CHIP_POSE, ALIGNED_POSE, ALIGNED_SIZE) for head in heads]
    return np.array(list(LOCAL.map("Describing", Student.embed, faces)))


def save(name: str, rows: Array) -> None:
    """Write a cohort into the package. Each row fills 8 bits: only its direction counts."""
    np.save(cohort_file(name), np.rint(rows / abs(rows).max(axis=1)[:, None] * 127).astype(np.int8))


def _under(kind: str, canvas: Floats, points: Points, random: Random) -> Floats:
    if kind in BLURS:
        return cv2.GaussianBlur(canvas, (0, 0), hardships.log_uniform(*BLURS[kind], random))
    if kind == "lamp":
        lit = hardships.relit(canvas, points, random)
        return hardships.tightly_cropped(lit, random) if random.random() < 0.5 else lit
    if kind == "infrared":
        return hardships.infrared(canvas, points, random)
    if kind == "mask":
        hardships.wear_mask(canvas, points, random)
    else:
        hardships.wear_glasses(canvas, points, random, dark=kind == "sunglasses")
    return canvas
