"""The folder as it is now, plus the user's edits → the gallery to fit."""

import math
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace
from types import MappingProxyType
from typing import NamedTuple

from eigenfaces.errors import InputError
from eigenfaces.gallery.albums import name_albums
from eigenfaces.gallery.bystanders import enrol
from eigenfaces.gallery.edits import renamed
from eigenfaces.gallery.entries import Album, Assignment, Enrolled, Gallery, centre
from eigenfaces.gallery.likeness import Likeness
from eigenfaces.gallery.listing import Listing
from eigenfaces.gallery.reading import Detections, detect_again
from eigenfaces.gallery.upgrade import changed_digests, with_digests
from eigenfaces.loader.folders import Photo, Skip
from eigenfaces.methods import Method
from eigenfaces.support.names import refuse_look_alikes
from eigenfaces.support.workers import Workers

# The faces whose names the user has settled by `add` or `move`, by their picture's digest.
Pinned = Mapping[str, list[Enrolled]]


class Reconciled(NamedTuple):
    """The new gallery, and how it differs from what the folder alone would give.

    Attributes:
        skipped: the files that gave no face.
        reused: how many files did not need decoding.
        refiled: old to new, for people whom the user has renamed in the folder itself.
        kept_out: the labels of photos that are in the folder, but were removed.
        overruled: the person of each photo that an edit has given to someone else, by label.
        upgraded: old to new, for the digests of a format-1 model that have changed.
    """

    gallery: Gallery
    skipped: list[Skip]
    reused: int
    refiled: dict[str, str]
    kept_out: list[str]
    overruled: dict[str, str]
    upgraded: Mapping[str, str] = MappingProxyType({})


def reconcile(
    old: Gallery, listing: Listing, method: Method, workers: Workers, likeness: Likeness
) -> Reconciled:
    """Read the listed photos, and apply to them the edits that `old` records."""
    found, hashes, reader, reused = detect_again(listing.photos, method.trusts_crops, workers, old)
    upgraded = changed_digests(old, found, workers)
    old = with_digests(old, upgraded)
    removed = set(old.removed)
    listed = _by_listed_name(found, old, removed)
    naming = name_albums(old, listed)
    old = renamed(old, naming.refiled)
    # A photo that its renamed album left behind keeps its name from now on, as a moved one does.
    assignments = {*old.assignments} | {
        Assignment.of(replace(e, name=naming.left_behind[e.digest]))
        for e in old
        if not e.added and e.name == naming.left_behind.get(e.digest)
    }
    old = replace(old, assignments=sorted(assignments))
    pinned = _pinned(old, found)

    # The photos whose faces no edit has settled, under the names that the model gives them.
    free: dict[Photo, Detections] = {}
    file_hashes, kept_out, overruled = {}, [], {}
    for photo, each in found.items():
        name = naming.names.get(photo.name, photo.name)
        owners = [enrolled.name for enrolled in pinned.get(each.digest, ())]
        if name in owners:
            continue
        if owners and len(each.faces) <= len(owners):
            overruled[photo.label] = owners[0]
        elif each.digest in removed:
            kept_out.append(photo.label)
        else:
            free[named := replace(photo, name=name)] = each
            # A group photo is read each time: which face is the person depends on the others.
            file_hashes[named] = hashes[photo] if len(each.faces) == 1 else ""

    settled = [enrolled for faces in pinned.values() for enrolled in faces]
    chosen, unusable = enrol(free, method, likeness, settled)
    faces = []
    for photo, enrolled in chosen.items():
        if owner := next(filter(enrolled.is_same_face, pinned.get(enrolled.digest, ())), None):
            overruled[photo.label] = owner.name
        else:
            faces.append(replace(enrolled, file_hash=file_hashes[photo]))
    faces, doubled = _one_name_each(faces, settled, old)

    albums = []
    for listed_as, digests in listed.items():
        name = naming.names[listed_as]
        own = [d for d in digests if d not in pinned or any(e.name == name for e in pinned[d])]
        albums += [Album(listed_as, name, sorted(own))] if own else []
    faceless = {
        (hashes[p], d.digest) for p, d in found.items() if hashes[p] and d.digest and not d.faces
    }
    gallery = replace(
        old,
        albums=albums + naming.absent,
        faceless=sorted(faceless),
        origin=listing.origin._replace(reader=reader),
    ).holding([*faces, *settled])
    refuse_look_alikes(gallery.people)
    skipped = [*listing.skipped, *unusable, *doubled]
    return Reconciled(gallery, skipped, reused, naming.refiled, kept_out, overruled, upgraded)


def _by_listed_name(
    found: Mapping[Photo, Detections], old: Gallery, removed: set[str]
) -> dict[str, set[str]]:
    """Return the digests under each listed name, less those removed and not brought back."""
    out, listed = removed - {enrolled.digest for enrolled in old}, defaultdict(set)
    for photo, each in found.items():
        if each.digest and each.digest not in out:
            listed[photo.name].add(each.digest)
    return dict(listed)


def _pinned(old: Gallery, found: Mapping[Photo, Detections]) -> Pinned:
    """Return the added faces, and the moved ones whose pictures are still in the folder."""
    photos = {each.digest: photo for photo, each in reversed(list(found.items()))}
    pinned = defaultdict(list)
    for enrolled in old:
        if enrolled.added:
            pinned[enrolled.digest].append(enrolled)
    for assignment in old.assignments:
        digest, point = assignment.digest, (assignment.x, assignment.y)
        if photo := photos.get(digest):
            near = [face for face in found[photo].faces if assignment.is_about(digest, face)]
            if face := min(near, key=lambda face: math.dist(centre(face), point), default=None):
                enrolled = Enrolled(assignment.name, photo.label, face, digest, photo.condition)
                pinned[digest].append(enrolled)
    return dict(pinned)


def _one_name_each(
    faces: list[Enrolled], settled: list[Enrolled], old: Gallery
) -> tuple[list[Enrolled], list[Skip]]:
    """Leave out every face that is filed under two names, since either could be the wrong one."""
    copies = defaultdict(list)
    for enrolled in faces:
        copies[enrolled.digest].append(enrolled)
    rivals = {
        enrolled: other
        for enrolled in faces
        for other in copies[enrolled.digest]
        if other.name != enrolled.name and other.is_same_face(enrolled)
    }
    kept = [enrolled for enrolled in faces if enrolled not in rivals]
    remaining, before = {enrolled.name for enrolled in (*kept, *settled)}, set(old.people)
    for enrolled, other in rivals.items():
        if enrolled.name not in remaining and (
            enrolled.name in before or other.name not in remaining
        ):
            raise InputError(
                f"{enrolled.photo} and {other.photo} give one face to both {enrolled.name!r} and "
                f"{other.name!r}, and {enrolled.name!r} has no other: delete the wrong one"
            )
    return kept, [
        Skip(enrolled.photo, f"the same face is filed as {other.photo}; delete the wrong one")
        for enrolled, other in rivals.items()
    ]
