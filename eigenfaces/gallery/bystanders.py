"""Which face is the person, in a training photo that shows several."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import islice
from numbers import Integral

import numpy as np

from eigenfaces.errors import InputError
from eigenfaces.finder.faces import Face
from eigenfaces.finder.sharpness import is_blurred
from eigenfaces.gallery.entries import Enrolled, centre
from eigenfaces.gallery.likeness import Likeness
from eigenfaces.gallery.reading import ILLEGIBLE, NO_FACE, Detections
from eigenfaces.loader.folders import Photo, Skip
from eigenfaces.matcher.calibration import Evidence, Priors
from eigenfaces.matcher.cohort import paired_evidence
from eigenfaces.methods import Method
from eigenfaces.pca import Floats, unit
from eigenfaces.support.text import counted, some

# How many of the person's other photos a face is compared with. More are surer and slower.
REFERENCES = 12
# How many other people a face is also tried as. More are slower.
OTHER_PEOPLE = 64
# Faces described at a time, which bounds memory.
BLOCK = 2000
# The evidence, on the scale of `matcher.calibration`, at which a face is taken for a person: about
# one everyday bystander in a hundred has it.
RECOGNISED = 0.0
# That face's evidence must also pass every other face's in the photo by this much.
CLEAR_LEAD = 1.0
# With this much evidence for another person, a face is never taken for its prominence alone.
SOMEBODY_ELSE = 5.0
# In a portrait, which is trusted as a photo with one face is, the subject is this many times as
# wide as anybody else who is wholly in view.
PORTRAIT = 2.0
# In training, the main face is also taken if it is this many times as prominent as the next.
CLEARLY_MAIN = 1.5
# A face that is taken for its prominence needs this much evidence of being the person, which most
# strangers lack. Higher skips more hard photos.
PLAUSIBLE = -2.5

SEVERAL_FACES = "several faces, and none is clearly this person's; crop it"
BLURRED = "the face is too blurred to learn from"


def enrol(
    found: Mapping[Photo, Detections],
    method: Method,
    likeness: Likeness,
    known: Iterable[Enrolled] = (),
    strict: bool = False,
) -> tuple[dict[Photo, Enrolled], list[Skip]]:
    """Take one face from each photo. `known` faces help to tell their people from bystanders.

    With `strict`, prominence alone decides only in a portrait: the user is there to be asked.
    """
    chosen = _choose_faces(found, likeness, known, strict)
    faces, skipped = {}, []
    for photo, each in found.items():
        place = chosen.get(photo, 0)
        if not each.faces or place is None:
            reason = each.error or (SEVERAL_FACES if each.faces else NO_FACE)
            skipped.append(Skip(photo.label, reason, failed=each.error is not None))
        elif not (face := each.faces[place]).legible:
            skipped.append(Skip(photo.label, ILLEGIBLE))
        elif not method.matches_pixels and face.pose and is_blurred(face):
            skipped.append(Skip(photo.label, BLURRED))
        else:
            faces[photo] = Enrolled(photo.name, photo.label, face, each.digest, photo.condition)
    return faces, skipped


def is_portrait(faces: Sequence[Face]) -> bool:
    """Say whether a picture is of its main face: any others are far behind, or cut by its edge."""

    def in_background(face: Face) -> bool:
        (left, top, right, bottom), (width, height) = face.box, face.picture_size
        cut = min(left, top, width - right, height - bottom) <= 0
        return cut or PORTRAIT * (right - left) <= faces[0].box.right - faces[0].box.left

    return len(faces) == 1 or (_stands_out(faces) and all(map(in_background, faces[1:])))


def _stands_out(faces: Sequence[Face]) -> bool:
    return faces[0].prominence >= CLEARLY_MAIN * faces[1].prominence


def numbered_faces(faces: Sequence[Face]) -> str:
    """Return `1 at x=40 y=60, 2 at …`, so that the user can choose among a picture's faces."""
    return some(["{} at x={:.0f} y={:.0f}".format(i, *centre(f)) for i, f in enumerate(faces, 1)])


def chosen_face(faces: Sequence[Face], number: int, label: str) -> Face:
    """Return the face that the user chose by its number, from 1, in the picture called `label`."""
    if not isinstance(number, Integral) or not 1 <= number <= len(faces):
        raise InputError(f"{label} shows {counted(len(faces), 'face')}, not {number!r}")
    return faces[number - 1]


def _choose_faces(
    found: Mapping[Photo, Detections], likeness: Likeness, known: Iterable[Enrolled], strict: bool
) -> dict[Photo, int | None]:
    """Return the place of the person among the faces of each photo that has several."""
    crowded: dict[str, list[Photo]] = defaultdict(list)
    alone: dict[str, dict[str, Face]] = defaultdict(dict)
    for photo, each in found.items():
        if len(each.faces) > 1:
            crowded[photo.name].append(photo)
        elif each.faces and each.faces[0].legible:
            alone[photo.name][each.digest] = each.faces[0]
    if not crowded:
        return {}
    for enrolled in known:
        alone[enrolled.name][enrolled.digest] = enrolled.face
    # Choosing by digest is as good as at random, and gives the same after a rename or retraining.
    references = {n: [faces[d] for d in sorted(faces)[:REFERENCES]] for n, faces in alone.items()}
    others = sorted(alone, key=lambda name: min(alone[name]))[:OTHER_PEOPLE]
    # The others are described from about two faces each, or more if they are few.
    few = max(1, min(REFERENCES, 2 * OTHER_PEOPLE // max(len(others), 1)))
    means = [unit(r.sum(axis=0)) for r in _rows(likeness, [references[n][:few] for n in others])]

    chosen: dict[Photo, int | None] = {}
    for names in _batches({n: sum(len(found[p].faces) for p in ps) for n, ps in crowded.items()}):
        groups = [
            faces
            for name in names
            for faces in (references.get(name, []), *(found[p].faces for p in crowded[name]))
        ]
        rows = iter(_rows(likeness, groups))
        for name in names:
            own, *crowds = islice(rows, 1 + len(crowded[name]))
            rivals = [row for other, row in zip(others, means, strict=True) if other != name]
            pictures = {found[p].digest: r for p, r in zip(crowded[name], crowds, strict=True)}
            for photo, crowd in zip(crowded[name], crowds, strict=True):
                rest = [r for digest, r in pictures.items() if digest != found[photo].digest]
                evidence = _evidence(crowd, own, rest[:REFERENCES], rivals, likeness.priors)
                chosen[photo] = _choose(found[photo].faces, *evidence, strict)
    return chosen


def _batches(sizes: Mapping[str, int]) -> list[list[str]]:
    """Split people, given with their numbers of faces, into batches of about `BLOCK` faces."""
    batches, total = defaultdict(list), 0
    for name, size in sizes.items():
        batches[total // BLOCK].append(name)
        total += size + REFERENCES
    return list(batches.values())


def _rows(likeness: Likeness, groups: Sequence[Sequence[Face]]) -> list[Floats]:
    """Describe groups of faces in one go."""
    if not groups:
        return []
    rows = likeness.rows([face for group in groups for face in group])
    return np.split(rows, np.cumsum([len(group) for group in groups])[:-1])


def _evidence(
    crowd: Floats, own: Floats, rest: list[Floats], rivals: list[Floats], priors: Priors
) -> tuple[Evidence | None, Evidence]:
    """Return each face's evidence of being the person, if there is any, and of being someone else.

    `crowd` holds one photo's faces as rows, `own` the person's faces from photos of them alone,
    `rest` their other group photos, and `rivals` a row for each other person. With nothing in
    `own`, the person is whoever recurs in `rest`.
    """

    def best(rows: Floats) -> Evidence:
        evidence = paired_evidence(crowd[:, None], rows, priors, len(crowd) * len(rows))
        return np.asarray(evidence.max(axis=1))

    tried = [unit(own.sum(axis=0, keepdims=True))] if len(own) else rest
    for_person = np.mean([best(rows) for rows in tried], axis=0) if tried else None
    return for_person, best(np.array(rivals)) if rivals else np.full(len(crowd), -np.inf)


def _choose(
    faces: Sequence[Face], for_person: Evidence | None, for_others: Evidence, strict: bool
) -> int | None:
    """Return the face that is recognised as the person or, failing that, is the photo's subject."""
    if for_person is not None:
        second, best = np.sort(for_person)[-2:]
        place = int(for_person.argmax())
        if best >= max(RECOGNISED, second + CLEAR_LEAD, for_others[place]):
            return place
    plausible = not strict and (for_person is None or for_person[0] >= PLAUSIBLE)
    subject = is_portrait(faces) or (plausible and _stands_out(faces))
    return 0 if subject and for_others[0] < SOMEBODY_ELSE else None
