"""Faces that are already found → groups, one for each person. No file is read."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from itertools import count
from typing import NamedTuple

import numpy as np

from eigenfaces.errors import InputError
from eigenfaces.finder.faces import Face
from eigenfaces.finder.frame import choose_frame
from eigenfaces.gallery.likeness import Likeness
from eigenfaces.matcher.linkage import group
from eigenfaces.methods import DEFAULT_METHOD, Method, MethodName
from eigenfaces.model.model import Model
from eigenfaces.support.names import loosely
from eigenfaces.support.workers import LOCAL, Workers
from eigenfaces.training.columns import shuffled_order
from eigenfaces.training.settings import Settings


class FaceKey(NamedTuple):
    """A face, by its picture's digest and its place among that picture's faces, from 0."""

    digest: str
    place: int


def grouping_method(method: MethodName | None, model: Model | None) -> Method:
    """Return the method that was asked for, or the model's if it can group, or the default."""
    if method is None and model:
        method = None if model.settings.recipe.matches_pixels else model.settings.method
    recipe = Settings(method or DEFAULT_METHOD).recipe
    if recipe.matches_pixels:
        raise InputError(f"the {method} method cannot group faces")
    recipe.describer.require()
    return recipe


def group_faces(
    pictures: Mapping[str, Sequence[Face]],
    method: MethodName | None = None,
    model: Model | None = None,
    workers: Workers = LOCAL,
    earlier: Mapping[str, Sequence[Face]] | None = None,
    filed_as: Mapping[str, str] | None = None,
    likeness: Likeness | None = None,
) -> dict[str, list[FaceKey]]:
    """Return the legible faces of pictures, which are given by digest, in named groups.

    The model's people come first, under their names. Other faces join an `earlier` group, or form
    new ones: `person-01` is the largest. A person is split sooner than mixed with another.
    `filed_as` gives the earlier group of those people of the model whom it calls something else.
    A caller who groups the same faces again keeps one `likeness` of this method, so that a network
    sees each face once.
    """
    recipe, earlier = grouping_method(method, model), earlier or {}
    likeness = likeness or Likeness(recipe, workers)
    faces = {
        FaceKey(digest, place): face
        for digest, found in pictures.items()
        for place, face in enumerate(found)
        if face.legible
    }
    if model and model.settings.recipe is recipe:  # Naming and grouping share the network's work.
        model = model.knowing(likeness.describer_for(model.frame, list(faces.values())))
    groups: dict[str, list[FaceKey]] = {}
    for name, keys in (_known(faces, model, workers) if model else {}).items():
        groups.setdefault((filed_as or {}).get(name, name), []).extend(keys)
    for key in (key for keys in groups.values() for key in keys):
        del faces[key]
    numbered: dict[int, list[FaceKey]] = defaultdict(list)
    for key, number in zip(faces, _link(faces, earlier, recipe, likeness, workers), strict=True):
        numbered[number].append(key)
    for number, name in enumerate(earlier):
        # Where the model has named one face of a picture, no other face of it is that person.
        named = {key.digest for key in groups.get(name, ())}
        joining = numbered.pop(number, [])
        if others := [key for key in joining if key.digest in named]:
            numbered[number] = others
        if own := [key for key in joining if key.digest not in named]:
            groups.setdefault(name, []).extend(own)
    names = _new_names(len(numbered), [*earlier, *(model.people if model else ())])
    return groups | dict(zip(names, sorted(numbered.values(), key=len, reverse=True), strict=True))


def _known(
    faces: Mapping[FaceKey, Face], model: Model, workers: Workers
) -> dict[str, list[FaceKey]]:
    """Return the faces that a model names. Of two in one picture, the better match has the name."""
    answers = model.identify_faces([("", face) for face in faces.values()], 1, workers)
    matches = [(a, key) for a, key in zip(answers, faces, strict=True) if a.name]
    nearest = {}
    for answer, key in sorted(matches, key=lambda match: match[0].margin):
        nearest[answer.name, key.digest] = key
    groups: dict[str, list[FaceKey]] = {name: [] for name in model.people}
    for answer, key in matches:
        if nearest[answer.name, key.digest] == key:
            groups[answer.candidates[0].name].append(key)
    return {name: keys for name, keys in groups.items() if keys}


def _link(
    new: Mapping[FaceKey, Face],
    earlier: Mapping[str, Sequence[Face]],
    method: Method,
    likeness: Likeness,
    workers: Workers,
) -> list[int]:
    """Return each new face's group. The `earlier` groups have the first numbers, in order."""
    if not new:
        return []
    settled = [(number, face) for number, own in enumerate(earlier.values()) for face in own]
    faces = [face for _, face in settled] + list(new.values())
    digests = [str(i) for i in range(len(settled))] + [key.digest for key in new]
    order = shuffled_order(digests)
    frame = choose_frame([faces[i] for i in order], method.trusts_crops, method.frame)
    numbers = np.array([number for number, _ in settled], np.intp)
    pictures = np.unique(digests, return_inverse=True)[1]
    groups = group(likeness.rows(faces, frame), pictures, method.priors, numbers).tolist()
    kept = dict(zip(groups, numbers.tolist(), strict=False))
    return [kept.get(found, len(earlier) + found) for found in groups[len(settled) :]]


def _new_names(wanted: int, taken: Collection[str]) -> list[str]:
    digits, used = max(2, len(str(wanted))), set(map(loosely, taken))
    names = (f"person-{number:0{digits}}" for number in count(1))
    free = (name for name in names if name not in used)
    return [next(free) for _ in range(wanted)]
