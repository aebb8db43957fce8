"""Where a face sits in a picture, and moving it to sit elsewhere."""

import math
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from eigenfaces.finder.landmarks import MEAN_SHAPE, WEIGHTS, Points
from eigenfaces.loader.images import Grey

# A face's box, in eye distances from the point between the eyes.
BOX_CENTRE = 0.4j
BOX_HALF_WIDTH = 1.15
BOX_HALF_HEIGHT = 1.45


class Box(NamedTuple):
    """A rectangle in the pixels of the upright picture."""

    left: int
    top: int
    right: int
    bottom: int


@dataclass(frozen=True)
class Pose:
    """A face's shift, scale and tilt. Points are complex numbers, x + iy.

    Attributes:
        origin: the point between the eyes.
        axis: the step from the left eye to the right, as the picture shows them.
    """

    origin: complex
    axis: complex

    @classmethod
    def of(cls, landmarks: Points, by_height: bool = False) -> Self:
        """Fit the mean shape to `landmarks`: a similarity transform, by weighted least squares.

        A turned head is narrower, so that fit takes it for a smaller one. With `by_height`, the
        scale is at least the one that fits the face's height alone.
        """
        shares = WEIGHTS / WEIGHTS.sum()
        middle = (shares * MEAN_SHAPE).sum()
        spread = MEAN_SHAPE - middle
        axis = (shares * spread.conj() * landmarks).sum() / (shares * abs(spread) ** 2).sum()
        if by_height:
            tall = (shares * spread.imag * landmarks).sum() / (shares * spread.imag**2).sum()
            axis *= max(1, abs(tall / axis))
        return cls(complex((shares * landmarks).sum() - axis * middle), complex(axis))

    @property
    def centre(self) -> complex:
        """The middle of the face."""
        return self.origin + self.axis * BOX_CENTRE

    def moved(self, scale: float, shift: complex = 0) -> "Pose":
        """Return the pose in a picture that is scaled, then shifted."""
        return Pose(self.origin * scale + shift, self.axis * scale)

    def gap(self, other: "Pose") -> float:
        """Return how far apart two poses put the face, in eye distances."""
        return math.hypot(abs(self.centre - other.centre), abs(self.axis - other.axis)) / abs(
            other.axis
        )

    def box(self, size: tuple[int, int]) -> Box:
        """Return the box around the face's oval, kept inside a picture of `size`."""
        across, down = self.axis * BOX_HALF_WIDTH, self.axis * 1j * BOX_HALF_HEIGHT
        half = complex(math.hypot(across.real, down.real), math.hypot(across.imag, down.imag))
        corners = (self.centre - half, self.centre + half)
        edges = [edge for c in corners for edge in (c.real, c.imag)]
        return Box(*(min(max(round(e), 0), top) for e, top in zip(edges, size * 2, strict=True)))


def warp(image: Image.Image, pose: Pose, target: Pose, size: tuple[int, int]) -> Grey:
    """Return a picture of `size` in which the face at `pose` in `image` sits at `target`.

    Where the source ends, it is mirrored: a blank or streaked border would look alike in everyone.
    """
    step = pose.axis / target.axis
    start = pose.origin - step * target.origin
    corners = start + step * np.array([0, size[0], size[1] * 1j, complex(*size)])
    # Sampling twice as finely as the result, from a source no finer than that, avoids aliasing.
    shrink = max(1, round(abs(step) / 2))
    left, right = _span(corners.real, shrink, image.width)
    top, bottom = _span(corners.imag, shrink, image.height)
    part = image.reduce(shrink, (left, top, right, bottom))
    start, step = (start - complex(left, top)) / shrink, step / shrink / 2
    corners = (corners - complex(left, top)) / shrink
    beyond = max(
        -corners.real.min(),
        -corners.imag.min(),
        corners.real.max() - part.width,
        corners.imag.max() - part.height,
    )
    if beyond > 0:
        margin = math.ceil(beyond)
        part = Image.fromarray(np.pad(np.asarray(part), margin, mode="symmetric"))
        start += complex(margin, margin)
    matrix = (step.real, -step.imag, start.real, step.imag, step.real, start.imag)
    fine = part.transform(
        (2 * size[0], 2 * size[1]), Image.Transform.AFFINE, matrix, Image.Resampling.BILINEAR
    )
    return np.asarray(fine.reduce(2))


def _span(positions: NDArray[np.float64], margin: int, length: int) -> tuple[int, int]:
    low = min(max(math.floor(positions.min()) - margin, 0), length - 1)
    return low, max(min(math.ceil(positions.max()) + margin, length), low + 1)
