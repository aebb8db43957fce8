"""The faces in a picture: cut from a photo, or a ready-made crop taken whole."""

import cmath
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from PIL import Image

from eigenfaces.finder.detection import box_of, is_legible, sightings_in
from eigenfaces.finder.pose import Box, Pose, warp
from eigenfaces.finder.pyramid import Pyramid
from eigenfaces.finder.refinement import Sighting
from eigenfaces.finder.search import fit_crop
from eigenfaces.loader.images import Picture
from eigenfaces.support.spill import LazyArray

Size = tuple[int, int]

# What is kept of a face in a photo: the whole head, upright. Larger costs space in the model.
CHIP_SIZE = (96, 120)
CHIP_POSE = Pose(48 + 52j, 33)
# Crops are kept up to this long. The textbook sets are smaller, so they stay as they are.
LONGEST_CROP = 256
# A picture is a crop when the eye distance is at least this share of its width and of its height.
CROP_FILL = (0.27, 0.2)
# Shapes that differ by less than this share are one shape, rounded differently.
SAME_SHAPE = 0.04
# In a picture shaped like the gallery's crops, the finder's score need only reach this. Lower lets
# more harshly lit faces through, and more scenery.
DOUBTFUL_FACE = 0.0
# Such a doubtful crop is taken whole unless a search finds a face that scores this much. Lower lets
# shadows pass for a face that is upside down.
CLEAR_FACE = 6.0
# A face that leans by more radians than this is no crop: it is cut out and set upright.
CROP_LEAN = 0.7
# Grey levels that vary less than this are a blank frame.
BLANK = 3


@dataclass(frozen=True, eq=False)
class Face:
    """One face, kept in a form that does not depend on any gallery.

    Attributes:
        pixels: grey levels, shape (h, w): the whole of a crop, or a head cut from a photo.
        pose: where the face sits in `pixels`; None in a crop that nobody has looked into.
        sure: whether the finder is sure of that pose.
        crop: whether `pixels` is a whole picture.
        box: where the face is in its picture.
        picture_size: that picture's width and height.
        legible: False for a face so small, or so far turned, that it is hard to judge.
        framed: a frame and this face in it, kept by a caller who will frame it many times.
    """

    pixels: LazyArray
    pose: Pose | None
    sure: bool
    crop: bool
    box: Box
    picture_size: Size
    legible: bool = True
    framed: tuple[object, LazyArray] | None = None

    @property
    def size(self) -> Size:
        """The width and height of `pixels`."""
        return self.pixels.shape[1], self.pixels.shape[0]

    @property
    def image(self) -> Image.Image:
        """`pixels` as a Pillow image."""
        return Image.fromarray(np.asarray(self.pixels))

    @property
    def prominence(self) -> float:
        """How large and central the face is in its picture."""
        (left, top, right, bottom), (width, height) = self.box, self.picture_size
        off_centre = abs(complex((left + right) / width - 1, (top + bottom) / height - 1))
        return float((right - left + bottom - top) / (1 + 2 * off_centre))

    def located(self) -> "Face":
        """Return this face with its pose known."""
        if self.pose is not None:
            return self
        fit = fit_crop(Pyramid(self.image))
        return replace(self, pose=fit.head_pose, sure=fit.score > 0)


def faces_in(
    picture: Picture,
    crop_size: Size | None = None,
    trusts_crops: bool = False,
    min_face: int | None = None,
) -> list[Face]:
    """Return every face in a picture, the main one first.

    `crop_size` is the size of the gallery's crops, if it has them. Pictures like those get the
    benefit of the doubt, and with `trusts_crops` are taken as faces without a look. `min_face` is
    the width of the smallest face to search for, in pixels of the picture before it was shrunk.
    """
    grey = np.asarray(picture.image)
    contrast = int(grey.max()) - int(grey.min())
    usual = picture.size == crop_size
    if trusts_crops and usual and contrast:
        return [_whole(picture, None, usual)]
    if contrast < BLANK:
        return []
    pyramid = Pyramid(picture.image)
    like_crops = crop_size is not None and same_shape(picture.size, crop_size)
    fit = fit_crop(pyramid) if like_crops else None
    if fit and fit.score > CLEAR_FACE and _fills(fit, picture):
        return [_whole(picture, fit, usual)]
    found = sightings_in(picture, pyramid, min_face)
    if len(found) == 1 and _fills(found[0], picture):
        return [_whole(picture, found[0], usual)]
    nothing_better = not found or (usual and found[0].score < CLEAR_FACE)
    if nothing_better and fit and fit.score > DOUBTFUL_FACE and _fills(fit, picture):
        return [_whole(picture, fit, usual)]
    return sorted((cut_face(picture, sighting) for sighting in found), key=lambda f: -f.prominence)


def usual_crop_size(faces: Sequence[Face]) -> Size | None:
    """Return the commonest size of the crops among `faces`, or None if most are from photos."""
    sizes = Counter(face.picture_size for face in faces if face.crop)
    if 2 * sizes.total() <= len(faces):
        return None
    return min(sizes, key=lambda size: (-sizes[size], size))


def same_shape(a: Size, b: Size) -> bool:
    """Say whether two sizes have the same proportions."""
    return abs(a[0] * b[1] / (a[1] * b[0]) - 1) < SAME_SHAPE


def _fills(sighting: Sighting, picture: Picture) -> bool:
    """Say whether a face is upright, and so large that its picture is a crop."""
    eyes, lean = cmath.polar(sighting.pose.axis)
    width, height = picture.image.size
    return eyes >= max(CROP_FILL[0] * width, CROP_FILL[1] * height) and abs(lean) < CROP_LEAN


def _whole(picture: Picture, sighting: Sighting | None, usual: bool) -> Face:
    """Return a crop as a face. One of the gallery's `usual` size is as legible as the gallery."""
    image = picture.image
    if max(image.size) > LONGEST_CROP:
        image = image.copy()
        image.thumbnail((LONGEST_CROP, LONGEST_CROP))
    pose = sighting.head_pose.moved(image.width / picture.image.width) if sighting else None
    sure = sighting is not None and sighting.score > 0
    legible = usual or sighting is None or is_legible(sighting)
    return Face(
        np.asarray(image), pose, sure, True, Box(0, 0, *picture.size), picture.size, legible
    )


def cut_face(picture: Picture, sighting: Sighting) -> Face:
    """Return a face as it is stored: the whole head, upright and at a fixed size."""
    chip = warp(picture.image, sighting.head_pose, CHIP_POSE, CHIP_SIZE)
    box = box_of(sighting, picture)
    return Face(chip, CHIP_POSE, True, False, box, picture.size, is_legible(sighting))
