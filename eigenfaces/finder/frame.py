"""The frame: one size and one pose, so that a pixel means the same place in every face."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from PIL import Image, ImageOps

from eigenfaces.finder.faces import CHIP_POSE, CHIP_SIZE, Face, Size, same_shape, usual_crop_size
from eigenfaces.finder.pose import Pose, warp
from eigenfaces.loader.images import Grey

# Brow to chin and ear to ear. Wider takes in hair and background, which change from day to day.
ALIGNED_SIZE = (80, 96)
ALIGNED_POSE = Pose(40 + 35j, 33)
# Crops looked into to learn where their faces sit: more is steadier and slower.
CROPS_MEASURED = 24
# Crops whose faces typically lie within this many eye distances of one pose were aligned by their
# maker. That alignment holds in deep shadow, where the finder's does not.
ALREADY_ALIGNED = 0.1
# Among those, a face further out than this is also tried aligned. Lower tries more, and is slower.
ELSEWHERE = 0.15
# Fewer crops than this may agree by chance.
ENOUGH_TO_AGREE = 12


@dataclass(frozen=True)
class Frame:
    """The size of the framed faces, and where a face sits in them.

    Attributes:
        size: width and height.
        pose: where a face sits; None if the gallery's crops show nothing like a face.
        crop_size: the size of the gallery's crops; None for a gallery of photos.
        keeps_crops: whether crops of that shape are left as they are, not aligned.
        crop_pose: for crops that their maker aligned, where every face sits, in crop widths.
    """

    size: Size
    pose: Pose | None
    crop_size: Size | None = None
    keeps_crops: bool = False
    crop_pose: Pose | None = None

    @property
    def is_a_copy(self) -> bool:
        """Whether framing the gallery's usual face takes no resampling."""
        return self.crop_size is None or (self.keeps_crops and self.size == self.crop_size)

    def place(self, face: Face) -> Grey:
        """Return `face` in this frame, shape (height, width)."""
        if face.framed and face.framed[0] == self:
            return np.asarray(face.framed[1])
        if self._keeps(face):
            return self._as_it_is(face)
        return self._aligned(face, self._assumed_pose(face) or face.located().pose)

    def readings(self, face: Face) -> list[Grey]:
        """Return `place(face)`. A crop whose face clearly sits elsewhere is also given aligned."""
        framed, assumed = [self.place(face)], self._assumed_pose(face)
        if assumed and face.pose and face.sure and face.pose.gap(assumed) > ELSEWHERE:
            framed.append(self._aligned(face, face.pose))
        return framed

    def _assumed_pose(self, face: Face) -> Pose | None:
        if (
            self.crop_pose
            and self.crop_size
            and face.crop
            and same_shape(face.size, self.crop_size)
        ):
            return self.crop_pose.moved(face.size[0])
        return None

    def _keeps(self, face: Face) -> bool:
        if not (self.keeps_crops and self.crop_size and face.crop):
            return False
        return self.pose is None or same_shape(face.size, self.crop_size)

    def _as_it_is(self, face: Face) -> Grey:
        if face.size == self.size:
            return np.asarray(face.pixels)
        return np.asarray(ImageOps.fit(face.image, self.size, Image.Resampling.BILINEAR))

    def _aligned(self, face: Face, pose: Pose | None) -> Grey:
        if pose is None or self.pose is None:
            return self._as_it_is(face)
        return reframe(np.asarray(face.pixels), pose, self.pose, self.size)


# The frames that methods choose from: the face alone, and the whole head as it is stored.
FACE_FRAME = Frame(ALIGNED_SIZE, ALIGNED_POSE)
HEAD_FRAME = Frame(CHIP_SIZE, CHIP_POSE)


def reframe(pixels: Grey, pose: Pose, target: Pose, size: Size) -> Grey:
    """Move a face from `pose` to `target`, without resampling if whole pixels can be cut out."""
    corner = pose.origin - target.origin
    left, top = int(corner.real), int(corner.imag)
    if pose.axis == target.axis and corner == complex(left, top) and min(left, top) >= 0:
        cut = pixels[top : top + size[1], left : left + size[0]]
        if cut.shape == size[::-1]:
            return cut
    return warp(Image.fromarray(pixels), pose, target, size)


def choose_frame(faces: Sequence[Face], keep_crops: bool, usual_frame: Frame = FACE_FRAME) -> Frame:
    """Return the frame for a gallery.

    Photos are aligned to `usual_frame`. With `keep_crops`, crops are left exactly as they are;
    otherwise they are aligned too, unless their maker has done it.
    """
    crop_size = usual_crop_size(faces)
    aligned = replace(usual_frame, crop_size=crop_size)
    if crop_size is None:
        return aligned
    crops = [face for face in faces if face.crop and same_shape(face.size, crop_size)]
    kept_size = next(face.size for face in crops if face.picture_size == crop_size)
    measured = [face.located() for face in crops[:CROPS_MEASURED]]
    found = [
        face.pose.moved(kept_size[0] / face.size[0]) for face in measured if face.pose and face.sure
    ]
    if not found:
        return Frame(kept_size if keep_crops else aligned.size, None, crop_size, keeps_crops=True)
    usual = Pose(_median([p.origin for p in found]), _median([p.axis for p in found]))
    if keep_crops:
        return Frame(kept_size, usual, crop_size, keeps_crops=True)
    agree = np.median([pose.gap(usual) for pose in found]) < ALREADY_ALIGNED
    if agree and len(found) >= ENOUGH_TO_AGREE:
        return replace(aligned, crop_pose=usual.moved(1 / kept_size[0]))
    return aligned


def _median(points: list[complex]) -> complex:
    """Return the median to the nearest pixel, so that one more photo seldom moves the frame."""
    return complex(round(np.median(np.real(points))), round(np.median(np.imag(points))))
