"""The photos under test, whose faces are found, framed and described once for all the splits."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Self

from eigenfaces.describers.base import Describer
from eigenfaces.errors import InputError
from eigenfaces.evaluation.copies import group_copies
from eigenfaces.finder.faces import Face, usual_crop_size
from eigenfaces.finder.frame import CROPS_MEASURED, Frame, choose_frame
from eigenfaces.gallery.bystanders import enrol
from eigenfaces.gallery.entries import Gallery
from eigenfaces.gallery.likeness import Likeness
from eigenfaces.gallery.listing import Listing, as_folder
from eigenfaces.gallery.reading import Detections, detect, detect_each
from eigenfaces.loader.folders import Photo, Skip
from eigenfaces.loader.images import Grey
from eigenfaces.loader.inputs import Folder, PathLike, labelled
from eigenfaces.matcher.nearest import Indices
from eigenfaces.methods import Method
from eigenfaces.model.model import Model
from eigenfaces.support.names import refuse_look_alikes
from eigenfaces.support.spill import Spill
from eigenfaces.support.workers import Workers
from eigenfaces.training.settings import Settings

# The name on photos from a folder of strangers. No person's name can be empty.
STRANGER = ""


@dataclass(frozen=True, eq=False)
class Collection:
    """Photos, which are referred to by their number in `photos`.

    Attributes:
        photos: those that may be enrolled, then those of any folders of probes and strangers.
        enrollable: how many may be enrolled.
        detections: what each showed.
        groups: for each, a number that its copies share.
        skipped: files that are not images, or could not be read.
        method: the one that they were read for.
        describer: one that remembers every face, for the fits to take over.
    """

    photos: Sequence[Photo]
    enrollable: int
    detections: Sequence[Detections]
    groups: Indices
    skipped: Sequence[Skip]
    method: Method | None = None
    describer: Describer | None = None

    @classmethod
    def read(
        cls,
        listing: Listing,
        method: Method,
        workers: Workers,
        probes: PathLike | Folder | None = None,
        strangers: PathLike | None = None,
    ) -> Self:
        """Read labelled photos, and any folders of probes and of strangers."""
        method.describer.require()
        photos, skipped = list(listing.photos), list(listing.skipped)
        enrollable = len(photos)
        if probes is not None:
            folder = as_folder(probes)
            place, (more, left_out) = Path(folder.path).name, folder.photos()
            photos += [replace(photo, label=f"{place}/{photo.label}") for photo in more]
            skipped += [replace(skip, label=f"{place}/{skip.label}") for skip in left_out]
            refuse_look_alikes(photo.name for photo in photos)
        if strangers is not None:
            if not Path(strangers).exists():
                raise InputError(f"{strangers}: there is no such folder of strangers")
            for label, source in labelled(strangers):
                if isinstance(source, Skip):
                    skipped.append(replace(source, label=label))
                else:
                    photos.append(Photo(STRANGER, label, source))
        found = _detect(photos, enrollable, method.trusts_crops, workers, {})
        for photo, each in zip(photos, found, strict=True):
            if each.error:
                skipped.append(Skip(photo.label, each.error, failed=True))
        groups = group_copies([photo.source for photo in photos], workers)
        return cls(photos, enrollable, found, groups, skipped)._prepared(method, workers)

    def for_method(self, method: Method, workers: Workers) -> Self:
        """Return the collection as another method reads it."""
        if method is self.method:
            return self
        trusted = self.method is not None and self.method.trusts_crops
        if method.trusts_crops == trusted:
            return self._prepared(method, workers)
        searched = {
            photo: found
            for photo, found in zip(self.photos, self.detections, strict=True)
            if not (trusted and any(face.crop for face in found.faces))
        }
        found = _detect(self.photos, self.enrollable, method.trusts_crops, workers, searched)
        return replace(self, detections=found)._prepared(method, workers)

    def _prepared(self, method: Method, workers: Workers) -> Self:
        """Frame and describe every face ahead of the fits, which would each do it again.

        That tells no fit about its probes: a face's column never depends on other faces.
        """
        by_digest = sorted(self.detections, key=lambda found: found.digest)
        mains = [found.faces[0] for found in by_digest if found.faces]
        frame = choose_frame(mains, method.trusts_crops, method.frame)
        detections = (
            self.detections if frame.is_a_copy else _framed(self.detections, frame, workers)
        )
        prepared = replace(self, method=method, detections=detections)
        if method.matches_pixels:
            if all(len(found.faces) < 2 for found in detections):
                return prepared
            # Pixels cannot tell a person from a bystander, so `enrol` asks this method.
            method = method.without_gallery
            frame = method.frame
        faces = [face for found in detections for face in found.faces]
        return replace(
            prepared, describer=method.describer.fit(frame, faces, workers, self.describer)
        )

    @cached_property
    def readable(self) -> list[int]:
        """The photos that could be read."""
        return [i for i, found in enumerate(self.detections) if found.error is None]

    @cached_property
    def named(self) -> list[int]:
        """The readable photos, besides those from a folder of strangers."""
        return [i for i in self.readable if self.photos[i].name != STRANGER]

    @cached_property
    def albums(self) -> dict[str, list[int]]:
        """Each person's readable photos, with only the first of any copies."""
        firsts: dict[str, dict[int, int]] = {}
        for i in self.named:
            firsts.setdefault(self.photos[i].name, {}).setdefault(int(self.groups[i]), i)
        return {name: list(album.values()) for name, album in firsts.items()}

    @cached_property
    def strangers(self) -> list[int]:
        """The photos from a folder of strangers, less copies of any earlier photo."""
        firsts = {self.groups[i]: i for i in reversed(self.readable)}
        return sorted(i for i in firsts.values() if self.photos[i].name == STRANGER)

    def without(self, withheld: Iterable[int]) -> list[int]:
        """Return the photos that may be enrolled, less those `withheld` and every copy of them."""
        barred = {self.groups[i] for i in withheld}
        return [i for i in self.readable if i < self.enrollable and self.groups[i] not in barred]

    def enrolled(self, gallery: Iterable[int], method: Method) -> Gallery:
        """Return the faces that `train` would take from these photos."""
        found = {self.photos[i]: self.detections[i] for i in gallery}
        # The columns are remembered, so handing them to workers would take longer than the work.
        likeness = Likeness(method, Workers(parallel=False), self.describer)
        return Gallery().holding(enrol(found, method, likeness)[0].values())

    def fit(self, gallery: Iterable[int], settings: Settings, workers: Workers) -> Model | None:
        """Return a model that has seen these photos and no others; None if they show no face."""
        faces = self.enrolled(gallery, settings.recipe)
        return Model.fit(faces, settings, workers, self.describer) if faces else None

    def places(self, model: Model) -> dict[tuple[str, str], tuple[int, int]]:
        """For each name and label in a model from `fit`, return which photo and face it is."""
        faces = {f: (i, n) for i, d in enumerate(self.detections) for n, f in enumerate(d.faces)}
        return {(e.name, e.photo): faces[e.face] for e in model.gallery}


def _detect(
    photos: Sequence[Photo],
    enrollable: int,
    trusts_crops: bool,
    workers: Workers,
    known: dict[Photo, Detections],
) -> list[Detections]:
    """Find faces as `train` does in the first photos, and as `identify` then does in the rest."""
    found = detect(photos[:enrollable], trusts_crops, workers, known)
    crop_size = usual_crop_size([each.faces[0] for each in found.values() if each.faces])
    if crop_size is None:
        found = known | found
    found.update(
        detect_each([p for p in photos if p not in found], crop_size, trusts_crops, workers)
    )
    # To choose its frame, each fit locates the faces of its first crops in order of digest.
    for photo in sorted(found, key=lambda photo: found[photo].digest)[: 2 * CROPS_MEASURED]:
        found[photo] = replace(found[photo], faces=tuple(f.located() for f in found[photo].faces))
    return [found[photo] for photo in photos]


def _framed(detections: Sequence[Detections], frame: Frame, workers: Workers) -> list[Detections]:
    """Return the same detections, with each face carrying its picture in `frame`."""
    faces, spill = [face for found in detections for face in found.faces], Spill()
    placed = replace(workers, scheduler=None).map("Framing", partial(_place, frame), faces)
    framed = {
        face: replace(face, framed=(frame, spill.keep(pixels)))
        for face, pixels in zip(faces, placed, strict=True)
    }
    return [replace(found, faces=tuple(framed[f] for f in found.faces)) for found in detections]


def _place(frame: Frame, faces: list[Face]) -> list[Grey]:
    return [frame.place(face) for face in faces]
