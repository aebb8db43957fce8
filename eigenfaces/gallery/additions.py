"""Reading more photos of one person for an existing gallery."""

import shlex
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import PurePath
from typing import NamedTuple

import numpy as np
from PIL import Image

from eigenfaces.errors import InputError
from eigenfaces.finder.faces import Face, usual_crop_size
from eigenfaces.finder.frame import FACE_FRAME
from eigenfaces.gallery.bystanders import SEVERAL_FACES, chosen_face, enrol, numbered_faces
from eigenfaces.gallery.entries import Enrolled, Gallery
from eigenfaces.gallery.likeness import Likeness
from eigenfaces.gallery.reading import Detections, detect, detect_each
from eigenfaces.gallery.upgrade import changed_digests, with_digests
from eigenfaces.loader.folders import Photo, Skip
from eigenfaces.loader.inputs import Images, labelled
from eigenfaces.methods import Method
from eigenfaces.pca import unit
from eigenfaces.support.names import canonical, refuse_look_alikes
from eigenfaces.support.workers import Workers

# Aligned faces whose grey levels correlate this well come from one photo, resized or saved again.
# Lower catches smaller copies, but two people under one harsh lamp can reach 0.975.
SAME_PHOTO = 0.985
# They are first shrunk by this factor, which removes the detail that a small copy has lost.
COARSER = 4

# Given a face, returns the gallery's face that is most like it.
Nearest = Callable[[Face], Enrolled]


@dataclass(frozen=True, kw_only=True)
class Taken(Skip):
    """A picture whose face the gallery already holds, under another name."""

    holder: Enrolled


class Additions(NamedTuple):
    """New faces, the pictures that gave none, and the labels of those already in the gallery."""

    faces: list[Enrolled]
    skipped: list[Skip]
    repeated: list[str]


def read_additions(
    name: str,
    images: Images,
    place: int | None,
    gallery: Gallery,
    method: Method,
    workers: Workers,
    likeness: Likeness,
    nearest: Nearest | None = None,
) -> Additions:
    """Find `name`'s face in each picture. `place` says which it is in a single one, from 1."""
    name = canonical(name)
    refuse_look_alikes([*gallery.people, name])
    inputs = list(labelled(images))
    if place is not None and len(inputs) != 1:
        raise InputError("a face's number goes with a single picture")
    photos = [Photo(name, label, each) for label, each in inputs if not isinstance(each, Skip)]
    if gallery or not photos:
        crop_size = usual_crop_size([enrolled.face for enrolled in gallery])
        found = dict(detect_each(photos, crop_size, method.trusts_crops, workers))
    else:
        found = detect(photos, method.trusts_crops, workers)
    gallery = with_digests(gallery, changed_digests(gallery, found, workers))
    own = {enrolled.digest for enrolled in gallery if enrolled.name == name}
    repeated = [photo.label for photo in photos if place is None and found[photo].digest in own]
    found = {
        p: _only(d, place, p) for p, d in found.items() if place is not None or d.digest not in own
    }
    chosen, skipped = enrol(found, method, likeness, gallery, strict=True)
    crowds = {photo.label: each.faces for photo, each in found.items() if len(each.faces) > 1}
    skipped = [
        _with_choices(s, crowds[s.label]) if s.reason == SEVERAL_FACES else s for s in skipped
    ]
    skipped += [replace(each, label=label) for label, each in inputs if isinstance(each, Skip)]

    faces: list[Enrolled] = []
    for new in chosen.values():
        same = next(filter(new.is_same_face, (*gallery, *faces)), None)
        if same is None and nearest and (other := nearest(new.face)).name != name:
            same = other if _is_copy(new.face, other.face) else None
        if same and same.name == name:
            repeated.append(new.photo)
        elif same:
            skipped.append(Taken(new.photo, _taken(same, name), holder=same))
        else:
            faces.append(replace(new, photo=PurePath(new.photo).name, added=True))
    return Additions(faces, skipped, repeated)


def _is_copy(first: Face, second: Face) -> bool:
    """Say whether two faces come from one photo, by their normalised cross-correlation."""
    small = [Image.fromarray(FACE_FRAME.place(face)).reduce(COARSER) for face in (first, second)]
    levels = np.array(small, np.float32).reshape(2, -1)
    a, b = unit(levels - levels.mean(axis=1, keepdims=True))
    return bool(a @ b >= SAME_PHOTO)


def _only(found: Detections, place: int | None, photo: Photo) -> Detections:
    """Keep just the face that the user chose, if they chose one."""
    if place is None or not found.faces:
        return found
    return replace(found, faces=(chosen_face(found.faces, place, photo.label),))


def _with_choices(skip: Skip, faces: Sequence[Face]) -> Skip:
    return replace(skip, reason=f"{skip.reason}, or choose with --face: {numbered_faces(faces)}")


def _taken(same: Enrolled, name: str) -> str:
    command = shlex.join(["eigenfaces", "move", same.name, same.photo, name])
    return f"this face is already enrolled as {same.name!r}; to change that, run `{command}`"
