"""A pile: the faces of photos that wait to be grouped and named. The photos are not kept."""

import threading
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import PureWindowsPath

from fastapi import HTTPException

from eigenfaces.clustering.grouping import group_faces
from eigenfaces.clustering.piles import why_ungroupable
from eigenfaces.gallery.entries import Enrolled
from eigenfaces.gallery.likeness import Likeness
from eigenfaces.gallery.reading import detect
from eigenfaces.loader.folders import Photo
from eigenfaces.loader.junk import SYSTEM_NAME
from eigenfaces.methods import DEFAULT_METHOD, METHODS, MethodName
from eigenfaces.model.answers import Edges
from eigenfaces.model.model import Model
from eigenfaces.support.names import refuse_look_alikes
from eigenfaces.support.workers import LOCAL
from eigenfaces.web.enrolment import Submission
from eigenfaces.web.replies import Group, PileFace, PileGain, Skipped
from eigenfaces.web.uploads import Upload

# Faces in one pile. Each holds about 12 kB, and more take longer to group than a page should wait.
MOST_FACES = 20_000


class Pile:
    """Faces that have no name yet. Each keeps its number, counted from 0, as more arrive."""

    def __init__(self) -> None:
        self._faces: list[Enrolled] = []
        self._digests: set[str] = set()
        # Each method's work on the faces, so that grouping them again runs no network.
        self._likenesses: dict[MethodName, Likeness] = {}
        self._growing, self._grouping = threading.Lock(), threading.Lock()

    def face(self, number: int) -> Enrolled:
        """Return a face. Its `photo` is the name that its upload had."""
        if not 0 <= number < len(self._faces):
            raise HTTPException(404, f"the pile has no face {number}")
        return self._faces[number]

    def add(self, uploads: Sequence[Upload]) -> PileGain:
        """Take every legible face. Copies of a picture count once, so a request can be repeated."""
        photos = {
            i: Photo("", str(i), upload.data)
            for i, upload in enumerate(uploads)
            if not _is_system_file(upload.label)
        }
        found = detect(list(photos.values()), False, LOCAL) if photos else {}
        new: dict[str, list[Enrolled]] = {}
        skipped, repeated = [], 0
        with self._growing:
            for i, photo in photos.items():
                image, each = uploads[i].label, found[photo]
                if reason := why_ungroupable(each):
                    skipped.append(Skipped(i, image, reason))
                elif each.digest in self._digests or each.digest in new:
                    repeated += 1
                else:
                    faces = (face for face in each.faces if face.legible)
                    new[each.digest] = [Enrolled("", image, face, each.digest) for face in faces]
            gained = [face for picture in new.values() for face in picture]
            if len(self._faces) + len(gained) > MOST_FACES:
                raise HTTPException(413, f"a pile holds up to {MOST_FACES:,} faces")
            self._faces += gained
            self._digests.update(new)
        return PileGain(len(gained), repeated, skipped)

    def groups(self, model: Model | None, method: MethodName) -> list[Group]:
        """Group the faces that are not enrolled: the model's people first, then by size."""
        gallery, waiting = _by_picture(model), defaultdict(list)
        for number, face in enumerate(list(self._faces)):
            if not any(map(face.is_same_face, gallery[face.digest])):
                waiting[face.digest].append(number)
        pictures = {digest: [self._faces[n].face for n in own] for digest, own in waiting.items()}
        known = model.people if model else {}
        method = DEFAULT_METHOD if METHODS[method].matches_pixels else method
        with self._grouping:
            likeness = self._likenesses.setdefault(method, Likeness(METHODS[method], LOCAL))
            grouped = group_faces(pictures, method, model, likeness=likeness)
        return [
            Group(
                name if name in known else None,
                [self._pile_face(waiting[digest][place]) for digest, place in keys],
            )
            for name, keys in grouped.items()
        ]

    def submission(self, model: Model | None, name: str, numbers: Sequence[int]) -> Submission:
        """Return some faces as one person's."""
        refuse_look_alikes([*(model.people if model else ()), name])
        faces, gallery = [self.face(number) for number in numbers], _by_picture(model)
        submission = Submission(name, [face.photo for face in faces])
        for i, face in enumerate(faces):
            others = gallery[face.digest]
            same = next(filter(face.is_same_face, others), None)
            if same and same.name == name:
                submission.repeated += 1
            elif same:
                submission.taken[i] = same
            elif any(other.name == name for other in others):
                submission.unusable[i] = f"{name!r} already has another face of this picture"
            else:
                submission.new[i] = replace(face, name=name, added=True)
                others.append(submission.new[i])
        return submission

    def _pile_face(self, number: int) -> PileFace:
        return PileFace(number, self._faces[number].photo, Edges(*self._faces[number].face.box))


def _is_system_file(path: str) -> bool:
    """Say whether an upload came from a recycle bin, a thumbnail cache or the like."""
    return any(SYSTEM_NAME.fullmatch(part) for part in PureWindowsPath(path).parts if part != "..")


def _by_picture(model: Model | None) -> defaultdict[str, list[Enrolled]]:
    pictures = defaultdict(list)
    for enrolled in model.gallery if model else ():
        pictures[enrolled.digest].append(enrolled)
    return pictures
